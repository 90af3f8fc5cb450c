package widget

// #include "source.h"
import "C"

import (
	"runtime/cgo"
	"time"

	"github.com/gotk3/gotk3/glib"
	"github.com/gotk3/gotk3/gtk"
)

// These functions replace gotk3's IdleAdd, TimeoutAdd and AddTickCallback, which store a
// small integer in a Go pointer. The runtime aborts if it moves the stack meanwhile.

// addIdle runs callback on GTK's thread when no source of a higher priority is ready. Any goroutine may call it.
func addIdle(priority glib.Priority, callback func()) {
	C.scope_add_idle(C.int(priority), newCallbackHandle(func() bool {
		callback()
		return false
	}))
}

// OnEachFrame calls tick before each frame of a widget, until it returns false.
func OnEachFrame(w gtk.IWidget, tick func() bool) {
	C.scope_add_tick(cWidget(w), newCallbackHandle(tick))
}

func addTimeout(period time.Duration, tick func() bool) {
	C.scope_add_timeout(C.unsigned(period.Milliseconds()), newCallbackHandle(tick))
}

func newCallbackHandle(callback func() (shouldRepeat bool)) C.uintptr_t {
	return C.uintptr_t(cgo.NewHandle(callback))
}

//export scopeInvokeCallback
func scopeInvokeCallback(handle C.uintptr_t) (shouldRepeat bool) {
	return cgo.Handle(handle).Value().(func() bool)()
}

//export scopeDeleteCallback
func scopeDeleteCallback(handle C.uintptr_t) { cgo.Handle(handle).Delete() }
