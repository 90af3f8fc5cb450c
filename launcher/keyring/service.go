package keyring

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
	ss "github.com/zalando/go-keyring/secret_service"

	"scope/launcher/blocking"
	"scope/launcher/desktopenv"
	"scope/launcher/keyring/internal/protocol"
)

const (
	noObject = dbus.ObjectPath("/")
	// nameAcquireTimeout is how long a started service may take to acquire its well-known bus name.
	nameAcquireTimeout = 2 * time.Second
)

// kwalletNames lists the bus names that activate KWallet, newest first. KWallet has no service
// file for org.freedesktop.secrets, and acquires that name only after it starts.
var kwalletNames = []string{"org.kde.secretservicecompat", "org.kde.kwalletd6", "org.kde.kwalletd5"}

func (k Keyring) hasNameOwner(ctx context.Context, name string) (owned bool, err error) {
	err = k.bus.BusObject().CallWithContext(ctx, protocol.DBusPrefix+"NameHasOwner", 0, name).Store(&owned)
	return owned, err
}

// probeService returns nil if a Secret Service is running, and never starts one. With
// ErrNotRunning, it returns the bus name that activates one.
func (k Keyring) probeService(ctx context.Context) (activatableName string, err error) {
	if running, err := k.hasNameOwner(ctx, protocol.BusName); err != nil || running {
		return "", err
	}
	var activatable []string
	if err := k.bus.BusObject().CallWithContext(ctx, protocol.DBusPrefix+"ListActivatableNames", 0).Store(&activatable); err != nil {
		return "", err
	}
	names := append([]string{protocol.BusName}, kwalletNames...)
	if desktopenv.IsKDE() {
		names = append(slices.Clone(kwalletNames), protocol.BusName)
	}
	isKWalletServiceDisabled := false // KWallet is running without its Secret Service interface
	for _, name := range names {
		running, _ := k.hasNameOwner(ctx, name)
		isKWalletServiceDisabled = isKWalletServiceDisabled || running
		if slices.Contains(activatable, name) && (name == protocol.BusName || !isKWalletServiceDisabled) {
			return name, ErrNotRunning
		}
	}
	return "", ErrNoService
}

func (k Keyring) startService(ctx context.Context) error {
	name, err := k.probeService(ctx)
	if !errors.Is(err, ErrNotRunning) {
		return err
	}
	if err := k.bus.BusObject().CallWithContext(ctx, protocol.DBusPrefix+"StartServiceByName", 0, name, uint32(0)).Err; err != nil {
		return err
	}
	for startTime := time.Now(); time.Since(startTime) < nameAcquireTimeout; time.Sleep(nameAcquireTimeout / 100) {
		if running, err := k.hasNameOwner(ctx, protocol.BusName); err != nil || running {
			return err
		}
	}
	return ErrNoService
}

// Unlock starts the Secret Service if necessary, and prompts the user to unlock the collection
// and the item that hold the credentials of codexHomes.
func (k Keyring) Unlock(ctx context.Context, codexHomes ...string) error {
	if err := k.startService(ctx); err != nil {
		return err
	}
	for range 2 { // KeePassXC locks the database, and then the item within it
		locked, _, err := k.searchItem(ctx, codexHomes...)
		if !errors.Is(err, ErrLocked) {
			break
		}
		if err := unlockObject(ctx, locked); err != nil {
			return err
		}
	}
	return nil
}

func unlockObject(ctx context.Context, object dbus.ObjectPath) error {
	service, err := ss.NewSecretService() // it uses the shared session bus connection
	if err == nil {
		_, err = blocking.Call(ctx, func() (any, error) { return nil, service.Unlock(object) })
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrLocked, err)
	}
	return nil
}

// PrepareForLogin makes sure that an unlocked default collection exists, and prompts the user
// if necessary. Codex stores new credentials there, but never creates the collection.
func (k Keyring) PrepareForLogin(ctx context.Context) error {
	if err := k.startService(ctx); err != nil {
		return err
	}
	collection, err := k.readDefaultCollection(ctx)
	if err == nil && collection == noObject {
		collection, err = k.createDefaultCollection(ctx)
	}
	if err == nil && k.isLocked(ctx, collection) {
		return unlockObject(ctx, collection)
	}
	return err
}

func (k Keyring) createDefaultCollection(ctx context.Context) (dbus.ObjectPath, error) {
	properties := map[string]dbus.Variant{protocol.SecretPrefix + "Collection.Label": dbus.MakeVariant("Default keyring")}
	var collection, prompt dbus.ObjectPath
	err := k.call(ctx, protocol.ServicePath, protocol.SecretPrefix+"Service.CreateCollection", properties, "default").Store(&collection, &prompt)
	if err == nil && prompt != noObject {
		err = k.waitForPrompt(ctx, prompt)
	}
	if err == nil {
		collection, err = k.readDefaultCollection(ctx)
	}
	if ctx.Err() == nil && (err != nil || collection == noObject) {
		return "", ErrNoDefault
	}
	return collection, err
}

// waitForPrompt shows a Secret Service prompt and waits for it to complete. It dismisses the
// prompt if ctx is done first.
func (k Keyring) waitForPrompt(ctx context.Context, prompt dbus.ObjectPath) error {
	matchOptions := []dbus.MatchOption{dbus.WithMatchObjectPath(prompt), dbus.WithMatchMember("Completed")}
	if err := k.bus.AddMatchSignalContext(ctx, matchOptions...); err != nil {
		return err
	}
	defer func() { _ = k.bus.RemoveMatchSignal(matchOptions...) }()
	signals := make(chan *dbus.Signal, 1)
	k.bus.Signal(signals)
	defer k.bus.RemoveSignal(signals)
	if err := k.call(ctx, prompt, protocol.SecretPrefix+"Prompt.Prompt", "").Err; err != nil {
		return err
	}
	for {
		select {
		case signal, connected := <-signals:
			if !connected || signal.Path == prompt {
				return nil
			}
		case <-ctx.Done():
			k.bus.Object(protocol.BusName, prompt).Go(protocol.SecretPrefix+"Prompt.Dismiss", dbus.FlagNoAutoStart|dbus.FlagNoReplyExpected, nil)
			return ctx.Err()
		}
	}
}

// readServiceCommandLine returns the argv of the running Secret Service, or one empty string on failure.
func (k Keyring) readServiceCommandLine(ctx context.Context) []string {
	var pid uint32
	_ = k.bus.BusObject().CallWithContext(ctx, protocol.DBusPrefix+"GetConnectionUnixProcessID", 0, protocol.BusName).Store(&pid) // on failure pid is 0, and the read fails
	cmdline, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return strings.Split(string(cmdline), "\x00")
}
