package window

import (
	"sync"
	"time"

	"github.com/gotk3/gotk3/gtk"

	"scope/ui/widget"
)

// compositorTimeout bounds the wait for the desktop to draw or focus a window that it has received.
const compositorTimeout = time.Second

// WhenDrawn calls done once the compositor has shown the current contents of w, or after compositorTimeout.
func WhenDrawn(w *gtk.Window, done func()) {
	doneOnce := sync.OnceFunc(done)
	// The first tick paints, and GTK delays the second until the compositor has shown that frame.
	tickCount := 0
	widget.OnEachFrame(w, func() bool {
		tickCount++
		if tickCount > 1 {
			widget.RunOnMain(doneOnce)
		}
		return tickCount == 1
	})
	widget.SetTimeout(compositorTimeout, func() { widget.RunWhenIdle(doneOnce) })
}

// whenFocused calls done once, when one of windows can take the keyboard from the previous
// window, which may keep it until it is hidden if it has a grab or is an exclusive surface.
// Events are ignored while isSyntheticEvent, which may be nil, returns true.
//
// On a busy machine the desktop can take seconds to receive a window, and keys would reach
// other programs meanwhile. So compositorTimeout starts only once it has received it.
func whenFocused(done func(), isSyntheticEvent func() bool, windows ...*gtk.Window) {
	doneOnce := sync.OnceFunc(func() { widget.RunOnMain(done) })
	startTimeout := sync.OnceFunc(func() { widget.SetTimeout(compositorTimeout, doneOnce) })
	connectAll := func(signal string, action func()) {
		for _, w := range windows {
			w.Connect(signal, func() bool {
				if isSyntheticEvent == nil || !isSyntheticEvent() {
					action()
				}
				return false
			})
		}
	}
	switch getShell() {
	case shellX11:
		connectAll("map-event", doneOnce)
		whenManaged(windows[0], startTimeout)
	case shellLayer:
		connectAll("draw", doneOnce)
	case shellXDG:
		connectAll("focus-in-event", doneOnce)
		connectAll("draw", startTimeout)
	}
}

// whenManaged polls until w is mapped or destroyed, and calls onManaged while the X11 window
// manager manages it. A window on a hidden workspace is managed but not mapped.
func whenManaged(w *gtk.Window, onManaged func()) {
	stop := widget.SetInterval(compositorTimeout/4, func() bool {
		if isManaged(w) {
			onManaged()
		}
		return true
	})
	w.Connect("destroy", stop)
	w.Connect("map-event", func() bool {
		stop()
		return false
	})
}
