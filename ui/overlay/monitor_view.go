package overlay

import (
	"image"
	"math"

	"github.com/gotk3/gotk3/cairo"
	"github.com/gotk3/gotk3/gdk"
	"github.com/gotk3/gotk3/glib"
	"github.com/gotk3/gotk3/gtk"

	"scope/lasso"
	"scope/mask"
	"scope/ui/capture"
	"scope/ui/overlay/controller"
	"scope/ui/widget"
	"scope/ui/window"
)

// A viewSource is the tile of an image that one monitor shows.
type viewSource struct {
	monitor window.Monitor
	img     mask.Source
	tile    image.Rectangle
	frame   capture.Frame // the tile's pixels, downscaled if they are a large file's
	// isLetterboxed is set for a file, which is centered and does not fill the window.
	isLetterboxed bool
}

func newFileSource(monitor window.Monitor, img *mask.Image) viewSource {
	scaleFactor := monitor.GetScaleFactor()
	preview := widget.RenderPreview(img.NRGBA, monitor.Bounds.Size().Mul(scaleFactor), scaleFactor)
	return viewSource{monitor: monitor, img: img, tile: img.Bounds(), frame: capture.NewFrame(preview, monitor.Bounds), isLetterboxed: true}
}

// A monitorView is the fullscreen window on one monitor. It converts between
// window and image coordinates, and implements [controller.Window].
type monitorView struct {
	viewSource
	input      *controller.Monitor // identifies this view to the controller
	cursorName string

	window      *gtk.Window
	layers      *gtk.Overlay // the panels, above drawingArea
	drawingArea *gtk.DrawingArea
}

func newMonitorView(fullscreenWindow *gtk.Window, source viewSource) *monitorView {
	v := &monitorView{viewSource: source, window: fullscreenWindow}
	v.input = &controller.Monitor{Image: source.img, Tile: source.tile, Window: v}
	v.drawingArea, v.layers = widget.Must(gtk.DrawingAreaNew()), widget.Must(gtk.OverlayNew())
	v.layers.Add(v.drawingArea)
	v.window.Add(v.layers)
	v.layers.ShowAll()
	v.drawingArea.AddEvents(int(gdk.BUTTON_PRESS_MASK | gdk.BUTTON_RELEASE_MASK | gdk.POINTER_MOTION_MASK | gdk.ENTER_NOTIFY_MASK))
	v.drawingArea.Connect("realize", func() { disableMotionCompression(v.drawingArea) })
	return v
}

func (v *monitorView) onDraw(paint func(*cairo.Context)) {
	v.drawingArea.Connect("draw", func(_ *gtk.DrawingArea, cr *cairo.Context) bool {
		paint(cr)
		return false
	})
}

func (v *monitorView) onFirstDraw(callback func()) {
	var handler glib.SignalHandle
	handler = v.drawingArea.ConnectAfter("draw", func() bool {
		v.drawingArea.HandlerDisconnect(handler)
		callback()
		return false
	})
}

// SetCursor implements [controller.Window].
func (v *monitorView) SetCursor(name string) {
	if name != v.cursorName {
		v.cursorName = name
		widget.Must(v.drawingArea.GetWindow()).SetCursor(window.LoadCursor(name))
	}
}

// Invalidate implements [controller.Window].
func (v *monitorView) Invalidate(area image.Rectangle) {
	if area != (image.Rectangle{}) {
		damage := v.convertToWindow(area).Inset(-controller.HandleHitRadius)
		v.drawingArea.QueueDrawArea(damage.Min.X, damage.Min.Y, damage.Dx(), damage.Dy())
	}
}

// Flush implements [controller.Window]. Only an X server draws for its client.
func (v *monitorView) Flush() {
	if window.IsX11() {
		flushUpdates(v.window)
	}
}

// Scale implements [controller.Window]. It is computed from the window's size,
// because GTK 3 rounds a fractional scale factor up.
func (v *monitorView) Scale() float64 {
	size := v.size()
	scale := float64(size.X) / float64(v.tile.Dx())
	if v.isLetterboxed {
		return min(scale, float64(size.Y)/float64(v.tile.Dy()), 1)
	}
	return scale
}

// size returns the window's size in logical pixels.
func (v *monitorView) size() image.Point {
	return image.Pt(v.drawingArea.GetAllocatedWidth(), v.drawingArea.GetAllocatedHeight())
}

// getTileOrigin returns the tile's top left corner in window coordinates.
func (v *monitorView) getTileOrigin() (x, y float64) {
	if !v.isLetterboxed {
		return 0, 0
	}
	size, scale := v.size(), v.Scale()
	return math.Floor((float64(size.X) - float64(v.tile.Dx())*scale) / 2), math.Floor((float64(size.Y) - float64(v.tile.Dy())*scale) / 2)
}

// convertToImage converts the pointer position x, y from window to image coordinates.
func (v *monitorView) convertToImage(x, y float64) lasso.Point {
	const subpixelCount = 256 // the precision of wl_fixed; anything finer is rounding error
	size, scale := v.size(), v.Scale()
	left, top := v.getTileOrigin()
	convertAxis := func(value, origin float64, windowLength, tileMin int) float64 {
		if value >= float64(windowLength-1) && value < float64(windowLength) { // the pointer stops one pixel before the far edge
			value = float64(windowLength)
		}
		return float64(tileMin) + math.Round((value-origin)/scale*subpixelCount)/subpixelCount
	}
	return lasso.Point{X: convertAxis(x, left, size.X, v.tile.Min.X), Y: convertAxis(y, top, size.Y, v.tile.Min.Y)}
}

// convertToWindow converts area from image to window coordinates, rounding outward.
func (v *monitorView) convertToWindow(area image.Rectangle) image.Rectangle {
	scale := v.Scale()
	left, top := v.getTileOrigin()
	area = area.Sub(v.tile.Min)
	return image.Rect(
		int(math.Floor(left+float64(area.Min.X)*scale)), int(math.Floor(top+float64(area.Min.Y)*scale)),
		int(math.Ceil(left+float64(area.Max.X)*scale)), int(math.Ceil(top+float64(area.Max.Y)*scale)))
}
