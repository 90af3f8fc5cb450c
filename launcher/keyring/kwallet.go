package keyring

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"
)

// silentPromptTimeout bounds the unlock prompt of an open wallet, which completes without user input.
const silentPromptTimeout = time.Second

// kwalletPromptShown is set once an unlock prompt has needed user input, so that no second prompt is queued.
var kwalletPromptShown atomic.Bool

// unlockKWalletSilently unlocks object if it is in an open KWallet, and reports whether it
// did. KWallet reports a wallet that PAM has opened as locked until a client runs an unlock
// prompt, which then shows no dialog. See KWalletFreedesktopCollection::locked.
func (k Keyring) unlockKWalletSilently(ctx context.Context, object dbus.ObjectPath) bool {
	if kwalletPromptShown.Load() || !k.isKWalletOpen(ctx, object) {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, silentPromptTimeout)
	defer cancel()
	err := unlockObject(ctx, object)
	kwalletPromptShown.Store(err != nil)
	return err == nil
}

// isKWalletOpen reports whether the wallet of object is open. It must precede a prompt, since
// dismissing KWallet's prompt does not close its dialog.
func (k Keyring) isKWalletOpen(ctx context.Context, object dbus.ObjectPath) bool {
	var walletName string
	if k.getProperty(ctx, getCollectionPath(object), "Collection", "Label", &walletName) != nil {
		return false
	}
	for _, daemonPath := range []dbus.ObjectPath{"/modules/kwalletd5", "/modules/kwalletd6", "/ksecretd"} {
		var open bool
		if k.call(ctx, daemonPath, "org.kde.KWallet.isOpen", walletName).Store(&open) == nil {
			return open
		}
	}
	// The newest ksecretd has no isOpen method, and PAM starts it with this flag.
	return slices.Contains(k.readServiceCommandLine(ctx), "--pam-login")
}
