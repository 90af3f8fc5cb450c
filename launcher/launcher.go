// Package launcher runs protected searches.
//
// A search accepts a [guard.ApprovedImage] and no other image type. It runs
// Codex under the policy in policy.go, and only after a final preflight has
// passed. There is no weaker mode: without the keyring or the sandbox, there is no search.
//
// Every error that a user should read is a [*usererror.Error].
package launcher

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"scope/bwrap"
	"scope/launcher/auth"
	"scope/launcher/preflight"
	"scope/launcher/workspace"
)

// Settings are the user's settings for a search. None of them can weaken the sandbox.
type Settings struct {
	preflight.Settings
	Language string
}

// A Launcher runs one session's searches. The caller must Close it.
type Launcher struct {
	settings      Settings
	scopePath     string
	openWorkspace workspace.OpenFunc
	authenticator *auth.Authenticator
	checker       *preflight.Checker

	mu         contextMutex  // serializes preflights, and guards prestarted
	prestarted *codexProcess // started by Prestart, and not yet given a question

	background     sync.WaitGroup // the goroutines that Close waits for
	useLiveCatalog atomic.Bool    // set once the service has refused or limited Scope's default model
}

// New starts no process. scopePath is the path of the scope command. The caller
// must close authenticator after the launcher.
func New(settings Settings, scopePath string, openWorkspace workspace.OpenFunc, authenticator *auth.Authenticator) *Launcher {
	return &Launcher{
		settings:      settings,
		scopePath:     scopePath,
		openWorkspace: openWorkspace,
		authenticator: authenticator,
		checker:       preflight.NewChecker(settings.Settings, scopePath, openWorkspace, preflightPolicy{}),
		mu:            newContextMutex(),
	}
}

// Close stops the launcher's processes, and waits for them to exit. Every other call must have returned.
func (l *Launcher) Close() {
	_ = l.mu.lock(context.Background()) // fails only if the context ends
	l.stopPrestartedLocked()
	l.checker.Close()
	l.mu.unlock()
	l.background.Wait()
}

// Preflight runs every check, as [preflight.Checker.Run] describes.
func (l *Launcher) Preflight(ctx context.Context) preflight.Report {
	requestedAt := time.Now()
	if l.mu.lock(ctx) != nil {
		return preflight.Report{}
	}
	defer l.mu.unlock()
	report, _ := l.runPreflightLocked(ctx, preflight.Options{RequestedAt: requestedAt})
	return report
}

// WatchAudit reports a slow tool audit. See [preflight.Checker.WatchAudit].
func (l *Launcher) WatchAudit(onSlowAudit func()) (stop func() (wasCalled bool)) {
	return l.checker.WatchAudit(onSlowAudit)
}

// runPreflightLocked stops the prestarted process if a check fails.
func (l *Launcher) runPreflightLocked(ctx context.Context, options preflight.Options) (preflight.Report, preflight.Config) {
	options.LiveCatalog = l.useLiveCatalog.Load()
	report, config := l.checker.Run(ctx, options)
	if !report.Ready {
		l.stopPrestartedLocked()
	}
	return report, config
}

// NewRunner returns a runner for the session's other sandboxes. They write no
// files, so it succeeds without a runtime directory.
func (l *Launcher) NewRunner() (bwrap.Runner, error) {
	bubblewrap, failure := preflight.FindBubblewrap()
	if failure != nil {
		return bwrap.Runner{}, failure
	}
	runner := bwrap.Runner{BubblewrapPath: bubblewrap.Path, InitPath: l.scopePath}
	if opened, err := l.openWorkspace(); err == nil {
		runner.ProcessGroup = opened.Group()
	}
	return runner, nil
}
