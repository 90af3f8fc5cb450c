// Package keyring is a Secret Service client that loads, refreshes and stores Codex's
// credentials. Package broker serves them to a sandbox.
//
// Only [Keyring.Unlock] and [Keyring.PrepareForLogin] start a service or open a dialog, except
// for a KWallet that PAM has opened and the user has closed again. The package never reads
// auth.json. A search receives the access token, which it needs, and only a [Refresher]
// receives the refresh token. Neither receives any other secret, or access to the session bus.
package keyring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"
	ss "github.com/zalando/go-keyring/secret_service"

	"scope/launcher/desktopenv"
	"scope/launcher/keyring/internal/protocol"
)

// The errors for credentials that are unavailable.
var (
	ErrNoBus      = errors.New("no session bus")
	ErrNoService  = errors.New("no Secret Service")
	ErrNotRunning = errors.New("the Secret Service is not running")
	ErrLocked     = errors.New("the keyring is locked")
	ErrNoLogin    = errors.New("no Codex login in the keyring")
	ErrNoDefault  = errors.New("the keyring has no default collection")
)

// A Keyring is a client of the user's Secret Service.
type Keyring struct{ bus *dbus.Conn }

// Connect connects to the session bus. Every Keyring shares one connection per process,
// because KeePassXC grants access to a connection and not to a program.
func Connect(ctx context.Context) (Keyring, error) {
	bus, err := desktopenv.ConnectSessionBus(ctx)
	if err != nil {
		return Keyring{}, fmt.Errorf("%w: %w", ErrNoBus, err)
	}
	return Keyring{bus}, nil
}

func (k Keyring) call(ctx context.Context, path dbus.ObjectPath, method string, args ...any) *dbus.Call {
	return k.bus.Object(protocol.BusName, path).CallWithContext(ctx, method, dbus.FlagNoAutoStart, args...)
}

// Load returns the credentials of the first of codexHomes that has any, in any collection.
func (k Keyring) Load(ctx context.Context, codexHomes ...string) (Credentials, error) {
	item, home, err := k.findItem(ctx, codexHomes...)
	if err != nil {
		return Credentials{}, err
	}
	var secret ss.Secret
	err = k.withSession(ctx, func(session dbus.ObjectPath) error {
		return k.call(ctx, item, protocol.SecretPrefix+"Item.GetSecret", session).Store(&secret)
	})
	if err != nil {
		return Credentials{}, err
	}
	credentials, err := ParseCredentials(secret.Value)
	credentials.Home = home
	return credentials, err
}

// Store replaces the secret of the existing item for credentials.Home. go-keyring's Set would
// create an item without the "target" attribute, which Codex then fails to find.
func (k Keyring) Store(ctx context.Context, credentials Credentials) error {
	item, _, err := k.findItem(ctx, credentials.Home)
	if err != nil {
		return err
	}
	return k.withSession(ctx, func(session dbus.ObjectPath) error {
		secret := ss.NewSecret(session, string(credentials.secret))
		secret.ContentType = protocol.ContentType
		if k.isOO7(ctx) {
			return k.recreateItem(ctx, item, secret)
		}
		return k.call(ctx, item, protocol.SecretPrefix+"Item.SetSecret", secret).Err
	})
}

// findItem returns the item of the first of codexHomes that has one. It first checks that the
// service is running.
func (k Keyring) findItem(ctx context.Context, codexHomes ...string) (item dbus.ObjectPath, home string, err error) {
	if _, err := k.probeService(ctx); err != nil {
		return "", "", err
	}
	item, home, err = k.searchItem(ctx, codexHomes...)
	if errors.Is(err, ErrLocked) && k.unlockKWalletSilently(ctx, item) {
		return k.searchItem(ctx, codexHomes...)
	}
	return item, home, err
}

// searchItem is findItem for a service that is known to be running. With ErrLocked, object is
// the item or collection to unlock.
func (k Keyring) searchItem(ctx context.Context, codexHomes ...string) (object dbus.ObjectPath, home string, err error) {
	var collections []dbus.ObjectPath
	if err := k.getProperty(ctx, protocol.ServicePath, "Service", "Collections", &collections); err != nil {
		return "", "", err
	}
	preferred, err := k.readDefaultCollection(ctx)
	if err != nil {
		return "", "", err
	}
	isLocked := func(collection dbus.ObjectPath) bool { return k.isLocked(ctx, collection) }
	isUnlocked := func(collection dbus.ObjectPath) bool { return !isLocked(collection) }
	// KeePassXC opens a dialog for SearchItems while every database is locked.
	if len(collections) > 0 && !slices.ContainsFunc(collections, isUnlocked) {
		if preferred == noObject {
			preferred = collections[0]
		}
		return preferred, "", ErrLocked
	}
	for _, home := range codexHomes {
		canonical, err := filepath.EvalSymlinks(home)
		if err != nil {
			canonical = home // as Codex does
		}
		var unlocked, locked []dbus.ObjectPath
		if err := k.call(ctx, protocol.ServicePath, protocol.SecretPrefix+"Service.SearchItems", protocol.BuildAttributes(canonical)).Store(&unlocked, &locked); err != nil {
			return "", "", err
		}
		if len(unlocked) > 0 {
			return unlocked[0], home, nil
		}
		if len(locked) > 0 {
			return locked[0], home, ErrLocked
		}
	}
	if isLocked(preferred) { // oo7 omits the items of a locked collection from SearchItems
		return preferred, "", ErrLocked
	}
	if k.isOO7(ctx) && slices.ContainsFunc(collections, isLocked) {
		return "", "", errNoLoginVisible
	}
	return "", "", cmp.Or(ctx.Err(), ErrNoLogin)
}

// readDefaultCollection resolves the "default" alias, since not every service accepts the
// alias's path as a collection. It returns noObject if there is no default.
func (k Keyring) readDefaultCollection(ctx context.Context) (collection dbus.ObjectPath, err error) {
	err = k.call(ctx, protocol.ServicePath, protocol.SecretPrefix+"Service.ReadAlias", "default").Store(&collection)
	return collection, err
}

// isLocked is false for a collection that does not exist: gnome-keyring can list one that it has not exported.
func (k Keyring) isLocked(ctx context.Context, collection dbus.ObjectPath) (locked bool) {
	return k.getProperty(ctx, collection, "Collection", "Locked", &locked) == nil && locked
}

func (k Keyring) getProperty(ctx context.Context, object dbus.ObjectPath, interfaceName, name string, value any) error {
	return k.call(ctx, object, protocol.DBusPrefix+"Properties.Get", protocol.SecretPrefix+interfaceName, name).Store(value)
}

// getCollectionPath returns the collection of an item, or object itself if it is a collection.
func getCollectionPath(object dbus.ObjectPath) dbus.ObjectPath {
	const collectionPrefix = protocol.ServicePath + "/collection/"
	name, _, _ := strings.Cut(strings.TrimPrefix(string(object), collectionPrefix), "/")
	return dbus.ObjectPath(collectionPrefix + name)
}

// withSession calls action with an unencrypted session, which it closes afterwards.
func (k Keyring) withSession(ctx context.Context, action func(session dbus.ObjectPath) error) error {
	var ignored dbus.Variant
	var session dbus.ObjectPath
	if err := k.call(ctx, protocol.ServicePath, protocol.SecretPrefix+"Service.OpenSession", "plain", dbus.MakeVariant("")).Store(&ignored, &session); err != nil {
		return err
	}
	defer k.call(ctx, session, protocol.SecretPrefix+"Session.Close")
	err := action(session)
	if dbusErr, ok := errors.AsType[dbus.Error](err); ok && dbusErr.Name == protocol.SecretPrefix+"Error.IsLocked" {
		return ErrLocked
	}
	return err
}
