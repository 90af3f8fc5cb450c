package launcher

import (
	"context"
	"time"

	"scope/bwrap"
	"scope/launcher/codex"
	"scope/launcher/egress"
	"scope/launcher/keyring/broker"
	"scope/launcher/preflight"
	"scope/launcher/usererror"
)

const (
	// An access token that expires within refreshMargin is refreshed. Codex's own margin is five minutes.
	refreshMargin = 6 * time.Minute
	// If the token is valid for at least minTokenValidity, a search waits at most optionalRefreshTimeout for that.
	minTokenValidity       = 20 * time.Second
	optionalRefreshTimeout = 3 * time.Second
)

// refreshTokensIfDue ignores a failed or slow refresh while the access token is still valid.
func (s *search) refreshTokensIfDue(ctx context.Context) error {
	expiresAt := s.config.Credentials.GetExpiry()
	switch validity := time.Until(expiresAt); {
	case expiresAt.IsZero() || validity > refreshMargin:
		return nil
	case validity < minTokenValidity:
		return s.refreshTokens(ctx)
	}
	refreshCtx, cancel := context.WithTimeout(ctx, optionalRefreshTimeout)
	defer cancel()
	_ = s.refreshTokens(refreshCtx)
	return ctx.Err()
}

func (s *search) refreshTokens(ctx context.Context) error {
	config := s.config // a copy, because the refresh can outlive this call
	credentials, err := s.launcher.authenticator.Refresh(ctx, config.Credentials, config.Workspace.Shared(), func(ctx context.Context, secret broker.Secret) error {
		return runRefreshProcess(ctx, config, config.Proxy.Dial, secret)
	})
	if err == nil {
		s.config.Credentials = credentials
		s.hasRefreshed = true
	}
	return err
}

// runRefreshProcess runs the only Codex process that is given the refresh token.
func runRefreshProcess(ctx context.Context, config preflight.Config, dial bwrap.Dialer, secret broker.Secret) error {
	tunnel := egress.NewTunnel()
	tunnel.Open(dial)
	sandbox, err := startSandbox(ctx, config.Runner, newRefreshPolicy(config.Installation, secret, tunnel))
	if err != nil {
		tunnel.Close()
		return usererror.NotReady(preflight.NewSandboxError(err))
	}
	defer sandbox.Close()
	defer tunnel.Close()
	done := make(chan error, 1)
	go func() { done <- codex.RequestRefresh(sandbox.Stdin, sandbox.Stdout) }()
	select {
	case err := <-done:
		return err
	case err := <-tunnel.Failed():
		return egress.NewError(err)
	case <-ctx.Done():
		return codex.ErrNotRefreshed
	}
}
