// Package sessionbus opens private connections to the D-Bus session bus, and
// calls two desktop services on it: the color scheme setting and notifications.
//
// It never starts a bus, and imports no GTK. Any goroutine may call it, but
// each function blocks, so GTK's thread should not.
package sessionbus

import (
	"context"
	"time"

	"github.com/godbus/dbus/v5"
)

// The bus name and object path of xdg-desktop-portal.
const (
	PortalName = "org.freedesktop.portal.Desktop"
	PortalPath = "/org/freedesktop/portal/desktop"
)

// callTimeout bounds callMethod, including its connection.
const callTimeout = time.Second

// Connect returns a new authenticated connection, which the caller must close.
// ctx bounds the handshake only. Connections are never shared, because the
// portal accepts Registry.Register only as a connection's first portal call.
func Connect(ctx context.Context, options ...dbus.ConnOption) (*dbus.Conn, error) {
	bus, err := dbus.SessionBusPrivateNoAutoStartup(options...)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { bus.Close() })()
	err = bus.Auth(nil)
	if err == nil {
		err = bus.Hello()
	}
	if err != nil {
		bus.Close()
		return nil, err
	}
	return bus, nil
}

// callMethod makes one method call on a connection of its own.
func callMethod(busName string, path dbus.ObjectPath, method string, flags dbus.Flags, args ...any) *dbus.Call {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	bus, err := Connect(ctx)
	if err != nil {
		return &dbus.Call{Err: err}
	}
	defer bus.Close()
	return bus.Object(busName, path).CallWithContext(ctx, method, flags, args...)
}
