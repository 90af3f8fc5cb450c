package overlay

// #cgo pkg-config: gtk+-3.0 cairo-xlib
// #include "native.h"
import "C"

import (
	"image"
	"unsafe"

	"github.com/gotk3/gotk3/cairo"
	"github.com/gotk3/gotk3/gtk"

	"scope/ui/capture"
)

func cWidget(w gtk.IWidget) *C.GtkWidget    { return (*C.GtkWidget)(unsafe.Pointer(w.ToWidget().GObject)) }
func cContext(cr *cairo.Context) *C.cairo_t { return (*C.cairo_t)(unsafe.Pointer(cr.GetCContext())) }

// disableMotionCompression delivers every motion event to w. GTK merges them by
// default, which would cut the corners of a fast stroke.
func disableMotionCompression(w gtk.IWidget) { C.scope_disable_motion_compression(cWidget(w)) }

// flushUpdates paints w's invalidated areas without waiting for the next frame.
func flushUpdates(w gtk.IWidget) { C.scope_flush_updates(cWidget(w)) }

// paintFrame paints frame with its top left corner at x, y.
func paintFrame(cr *cairo.Context, frame capture.Frame, x, y, scale float64) {
	C.scope_paint_frame(cContext(cr), C.guint32(frame.Pixmap), (*C.uchar)(unsafe.SliceData(frame.Pix)),
		C.int(frame.Size.X), C.int(frame.Size.Y), C.int(frame.Stride), C.double(x), C.double(y), C.double(scale))
}

// paintMask paints the source color through mask, at mask.Rect.
func paintMask(cr *cairo.Context, mask *image.Alpha) {
	r := mask.Rect
	C.scope_paint_mask(cContext(cr), (*C.uchar)(&mask.Pix[0]), C.int(r.Min.X), C.int(r.Min.Y), C.int(r.Dx()), C.int(r.Dy()))
}

// A textLayout is a Pango layout with its metrics. The caller must free it.
type textLayout struct {
	pangoLayout *C.PangoLayout
	// Both are relative to the layout's origin.
	glyphBounds image.Rectangle
	baseline    int // of the first line
}

// newTextLayout lays out plain text within maxSize, in a font of at most maxFontSize pixels.
func newTextLayout(cr *cairo.Context, text string, maxSize image.Point, maxFontSize float64) textLayout {
	cText := (*C.char)(unsafe.Pointer(unsafe.StringData(text + "\x00")))
	layout := C.scope_new_text_layout(cContext(cr), cText, C.int(maxSize.X), C.int(maxSize.Y), C.double(maxFontSize))
	var extents C.PangoRectangle
	C.pango_layout_get_pixel_extents(layout, &extents, nil)
	return textLayout{
		pangoLayout: layout,
		glyphBounds: image.Rect(int(extents.x), int(extents.y), int(extents.x+extents.width), int(extents.y+extents.height)),
		baseline:    int(C.pango_layout_get_baseline(layout) / C.PANGO_SCALE),
	}
}

func (l textLayout) paintAt(cr *cairo.Context, origin image.Point) {
	cr.MoveTo(float64(origin.X), float64(origin.Y))
	C.pango_cairo_show_layout(cContext(cr), l.pangoLayout)
	cr.NewPath()
}

func (l textLayout) free() { C.g_object_unref(C.gpointer(l.pangoLayout)) }

// copyCurrentEvent copies the event that GTK is dispatching. replayEvent
// dispatches the copy to target and frees it, so it must be called at most once.
func copyCurrentEvent() (replayEvent func(target *gtk.Window)) {
	event := C.gtk_get_current_event()
	return func(target *gtk.Window) {
		C.gtk_widget_event(cWidget(target), event)
		C.gdk_event_free(event)
	}
}
