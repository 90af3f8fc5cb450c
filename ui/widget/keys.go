package widget

import (
	"fmt"
	"image"
	"strings"
	"unicode"

	"github.com/gotk3/gotk3/gdk"
	"github.com/gotk3/gotk3/gtk"
)

// A Key is a key press. Its name is the same in every keyboard layout.
type Key struct {
	// Name is a lowercase character, or a key name such as "enter", "left" or "f1".
	Name             string
	Ctrl, Alt, Shift bool
}

// String returns the chord, as in "ctrl+shift+c".
func (k Key) String() string {
	chord := k.Name
	if k.Shift {
		chord = "shift+" + chord
	}
	if k.Alt {
		chord = "alt+" + chord
	}
	if k.Ctrl {
		chord = "ctrl+" + chord
	}
	return chord
}

// ArrowDirection returns the unit vector of an arrow key, or false for any other key.
func (k Key) ArrowDirection() (direction image.Point, ok bool) {
	direction, ok = map[string]image.Point{"left": {X: -1}, "right": {X: 1}, "up": {Y: -1}, "down": {Y: 1}}[k.Name]
	return direction, ok
}

// ParseKeyEvent returns the key and modifiers of event, which must be a key event.
func ParseKeyEvent(event *gdk.Event) Key {
	e := gdk.EventKeyNewFromEvent(event)
	modifiers := gdk.ModifierType(e.State())
	return Key{
		Name:  getKeyName(e.KeyVal(), e.HardwareKeyCode()),
		Ctrl:  modifiers&gdk.CONTROL_MASK != 0,
		Alt:   modifiers&gdk.MOD1_MASK != 0,
		Shift: modifiers&gdk.SHIFT_MASK != 0,
	}
}

// usKeyLayout is the main block of a US keyboard, indexed by hardware key code.
const usKeyLayout = "          1234567890-=  qwertyuiop[]  asdfghjkl;'` \\zxcvbnm,./"

func getKeyName(value uint, code uint16) string {
	if value >= gdk.KEY_F1 && value <= gdk.KEY_F12 {
		return fmt.Sprint("f", value-gdk.KEY_F1+1)
	}
	switch value {
	case gdk.KEY_Return, gdk.KEY_KP_Enter, gdk.KEY_ISO_Enter:
		return "enter"
	case gdk.KEY_Page_Up, gdk.KEY_KP_Page_Up:
		return "pageup"
	case gdk.KEY_Page_Down, gdk.KEY_KP_Page_Down:
		return "pagedown"
	case gdk.KEY_space:
		return "space"
	}
	character := unicode.ToLower(gdk.KeyvalToUnicode(value))
	switch {
	case character > unicode.MaxASCII && int(code) < len(usKeyLayout): // Ctrl+C in a layout that has no C
		return string(usKeyLayout[code])
	case unicode.IsGraphic(character):
		return string(character)
	}
	name := strings.TrimPrefix(gdk.KeyValName(value), "KP_")
	return strings.ToLower(strings.ReplaceAll(name, "_", ""))
}

// A KeyMap maps chords, as [Key.String] formats them, to their actions.
type KeyMap map[string]func()

// Handle runs the key's action, and reports whether it has one.
func (keys KeyMap) Handle(key Key) bool {
	action, isBound := keys[key.String()]
	if isBound {
		action()
	}
	return isBound
}

// OnKey adds a handler that runs before the focused widget receives the key. handle
// returns true if it has consumed the key, and must not destroy window.
func OnKey(window *gtk.Window, handle func(Key) bool) {
	window.Connect("key-press-event", func(_ *gtk.Window, event *gdk.Event) bool { return handle(ParseKeyEvent(event)) })
}

// OnDismiss handles Escape and the window manager's close request. onEscape runs
// after the focused widget's handlers, so an input method can consume Escape first.
func OnDismiss(window *gtk.Window, onEscape, onClose func()) {
	window.ConnectAfter("key-press-event", func(_ *gtk.Window, event *gdk.Event) bool {
		isEscape := ParseKeyEvent(event).Name == "escape"
		if isEscape {
			onEscape()
		}
		return isEscape
	})
	window.Connect("delete-event", func() bool {
		onClose()
		return true
	})
}

// DisableContextMenu prevents an entry or a label from opening GTK's menu or emoji
// picker. Each grabs the keyboard and, on X11, then releases it to the desktop.
func DisableContextMenu(w gtk.IWidget) {
	target := w.ToWidget()
	target.Connect("popup-menu", func() bool { return true })
	target.Connect("button-press-event", func(_ any, event *gdk.Event) bool {
		return gdk.EventButtonNewFromEvent(event).Button() == gdk.BUTTON_SECONDARY
	})
	if entry, ok := w.(*gtk.Entry); ok {
		entry.SetInputHints(inputHintNoEmoji)
	}
}

// GTK_INPUT_HINT_NO_EMOJI, which gotk3 lacks.
const inputHintNoEmoji gtk.InputHints = 1 << 10
