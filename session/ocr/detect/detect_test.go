package detect

import (
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"scope/session/ocr/imgproc"
)

func fillRect(img *image.NRGBA, area image.Rectangle, fill color.Color) {
	draw.Draw(img, area, image.NewUniform(fill), image.Point{}, draw.Src)
}

func newSolidImage(bounds image.Rectangle, fill color.Color) *image.NRGBA {
	img := image.NewNRGBA(bounds)
	fillRect(img, bounds, fill)
	return img
}

// drawText draws content with its baseline starting at origin, and returns the bounds of its glyphs.
func drawText(t *testing.T, img *image.NRGBA, origin image.Point, size float64, fill color.Color, content string) image.Rectangle {
	t.Helper()
	parsed, err := opentype.Parse(goregular.TTF)
	if err != nil {
		t.Fatal(err)
	}
	face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: size, DPI: 72})
	if err != nil {
		t.Fatal(err)
	}
	drawer := font.Drawer{Dst: img, Src: image.NewUniform(fill), Face: face, Dot: fixed.P(origin.X, origin.Y)}
	bounds, _ := drawer.BoundString(content)
	drawer.DrawString(content)
	return image.Rect(bounds.Min.X.Round(), bounds.Min.Y.Round(), bounds.Max.X.Round(), bounds.Max.Y.Round())
}

func preprocessImage(img *image.NRGBA) Preprocessed {
	return RemoveTableGrids(img, imgproc.ToGray(img, img.Rect))
}

// boxesMatch reports whether each side of actual is within tolerance pixels of expected.
func boxesMatch(actual, expected image.Rectangle, tolerance int) bool {
	return actual.In(expected.Inset(-tolerance)) && expected.In(actual.Inset(-tolerance))
}

func expectBoxes(t *testing.T, candidates []Candidate, tolerance int, expected ...image.Rectangle) {
	t.Helper()
	if !slices.EqualFunc(candidates, expected, func(c Candidate, box image.Rectangle) bool { return boxesMatch(c.Box, box, tolerance) }) {
		t.Fatalf("got %+v, expected boxes %v", candidates, expected)
	}
}

func TestFindCandidates_LinesInAnyColorScheme(t *testing.T) {
	for name, colors := range map[string]struct{ foreground, background color.Color }{
		"dark on light": {color.Black, color.White},
		"light on dark": {color.White, color.Gray{Y: 0x20}},
		"low contrast":  {color.Gray{Y: 0xec}, color.White},
	} {
		t.Run(name, func(t *testing.T) {
			img := newSolidImage(image.Rect(-500, 100, -100, 220), colors.background)
			first := drawText(t, img, image.Pt(-480, 140), 18, colors.foreground, "The first line of text")
			second := drawText(t, img, image.Pt(-480, 190), 18, colors.foreground, "and the second one")
			expectBoxes(t, FindCandidates(preprocessImage(img), false), 2, first, second)
		})
	}
}

func TestFindCandidates_SplitsAtWideGap(t *testing.T) {
	img := newSolidImage(image.Rect(0, 0, 400, 60), color.White)
	label := drawText(t, img, image.Pt(20, 30), 18, color.Black, "Password")
	value := drawText(t, img, image.Pt(200, 32), 18, color.Black, "swordfish")
	expectBoxes(t, FindCandidates(preprocessImage(img), false), 2, label, value)
}

func TestFindCandidates_Headline(t *testing.T) {
	img := newSolidImage(image.Rect(0, 0, 640, 260), color.White)
	headline := drawText(t, img, image.Pt(30, 200), 150, color.Black, "Season")
	expectBoxes(t, FindCandidates(preprocessImage(img), false), 2*headlineStep, headline)
}

func TestFindCandidates_IsolatedDash(t *testing.T) {
	img, dash := newSolidImage(image.Rect(0, 0, 100, 40), color.White), image.Rect(40, 20, 50, 22)
	fillRect(img, dash, color.Black)
	candidates := FindCandidates(preprocessImage(img), false)
	expectBoxes(t, candidates, 1, dash)
	if !candidates[0].IsDash() {
		t.Errorf("%+v is not a dash", candidates[0])
	}
}

func newNoiseImage(bounds image.Rectangle, maxLuma int) *image.NRGBA {
	img, random := image.NewNRGBA(bounds), rand.New(rand.NewPCG(1, 2))
	for pixel := range slices.Chunk(img.Pix, 4) {
		luma := byte(random.IntN(maxLuma + 1))
		copy(pixel, []byte{luma, luma, luma, 0xff})
	}
	return img
}

func TestFindCandidates_NoText(t *testing.T) {
	frame := newSolidImage(image.Rect(0, 0, 300, 200), color.White)
	fillRect(frame, frame.Rect.Inset(20), color.Black)
	fillRect(frame, frame.Rect.Inset(21), color.White)
	for name, img := range map[string]*image.NRGBA{
		"one pixel": newSolidImage(image.Rect(0, 0, 1, 1), color.White),
		"blank":     newSolidImage(image.Rect(0, 0, 200, 100), color.White),
		"noise":     newNoiseImage(image.Rect(0, 0, 200, 100), 0xff),
		"frame":     frame,
	} {
		if candidates := FindCandidates(preprocessImage(img), true); len(candidates) != 0 {
			t.Errorf("%s: got %+v, expected no candidates", name, candidates)
		}
	}
}

func TestFindCandidates_CaptionOverTexture(t *testing.T) {
	img := newNoiseImage(image.Rect(100, 100, 500, 200), 40)
	caption := drawText(t, img, image.Pt(120, 160), 28, color.White, "before the storm came")
	candidates := FindCandidates(preprocessImage(img), false)
	i := slices.IndexFunc(candidates, func(c Candidate) bool { return len(c.ThresholdRegions) > 0 })
	if i < 0 {
		t.Fatalf("got %+v, expected a candidate with a threshold region", candidates)
	}
	mask := candidates[i].ThresholdRegions[0].ExtractForeground(img)
	if bounds, _ := imgproc.FindForegroundBounds(mask, mask.Rect); !boxesMatch(bounds, caption, 2) {
		t.Errorf("got foreground %v, expected %v", bounds, caption)
	}
}

func TestFindCandidates_VerticalOnlyOnRequest(t *testing.T) {
	img := newSolidImage(image.Rect(0, 0, 80, 160), color.White)
	var column image.Rectangle
	for i := range 5 {
		column = column.Union(drawText(t, img, image.Pt(30, 40+22*i), 24, color.Black, "M"))
	}
	for _, includeVertical := range []bool{false, true} {
		hasColumn := slices.ContainsFunc(FindCandidates(preprocessImage(img), includeVertical), func(c Candidate) bool {
			return c.Vertical && boxesMatch(c.Box, column, 2)
		})
		if hasColumn != includeVertical {
			t.Errorf("includeVertical = %t: got a column = %t", includeVertical, hasColumn)
		}
	}
}

func TestRemoveTableGrids_ErasesLinesAndMarksCells(t *testing.T) {
	img := newSolidImage(image.Rect(0, 0, 340, 130), color.White)
	for i := range 4 {
		fillRect(img, image.Rect(20, 20+30*i, 321, 21+30*i), color.Black)
		fillRect(img, image.Rect(20+100*i, 20, 21+100*i, 111), color.Black)
	}
	cell := drawText(t, img, image.Pt(130, 72), 18, color.Black, "Postage")
	luma := imgproc.ToGray(img, img.Rect)
	originalLuma := slices.Clone(luma.Pix)

	preprocessed := RemoveTableGrids(img, luma)
	remaining := imgproc.ToGray(preprocessed.Pixels, img.Rect)
	imgproc.Invert(remaining)
	if bounds, _ := imgproc.FindForegroundBounds(remaining, remaining.Rect); !boxesMatch(bounds, cell, 1) {
		t.Errorf("got dark pixels in %v, expected only the text in %v", bounds, cell)
	}
	if !slices.Equal(luma.Pix, originalLuma) {
		t.Error("RemoveTableGrids modified luma")
	}

	pixels := slices.Clone(preprocessed.Pixels.Pix)
	candidates := FindCandidates(preprocessed, true)
	expectBoxes(t, candidates, 2, cell)
	if !candidates[0].InCell {
		t.Errorf("%+v is not in a cell", candidates[0])
	}
	if !slices.Equal(preprocessed.Pixels.Pix, pixels) {
		t.Error("FindCandidates modified the image")
	}
}

func TestRemoveTableGrids_KeepsFrame(t *testing.T) {
	img := newSolidImage(image.Rect(0, 0, 300, 200), color.White)
	fillRect(img, img.Rect.Inset(20), color.Black)
	fillRect(img, img.Rect.Inset(21), color.White)
	original := slices.Clone(img.Pix)
	if !slices.Equal(preprocessImage(img).Pixels.Pix, original) {
		t.Error("a frame with no inner lines was modified")
	}
}

func TestFindProjectionMinimum(t *testing.T) {
	dense := slices.Repeat([]int{40}, 10)
	if index, ok := findProjectionMinimum(slices.Concat(dense, []int{3, 1, 2}, dense)); !ok || index != 11 {
		t.Errorf("got %d, %t between two lines, expected 11, true", index, ok)
	}
	if index, ok := findProjectionMinimum(slices.Concat(dense, []int{20}, dense)); ok {
		t.Errorf("got a split at %d within one line", index)
	}
}
