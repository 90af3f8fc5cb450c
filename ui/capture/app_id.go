package capture

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/godbus/dbus/v5"

	"scope/packaging/installpath"
	"scope/ui/sessionbus"
)

// emptyAppID is the ID under which a portal stores one permission for all programs that it cannot identify.
const emptyAppID = ""

var (
	// A portal has a registry from 1.19.4 on.
	errNoRegistry = errors.New("the portal has no registry")
	errNoAppID    = errors.New("without its desktop file, a permission for Scope would cover other programs too; run `scope setup`")
)

// registerAppID makes the portal identify bus as Scope, regardless of how Scope
// was started. It must be the connection's first call to the portal.
func registerAppID(ctx context.Context, bus *dbus.Conn) error {
	err := callRegister(ctx, bus)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errNoRegistry):
		// Without systemd, or before portal 1.17, Scope's ID stays emptyAppID.
		_ = moveToSystemdScope(ctx, bus)
		return nil
	}
	permission, _ := loadPermission(ctx, bus, emptyAppID)
	if permission != permissionGranted { // using an existing grant gives other programs no new permission
		return errNoAppID
	}
	return nil
}

// callRegister calls Registry.Register. It returns errNoRegistry, the portal's
// error if it cannot find Scope's desktop file, or nil.
func callRegister(ctx context.Context, bus *dbus.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, portalTimeout) // the call may have to start the portal
	defer cancel()
	const method = "org.freedesktop.host.portal.Registry.Register"
	err := bus.Object(sessionbus.PortalName, sessionbus.PortalPath).CallWithContext(ctx, method, 0, installpath.AppID, map[string]any{}).Err
	if err != nil && !strings.HasPrefix(getErrorName(err), "org.freedesktop.portal.Error.") {
		return errNoRegistry
	}
	return err
}

// moveToSystemdScope moves this process to a transient systemd scope. Portals 1.17
// and 1.18 derive a caller's app ID from its unit, which otherwise depends on the
// parent: a terminal, the hotkey or the autostart entry.
func moveToSystemdScope(ctx context.Context, bus *dbus.Conn) error {
	const systemd, manager = "org.freedesktop.systemd1", "org.freedesktop.systemd1.Manager"
	type property struct {
		Name  string
		Value any
	}
	type auxiliaryUnit struct {
		Name       string
		Properties []property
	}

	ctx, cancel := context.WithTimeout(ctx, captureTimeout)
	defer cancel()
	jobSignals := make(chan *dbus.Signal, 16)
	bus.Signal(jobSignals)
	defer bus.RemoveSignal(jobSignals)
	if err := bus.AddMatchSignalContext(ctx, dbus.WithMatchSender(systemd), dbus.WithMatchMember("JobRemoved")); err != nil {
		return err
	}

	unit := fmt.Sprintf("app-%s-%d.scope", strings.ReplaceAll(installpath.AppID, "-", `\x2d`), os.Getpid())
	properties := []property{{"PIDs", []uint32{uint32(os.Getpid())}}, {"CollectMode", "inactive-or-failed"}}
	var job dbus.ObjectPath
	err := bus.Object(systemd, "/org/freedesktop/systemd1").
		CallWithContext(ctx, manager+".StartTransientUnit", dbus.FlagNoAutoStart, unit, "fail", properties, []auxiliaryUnit{}).Store(&job)
	if err != nil {
		return err // such as on a second capture, when the unit already exists
	}
	for {
		select {
		case signal, isOpen := <-jobSignals:
			if !isOpen || len(signal.Body) > 1 && signal.Body[1] == job {
				return nil
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
