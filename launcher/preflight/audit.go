package preflight

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"scope/launcher/audit"
	"scope/launcher/codex/install"
	"scope/launcher/usererror"
)

const (
	// minAuditTimeout is the lower bound of the audit's timeout, which is otherwise Settings.SearchTimeout.
	minAuditTimeout = 10 * time.Second
	// auditPollInterval is the interval at which WatchAudit tests for a running audit.
	auditPollInterval = time.Second
)

// An auditJob is one tool audit. It belongs to the Checker and not to the Run
// that started it, so a search that is canceled and retried resumes waiting for it.
type auditJob struct {
	target       audit.Target
	installation Installation
	cancel       context.CancelFunc
	done         chan struct{}

	// These are set before done is closed.
	result     audit.Result
	err        error
	finishedAt time.Time
}

// isRunning returns false for a nil job.
func (j *auditJob) isRunning() bool {
	if j == nil {
		return false
	}
	select {
	case <-j.done:
		return false
	default:
		return true
	}
}

func (s Settings) getAuditTimeout() time.Duration { return max(s.SearchTimeout, minAuditTimeout) }

func (c *Checker) getLatestAudit() *auditJob {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.latestAudit
}

// waitForAudit returns the audit result of config.Codex.
func (c *Checker) waitForAudit(ctx context.Context, config Config, options Options) (audit.Result, error) {
	job := c.getOrStartAudit(config, options)
	select {
	case <-job.done:
		return job.result, job.err
	case <-ctx.Done():
		return audit.Result{}, ctx.Err()
	}
}

// getOrStartAudit reuses the latest job if it has the same input, and is running
// or finished after options.RequestedAt. Otherwise it cancels and replaces that job.
func (c *Checker) getOrStartAudit(config Config, options Options) *auditJob {
	target := audit.Target{BinaryID: fmt.Sprint(config.Codex), Model: c.settings.Model, Effort: c.settings.Effort, LiveCatalog: options.LiveCatalog}
	c.mu.Lock()
	defer c.mu.Unlock()
	if job := c.latestAudit; job != nil {
		isSameInput := job.target == target && job.installation == config.Installation
		if isSameInput && (job.isRunning() || !job.finishedAt.Before(options.RequestedAt)) {
			return job
		}
		job.cancel()
	}
	ctx, cancel := context.WithTimeout(context.Background(), c.settings.getAuditTimeout())
	job := &auditJob{target: target, installation: config.Installation, cancel: cancel, done: make(chan struct{})}
	c.latestAudit = job
	c.auditGroup.Go(func() {
		defer close(job.done)
		defer cancel()
		startedAt := time.Now()
		job.result, job.err = audit.RunCached(ctx, target, c.policy.NewAuditRunner(config))
		job.finishedAt = time.Now()
		slog.Debug("tool audit ended", slog.Duration("duration", job.finishedAt.Sub(startedAt)), slog.Bool("ok", job.err == nil))
	})
	return job
}

// WatchAudit calls onSlowAudit at most once, on another goroutine, if a tool audit
// delays the caller by a second or more. After stop returns there is no call;
// stop reports whether there was one.
func (c *Checker) WatchAudit(onSlowAudit func()) (stop func() (wasCalled bool)) {
	ctx, cancel := context.WithCancel(context.Background())
	var watcher sync.WaitGroup
	wasCalled := false
	watcher.Go(func() {
		for !wasCalled {
			select {
			case <-ctx.Done():
				return
			case <-time.After(auditPollInterval):
				wasCalled = c.getLatestAudit().isRunning()
			}
		}
		onSlowAudit()
	})
	return func() bool {
		cancel()
		watcher.Wait()
		return wasCalled
	}
}

// newAuditError returns the user error for a Codex that failed its audit. It returns
// nil if the audit passed, or if err is a failure of the sandbox and not of Codex.
func newAuditError(result audit.Result, err error, settings Settings, binaryPath string) *usererror.Error {
	fix := InstallCodexFix
	fixAction := usererror.InstallCodex
	if settings.CodexPath != "" || install.IsManagedBinary(binaryPath) {
		fixAction = usererror.Retry // an installation would not change the binary in use
	}
	if settings.CodexPath != "" {
		fix += " Then remove codex_path from the settings."
	}
	if settings.Model != "" {
		fix = "Remove the model setting, which decides the tools. If that does not help: " + fix
	}
	if refusal, ok := errors.AsType[audit.StartupError](err); ok {
		return &usererror.Error{Cause: "This Codex does not run with Scope's settings: " + usererror.Quote(refusal), Fix: fix, Action: fixAction}
	}
	switch unreviewed := result.ListUnreviewedTools(); {
	case errors.Is(err, audit.ErrNoRequest):
		return &usererror.Error{
			Cause: fmt.Sprintf("Codex did not finish the tool audit within %.0f s.", settings.getAuditTimeout().Seconds()),
			Fix:   "On a slow machine, raise timeout in the settings. Otherwise: " + fix,
		}
	case errors.Is(err, audit.ErrNoRefresh):
		return &usererror.Error{Cause: "This Codex cannot renew a login in Scope's sandbox.", Fix: fix, Action: fixAction}
	case err != nil:
		return nil
	case len(unreviewed) > 0:
		return &usererror.Error{Cause: "Codex " + usererror.Quote(result.Version) + " would offer the model tools that Scope has not reviewed: " + usererror.Quote(strings.Join(unreviewed, ", ")) + ".", Fix: fix, Action: fixAction}
	case !result.CanSearch():
		return &usererror.Error{Cause: "Codex " + usererror.Quote(result.Version) + " would not offer the model web search.", Fix: fix, Action: fixAction}
	case result.EventError != "":
		return &usererror.Error{Cause: "Codex " + usererror.Quote(result.Version) + " reports a search with events that Scope does not accept: " + usererror.Quote(result.EventError) + ".", Fix: fix, Action: fixAction}
	}
	return nil
}
