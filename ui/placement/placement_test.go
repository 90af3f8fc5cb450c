package placement

import (
	"image"
	"math/rand/v2"
	"testing"
)

var (
	laptopScreen = image.Rect(0, 0, 1366, 768)
	request      = SizeRequest{Natural: image.Pt(520, 560), Min: image.Pt(380, 280)}
)

func TestFindArea_Sides(t *testing.T) {
	for name, c := range map[string]struct{ selection, expected image.Rectangle }{
		"right":            {image.Rect(100, 100, 400, 300), image.Rect(416, 100, 936, 768)},
		"left":             {image.Rect(900, 100, 1200, 300), image.Rect(364, 100, 884, 768)},
		"shifted up":       {image.Rect(100, 700, 400, 750), image.Rect(416, 208, 936, 768)},
		"narrowed":         {image.Rect(300, 200, 950, 500), image.Rect(966, 200, 1366, 768)},
		"below":            {image.Rect(100, 50, 1300, 300), image.Rect(440, 316, 960, 768)},
		"above":            {image.Rect(100, 600, 1300, 700), image.Rect(440, 24, 960, 584)},
		"the whole screen": {laptopScreen, image.Rect(846, 0, 1366, 768)},
	} {
		if actual := FindArea(c.selection, laptopScreen, request); actual != c.expected {
			t.Errorf("%s: got %v, expected %v", name, actual, c.expected)
		}
	}
}

func TestFindArea_OverlapsOnlyWithoutSpace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		selection := image.Rect(random.IntN(1500)-60, random.IntN(900)-60, random.IntN(1500)-60, random.IntN(900)-60)
		hasSpace := max(selection.Min.X, laptopScreen.Max.X-selection.Max.X) >= request.Min.X+gap || max(selection.Min.Y, laptopScreen.Max.Y-selection.Max.Y) >= request.Min.Y+gap
		actual := FindArea(selection, laptopScreen, request)
		if !actual.In(laptopScreen) || actual.Dx() < request.Min.X || actual.Dy() < request.Min.Y || (hasSpace && actual.Overlaps(selection)) {
			t.Fatalf("beside %v: got %v", selection, actual)
		}
	}
}

func TestClampPosition_KeepsWindowWithinLimits(t *testing.T) {
	for name, c := range map[string]struct{ position, size, expected image.Point }{
		"inside":    {image.Pt(10, 20), image.Pt(100, 100), image.Pt(10, 20)},
		"outside":   {image.Pt(1300, -5), image.Pt(100, 100), image.Pt(1266, 0)},
		"too large": {image.Pt(10, 20), image.Pt(2000, 100), image.Pt(0, 20)},
	} {
		if actual := ClampPosition(c.position, c.size, laptopScreen); actual != c.expected {
			t.Errorf("%s: got %v, expected %v", name, actual, c.expected)
		}
	}
}
