package auth

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"scope/launcher/codex"
	"scope/launcher/keyring"
	"scope/launcher/keyring/broker"
	"scope/launcher/preflight"
	"scope/launcher/usererror"
)

// Refresh replaces the tokens of stale, and returns the new credentials. refresher
// runs the sandboxed Codex, and a lock on lockDir serializes refreshes across processes.
// Refresh returns at once when ctx ends, but a refresh that has started
// continues until its tokens are stored or passed to the token writer.
func (a *Authenticator) Refresh(ctx context.Context, stale keyring.Credentials, lockDir string, refresher keyring.Refresher) (keyring.Credentials, error) {
	client, err := keyring.Connect(ctx)
	if err != nil {
		return keyring.Credentials{}, preflight.NewKeyringError(err)
	}
	refresh := keyring.RefreshJob{Store: client, LockDir: lockDir, Refresher: a.makeAbortable(refresher), OnStoreFailure: a.startTokenWriter}
	var fresh keyring.Credentials
	done := make(chan error, 1)
	a.refreshGroup.Go(func() {
		startedAt := time.Now()
		var err error
		fresh, err = refresh.Run(ctx, stale)
		slog.Debug("token refresh ended", slog.Duration("duration", time.Since(startedAt)), slog.Bool("ok", err == nil))
		done <- err
	})
	select {
	case <-ctx.Done():
		return keyring.Credentials{}, ctx.Err()
	case err := <-done:
		if err != nil {
			return keyring.Credentials{}, newRefreshError(err)
		}
		return fresh, nil
	}
}

// makeAbortable returns refresher with a context that a.abort also cancels.
func (a *Authenticator) makeAbortable(refresher keyring.Refresher) keyring.Refresher {
	return func(ctx context.Context, secret broker.Secret) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		go func() {
			select {
			case <-a.aborted:
				cancel()
			case <-ctx.Done():
			}
		}()
		return refresher(ctx, secret)
	}
}

func newRefreshError(err error) *usererror.Error {
	if userError, ok := errors.AsType[*usererror.Error](err); ok {
		return userError
	}
	switch {
	case errors.Is(err, codex.ErrRefreshTokenRejected), errors.Is(err, keyring.ErrNoLogin):
		return &usererror.Error{Cause: "Your ChatGPT login has expired.", Fix: preflight.SignInFix, Action: usererror.SignIn}
	case errors.Is(err, codex.ErrNotRefreshed), errors.Is(err, context.DeadlineExceeded):
		return &usererror.Error{Cause: "OpenAI's login server did not renew your login.", Fix: "Retry in a moment."}
	}
	return preflight.NewKeyringError(err)
}
