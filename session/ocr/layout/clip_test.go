package layout

import (
	"image"
	"slices"
	"testing"

	"scope/lasso"
	"scope/session/ocr/text"
)

func TestClip_PartialWords(t *testing.T) {
	for _, c := range []struct {
		content     string
		left, right int // pixels
		expected    string
	}{
		{"open the journal now", 0, 200, "open the journal now"},
		{"open the journal now", 25, 125, "the"},
		{"open the journal now", 55, 157, "the journal"},
		{"see /var/log/journal now", 110, 200, "/journal"},
		{"commit 4bccf6b493fa07a3e6e9", 70, 150, "4bccf6b4"},
		{"今天下午我们去图书馆", 70, 100, "图书馆"},
	} {
		result := Analyze([]text.Line{newStyledLine(0, 0, c.content, monospace)})
		actual := Clip(result, lasso.FullCoverage(image.Rect(c.left, 0, c.right, lineHeight))).Text()
		if actual != c.expected {
			t.Errorf("%q from %d to %d: got %q, expected %q", c.content, c.left, c.right, actual, c.expected)
		}
	}
}

func TestClip_VerticalLine(t *testing.T) {
	result := Analyze([]text.Line{newVerticalLine(0, "今日は晴れ")})
	expectText(t, Clip(result, lasso.FullCoverage(image.Rect(0, 60, lineHeight, 100))), "晴れ")
}

func TestClip_RecomputesLayout(t *testing.T) {
	result := Analyze(newTextLines(0, 0, "Plan\tStorage\tUsers", "Home\t5 GB\t4", "Team\t2 TB\t8"))
	expectText(t, Clip(result, lasso.FullCoverage(image.Rect(190, 24, 600, 100))), "5 GB\t4", "2 TB\t8")
}

func TestClip_KeepsMostlyCoveredCodes(t *testing.T) {
	codes := []text.Code{
		{Text: "40% covered", Box: text.Box{Rectangle: image.Rect(60, 0, 160, 50)}},
		{Text: "60% covered", Box: text.Box{Rectangle: image.Rect(40, 50, 140, 100)}},
	}
	actual := Clip(text.Result{Codes: codes}, lasso.FullCoverage(image.Rect(0, 0, 100, 100))).Codes
	if !slices.Equal(actual, codes[1:]) {
		t.Errorf("got %v, expected %v", actual, codes[1:])
	}
}
