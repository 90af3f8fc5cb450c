package capture

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/godbus/dbus/v5"

	"scope/packaging/installpath"
)

// Scope stores the result of its own consent dialog in the entry that the portal uses for
// its prompt. So the user is asked once for both, and the desktop's settings can change it.
const (
	storeBusName = "org.freedesktop.impl.portal.PermissionStore"
	storePath    = "/org/freedesktop/impl/portal/PermissionStore"
	storeKey     = "screenshot" // the name of the table, and the ID of its entry

	permissionGranted, permissionDenied = "yes", "no"
)

var (
	// ErrDenied means that the user has denied the screenshot permission.
	ErrDenied = errors.New("permission to capture the screen was denied; run `scope setup` to be asked again")
	// ErrNeedsWindow means that the portal refused without asking the user.
	// GNOME asks only on behalf of a focused window, so show one and try again.
	ErrNeedsWindow = errors.New("the screenshot portal refused; run `scope setup` to grant the permission")
	// ErrNeedsConsent means that the compositor allows a capture without a prompt, and that
	// no permission is stored for Scope. Ask the user, and call [RecordConsent].
	ErrNeedsConsent = errors.New("the screen permission has not been given yet; run `scope setup`")
)

func callPermissionStore(ctx context.Context, bus *dbus.Conn, method string, args ...any) *dbus.Call {
	ctx, cancel := context.WithTimeout(ctx, captureTimeout)
	defer cancel()
	return bus.Object(storeBusName, storePath).CallWithContext(ctx, storeBusName+"."+method, 0, args...)
}

func isNotFound(err error) bool { return getErrorName(err) == "org.freedesktop.portal.Error.NotFound" }

// loadPermission returns the stored permission of appID, or "" if there is none.
func loadPermission(ctx context.Context, bus *dbus.Conn, appID string) (string, error) {
	var permissions []string
	err := callPermissionStore(ctx, bus, "GetPermission", storeKey, storeKey, appID).Store(&permissions)
	if err != nil && !isNotFound(err) {
		return "", fmt.Errorf("cannot read the screen permission; install xdg-desktop-portal (%w)", err)
	}
	if len(permissions) == 0 {
		return "", nil
	}
	return permissions[0], nil
}

// checkConsent returns nil only if the permission is granted to Scope's own app ID.
func checkConsent(ctx context.Context, bus *dbus.Conn) error {
	permission, err := loadPermission(ctx, bus, installpath.AppID)
	switch {
	case err != nil:
		return err
	case permission == permissionGranted:
		return nil
	case permission == permissionDenied || isDeniedForEmptyAppID(ctx, bus):
		return ErrDenied
	}
	return ErrNeedsConsent
}

// isDeniedForEmptyAppID reports whether emptyAppID has a denial that applies to
// Scope, which is the case if the portal has no registry.
func isDeniedForEmptyAppID(ctx context.Context, bus *dbus.Conn) bool {
	permission, _ := loadPermission(ctx, bus, emptyAppID)
	return permission == permissionDenied && errors.Is(callRegister(ctx, bus), errNoRegistry)
}

// classifyRefusal returns ErrDenied or ErrNeedsWindow. The portal has one response code for both.
func classifyRefusal(ctx context.Context, bus *dbus.Conn) error {
	permission, _ := loadPermission(ctx, bus, installpath.AppID)
	if permission == permissionDenied || isDeniedForEmptyAppID(ctx, bus) {
		return ErrDenied
	}
	return ErrNeedsWindow
}

// RecordConsent stores the result of Scope's consent dialog.
func RecordConsent(ctx context.Context, allowed bool) error {
	const create = true
	permission := permissionDenied
	if allowed {
		permission = permissionGranted
	}
	return withSessionBus(ctx, func(bus *dbus.Conn) error {
		return callPermissionStore(ctx, bus, "SetPermission", storeKey, create, storeKey, installpath.AppID, []string{permission}).Err
	})
}

// NeedsPermission reports whether the desktop may refuse a capture, or Scope must
// ask for consent first. That is true of every backend that uses the session bus.
func NeedsPermission(ctx context.Context) bool {
	backendName, _ := DetectBackend(ctx)
	return backendName == mutterBackendName || backendName == kwinBackendName || backendName == portalBackendName
}

// DeletePermission deletes the stored grant or denial, so that the user is asked again.
func DeletePermission(ctx context.Context) error {
	return deletePermissions(ctx, permissionGranted, permissionDenied)
}

// DeleteDenial is like DeletePermission, but keeps a grant.
func DeleteDenial(ctx context.Context) error { return deletePermissions(ctx, permissionDenied) }

func deletePermissions(ctx context.Context, permissions ...string) error {
	if !NeedsPermission(ctx) {
		return nil
	}
	return withSessionBus(ctx, func(bus *dbus.Conn) error {
		for _, appID := range []string{installpath.AppID, emptyAppID} {
			permission, _ := loadPermission(ctx, bus, appID) // without a permission store there is nothing to delete
			if !slices.Contains(permissions, permission) {
				continue
			}
			if appID == emptyAppID && !errors.Is(callRegister(ctx, bus), errNoRegistry) {
				continue // the entry applies only to other programs
			}
			if err := callPermissionStore(ctx, bus, "DeletePermission", storeKey, storeKey, appID).Err; err != nil {
				return err
			}
		}
		return nil
	})
}
