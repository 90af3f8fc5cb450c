package capture

import (
	"context"
	"errors"

	"scope/ui/sessionbus"

	"github.com/godbus/dbus/v5"
)

var errBusClosed = errors.New("the session bus connection was closed")

// withSessionBus calls use with a new connection, and closes that afterwards.
// It is for calls that do not prompt the user.
func withSessionBus(ctx context.Context, use func(*dbus.Conn) error) error {
	ctx, cancel := context.WithTimeout(ctx, captureTimeout)
	defer cancel()
	bus, err := sessionbus.Connect(ctx)
	if err != nil {
		return err
	}
	defer bus.Close()
	return use(bus)
}

func hasNameOwner(ctx context.Context, bus *dbus.Conn, name string) (hasOwner bool) {
	err := bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.NameHasOwner", 0, name).Store(&hasOwner)
	return err == nil && hasOwner
}

func getErrorName(err error) string {
	dbusErr, _ := errors.AsType[dbus.Error](err)
	return dbusErr.Name
}
