package testenv

import (
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/godbus/dbus/v5"
	"github.com/jezek/xgb/xproto"
)

// GNOME and Cinnamon grab a shortcut asynchronously, after `scope setup` has written it to dconf, and
// a key press before the grab goes to the focused window. These functions report the grab of
// Scope's default hotkey, Super+Shift+Z.

// WaitForHotkeyGrab waits until the desktop has grabbed Super+Shift+Z. It returns at once
// on the desktops that bind a shortcut synchronously.
func (d *Desktop) WaitForHotkeyGrab() {
	d.T.Helper()
	if d.isHotkeyGrabbed != nil {
		d.WaitUntil("the desktop to grab Super+Shift+Z", d.isHotkeyGrabbed)
	}
}

// StartGNOMEMediaKeys starts gsd-media-keys, which handles GNOME's custom shortcuts. The hotkey
// counts as grabbed once GNOME Shell has replied to the daemon's request for it.
func (d *Desktop) StartGNOMEMediaKeys() {
	monitor := d.ConnectBus()
	rules := []string{"type='method_call',interface='org.gnome.Shell'", "type='method_return',sender='org.gnome.Shell'"}
	Check(monitor.BusObject().Call("org.freedesktop.DBus.Monitoring.BecomeMonitor", 0, rules, uint32(0)).Err)
	messages := make(chan *dbus.Message, 1024) // godbus drops a message if the channel is full
	monitor.Eavesdrop(messages)

	var isGrabbed atomic.Bool
	go func() {
		var caller, serial any
		for message := range messages {
			getHeader := func(field dbus.HeaderField) any { return message.Headers[field].Value() }
			switch {
			case message.Type == dbus.TypeMethodCall && strings.Contains(fmt.Sprint(message.Body), "<Super><Shift>z"):
				caller, serial = getHeader(dbus.FieldSender), message.Serial()
			case message.Type == dbus.TypeMethodReply && getHeader(dbus.FieldDestination) == caller && getHeader(dbus.FieldReplySerial) == serial:
				isGrabbed.Store(true)
			}
		}
	}()
	d.isHotkeyGrabbed = isGrabbed.Load
	d.StartService("org.gnome.SettingsDaemon.MediaKeys", d.Command("/usr/libexec/gsd-media-keys"))
}

// isHotkeyGrabbedByCinnamon looks Super+Shift+Z up in Muffin's binding table. Muffin rebuilds that
// table and grabs the keys in one low-priority idle callback, which can run long after Cinnamon
// has read the shortcut and has handled later X events.
func isHotkeyGrabbedByCinnamon(cinnamon dbus.BusObject) bool {
	const modifierMask = xproto.ModMask4 | xproto.ModMaskShift
	expression := fmt.Sprintf("global.display.get_keybinding_action(%d, %d) !== 0", lookupKeyCode("z")+evdevOffset, modifierMask)
	var succeeded bool
	var result string
	Check(cinnamon.Call("org.Cinnamon.Eval", 0, expression).Store(&succeeded, &result))
	return succeeded && result == "true"
}
