package layout

import (
	"image"
	"testing"

	"scope/lasso"
	"scope/session/ocr/text"
)

func TestFindUnrecognizedLines(t *testing.T) {
	newWord := func(content string, left, right int, confidence float64) text.Word {
		return text.Word{Text: content, Box: text.Box{Rectangle: image.Rect(left, 100, right, 116)}, Confidence: confidence}
	}
	heading := text.NewLine([]text.Word{{Text: "Heading", Box: text.Box{Rectangle: image.Rect(0, 0, 900, 16)}, Confidence: 0.95}}, text.Style{})
	everything := image.Rect(0, 0, 1000, 200)
	for name, c := range map[string]struct {
		words         []text.Word
		selection     image.Rectangle
		expectedCount int
	}{
		"confident":                    {[]text.Word{newWord("fine", 0, 100, 0.9)}, everything, 0},
		"unreadable":                   {[]text.Word{newWord(text.Unreadable, 0, 20, 0)}, everything, 1},
		"doubtful among much text":     {[]text.Word{newWord("junk", 0, 100, 0.3)}, everything, 1},
		"garbled key":                  {[]text.Word{newWord("Lz8v-dn-spew=pio", 0, 200, 0.2)}, everything, 1},
		"doubtful and not selected":    {[]text.Word{newWord("junk", 0, 100, 0.3)}, image.Rect(0, 0, 1000, 50), 0},
		"icon among text":              {[]text.Word{newWord("@", 0, 16, 0.3)}, everything, 0},
		"short and selected alone":     {[]text.Word{newWord("1z3", 0, 30, 0.3)}, image.Rect(0, 90, 50, 130), 1},
		"doubtful part of a good line": {[]text.Word{newWord("junk", 0, 50, 0.3), newWord("followed-by-good-text", 60, 600, 0.95)}, image.Rect(0, 90, 55, 130), 1},
	} {
		result := text.Result{Blocks: []text.Block{{Lines: []text.Line{heading, text.NewLine(c.words, text.Style{})}}}}
		if lines := FindUnrecognizedLines(result, lasso.FullCoverage(c.selection)); len(lines) != c.expectedCount {
			t.Errorf("%s: %d unrecognized lines, expected %d", name, len(lines), c.expectedCount)
		}
	}
}
