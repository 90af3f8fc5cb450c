package text

import (
	"encoding/json"
	"fmt"
	"image/color"
)

// MarshalJSON encodes the result in the format of `scope text --json`.
func (r Result) MarshalJSON() ([]byte, error) {
	words := []Word{}
	for _, word := range r.Words() {
		words = append(words, word)
	}
	return json.Marshal(map[string]any{
		"text":     r.Text(),
		"words":    words,
		"blocks":   append([]Block{}, r.Blocks...),
		"codes":    append([]Code{}, r.Codes...),
		"doubtful": r.Doubtful,
	})
}

// MarshalJSON adds the block's text, and encodes its colors as #rrggbb.
func (b Block) MarshalJSON() ([]byte, error) {
	formatColor := func(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
	return json.Marshal(map[string]any{
		"text": b.Text(), "box": b.Box, "confidence": b.Confidence, "lines": b.Lines, "ink": formatColor(b.Foreground), "paper": formatColor(b.Background),
	})
}

// MarshalJSON adds the line's text.
func (l Line) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]any{"text": l.Text(), "box": l.Box, "confidence": l.Confidence, "words": l.Words})
}

// MarshalJSON encodes the box as its top left corner and size.
func (b Box) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]int{"x": b.Min.X, "y": b.Min.Y, "width": b.Dx(), "height": b.Dy()})
}
