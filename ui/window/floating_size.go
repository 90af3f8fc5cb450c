package window

import (
	"image"

	"github.com/gotk3/gotk3/gdk"
	"github.com/gotk3/gotk3/gtk"

	"scope/ui/widget"
)

const (
	enlargedWidthFactor = 1.6 // times the natural width
	gripSize            = 16
)

// Width returns the content's width.
func (f *FloatingWindow) Width() int { return f.size.X }

// RemainingHeight returns how much taller the content may grow.
func (f *FloatingWindow) RemainingHeight() int { return f.size.Y - f.measureHeight() }

// IsResized reports whether the user has chosen a height, which the content should fill.
func (f *FloatingWindow) IsResized() bool { return f.isResized }

// OnResize sets the callback for a resize by the user. onResize must call UpdatePosition.
func (f *FloatingWindow) OnResize(onResize func()) { f.onResize = onResize }

func (f *FloatingWindow) measureHeight() int {
	height, _ := f.content.GetPreferredHeightForWidth(f.size.X + 2*f.shadowMargin)
	return height - 2*f.shadowMargin
}

// ToggleEnlarged switches between the initial size and a wider one that may use the monitor's full height.
func (f *FloatingWindow) ToggleEnlarged() {
	f.isResized = false
	if f.size != f.initialSize {
		f.resize(f.initialSize)
		return
	}
	f.resize(image.Pt(int(enlargedWidthFactor*float64(f.sizeRequest.Natural.X)), f.limits.Dy()))
}

func (f *FloatingWindow) resize(size image.Point) {
	f.size.X = min(max(size.X, f.sizeRequest.Min.X), f.limits.Dx())
	f.size.Y = min(max(size.Y, f.sizeRequest.Min.Y), f.limits.Dy())
	f.onResize()
}

// newResizeGrip returns the resize handle. It is at the bottom right, because on
// every desktop a drag there changes neither the window's origin nor, therefore,
// the pointer's coordinate system.
func (f *FloatingWindow) newResizeGrip() *gtk.EventBox {
	grip := widget.AddClasses(widget.Must(gtk.EventBoxNew()))
	grip.Add(widget.NewIcon(widget.GripIcon, "faint"))
	grip.SetSizeRequest(gripSize, gripSize)
	grip.SetHAlign(gtk.ALIGN_END)
	grip.SetVAlign(gtk.ALIGN_END)
	grip.SetMarginEnd(f.shadowMargin)
	grip.SetMarginBottom(f.shadowMargin)
	widget.SetAccessibleName(grip, "Resize", "Drag to resize the card")
	grip.AddEvents(int(gdk.BUTTON1_MOTION_MASK))
	grip.Connect("realize", func() { widget.Must(grip.GetWindow()).SetCursor(LoadCursor("se-resize")) })

	var offset image.Point // the content's size minus the pointer position, at the button press
	grip.Connect("button-press-event", func(_ *gtk.EventBox, event *gdk.Event) bool {
		e := gdk.EventButtonNewFromEvent(event)
		offset = image.Pt(f.size.X-int(e.XRoot()), f.measureHeight()-int(e.YRoot()))
		f.requestedPosition = f.refreshPosition()
		return true
	})
	grip.Connect("motion-notify-event", func(_ *gtk.EventBox, event *gdk.Event) bool {
		e := gdk.EventMotionNewFromEvent(event)
		if e.State()&gdk.BUTTON1_MASK != 0 {
			x, y := e.MotionValRoot()
			maxSize := f.limits.Max.Sub(f.requestedPosition)
			f.isResized = true
			f.resize(image.Pt(min(int(x)+offset.X, maxSize.X), min(int(y)+offset.Y, maxSize.Y)))
		}
		return true
	})
	return grip
}
