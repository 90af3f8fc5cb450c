package testenv

import (
	"image"
	"strings"
)

// inputDevices injects input events. Keys are evdev codes, and positions are in desktop coordinates.
type inputDevices interface {
	move(to image.Point)
	button(b MouseButton, down bool)
	scroll(notches int)
	key(code int, down bool)
}

// A MouseButton is an evdev code.
type MouseButton int

// The buttons of a mouse.
const (
	LeftButton MouseButton = 0x110 + iota
	RightButton
	MiddleButton
)

const (
	verticalAxis    = 0
	degreesPerNotch = 15
)

// Move moves the pointer.
func (d *Desktop) Move(to image.Point) { d.input.move(to) }

// SetLeftButton presses or releases the left button.
func (d *Desktop) SetLeftButton(down bool) { d.input.button(LeftButton, down) }

// Click presses and releases button b at the pointer's position.
func (d *Desktop) Click(b MouseButton) {
	d.input.button(b, true)
	d.input.button(b, false)
}

// Scroll scrolls down by notches, or up if notches is negative.
func (d *Desktop) Scroll(notches int) { d.input.scroll(notches) }

// Drag moves the pointer through points with the left button pressed.
func (d *Desktop) Drag(points ...image.Point) {
	d.Move(points[0])
	d.SetLeftButton(true)
	for _, p := range points[1:] {
		d.Move(p)
	}
	d.SetLeftButton(false)
}

// Hold runs action with the keys of chord, such as "ctrl+shift", pressed.
func (d *Desktop) Hold(chord string, action func()) {
	for name := range strings.SplitSeq(chord, "+") {
		d.input.key(lookupKeyCode(name), true)
		defer d.input.key(lookupKeyCode(name), false)
	}
	action()
}

// Press presses chords such as "ctrl+o" or "enter", one after another.
func (d *Desktop) Press(chords ...string) {
	for _, chord := range chords {
		d.Hold(chord, func() {})
	}
}

// The main block of a US keyboard by evdev code, without and with Shift.
const (
	unshiftedKeys = "\x00\x001234567890-=\x00\x00qwertyuiop[]\x00\x00asdfghjkl;'`\x00\\zxcvbnm,./\x00\x00\x00 "
	shiftedKeys   = "\x00\x00!@#$%^&*()_+\x00\x00QWERTYUIOP{}\x00\x00ASDFGHJKL:\"~\x00|ZXCVBNM<>?"
)

var namedKeys = map[string]int{
	"escape": 1, "minus": 12, "equal": 13, "backspace": 14, "tab": 15, "enter": 28, "period": 52, "space": 57,
	"ctrl": 29, "shift": 42, "alt": 56, "capslock": 58, "super": 125, "menu": 127,
	"f1": 59, "f2": 60, "f3": 61, "f4": 62, "f5": 63, "f6": 64, "f7": 65, "f8": 66, "f9": 67, "f10": 68, "f11": 87, "f12": 88,
	"home": 102, "up": 103, "pageup": 104, "left": 105, "right": 106, "end": 107, "down": 108, "pagedown": 109,
	"insert": 110, "delete": 111,
}

// Type types ASCII text.
func (d *Desktop) Type(text string) {
	for _, r := range text {
		if strings.ContainsRune(shiftedKeys, r) {
			d.Press("shift+" + string(unshiftedKeys[strings.IndexRune(shiftedKeys, r)]))
		} else {
			d.Press(string(r))
		}
	}
}

func lookupKeyCode(name string) int {
	if len(name) == 1 {
		return strings.Index(unshiftedKeys, name)
	}
	code, ok := namedKeys[name]
	if !ok {
		panic("no such key: " + name)
	}
	return code
}
