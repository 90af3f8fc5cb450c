//go:build integration

package gui

import (
	"image"
	"image/color"
	"image/draw"
	"testing"
	"time"

	"scope/test/testenv"
)

const captureIndicatorTitle = "Waiting for the screenshot"

// startWithheldCapture starts Scope behind a proxy that withholds the frames. The test's own screenshots bypass the proxy.
func startWithheldCapture(d *testenv.Desktop) (scope *testenv.Process, allow func()) {
	display := d.Getenv("WAYLAND_DISPLAY")
	allow = d.WithholdFrames()
	scope = d.Scope().Launch()
	d.Setenv("WAYLAND_DISPLAY=" + display)
	d.WaitForWidget(captureIndicatorTitle)
	return scope, allow
}

func TestCapture_WaitsForPermissionPrompt(t *testing.T) {
	d := startSway(testenv.New(t), patternImage)
	d.Move(image.Pt(0, patternImage.Rect.Max.Y-1))
	scope, allow := startWithheldCapture(d)
	time.Sleep(4 * time.Second) // with the indicator's delay, longer than any timeout of the capture
	d.SaveScreenshot("capture-indicator")
	center := patternImage.SubImage(image.Rect(320, 200, 960, 600)).(*image.NRGBA)
	if changed := testenv.DiffBounds(center, d.Screenshot()); !changed.Empty() {
		t.Errorf("the indicator covers %v, where the compositor's prompt would be", changed)
	}
	allow()
	d.WaitForOverlay()
	d.Press("ctrl+a")
	d.WaitForFocus("Question")
	d.Press("enter")
	waitForAnswer(d)
	withoutPointer := patternImage.SubImage(image.Rect(0, 0, 1280, 780)).(*image.NRGBA)
	if changed := testenv.DiffBounds(withoutPointer, d.WaitForRequest(1).Image()); !changed.Empty() {
		t.Errorf("the frame differs from the desktop in %v", changed)
	}
	escapeAndExpect(d, scope, 0)
}

func TestCapture_WaitIsCancelable(t *testing.T) {
	for name, cancel := range map[string]func(*testenv.Desktop){
		"Escape": func(d *testenv.Desktop) { d.Press("escape") },
		"button": func(d *testenv.Desktop) { d.Activate("Cancel") },
	} {
		t.Run(name, func(t *testing.T) {
			d := startSway(testenv.New(t), patternImage)
			scope, _ := startWithheldCapture(d)
			d.WaitForFocus("Cancel")
			cancel(d)
			scope.ExpectExit(130)
			if message := scope.Err.String(); message != "" {
				t.Errorf("the overlay printed: %s", message)
			}
			d.ExpectNoConnection()
			d.ExpectNothingLeft()
		})
	}
}

// newInvertedPattern returns an image that differs from testenv.NewPatternImage in every pixel.
func newInvertedPattern(size image.Point) *image.NRGBA {
	img := testenv.NewPatternImage(size)
	for i := 2; i < len(img.Pix); i += 4 {
		img.Pix[i] ^= 0xff
	}
	return img
}

func TestOverlappingOutputs_SendMonitorThatShowsSelection(t *testing.T) {
	for name, second := range map[string]testenv.Monitor{
		"full":          {Image: newInvertedPattern(patternImage.Rect.Size()), Scale: 1},
		"partial":       {Image: newInvertedPattern(patternImage.Rect.Size()), Scale: 1, Origin: image.Pt(100, 60)},
		"another scale": {Image: newInvertedPattern(image.Pt(1920, 1200)), Scale: 1.5},
	} {
		t.Run(name, func(t *testing.T) {
			d := testenv.New(t).StartSway("", testenv.Monitor{Image: patternImage, Scale: 1}, second)
			d.Move(image.Pt(1100, 700))
			before := []*image.NRGBA{d.CaptureOutput(0), d.CaptureOutput(1)}
			scope := d.OpenOverlay()
			d.Select(ringPoints...)
			d.WaitForFocus("Question")

			// A monitor shows the selection if a pixel inside it is not dimmed.
			var selected []int
			d.WaitUntil("a monitor to show the selection", func() bool {
				for i, m := range d.Monitors {
					inside := testenv.NewPath([]image.Point{{260, 260}}, m.Origin, m.Scale)[0].Pixel()
					if actual, expected := d.CaptureOutput(i).NRGBAAt(inside.X, inside.Y), before[i].NRGBAAt(inside.X, inside.Y); isClose(actual, expected) {
						selected = append(selected, i)
					}
				}
				return selected != nil
			})
			if len(selected) != 1 {
				t.Fatalf("the selection shows on monitors %v, whose pixels differ", selected)
			}
			d.Press("enter")
			waitForAnswer(d)
			m := d.Monitors[selected[0]]
			d.ExpectMasked(d.WaitForRequest(1).Image(), before[selected[0]], testenv.NewPath(ringPoints, m.Origin, m.Scale))
			escapeAndExpect(d, scope, 0)
		})
	}
}

// isClose allows for the resampling of a fractional scale.
func isClose(a, b color.NRGBA) bool {
	const tolerance = 4
	distance := func(x, y byte) byte { return max(x, y) - min(x, y) }
	return max(distance(a.R, b.R), distance(a.G, b.G), distance(a.B, b.B)) <= tolerance
}

func TestTransparentImage_IsSentAsShown(t *testing.T) {
	d := startX11(testenv.New(t), patternImage)
	img := image.NewNRGBA(patternImage.Rect)
	stripe := image.Rect(250, 0, 254, 800)
	draw.Draw(img, stripe, image.White, image.Point{}, draw.Src)
	expected := image.NewNRGBA(patternImage.Rect)
	draw.Draw(expected, expected.Rect, image.Black, image.Point{}, draw.Src)
	draw.Draw(expected, stripe, image.White, image.Point{}, draw.Src)

	scope := d.OpenOverlay("--image", d.SavePNG("transparent.png", img))
	d.Select(ringPoints...)
	d.WaitForFocus("Question")
	inside := expected.SubImage(image.Rect(230, 230, 300, 300)).(*image.NRGBA)
	d.WaitUntil("the flattened selection", func() bool { return testenv.DiffBounds(inside, d.Screenshot()).Empty() })
	d.Press("enter")
	waitForAnswer(d)
	d.ExpectMasked(d.WaitForRequest(1).Image(), expected, testenv.NewPath(ringPoints, image.Point{}, 1))
	escapeAndExpect(d, scope, 0)
}
