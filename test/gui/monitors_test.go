//go:build integration

package gui

import (
	"image"
	"strings"
	"testing"

	"scope/test/testenv"
)

func translatePoints(points []image.Point, by image.Point) (moved []image.Point) {
	for _, p := range points {
		moved = append(moved, p.Add(by))
	}
	return moved
}

func sendOnce(d *testenv.Desktop, points ...image.Point) *image.NRGBA {
	d.T.Helper()
	d.OpenAI.ResetTraffic()
	scope := d.OpenOverlay()
	d.Select(points...)
	d.WaitForFocus("Question")
	d.Press("enter")
	waitForAnswer(d)
	escapeAndExpect(d, scope, 0)
	return d.WaitForRequest(1).Image()
}

func TestMonitors_MixedScalesAndRotation(t *testing.T) {
	outputs := []testenv.Monitor{
		{Image: testenv.NewPatternImage(image.Pt(1024, 768)), Scale: 1, Origin: image.Pt(-1024, -300)},
		{Image: testenv.NewPatternImage(image.Pt(1536, 1152)), Scale: 1.5},
		{Image: testenv.NewPatternImage(image.Pt(1200, 1600)), Scale: 2, Origin: image.Pt(1024, 0), Transform: "90"},
		{Image: testenv.NewPatternImage(image.Pt(1280, 960)), Scale: 1.25, Origin: image.Pt(0, 768)},
	}
	d := testenv.New(t).StartSway("", outputs...)
	for i, o := range outputs {
		size := image.Pt(int(float64(o.Image.Rect.Dx())/o.Scale), int(float64(o.Image.Rect.Dy())/o.Scale))
		d.Move(o.Origin)
		shown := d.CaptureWithGrim(i)
		points := translatePoints(ringPoints, o.Origin.Add(size).Sub(image.Pt(504, 424))) // into the bottom right corner
		d.ExpectMasked(sendOnce(d, points...), shown, testenv.NewPath(points, o.Origin, o.Scale))
	}

	t.Log("a stroke onto a monitor of another scale is clipped to the one where it began")
	d.Move(outputs[0].Origin)
	shown := d.CaptureWithGrim(1)
	across := []image.Point{{900, 100}, {1200, 100}, {1200, 300}, {900, 300}}
	d.ExpectMasked(sendOnce(d, across...), shown, testenv.NewPath(across, image.Point{}, 1.5))
	d.ExpectNothingLeft()
}

func TestMonitors_StrokeSpansEqualScales(t *testing.T) {
	wide := testenv.NewPatternImage(image.Pt(1600, 600))
	across := translatePoints(ringPoints, image.Pt(450, 0))
	t.Run("x11", func(t *testing.T) {
		d := testenv.New(t).StartX11(wide)
		d.Run("xrandr", "--setmonitor", "left", "800/200x600/150+0+0", "screen")
		d.Run("xrandr", "--setmonitor", "right", "800/200x300/75+800+0", "none")
		// No monitor shows the bottom right quarter, so none of it is sent.
		visible := testenv.NewPatternImage(wide.Rect.Size())
		for y := 300; y < 600; y++ {
			clear(visible.Pix[visible.PixOffset(800, y):visible.PixOffset(1600, y)])
		}
		d.ExpectMasked(sendOnce(d, across...), visible, testenv.NewPath(across, image.Point{}, 1))
	})
	t.Run("sway", func(t *testing.T) {
		half := func(x int) testenv.Monitor {
			return testenv.Monitor{Image: wide.SubImage(image.Rect(x, 0, x+800, 600)).(*image.NRGBA), Origin: image.Pt(x, 0)}
		}
		d := testenv.New(t).StartSway("", half(0), half(800))
		d.ExpectMasked(sendOnce(d, across...), wide, testenv.NewPath(across, image.Point{}, 1))
	})
}

func TestMonitors_EveryTransform(t *testing.T) {
	square := testenv.NewPatternImage(image.Pt(640, 640))
	d := startSway(testenv.New(t), square)
	area := image.Rect(200, 200, 640, 640) // clear of the pointer
	for _, transform := range strings.Fields("90 180 270 flipped flipped-90 flipped-180 flipped-270 normal") {
		d.Run("swaymsg", "output", "HEADLESS-1", "transform", transform)
		d.Move(image.Pt(1, 1))
		d.WaitUntil("the capture to be upright under "+transform, func() bool {
			return testenv.DiffBounds(square.SubImage(area).(*image.NRGBA), d.Screenshot()).Empty()
		})
	}
}

func TestCapture_X11ScaledWithoutSharedMemory(t *testing.T) {
	d := testenv.New(t).StartX11(patternImage, "-extension", "MIT-SHM")
	d.Setenv("GDK_SCALE=2")
	d.Scope("preflight").ExpectExit(0, "X11 GetImage")
	d.ExpectMasked(sendOnce(d, ringPoints...), patternImage, testenv.NewPath(ringPoints, image.Point{}, 1))
}

func TestMonitors_ChangeEndsSession(t *testing.T) {
	d := testenv.New(t).StartSway("", testenv.Monitor{Image: patternImage}, testenv.Monitor{Image: patternImage, Origin: image.Pt(1280, 0)})
	scope := d.OpenOverlay()
	d.Select(ringPoints...)
	d.Run("swaymsg", "output", "HEADLESS-2", "scale", "2")
	scope.ExpectExit(130)
	d.ExpectNoConnection()
	d.ExpectNothingLeft()
}

func TestCapture_Backends(t *testing.T) {
	env := testenv.New(t)
	env.Scope("preflight").ExpectExit(0, "none: there is no display")
	env.Scope().ExpectExit(3, "there is no display")
	startX11(env, patternImage).Scope("preflight").ExpectExit(0, "X11 MIT-SHM")

	t.Log("in a Wayland session, DISPLAY is Xwayland and is not used")
	env.Setenv("XDG_SESSION_TYPE=wayland")
	env.Scope("preflight").ExpectExit(0, "none: there is no display")
	startSway(testenv.New(t), patternImage).Scope("preflight").ExpectExit(0, "wlr-screencopy")
}
