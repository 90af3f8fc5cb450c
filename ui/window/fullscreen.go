package window

import (
	"time"

	"github.com/gotk3/gotk3/gdk"
	"github.com/gotk3/gotk3/gtk"

	"scope/ui/singleinstance"
	"scope/ui/widget"
)

const (
	grabRetryInterval = 10 * time.Millisecond
	// A hotkey is released within grabTimeout. A grab that fails for longer is held by a menu.
	grabTimeout = 600 * time.Millisecond
)

// Roles of package singleinstance, each held by at most one of the user's Scope processes.
const (
	roleSelecting = "selecting"
	roleKeyboard  = "keyboard" // held by the card that has the keyboard on sway
)

// AcquireScreen takes the lock for showing an overlay. ok is false while another overlay is selecting.
func AcquireScreen() (release func(), ok bool) {
	release, ok = singleinstance.Acquire(roleSelecting, func() {})
	if ok {
		singleinstance.OwnerPID(roleKeyboard) // the query makes an earlier card release the keyboard
	}
	return release, ok
}

// FullscreenWindows covers every monitor with a window, and takes all input while it is
// shown. Key events go to its active window, whichever window the desktop sends them to.
type FullscreenWindows struct {
	// IsGrabBlocked is set while another program has grabbed the pointer and keyboard.
	IsGrabBlocked bool

	shell            shell
	onBlockedChanged func()
	windows          []*gtk.Window
	active           *gtk.Window
	successor        *gtk.Window
	isShown          bool
	stopGrab         func()
	previousFocus    xid
	// isSendingFocusEvent is set while the handlers of a synthetic focus event run.
	isSendingFocusEvent bool
}

// NewFullscreenWindows returns an empty set. onBlockedChanged runs after each change of IsGrabBlocked.
func NewFullscreenWindows(onBlockedChanged func()) *FullscreenWindows {
	return &FullscreenWindows{shell: getShell(), onBlockedChanged: onBlockedChanged, stopGrab: func() {}}
}

// AddWindow adds a window that covers monitor. The caller must paint all of it.
func (f *FullscreenWindows) AddWindow(monitor Monitor) *gtk.Window {
	var w *gtk.Window
	if f.shell == shellX11 { // override-redirect, so that no window manager moves or animates it
		w = widget.Must(gtk.WindowNew(gtk.WINDOW_POPUP))
		w.SetTypeHint(gdk.WINDOW_TYPE_HINT_UTILITY) // KWin fades every other type in and out
		w.Move(monitor.Bounds.Min.X, monitor.Bounds.Min.Y)
	} else {
		w = widget.Must(gtk.WindowNew(gtk.WINDOW_TOPLEVEL))
		w.SetDecorated(false)
	}
	w.SetTitle("Scope selection")
	w.SetDefaultSize(monitor.Bounds.Dx(), monitor.Bounds.Dy())
	w.SetAppPaintable(true)
	switch f.shell {
	case shellLayer:
		initLayerSurface(w, monitor.Monitor, true)
		// Every window is exclusive: Hyprland sends pointer events only to exclusive
		// surfaces, and niri sends key events only to those on the active output.
		setKeyboardMode(w, keyboardExclusive)
	case shellXDG:
		w.FullscreenOnMonitor(widget.Must(gdk.ScreenGetDefault()), monitor.index)
	case shellX11:
		w.Connect("grab-broken-event", func() bool {
			widget.RunOnMain(f.startGrab)
			return false
		})
	}
	w.Connect("draw", func() bool {
		setOpaqueRegion(w) // GTK clears the region at each layout
		return false
	})
	w.Connect("focus-out-event", func() bool { return f.isShown && w == f.active }) // the active window still receives the key events
	f.windows = append(f.windows, w)
	return w
}

// Show shows all windows, and routes key events to active, which must be one of them.
func (f *FullscreenWindows) Show(active *gtk.Window) {
	f.active = active
	f.isShown = true
	if f.shell == shellX11 {
		for _, w := range f.windows {
			disableFrameSync(w)
		}
		f.previousFocus = getFocusedXID()
		setServerGrab(true) // so that showing the windows and taking the keyboard are atomic
		defer setServerGrab(false)
	}
	for _, w := range f.windows {
		if w != active {
			showWithRetry(w)
		}
	}
	showWithRetry(active) // last, as some desktops focus the newest window
	f.setSyntheticFocus(active, true)
	routeKeysTo(active)
	if f.shell == shellX11 {
		f.startGrab()
	}
}

// Activate routes key events to w, which must be one of the windows.
func (f *FullscreenWindows) Activate(w *gtk.Window) {
	previous := f.active
	f.active = w
	f.setSyntheticFocus(previous, false)
	f.setSyntheticFocus(w, true)
	routeKeysTo(w)
	if f.shell == shellX11 {
		f.startGrab()
	}
}

// setSyntheticFocus sends w a focus event that does not come from the display server.
func (f *FullscreenWindows) setSyntheticFocus(w *gtk.Window, hasFocus bool) {
	f.isSendingFocusEvent = true
	sendFocusEvent(w, hasFocus)
	f.isSendingFocusEvent = false
}

// RouteKeysTo routes key events to next, a window that is about to replace these.
func (f *FullscreenWindows) RouteKeysTo(next *gtk.Window) {
	f.successor = next
	routeKeysTo(next)
	if f.shell != shellLayer {
		return
	}
	// A layer surface gets the keyboard when it is mapped, unless an exclusive one has it. So
	// these windows hide just before, and the compositor receives both changes together.
	next.ConnectAfter("draw", func() bool {
		f.Hide()
		return false
	})
}

// startGrab retries until the grab succeeds, since a held hotkey or an open menu has a grab
// of its own. Setting the focus first catches the keys typed between that grab and this one.
func (f *FullscreenWindows) startGrab() {
	f.stopGrab()
	if !f.isShown {
		return
	}
	getXID(f.active).setFocus()
	startTime := time.Now()
	retryGrab := func() bool {
		failed := !grabInput(f.active)
		blocked := failed && time.Since(startTime) > grabTimeout
		if blocked != f.IsGrabBlocked {
			f.IsGrabBlocked = blocked
			widget.RunOnMain(f.onBlockedChanged)
		}
		return failed
	}
	if retryGrab() {
		f.stopGrab = widget.SetInterval(grabRetryInterval, retryGrab)
	}
}

// Hide hides the windows, and returns the keyboard to the successor or to the previously focused window.
func (f *FullscreenWindows) Hide() {
	if !f.isShown {
		return
	}
	f.isShown = false
	f.stopGrab()
	if f.shell == shellX11 {
		if f.successor != nil && f.successor.GetMapped() {
			f.previousFocus = getXID(f.successor)
			// With focus-follows-mouse, the window under the pointer would get the focus
			// when these windows are unmapped, but it does not when a grab ends.
			grabInput(f.successor)
		}
		f.previousFocus.setFocus()
		defer ungrabInput()
	}
	hideWithoutAnimation(f.windows)
}

// Destroy returns once the display server has unmapped the windows.
func (f *FullscreenWindows) Destroy() {
	f.Hide()
	for _, w := range f.windows {
		DestroyDeferred(w)
	}
}

// WhenShown calls onShown once the windows have the keyboard.
func (f *FullscreenWindows) WhenShown(onShown func()) {
	whenFocused(onShown, func() bool { return f.isSendingFocusEvent }, f.windows...)
}
