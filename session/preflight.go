package session

import (
	"cmp"
	"context"
	"errors"
	"io"

	"scope/launcher/usererror"
	"scope/session/runtimedir"
)

// A FixState is the progress of the latest [Session.ApplyFix].
type FixState struct {
	Action  usererror.Action
	Running bool
	// Succeeded stays set until the next request.
	Succeeded bool
	// InstallPercent is how much of Codex has been downloaded, while it is being installed.
	InstallPercent int
}

// NeedsDesktop reports whether the user has to finish the fix in another window.
func (f FixState) NeedsDesktop() bool { return f.Running && f.Action != usererror.InstallCodex }

// Prestart starts Codex before the first request, with no image and a closed tunnel.
func (s *Session) Prestart() {
	s.update(s.lifetime, func(*State) {
		s.goroutines.Go(func() { s.deps.Searcher.Prestart(s.lifetime) })
	})
}

// RunPreflight sets [State.Preflight], and prestarts Codex if the checks pass.
func (s *Session) RunPreflight() { s.update(s.lifetime, func(*State) { s.runPreflightLocked() }) }

func (s *Session) runPreflightLocked() {
	s.state.Preflight = nil
	s.goroutines.Go(func() {
		report := s.deps.Searcher.Preflight(s.lifetime)
		s.update(s.lifetime, func(state *State) { state.Preflight = &report })
		if report.Ready {
			s.deps.Searcher.Prestart(s.lifetime)
		}
	})
}

// ApplyFix carries out an error's action. No action but Retry sends anything.
func (s *Session) ApplyFix(action usererror.Action) {
	if action == usererror.Retry {
		s.Retry()
		return
	}
	s.update(s.lifetime, func(state *State) {
		if state.Fix.Running {
			return
		}
		state.Fix = FixState{Action: action, Running: true}
		state.Notice = nil
		s.fix.restart(s.lifetime)
		ctx := s.fix
		s.goroutines.Go(func() { s.runFix(ctx, action) })
	})
}

// CancelFix cancels a running ApplyFix.
func (s *Session) CancelFix() { s.update(s.lifetime, func(*State) { s.fix.cancel() }) }

func (s *Session) runFix(ctx context.Context, action usererror.Action) {
	var err error
	if action == usererror.InstallCodex {
		err = s.installCodex(ctx)
	} else {
		err = s.unlockOrSignIn(ctx, action)
	}
	s.update(s.lifetime, func(state *State) {
		state.Fix = FixState{Action: action, Succeeded: err == nil}
		isCanceled := ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded)
		if err != nil && !isCanceled && action != usererror.Unlock { // the preflight reports a keyring that is still locked
			state.Notice = usererror.From(err)
		}
		s.runPreflightLocked()
	})
}

func (s *Session) unlockOrSignIn(ctx context.Context, action usererror.Action) error {
	ctx, cancel := context.WithTimeout(ctx, runtimedir.TTL)
	defer cancel()
	foundLogin, err := s.deps.Authenticator.Unlock(ctx)
	if err == nil && !foundLogin && action == usererror.SignIn {
		err = s.deps.Authenticator.Login(ctx, false, io.Discard)
	}
	return cmp.Or(ctx.Err(), err)
}

func (s *Session) installCodex(ctx context.Context) error {
	lastPercent := 0
	return s.deps.Installer.InstallCodex(ctx, func(doneBytes, totalBytes int64) {
		if totalBytes > 0 && int(100*doneBytes/totalBytes) != lastPercent {
			lastPercent = int(100 * doneBytes / totalBytes)
			s.update(ctx, func(state *State) { state.Fix.InstallPercent = lastPercent })
		}
	})
}
