package desktopenv

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/godbus/dbus/v5"

	"scope/launcher/blocking"
)

// SetSessionBusAddress points DBUS_SESSION_BUS_ADDRESS at $XDG_RUNTIME_DIR/bus,
// unless it has an address already. Without one, godbus would run dbus-launch
// and connect to a new, empty bus. setenv is not thread-safe, so call it before
// GTK starts.
func SetSessionBusAddress() error {
	if address := os.Getenv("DBUS_SESSION_BUS_ADDRESS"); address != "" && address != "autolaunch:" {
		return nil
	}
	socket := filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), "bus")
	if _, err := os.Stat(socket); err != nil || !filepath.IsAbs(socket) {
		return errors.New("DBUS_SESSION_BUS_ADDRESS is not set")
	}
	return os.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+dbus.EscapeBusAddressValue(socket))
}

// ConnectSessionBus returns the process's shared connection, which the caller must not close.
func ConnectSessionBus(ctx context.Context) (*dbus.Conn, error) {
	if err := SetSessionBusAddress(); err != nil {
		return nil, err
	}
	return blocking.Call(ctx, dbus.SessionBus)
}
