package window

// #cgo pkg-config: gtk+-3.0 gtk-layer-shell-0 wayland-client x11
// #include "native.h"
import "C"

import (
	"unsafe"

	"github.com/gotk3/gotk3/gtk"

	"scope/packaging/installpath"
	"scope/ui/theme"
	"scope/ui/widget"
)

var (
	cWidget = widget.ToCPointer[C.GtkWidget]
	cWindow = widget.ToCPointer[C.GtkWindow]
	cString = widget.ToCString[C.char]
)

func prepareGTK(backend string) {
	C.scope_prepare_gtk(cString(backend), cString(installpath.AppID), cString(theme.EmptyThemeName), unsafe.Pointer(&theme.EmptyThemeResource[0]), C.gsize(len(theme.EmptyThemeResource)))
}

// forceLeftToRight prevents GTK from mirroring Scope's English panels, and their positions,
// in a right-to-left locale. The direction of text is not affected.
func forceLeftToRight() { C.gtk_widget_set_default_direction(C.GTK_TEXT_DIR_LTR) }

// presentWindow shows w and requests the focus for it.
func presentWindow(w *gtk.Window) {
	C.scope_present(cWidget(w))
	showWithRetry(w)
}

func setOpaqueRegion(w *gtk.Window)          { C.scope_set_opaque_region(cWidget(w)) }
func grabInput(w *gtk.Window) bool           { return C.scope_grab_seat(cWidget(w)) != 0 }
func isManaged(w *gtk.Window) bool           { return C.scope_x11_is_managed(cWidget(w)) != 0 }
func ungrabInput()                           { C.scope_ungrab_seat() }
func disableFrameSync(w *gtk.Window)         { C.scope_x11_disable_frame_sync(cWidget(w)) }
func setServerGrab(isGrabbed bool)           { C.scope_x11_set_server_grab(C.bool(isGrabbed)) }
func setSquareShape(w *gtk.Window, side int) { C.scope_x11_set_square_shape(cWidget(w), C.int(side)) }

func sendFocusEvent(w *gtk.Window, hasFocus bool) {
	C.scope_send_focus_event(cWidget(w), C.bool(hasFocus))
}

// setX11FloatingHints stacks w above a fullscreen window on monitor, and disables
// picom's shadow, which would stay visible when w becomes transparent.
func setX11FloatingHints(w *gtk.Window, monitor Monitor) {
	w.Connect("realize", func() {
		C.scope_x11_set_transient_for_fullscreen(cWidget(w), (*C.GdkMonitor)(unsafe.Pointer(monitor.GObject)))
	})
	w.Connect("map-event", func() bool {
		C.scope_x11_disable_shadow(cWidget(w))
		return false
	})
}

// An xid is the ID of an X11 window of any client.
type xid C.gulong

func getXID(w *gtk.Window) xid { return xid(C.scope_x11_get_xid(cWidget(w))) }
func getFocusedXID() xid       { return xid(C.scope_x11_get_focus()) }
func (id xid) setFocus()       { C.scope_x11_set_focus(C.gulong(id)) }

// AllowClipboard lets GTK's widgets use the clipboard and the primary
// selection. Until it is called, none of them can.
func AllowClipboard() { C.scope_allow_selections() }
