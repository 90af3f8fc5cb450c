package widget

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/gotk3/gotk3/glib"
)

func init() {
	runtime.LockOSThread()
	// By default gotk3 releases objects on the finalizer's thread, and crashes.
	// See https://github.com/gotk3/gotk3/issues/810.
	glib.FinalizerStrategy = func(release glib.Finalizer) { RunWhenIdle(release) }
}

// RunOnMain runs callback on GTK's thread, ahead of drawing. Any goroutine may call it.
func RunOnMain(callback func()) { addIdle(glib.PRIORITY_DEFAULT, callback) }

// RunWhenIdle is like RunOnMain, but runs callback after pending input and drawing.
func RunWhenIdle(callback func()) { addIdle(glib.PRIORITY_DEFAULT_IDLE, callback) }

// RunAfterInput is like RunOnMain, but runs callback after pending input and before drawing.
func RunAfterInput(callback func()) { addIdle(glib.PRIORITY_HIGH_IDLE, callback) }

// Coalesce returns a function that passes callback to schedule, unless callback is already
// queued. Any goroutine may call that function.
func Coalesce(schedule func(func()), callback func()) func() {
	var isQueued atomic.Bool
	return func() {
		if isQueued.Swap(true) {
			return
		}
		schedule(func() {
			isQueued.Store(false)
			callback()
		})
	}
}

// SetInterval calls tick until it returns false, or stop is called.
func SetInterval(period time.Duration, tick func() bool) (stop func()) {
	isRunning := true
	addTimeout(period, func() bool { return isRunning && tick() })
	return func() { isRunning = false }
}

// SetTimeout calls callback once, unless stop is called first.
func SetTimeout(delay time.Duration, callback func()) (stop func()) {
	return SetInterval(delay, func() bool {
		callback()
		return false
	})
}

// Must panics if err is not nil. It is for gotk3's constructors, which fail only when out of memory.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
