package testenv

import (
	"image"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	remoteDesktop = "org.gnome.Mutter.RemoteDesktop"
	screenCast    = "org.gnome.Mutter.ScreenCast"
)

// pointerEventInterval lets Mutter and the client draw a frame between pointer events. It is a fixed
// delay because no signal exists: Mutter replies to a Notify call once the event is queued for its
// input thread, and the RemoteDesktop interface reports neither delivery nor frames.
const pointerEventInterval = 60 * time.Millisecond

// remoteDevices injects input through Mutter's RemoteDesktop interface, which positions the pointer relative
// to a monitor's stream. The streams have no consumer, so they cost no CPU time.
type remoteDevices struct {
	session  dbus.BusObject
	monitors []Monitor
	streams  []dbus.ObjectPath
}

func newRemoteDevices(bus *dbus.Conn, monitors []Monitor) *remoteDevices {
	var path dbus.ObjectPath
	Check(bus.Object(remoteDesktop, "/org/gnome/Mutter/RemoteDesktop").Call(remoteDesktop+".CreateSession", 0).Store(&path))
	r := &remoteDevices{session: bus.Object(remoteDesktop, path), monitors: monitors, streams: make([]dbus.ObjectPath, len(monitors))}
	id := Must(r.session.GetProperty(remoteDesktop + ".Session.SessionId")).Value()
	cast := NewScreenCast(bus, map[string]any{"remote-desktop-session-id": id})
	for i := range monitors {
		Check(cast.Call(screenCast+".Session.RecordMonitor", 0, formatMutterConnector(i), map[string]any{}).Store(&r.streams[i]))
	}
	r.call("Start")
	for range 3 { // Mutter creates the virtual devices on first use
		r.move(image.Point{})
		r.key(lookupKeyCode("shift"), true)
		r.key(lookupKeyCode("shift"), false)
	}
	return r
}

// NewScreenCast creates a Mutter ScreenCast session with the given options.
func NewScreenCast(bus *dbus.Conn, options map[string]any) dbus.BusObject {
	var path dbus.ObjectPath
	Check(bus.Object(screenCast, "/org/gnome/Mutter/ScreenCast").Call(screenCast+".CreateSession", 0, options).Store(&path))
	return bus.Object(screenCast, path)
}

func (r *remoteDevices) call(method string, args ...any) {
	Check(r.session.Call(remoteDesktop+".Session."+method, 0, args...).Err)
}

// sendPointerEvent follows each event with an empty scroll event, because Mutter merges consecutive motion
// events within one frame.
func (r *remoteDevices) sendPointerEvent(method string, args ...any) {
	r.call(method, args...)
	r.call("NotifyPointerAxis", 0.0, 0.0, uint32(0))
	time.Sleep(pointerEventInterval)
}

func (r *remoteDevices) move(to image.Point) {
	for i, m := range r.monitors {
		if to.In(m.Bounds()) {
			at := to.Sub(m.Origin)
			r.sendPointerEvent("NotifyPointerMotionAbsolute", string(r.streams[i]), float64(at.X)*m.Scale, float64(at.Y)*m.Scale)
		}
	}
}

func (r *remoteDevices) button(b MouseButton, down bool) {
	r.sendPointerEvent("NotifyPointerButton", int32(b), down)
}

func (r *remoteDevices) scroll(notches int) {
	r.sendPointerEvent("NotifyPointerAxisDiscrete", uint32(verticalAxis), int32(notches))
}

func (r *remoteDevices) key(code int, down bool) { r.call("NotifyKeyboardKeycode", uint32(code), down) }
