package testenv

import (
	"image"
	"os"
	"time"

	"scope/ui/wayland"
)

// virtualDevices uses wlr-virtual-pointer and virtual-keyboard.
type virtualDevices struct {
	conn              *wayland.Conn
	pointer, keyboard wayland.Object
	layout            image.Rectangle
	modifiers, group  int
}

// The second layout has no Latin letters.
const keymap = `xkb_keymap { xkb_keycodes { include "evdev" }; xkb_types { include "complete" };
	xkb_compat { include "complete" }; xkb_symbols { include "pc+us+ru:2" }; };` + "\x00"

func newVirtualDevices(env *Env, conn *wayland.Conn) *virtualDevices {
	const create, setKeymap, xkbFormat = 0, 0, 1
	v := &virtualDevices{conn: conn}
	Check(conn.Sync())
	for _, output := range Must(conn.ListOutputs()) {
		v.layout = v.layout.Union(output.Bounds)
	}
	seat, pointers, keyboards := conn.BindInterface("wl_seat", 1), conn.BindInterface("zwlr_virtual_pointer_manager_v1", 1), conn.BindInterface("zwp_virtual_keyboard_manager_v1", 1)
	v.pointer, v.keyboard = conn.NewObject(nil), conn.NewObject(nil)
	conn.Send(pointers, create, seat, v.pointer)
	conn.Send(keyboards, create, seat, v.keyboard)
	file := Must(os.Open(env.WriteFile("keymap", keymap)))
	defer file.Close()
	conn.Send(v.keyboard, setKeymap, xkbFormat, file, len(keymap))
	v.key(lookupKeyCode("shift"), true) // the seat activates a keyboard on its first event
	v.key(lookupKeyCode("shift"), false)
	return v
}

func getTimestampMillis() int { return int(time.Now().UnixMilli() % (1 << 31)) }

func (v *virtualDevices) sendPointerEvent(opcode uint16, args ...any) {
	const frame = 4
	v.conn.Send(v.pointer, opcode, append([]any{getTimestampMillis()}, args...)...)
	v.conn.Send(v.pointer, frame)
	Check(v.conn.Sync())
}

func (v *virtualDevices) move(to image.Point) {
	const motionAbsolute = 1
	v.sendPointerEvent(motionAbsolute, to.X-v.layout.Min.X, to.Y-v.layout.Min.Y, v.layout.Dx(), v.layout.Dy())
}

func (v *virtualDevices) button(b MouseButton, down bool) {
	const button = 2
	v.sendPointerEvent(button, int(b), boolToInt(down))
}

func (v *virtualDevices) scroll(notches int) {
	const axisDiscrete = 7
	v.sendPointerEvent(axisDiscrete, verticalAxis, notches*degreesPerNotch<<8, notches)
}

func (v *virtualDevices) key(code int, down bool) {
	const key = 1
	v.conn.Send(v.keyboard, key, getTimestampMillis(), code, boolToInt(down))
	if mask := map[int]int{lookupKeyCode("shift"): 1, lookupKeyCode("ctrl"): 4, lookupKeyCode("alt"): 8, lookupKeyCode("super"): 64}[code]; mask != 0 {
		v.modifiers = v.modifiers&^mask | mask*boolToInt(down)
		v.sendModifiers()
	}
	Check(v.conn.Sync())
}

func (v *virtualDevices) sendModifiers() {
	const modifiers = 2
	v.conn.Send(v.keyboard, modifiers, v.modifiers, 0, 0, v.group)
}

// SwitchToRussian activates the Russian keyboard layout. [Desktop.Press] still takes US key names.
func (d *Desktop) SwitchToRussian() {
	v, isVirtual := d.input.(*virtualDevices)
	if !isVirtual {
		d.Run("setxkbmap", "-layout", "us,ru", "-option", "grp:caps_toggle")
		d.Press("capslock")
		return
	}
	v.group = 1
	v.sendModifiers()
}
