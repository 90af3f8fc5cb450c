package postprocess

import (
	"image"
	"testing"

	"scope/session/ocr/imgproc"
	"scope/session/ocr/text"
)

func TestRestoreCommas(t *testing.T) {
	const baseline = 16
	drawNumber := func(number string) *image.Gray {
		foreground, x := image.NewGray(image.Rect(0, 0, 120, 22)), imgproc.Padding
		for _, r := range number {
			box := image.Rect(x, imgproc.Padding, x+8, baseline)
			switch r {
			case ',':
				box = image.Rect(x, baseline-2, x+3, baseline+3)
			case '.':
				box = image.Rect(x, baseline-2, x+3, baseline)
			}
			imgproc.SetBits(foreground, box, 0xff)
			x = box.Max.X + 2
		}
		return foreground
	}
	for _, c := range []struct{ drawn, recognized string }{
		{"8,518", "8518"}, {"5,345", "5 345"}, {"7,459", "7.459"}, {"1,025,345", "1,025345"}, {"1,234.50", "1234.50"},
		{"7.459", "7.459"}, {"8518", "8518"},
	} {
		got := text.Line{Words: restoreCommas([]text.Word{{Text: c.recognized}}, drawNumber(c.drawn), baseline)}.Text()
		if got != c.drawn {
			t.Errorf("%q became %q, expected %q", c.recognized, got, c.drawn)
		}
	}
}
