package window

// #include "key_routing.h"
import "C"

import (
	"github.com/gotk3/gotk3/gtk"

	"scope/ui/widget"
)

// routeKeysTo redirects all of this process's key events to w while it is mapped,
// including queued events for a window that has just been hidden.
// From the first call on, Enter, Space and Escape do not auto-repeat.
func routeKeysTo(w *gtk.Window) { C.scope_route_keys_to(cWidget(w)) }

// DestroyDeferred hides w, and destroys it once its queued key events have been handled.
func DestroyDeferred(w *gtk.Window) {
	w.Hide()
	Sync()
	widget.Must(w.GetChild()).ToWidget().Destroy() // if deferred, this would take a screen reader's focus from the next window
	widget.RunWhenIdle(w.Destroy)
}
