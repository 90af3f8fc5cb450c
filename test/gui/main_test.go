//go:build integration

// Package gui tests the overlay through real input, on X11 and sway.
package gui

import (
	"image"
	"strings"
	"testing"

	"scope/lasso"
	"scope/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	patternImage = testenv.NewPatternImage(image.Pt(1280, 800))
	// ringPoints has a notch, so that it differs from its bounding box and its convex hull.
	ringPoints = []image.Point{{200, 200}, {420, 170}, {500, 330}, {350, 280}, {330, 420}, {180, 380}}
)

func startX11(env *testenv.Env, img *image.NRGBA) *testenv.Desktop { return env.StartX11(img) }

func startSway(env *testenv.Env, img *image.NRGBA) *testenv.Desktop {
	return env.StartSway("", testenv.Monitor{Image: img})
}

var desktops = map[string]func(*testenv.Env, *image.NRGBA) *testenv.Desktop{"x11": startX11, "sway": startSway}

func runOnEachDesktop(t *testing.T, img *image.NRGBA, test func(*testing.T, *testenv.Desktop)) {
	for name, start := range desktops {
		t.Run(name, func(t *testing.T) { test(t, start(testenv.New(t), img)) })
	}
}

// askAboutRing opens the overlay, selects ringPoints and sends question.
func askAboutRing(d *testenv.Desktop, question string) *testenv.Process {
	d.T.Helper()
	scope := d.OpenOverlay()
	d.Select(ringPoints...)
	d.WaitForFocus("Question")
	d.Type(question)
	d.Press("enter")
	return scope
}

// waitForAnswer waits for the default script's answer, and for the card to have the keyboard.
func waitForAnswer(d *testenv.Desktop) {
	d.T.Helper()
	d.WaitForWidget("scripted gradient")
	d.WaitForWidget("Nothing else on your screen was sent") // the preview has the same words
	d.WaitForFocus("Follow-up question")
}

func escapeAndExpect(d *testenv.Desktop, scope *testenv.Process, status int) {
	d.T.Helper()
	d.Press("escape")
	scope.ExpectExit(status)
	if stderr := scope.Err.String(); stderr != "" {
		d.T.Errorf("the overlay printed: %s", stderr)
	}
}

// dismissPrompt presses Escape, and waits until no widget has text in its name.
func dismissPrompt(d *testenv.Desktop, text string) {
	d.T.Helper()
	d.Press("escape")
	d.WaitUntil("the prompt to close", func() bool { return !d.HasWidget(text) })
}

func expectRing(d *testenv.Desktop, request int) {
	d.T.Helper()
	d.ExpectMasked(d.WaitForRequest(request).Image(), patternImage, testenv.NewPath(ringPoints, image.Point{}, 1))
}

func expectFirstQuestion(d *testenv.Desktop, question string) {
	d.T.Helper()
	if !strings.Contains(d.WaitForRequest(1).Body, `"`+question+`"`) {
		d.T.Errorf("the first request lacks the question %q", question)
	}
}

func expectBox(d *testenv.Desktop, request int, source *image.NRGBA, box image.Rectangle) {
	d.T.Helper()
	d.ExpectMasked(d.WaitForRequest(request).Image(), source, lasso.NewRectanglePath(box))
}

// findCardBounds returns the bounds of the pixels that differ from wallpaper. It moves the
// pointer to a corner that it ignores.
func findCardBounds(d *testenv.Desktop, wallpaper *image.NRGBA) (bounds image.Rectangle) {
	d.T.Helper()
	size := d.WaitForWidget("Scope").Bounds.Size()
	d.Move(image.Pt(0, wallpaper.Rect.Max.Y-1))
	d.WaitUntil("the card alone on the wallpaper", func() bool {
		area := wallpaper.Rect
		area.Max.Y -= 12
		bounds, size = testenv.DiffBounds(wallpaper.SubImage(area).(*image.NRGBA), d.Screenshot()), d.WaitForWidget("Scope").Bounds.Size()
		return bounds.Size() == size
	})
	return bounds
}

func click(d *testenv.Desktop, at image.Point) { d.Drag(at) }

func getCenter(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }
