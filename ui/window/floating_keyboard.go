package window

import (
	"github.com/gotk3/gotk3/gdk"

	"scope/ui/singleinstance"
	"scope/ui/widget"
)

// requestKeyboard gives the layer surface the keyboard until the user focuses another window.
//
// That is the on-demand mode, except on sway, which unfocuses such a surface whenever any
// layer changes. There the mode is exclusive, and enableKeyboardRelease ends it.
func (f *FloatingWindow) requestKeyboard() {
	switch {
	case f.isTransparent:
	case isCompositor("sway"):
		setKeyboardMode(f.Window, keyboardExclusive)
	default:
		setKeyboardMode(f.Window, keyboardOnDemand)
	}
}

// enableKeyboardRelease lets other windows take the keyboard on sway. Sway sends a brief
// focus-out when the user focuses one of them, and a new overlay queries roleKeyboard.
// The card requests the keyboard again when the pointer enters it.
func (f *FloatingWindow) enableKeyboardRelease() {
	if !isCompositor("sway") {
		return
	}
	var release func() // set while the card has the keyboard
	releaseRole := func() {
		if release != nil {
			release()
			release = nil
		}
	}
	releaseKeyboard := func() {
		if release != nil && !f.isTransparent {
			setKeyboardMode(f.Window, keyboardNone)
		}
		releaseRole()
	}
	f.Window.Connect("focus-in-event", func() bool {
		releaseRole()
		release, _ = singleinstance.Acquire(roleKeyboard, func() { widget.RunOnMain(releaseKeyboard) })
		return false
	})
	f.Window.Connect("focus-out-event", func() bool {
		releaseKeyboard()
		return false
	})
	f.Window.Connect("destroy", releaseRole)
	f.Window.AddEvents(int(gdk.ENTER_NOTIFY_MASK))
	f.Window.Connect("enter-notify-event", func() bool {
		f.requestKeyboard()
		return false
	})
}
