package window

// #include "native.h"
import "C"

import (
	"fmt"
	"image"
	"os"
	"strings"
	"unsafe"

	"github.com/gotk3/gotk3/gdk"
	"github.com/gotk3/gotk3/gtk"

	"scope/packaging/installpath"
)

// isCompositor reports whether the compositor's process name contains name. The environment
// is not used: that of a systemd unit may describe another session, or none.
func isCompositor(name string) bool {
	processName, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", C.scope_get_compositor_pid()))
	return strings.Contains(string(processName), name)
}

func isLayerShellSupported() bool { return C.scope_has_layer_shell() != 0 }

// The keyboard interactivity modes of a layer surface.
const (
	keyboardNone      = C.GTK_LAYER_SHELL_KEYBOARD_MODE_NONE
	keyboardExclusive = C.GTK_LAYER_SHELL_KEYBOARD_MODE_EXCLUSIVE
	keyboardOnDemand  = C.GTK_LAYER_SHELL_KEYBOARD_MODE_ON_DEMAND
)

// initLayerSurface puts w on the overlay layer, anchored to the top left corner of
// monitor or, if isFullscreen is set, to all four edges.
func initLayerSurface(w *gtk.Window, monitor *gdk.Monitor, isFullscreen bool) {
	window := cWindow(w)
	C.gtk_layer_init_for_window(window)
	namespace := installpath.AppID
	if isFullscreen && isCompositor("kwin") {
		namespace = getUnanimatedNamespace()
	}
	C.gtk_layer_set_namespace(window, cString(namespace))
	C.gtk_layer_set_layer(window, C.GTK_LAYER_SHELL_LAYER_OVERLAY)
	C.gtk_layer_set_monitor(window, (*C.GdkMonitor)(unsafe.Pointer(monitor.GObject)))
	C.gtk_layer_set_exclusive_zone(window, -1) // measured from the monitor's edge, not from a panel's
	C.gtk_layer_set_anchor(window, C.GTK_LAYER_SHELL_EDGE_TOP, C.TRUE)
	C.gtk_layer_set_anchor(window, C.GTK_LAYER_SHELL_EDGE_LEFT, C.TRUE)
	if isFullscreen {
		C.gtk_layer_set_anchor(window, C.GTK_LAYER_SHELL_EDGE_BOTTOM, C.TRUE)
		C.gtk_layer_set_anchor(window, C.GTK_LAYER_SHELL_EDGE_RIGHT, C.TRUE)
	}
}

// getUnanimatedNamespace returns a namespace that KWin maps to a window type with no zoom
// animation. KWin 5 stacks by that type, and fades every type that it stacks on top.
func getUnanimatedNamespace() string {
	if hasOnDemandMode() {
		return "utility"
	}
	return "on-screen-display"
}

func hasOnDemandMode() bool { return C.gtk_layer_get_protocol_version() >= 4 }

// hideWithoutAnimation hides fullscreen windows. KWin 5 would fade them out for 600 ms,
// which the next capture would include, so there they first move off the desktop.
func hideWithoutAnimation(windows []*gtk.Window) {
	const offscreenDistance = 1 << 16
	hasFadeOut := getShell() == shellLayer && !hasOnDemandMode() && isCompositor("kwin")
	for _, w := range windows {
		if hasFadeOut && w.GetMapped() {
			shiftUp(w, offscreenDistance)
			C.scope_commit_surface(cWidget(w))
		}
	}
	for _, w := range windows {
		w.Hide()
		if hasFadeOut {
			shiftUp(w, 0)
		}
	}
}

// shiftUp moves the fullscreen layer surface w up by distance, and keeps its size.
func shiftUp(w *gtk.Window, distance C.int) {
	C.gtk_layer_set_margin(cWindow(w), C.GTK_LAYER_SHELL_EDGE_TOP, -distance)
	C.gtk_layer_set_margin(cWindow(w), C.GTK_LAYER_SHELL_EDGE_BOTTOM, distance)
}

// showWithRetry shows w, and retries if it is a layer surface that the compositor is slow to
// configure. gtk-layer-shell times out after 1 s, and leaves the window unmapped.
func showWithRetry(w *gtk.Window) {
	const maxRetries = 5
	w.Show()
	for range maxRetries {
		if getShell() != shellLayer || C.gtk_layer_is_layer_window(cWindow(w)) == C.FALSE || C.gtk_layer_get_zwlr_layer_surface_v1(cWindow(w)) != nil {
			return
		}
		w.Hide()
		w.Show()
	}
}

func moveLayerSurface(w *gtk.Window, position image.Point) {
	C.gtk_layer_set_margin(cWindow(w), C.GTK_LAYER_SHELL_EDGE_LEFT, C.int(position.X))
	C.gtk_layer_set_margin(cWindow(w), C.GTK_LAYER_SHELL_EDGE_TOP, C.int(position.Y))
}

func setKeyboardMode(w *gtk.Window, mode C.GtkLayerShellKeyboardMode) {
	// Protocol versions before 4 lack on-demand. KWin, the last to upgrade, treats exclusive as on-demand there.
	if mode == keyboardOnDemand && !hasOnDemandMode() {
		mode = keyboardExclusive
	}
	C.gtk_layer_set_keyboard_mode(cWindow(w), mode)
}
