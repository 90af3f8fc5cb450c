package widget

// #include "text.h"
import "C"

import (
	"unsafe"

	"github.com/gotk3/gotk3/gdk"
	"github.com/gotk3/gotk3/gtk"
)

// GetSelectedText returns the text that the user has selected in a label or entry of window, or "".
func GetSelectedText(window *gtk.Window) string {
	text := C.scope_get_selected_text(cWidget(window))
	defer C.g_free(C.gpointer(text))
	return C.GoString(text)
}

// ClearOtherSelections deselects the text of every other widget in w's window. GTK does
// that through the primary selection, which Scope does not own unless copying is allowed.
func ClearOtherSelections(w gtk.IWidget) { C.scope_clear_other_selections(cWidget(w)) }

// GetTextIndex returns the byte index in label's text at x, y, relative to label, or -1.
func GetTextIndex(label *gtk.Label, x, y float64) int {
	return int(C.scope_get_text_index(cWidget(label), C.double(x), C.double(y)))
}

// SetLinkCursor sets the cursor of event's window: "pointer" if isLink, and otherwise "text".
func SetLinkCursor(event *gdk.Event, isLink bool) {
	C.scope_set_link_cursor((*C.GdkEvent)(unsafe.Pointer(event.GdkEvent)), C.bool(isLink))
}

// AddWrapMarkers draws an arrow in label's left padding before each wrapped line.
// If isContinuation is set, the first line also gets one.
func AddWrapMarkers(label *gtk.Label, isContinuation bool) {
	C.scope_add_wrap_markers(cWidget(label), C.bool(isContinuation))
}

// SetRightToLeft mirrors the order of a container's children.
func SetRightToLeft(w gtk.IWidget) { C.gtk_widget_set_direction(cWidget(w), C.GTK_TEXT_DIR_RTL) }
