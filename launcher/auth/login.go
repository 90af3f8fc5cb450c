package auth

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"

	"scope/launcher/codex"
	"scope/launcher/codex/install"
	"scope/launcher/egress"
	"scope/launcher/keyring"
	"scope/launcher/preflight"
	"scope/launcher/proxy"
	"scope/launcher/usererror"
)

// Unlock starts the keyring and prompts for its password, each only if needed.
// It reports whether that has made a login available.
func (a *Authenticator) Unlock(ctx context.Context) (foundLogin bool, err error) {
	hadLogin := preflight.HasLogin(ctx)
	client, err := keyring.Connect(ctx)
	if err == nil {
		err = client.Unlock(ctx, preflight.ListLoginHomes()...)
	}
	if err != nil {
		return false, usererror.NotReady(preflight.NewKeyringError(err))
	}
	return !hadLogin && preflight.HasLogin(ctx), nil
}

// Login runs `codex login` for Scope's keyring entry, in a browser or with a
// device code. Codex's instructions are written to output.
func (a *Authenticator) Login(ctx context.Context, deviceCode bool, output io.Writer) error {
	if _, failure := preflight.FindCodex(a.codexPath); failure != nil { // before the keyring can open a dialog
		return usererror.NotReady(failure)
	}
	client, err := keyring.Connect(ctx)
	if err == nil {
		err = client.PrepareForLogin(ctx)
	}
	if err != nil {
		return usererror.NotReady(preflight.NewKeyringError(err))
	}
	if deviceCode {
		return a.runCodex(ctx, output, "login", "--device-auth")
	}
	return a.runCodex(ctx, output, "login")
}

// Logout revokes and removes Scope's own keyring entry. It does not change the
// entry of the user's Codex, and reports whether searches can still use that one.
func (a *Authenticator) Logout(ctx context.Context, output io.Writer) (hasUserLogin bool, err error) {
	if err := a.runCodex(ctx, output, "logout"); err != nil {
		return false, err
	}
	client, err := keyring.Connect(ctx)
	if err == nil {
		_, err = client.Load(ctx, install.GetUserCodexHome())
	}
	return err == nil || errors.Is(err, keyring.ErrLocked), nil
}

// runCodex runs Codex outside the sandbox, because a login needs a browser. It is given no image.
func (a *Authenticator) runCodex(ctx context.Context, output io.Writer, args ...string) error {
	binary, failure := preflight.FindCodex(a.codexPath)
	if failure != nil {
		return usererror.NotReady(failure)
	}
	proxyURL, err := proxy.Find(ctx, install.GetUserCodexHome()).GetProxyURL(codex.LoginHost)
	if err != nil {
		return usererror.NotReady(egress.NewError(err))
	}
	if err := os.MkdirAll(install.GetScopeCodexHome(), 0o700); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, binary.Path, append([]string{"-c", codex.KeyringStoreSetting}, args...)...)
	cmd.Env = append(os.Environ(), "CODEX_HOME="+install.GetScopeCodexHome())
	if proxyURL != nil { // Codex does not read the desktop's proxy settings, nor the user's .env with this CODEX_HOME
		cmd.Env = append(cmd.Env, "HTTPS_PROXY="+proxyURL.String())
	}
	cmd.Stdout, cmd.Stderr = output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	if err := cmd.Run(); err != nil && ctx.Err() == nil {
		return &usererror.Error{Cause: "Codex did not finish (" + usererror.Quote(err) + ").", Fix: "Try `scope login` again, or `scope login --device-auth` if no browser opens."}
	}
	return ctx.Err()
}
