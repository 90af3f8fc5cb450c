package testenv

import (
	"context"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"scope/lasso"
	"scope/ui/capture"
)

// A Desktop is a real display server, with a pointer and a US keyboard that the test controls.
type Desktop struct {
	*Env
	// Server is the X server or the compositor.
	Server   *Process
	Monitors []Monitor
	// WatchedApp is the name prefix of the application whose widgets are read. The default is "scope".
	WatchedApp string

	input         inputDevices
	accessibility *atspiClient
	// isOverlayZoomFinished is set on desktops that may animate the overlay's scale, which offsets pointer
	// coordinates.
	isOverlayZoomFinished func() bool
	// isHotkeyGrabbed is set on desktops that grab a new shortcut asynchronously.
	isHotkeyGrabbed func() bool
}

// WaitUntil is [Env.WaitUntil], but saves a screenshot in [Output] on timeout.
func (d *Desktop) WaitUntil(description string, condition func() bool) {
	d.T.Helper()
	finished := false
	defer func() {
		if !finished {
			d.SaveScreenshot("failed-" + strings.ReplaceAll(d.T.Name(), "/", "-"))
		}
	}()
	d.Env.WaitUntil(description, condition)
	finished = true
}

// OpenOverlay runs scope with args, and waits until the overlay shows its preflight result.
func (d *Desktop) OpenOverlay(args ...string) *Process {
	d.T.Helper()
	p := d.Scope(args...).Launch()
	d.WaitForOverlay()
	return p
}

// WaitForOverlay waits until an overlay that is already starting shows its preflight result.
func (d *Desktop) WaitForOverlay() {
	d.T.Helper()
	d.WaitUntil("the overlay", func() bool { return d.HasWidget("Ready") || d.HasWidget("Scope cannot search yet") })
	if d.isOverlayZoomFinished != nil {
		d.WaitUntil("the overlay to finish zooming in", d.isOverlayZoomFinished)
	}
}

// Select drags the pointer through points, and waits for the question entry.
func (d *Desktop) Select(points ...image.Point) {
	d.T.Helper()
	d.Drag(points...)
	d.WaitForWidget("Question")
}

// NewPath converts points from desktop coordinates to the image pixels of a monitor with the given top-left
// corner and scale.
func NewPath(points []image.Point, corner image.Point, scale float64) (path lasso.Path) {
	for _, p := range points {
		path = append(path, lasso.Point{X: float64(p.X-corner.X) * scale, Y: float64(p.Y-corner.Y) * scale})
	}
	return path
}

// Screenshot captures the first output that the display server lists, together with the other outputs that
// have the same scale. That output need not be Monitors[0].
func (d *Desktop) Screenshot() *image.NRGBA {
	return d.captureCanvas(func(capture.Frame) bool { return true })
}

// CaptureMonitor is Screenshot for the output at the position of monitor.
func (d *Desktop) CaptureMonitor(monitor Monitor) *image.NRGBA {
	return d.captureCanvas(func(frame capture.Frame) bool { return monitor.Origin.In(frame.Bounds) })
}

// captureCanvas returns the canvas of the first frame that satisfies matches.
func (d *Desktop) captureCanvas(matches func(capture.Frame) bool) *image.NRGBA {
	d.ApplyToProcess()
	frames, err := capture.TakeScreenshot(context.Background())
	if err != nil {
		d.T.Fatal("cannot capture the screen: ", err)
	}
	defer frames.Release()
	canvas := frames.JoinFrames()[slices.IndexFunc(frames, matches)]
	return Must(canvas.Copy(canvas.Bounds()))
}

// SaveScreenshot writes a screenshot to the output directory.
func (d *Desktop) SaveScreenshot(name string) {
	file := Must(os.Create(filepath.Join(Output, name+".png")))
	defer file.Close()
	Check((&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(file, d.Screenshot()))
}

// DiffBounds returns the bounding box of the pixels of a that differ in b.
func DiffBounds(a, b *image.NRGBA) (box image.Rectangle) {
	for y := a.Rect.Min.Y; y < a.Rect.Max.Y; y++ {
		for x := a.Rect.Min.X; x < a.Rect.Max.X; x++ {
			if a.NRGBAAt(x, y) != b.NRGBAAt(x, y) {
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return box
}
