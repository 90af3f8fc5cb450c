package preflight

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"scope/launcher/codex/install"
	"scope/launcher/keyring"
	"scope/launcher/usererror"
)

// keyringTimeout bounds the three login checks together. It is below [Timeout], to leave time for the other checks.
const keyringTimeout = 3 * time.Second

// ListLoginHomes returns the Codex homes whose keyring entries Scope uses, in order of precedence.
func ListLoginHomes() []string {
	return []string{install.GetScopeCodexHome(), install.GetUserCodexHome()}
}

// HasLogin reports whether the session bus, keyring and login checks pass.
func HasLogin(ctx context.Context) bool {
	report := Report{Ready: true}
	report.checkLogin(ctx)
	return report.Ready
}

// checkLogin adds the session bus, keyring and login checks to r.
func (r *Report) checkLogin(ctx context.Context) (credentials keyring.Credentials) {
	ctx, cancel := context.WithTimeout(ctx, keyringTimeout)
	defer cancel()
	var client keyring.Keyring
	var err error
	isConnected := r.runCheck("session bus", true, func() (string, *usererror.Error) {
		client, err = keyring.Connect(ctx)
		return "", NewKeyringError(err)
	})
	isUnlocked := r.runCheck("keyring", isConnected, func() (string, *usererror.Error) {
		credentials, err = client.Load(ctx, ListLoginHomes()...)
		if errors.Is(err, keyring.ErrNoLogin) || errors.Is(err, keyring.ErrNotChatGPT) {
			return "", nil
		}
		return "", NewKeyringError(err)
	})
	r.runCheck("login", isUnlocked, func() (string, *usererror.Error) {
		if errors.Is(err, keyring.ErrNoLogin) {
			_, statErr := os.Lstat(filepath.Join(install.GetUserCodexHome(), "auth.json"))
			return "", newMissingLoginError(statErr == nil)
		}
		return "ChatGPT, from the keyring entry of " + credentials.Home, NewKeyringError(err)
	})
	return credentials
}

// SignInFix is the next step for a login that is missing or unusable.
const SignInFix = "Run `scope login`."

// NewKeyringError returns the user error for an error of package keyring, or nil if err is nil.
func NewKeyringError(err error) *usererror.Error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, keyring.ErrNoBus):
		return &usererror.Error{
			Cause: "There is no session bus, so the keyring is out of reach.",
			Fix:   "Run Scope inside your desktop session, or set DBUS_SESSION_BUS_ADDRESS.",
		}
	case errors.Is(err, keyring.ErrNoService):
		return &usererror.Error{
			Cause: "No keyring offers the Secret Service.",
			Fix:   "Install gnome-keyring, or turn on Secret Service in KWallet or KeePassXC.",
		}
	case errors.Is(err, keyring.ErrNotRunning):
		return &usererror.Error{Cause: "The keyring is installed but not running.", Fix: "Run `scope login` to start and unlock it.", Action: usererror.Unlock}
	case errors.Is(err, keyring.ErrLocked):
		return &usererror.Error{Cause: "The keyring is locked.", Fix: "Unlock it, or run `scope login` to be asked for its password.", Action: usererror.Unlock}
	case errors.Is(err, keyring.ErrNoDefault):
		return &usererror.Error{
			Cause:  "The keyring has no default collection, so a login could not be stored.",
			Fix:    "Run `scope login` again and let the keyring make one, or choose a default in the keyring's own settings.",
			Action: usererror.SignIn,
		}
	case errors.Is(err, keyring.ErrNotChatGPT):
		return &usererror.Error{Cause: "The keyring entry is not a ChatGPT login, and Scope does not use API keys.", Fix: SignInFix, Action: usererror.SignIn}
	case errors.Is(err, context.DeadlineExceeded):
		return &usererror.Error{Cause: "The keyring does not answer, and may be locked.", Fix: "Answer any keyring dialog that is open, or restart the keyring."}
	}
	return &usererror.Error{Cause: "The keyring failed: " + usererror.Quote(err) + ".", Fix: "Restart the keyring, or log out of the desktop and in again."}
}

func newMissingLoginError(hasAuthFile bool) *usererror.Error {
	if hasAuthFile {
		return &usererror.Error{
			Cause:  "Your Codex login is only in auth.json, which Scope never reads.",
			Fix:    "Run `scope login` to give Scope its own login in the keyring. Your auth.json stays as it is.",
			Action: usererror.SignIn,
		}
	}
	return &usererror.Error{Cause: "You are not signed in to ChatGPT.", Fix: SignInFix, Action: usererror.SignIn}
}
