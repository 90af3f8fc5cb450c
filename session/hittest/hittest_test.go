package hittest

import (
	"context"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"testing"

	"github.com/fogleman/gg"

	"scope/lasso"
	"scope/mask"
	"scope/session/ocr/text"
)

var (
	windowBox = image.Rect(60, 40, 560, 360)
	photoBox  = image.Rect(300, 180, 520, 330)
	paragraph = image.Rect(100, 100, 330, 135)
)

// newTestImage is a window with round corners and a photograph in it, on a wallpaper that is one too.
func newTestImage(origin image.Point) *mask.Image {
	random := rand.New(rand.NewPCG(1, 1))
	canvas := image.NewRGBA(image.Rect(0, 0, 640, 400))
	photograph := func(box image.Rectangle) {
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for x := box.Min.X; x < box.Max.X; x++ {
				canvas.Set(x, y, color.RGBA{byte(x/3 + random.IntN(30)), byte(y/2 + random.IntN(30)), 90, 0xff})
			}
		}
	}
	photograph(canvas.Rect)
	pen := gg.NewContextForRGBA(canvas)
	pen.SetRGB(1, 1, 1)
	pen.DrawRoundedRectangle(60, 40, 500, 320, 12)
	pen.Fill()
	photograph(photoBox)
	img := image.NewNRGBA(canvas.Rect.Add(origin))
	draw.Draw(img, img.Rect, canvas, image.Point{}, draw.Src)
	return &mask.Image{NRGBA: img}
}

// fakePage is a page with one paragraph, of two lines of four words.
type fakePage struct{}

func getWordBox(i int) image.Rectangle {
	return image.Rect(0, 0, 50, 16).Add(paragraph.Min).Add(image.Pt(60*(i%4), 19*(i/4)))
}

func getLineBox(i int) image.Rectangle { return getWordBox(i / 4 * 4).Union(getWordBox(i/4*4 + 3)) }

func (fakePage) HitTest(_ context.Context, point image.Point) (text.HitResult, error) {
	for i := range 8 {
		if point.In(getWordBox(i)) {
			return text.HitResult{Word: getWordBox(i), Line: getLineBox(i), Block: paragraph}, nil
		}
	}
	return text.HitResult{}, nil
}

func (fakePage) Read(context.Context, lasso.Coverage, func(int, int)) (text.Result, error) {
	lines := make([]text.Line, 2)
	for i := range 8 {
		lines[i/4].Box.Rectangle = getLineBox(i)
		lines[i/4].Words = append(lines[i/4].Words, text.Word{Text: "word", Box: text.Box{Rectangle: getWordBox(i)}})
	}
	return text.Result{Blocks: []text.Block{{Lines: lines}}}, nil
}

func rasterize(selection lasso.Selection) lasso.Coverage {
	coverage, _ := selection.Shape.Rasterize(image.Rect(-2000, -2000, 2000, 2000))
	return coverage
}

func expectClicks(t *testing.T, h *HitTester, point image.Point, boxes ...image.Rectangle) {
	t.Helper()
	var selected image.Rectangle
	for i, expected := range boxes {
		hoverBounds := h.HoverBounds(t.Context(), point, selected)
		selection, _ := h.Click(t.Context(), point, selected)
		selected = rasterize(selection).Bounds
		if selected != expected || hoverBounds != expected {
			t.Errorf("click %d at %v lit %v and took %v, expected %v", i+1, point, hoverBounds, selected, expected)
		}
	}
}

func TestClick_RepeatedClicksWiden(t *testing.T) {
	h := New(newTestImage(image.Point{}), fakePage{})
	expectClicks(t, h, image.Pt(170, 105), getWordBox(1).Inset(-2), getLineBox(1).Inset(-2), paragraph.Inset(-2), paragraph.Inset(-2))
}

func TestClick_RectangleNeedsVisibleEdges(t *testing.T) {
	for _, origin := range []image.Point{{}, {-1200, 300}} {
		h := New(newTestImage(origin), fakePage{})
		expectClicks(t, h, image.Pt(400, 250).Add(origin), photoBox.Add(origin), windowBox.Add(origin), windowBox.Add(origin))
		expectClicks(t, h, image.Pt(100, 300).Add(origin), windowBox.Add(origin))
		for _, wallpaper := range []image.Point{{20, 200}, {0, 0}, {639, 399}, {700, 500}, {-5, 100}} {
			expectClicks(t, h, wallpaper.Add(origin), image.Rectangle{})
		}
	}
}

func TestStep_GrowsByWords(t *testing.T) {
	h := New(newTestImage(image.Point{}), fakePage{})
	selection, _ := h.Click(t.Context(), image.Pt(230, 105), image.Rectangle{})
	expect := func(description string, first, last int) {
		t.Helper()
		for i := range 8 {
			if covered := rasterize(selection).CoveredFraction(getWordBox(i)) == 1; covered != (first <= i && i <= last) {
				t.Fatalf("%s: word %d is covered: %t", description, i, covered)
			}
		}
	}
	step := func(x, y int, grow bool) {
		selection, _ = h.Step(t.Context(), rasterize(selection), selection.Granularity, image.Pt(x, y), grow)
	}
	step(1, 0, true)
	step(1, 0, true)
	expect("on to the next line", 2, 4)
	step(0, -1, true)
	expect("up, past where it began", 0, 2)
	step(1, 0, true)
	expect("back from its start", 1, 2)
	step(0, 1, false)
	expect("moved down", 5, 5)
	selection, _ = h.ExtendTo(t.Context(), rasterize(selection), lasso.WordsBackward, image.Pt(290, 110))
	expect("stretched by its first handle", 3, 5)
}
