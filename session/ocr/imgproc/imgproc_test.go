package imgproc

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
	"testing"

	"scope/session/ocr/geom"
)

// parseMask returns an image with 255 for each '#' in rows.
func parseMask(rows ...string) *image.Gray {
	mask := image.NewGray(image.Rect(0, 0, len(rows[0]), len(rows)))
	for y, row := range rows {
		for x, char := range row {
			if char == '#' {
				mask.SetGray(x, y, color.Gray{Y: 0xff})
			}
		}
	}
	return mask
}

func fillRect(img draw.Image, area image.Rectangle, fill color.Color) {
	draw.Draw(img, area, image.NewUniform(fill), image.Point{}, draw.Src)
}

func newSolidImage(width, height int, fill color.Color) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	fillRect(img, img.Rect, fill)
	return img
}

func TestFindComponents_Connectivity(t *testing.T) {
	mask := parseMask(
		"#.#...#.",
		"#.#..#.#",
		"###.....",
	)
	for connectivity, expected := range map[Connectivity][]image.Rectangle{
		EightConnected: {image.Rect(0, 0, 3, 3), image.Rect(5, 0, 8, 2)},
		FourConnected:  {image.Rect(0, 0, 3, 3), image.Rect(6, 0, 7, 1), image.Rect(5, 1, 6, 2), image.Rect(7, 1, 8, 2)},
	} {
		var boxes []image.Rectangle
		for _, component := range FindComponents(mask, 0, connectivity) {
			boxes = append(boxes, component.Box)
		}
		if !slices.Equal(boxes, expected) {
			t.Errorf("connectivity %d: got %v, expected %v", connectivity, boxes, expected)
		}
	}
}

func TestFindComponents_Statistics(t *testing.T) {
	mask := image.NewGray(image.Rect(-20, 10, 0, 20))
	fillRect(mask, image.Rect(-15, 12, -11, 15), color.Gray{Y: 200})
	fillRect(mask, image.Rect(-5, 12, -3, 15), color.Gray{Y: 100}) // at the threshold
	components := FindComponents(mask, 100, EightConnected)
	if len(components) != 1 {
		t.Fatalf("got %d components, expected 1", len(components))
	}
	c := components[0]
	if c.PixelCount != 12 || c.MaxLuma != 200 || c.BoundaryCount != 6 || c.GradientSum != 6*200 {
		t.Errorf("got %+v", c)
	}
	if !c.Contains(image.Pt(-12, 14)) || c.Contains(image.Pt(-11, 14)) {
		t.Errorf("Contains disagrees with the box %v", c.Box)
	}
}

func TestScale_PreservesLevels(t *testing.T) {
	img := image.NewGray(image.Rect(5, 5, 45, 25))
	fillRect(img, image.Rect(25, 5, 45, 25), color.Gray{Y: 200})
	for _, size := range []image.Point{{20, 10}, {120, 60}} {
		scaled := Scale(img, size)
		left, right := scaled.GrayAt(size.X/4, size.Y/2).Y, scaled.GrayAt(3*size.X/4, size.Y/2).Y
		if scaled.Rect != (image.Rectangle{Max: size}) || left != 0 || geom.Abs(int(right)-200) > 1 {
			t.Errorf("%v: got bounds %v and levels %d, %d, expected 0, 200", size, scaled.Rect, left, right)
		}
	}
}

func TestCrop_PadsWithZero(t *testing.T) {
	cropped := Crop(parseMask("##", "##"), image.Rect(1, -1, 3, 1))
	if expected := []byte{0, 0, 0xff, 0}; !slices.Equal(cropped.Pix, expected) {
		t.Errorf("got %v, expected %v", cropped.Pix, expected)
	}
}

func TestColorHistogram_DominantColor(t *testing.T) {
	var histogram ColorHistogram
	for _, pixel := range [][]byte{{200, 0, 0}, {210, 10, 0}, {0, 0, 255}} {
		histogram.Add(pixel)
	}
	if actual, expected := histogram.DominantColor(), (color.NRGBA{205, 5, 0, 0xff}); actual != expected {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}

func TestHasFlatBackground(t *testing.T) {
	img, line := newSolidImage(60, 20, color.White), image.Rect(5, 5, 55, 15)
	if !HasFlatBackground(img, line) {
		t.Error("got false for a solid color")
	}
	for x := range 60 {
		fillRect(img, image.Rect(x, 0, x+1, 20), color.Gray{Y: byte(2 * x)})
	}
	if HasFlatBackground(img, line) {
		t.Error("got true for a gradient")
	}
}

func TestExtractForeground_AnyColorScheme(t *testing.T) {
	line, stroke := image.Rect(10, 10, 90, 26), image.Rect(30, 13, 33, 23)
	for name, colors := range map[string]struct{ foreground, background color.Color }{
		"dark on light": {color.Black, color.White},
		"light on dark": {color.NRGBA{0x80, 0xff, 0x80, 0xff}, color.NRGBA{0x20, 0x20, 0x40, 0xff}},
		"low contrast":  {color.Gray{Y: 0xe8}, color.White},
	} {
		img := newSolidImage(100, 40, colors.background)
		fillRect(img, stroke, colors.foreground)
		mask := ExtractForeground(img, line)
		if bounds, isSolid := FindForegroundBounds(mask, mask.Rect); mask.Rect != line.Inset(-Padding) || bounds != stroke || !isSolid {
			t.Errorf("%s: got foreground %v in %v, expected %v", name, bounds, mask.Rect, stroke)
		}
	}
}

func TestExtractForeground_RemovesNonText(t *testing.T) {
	line, stroke := image.Rect(10, 10, 90, 26), image.Rect(30, 13, 33, 21)
	for name, shape := range map[string]image.Rectangle{
		"underline":     image.Rect(10, 23, 90, 24),
		"border":        image.Rect(60, 0, 61, 40),
		"adjacent line": image.Rect(60, 26, 63, 36),
		"block cursor":  image.Rect(60, 10, 67, 25),
	} {
		img := newSolidImage(100, 40, color.White)
		fillRect(img, stroke, color.Black)
		fillRect(img, shape, color.Black)
		mask := ExtractForeground(img, line)
		if bounds, _ := FindForegroundBounds(mask, mask.Rect); bounds != stroke {
			t.Errorf("%s: got foreground %v, expected %v", name, bounds, stroke)
		}
	}
}

func TestFindColumnGaps(t *testing.T) {
	gaps := FindColumnGaps(parseMask(".##...#.#.."))
	if expected := []geom.Interval{{Start: 3, End: 6}, {Start: 7, End: 8}}; !slices.Equal(gaps, expected) {
		t.Errorf("got %v, expected %v", gaps, expected)
	}
}
