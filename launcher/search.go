package launcher

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"scope/launcher/answer"
	"scope/launcher/auth"
	"scope/launcher/codex"
	"scope/launcher/egress"
	"scope/launcher/preflight"
	"scope/launcher/sanitize"
	"scope/launcher/usererror"
	"scope/launcher/workspace"
)

// maxReconnects is the sum of the four reconnections that Codex reports over a WebSocket and two over HTTPS.
const maxReconnects = 6

// Notes for an answer that came from the service's default model.
const (
	modelRefusedNote = "ChatGPT refused Scope's usual model, so its default model answered."
	modelLimitNote   = "You have reached the usage limit of Scope's usual model, so ChatGPT's default model answered."
)

// Search runs the final preflight and then one search. It retries once if the
// service rejects the access token, and once if it refuses or limits Scope's default
// model. It returns at once when ctx ends. progress is not called concurrently
// or after Search has returned, and must not block.
func (l *Launcher) Search(ctx context.Context, request Request, progress func(codex.Progress)) (answer.Answer, error) {
	files, err := request.encodeFiles()
	if err != nil {
		return answer.Answer{}, err
	}
	config, err := l.runFinalPreflight(ctx, progress)
	if err != nil {
		return answer.Answer{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, l.settings.SearchTimeout, newTimeoutError(l.settings.SearchTimeout))
	defer cancel()

	s := search{launcher: l, config: config, request: request, files: files, progress: progress}
	raw, err := s.run(ctx)
	if err != nil {
		return answer.Answer{}, cmp.Or(context.Cause(ctx), error(newSearchError(err)))
	}
	result := answer.Answer{Text: sanitize.Text(raw.Text, codex.MaxVerbatimBytes)}
	if request.Schema == "" {
		raw.PreviousSources = request.collectListedSources()
		result = raw.Sanitize()
	}
	result.Notes = append(result.Notes, s.collectNotes()...)
	return result, nil
}

// runFinalPreflight runs the preflight that decides whether the image is sent.
func (l *Launcher) runFinalPreflight(ctx context.Context, progress func(codex.Progress)) (preflight.Config, error) {
	requestedAt := time.Now()
	stopWatching := l.WatchAudit(func() { progress(codex.Progress{Auditing: true}) })
	defer func() {
		if stopWatching() {
			progress(codex.Progress{})
		}
	}()
	if err := l.mu.lock(ctx); err != nil {
		return preflight.Config{}, err
	}
	defer l.mu.unlock()
	report, config := l.runPreflightLocked(ctx, preflight.Options{RequestedAt: requestedAt, SkipProbe: true})
	return config, cmp.Or(ctx.Err(), report.Err())
}

// A search is the state of one call of [Launcher.Search], across its attempts.
type search struct {
	launcher *Launcher
	config   preflight.Config
	request  Request
	files    workspace.Files
	progress func(codex.Progress)

	hasRefreshed bool   // set once this search has refreshed the tokens
	fallbackNote string // set once this search has fallen back to the service's default model
}

func (s *search) run(ctx context.Context) (answer.RawAnswer, error) {
	err := s.refreshTokensIfDue(ctx)
	for err == nil {
		raw, attemptErr := s.runAttempt(ctx)
		if attemptErr == nil {
			return raw, nil
		}
		err = s.prepareRetry(ctx, attemptErr)
		if userError, ok := errors.AsType[*usererror.Error](err); ok && !errors.Is(err, attemptErr) {
			userError.NotReady = false // the failed attempt may have sent the image
		}
	}
	return answer.RawAnswer{}, err
}

// prepareRetry returns nil if it has removed the cause of attemptErr, so that another attempt may succeed.
func (s *search) prepareRetry(ctx context.Context, attemptErr error) error {
	turnError, _ := errors.AsType[codex.TurnError](attemptErr)
	switch {
	case turnError.IsUnauthorized() && !s.hasRefreshed:
		return s.refreshTokens(ctx)
	case s.launcher.settings.Model != "" || !s.config.Audit.Command.UseLocalCatalog || s.fallbackNote != "":
		return attemptErr // the model is the user's setting, or already the service's default
	case turnError.GetLimitedModel() != "":
		return s.useDefaultModel(ctx, modelLimitNote)
	case turnError.IsModelRejected():
		return s.useDefaultModel(ctx, modelRefusedNote)
	}
	return attemptErr
}

// useDefaultModel makes this search and the launcher's later ones use the service's default model.
func (s *search) useDefaultModel(ctx context.Context, note string) (err error) {
	s.launcher.useLiveCatalog.Store(true)
	s.fallbackNote = note
	s.config, err = s.launcher.runFinalPreflight(ctx, s.progress)
	return err
}

func (s *search) collectNotes() (notes []string) {
	if s.fallbackNote != "" {
		notes = append(notes, s.fallbackNote)
	}
	select {
	case <-s.launcher.authenticator.LoginStored():
	default:
		notes = append(notes, auth.UnsavedLoginNote)
	}
	return notes
}

// runAttempt gives the image and the prompt to one Codex process, and waits for its answer.
func (s *search) runAttempt(ctx context.Context) (answer.RawAnswer, error) {
	l, hasSchema := s.launcher, s.request.Schema != ""
	if err := l.mu.lock(ctx); err != nil {
		return answer.RawAnswer{}, err
	}
	process, err := l.acquireProcessLocked(ctx, s.config, hasSchema, s.files)
	l.mu.unlock()
	if err != nil {
		return answer.RawAnswer{}, err
	}
	defer l.stopProcess(process)
	if ctx.Err() != nil {
		return answer.RawAnswer{}, ctx.Err()
	}

	turn := codex.NewTurn(hasSchema, s.progress)
	defer turn.StopProgress()
	process.log.Attach(turn)
	process.tunnel.Open(s.config.Proxy.Dial)
	l.background.Go(func() {
		_, _ = io.WriteString(process.sandbox.Stdin, s.request.formatPrompt()) // fails only if Codex has exited, which readAnswer reports
		process.sandbox.Stdin.Close()
	})
	var raw answer.RawAnswer
	done := make(chan error, 1)
	l.background.Go(func() {
		var err error
		raw, err = process.readAnswer(turn)
		done <- err
	})

	select {
	case err := <-done:
		return raw, err
	case err := <-turn.Fatal():
		return answer.RawAnswer{}, err
	case err := <-process.tunnel.Failed():
		return answer.RawAnswer{}, egress.NewError(err)
	case <-ctx.Done():
		return answer.RawAnswer{}, ctx.Err()
	}
}

// readAnswer reads p's events until the turn ends or Codex exits.
func (p *codexProcess) readAnswer(turn *codex.Turn) (answer.RawAnswer, error) {
	limiter := reconnectLimiter{getRefusedHost: p.tunnel.LastRefusedHost}
	raw, err := turn.ReadEvents(p.sandbox.Stdout, limiter.checkReconnect)
	if !errors.Is(err, codex.ErrNoAnswer) {
		return raw, err
	}
	exitErr := p.sandbox.Wait()
	isPolicyError := sanitize.ContainsAny(p.log.StartupError(), "cloud config", "cloud requirements")
	switch {
	case isPolicyError && p.tunnel.HasRefusedLoginHost(): // Codex's attempt to refresh is the only evidence of a 401 at startup
		return raw, codex.TurnError("401 Unauthorized")
	case isPolicyError:
		return raw, newWorkspacePolicyError()
	}
	return raw, newNoAnswerError(exitErr)
}

// A reconnectLimiter decides whether Codex may reconnect after an error.
type reconnectLimiter struct {
	getRefusedHost func() (host string, ok bool)
	reconnectCount int
}

// checkReconnect returns nil to allow a reconnection, or the error that ends the attempt.
func (l *reconnectLimiter) checkReconnect(reason codex.TurnError) error {
	refusedHost, hasRefusedHost := l.getRefusedHost()
	switch {
	case reason.IsUnauthorized(), reason.IsModelRejected(), reason.IsContentFiltered(), reason.ContainsAny(missingWorkspaceText):
		return reason
	case hasRefusedHost && reason.ContainsAny("proxy", "tunnel", refusedHost):
		return newRefusedHostError(refusedHost)
	case reason.IsWebSocketFailure(): // Codex limits these itself, and then falls back to HTTPS
		return nil
	case reason.ContainsAny("status 403"), l.reconnectCount == maxReconnects:
		return reason
	}
	l.reconnectCount++
	return nil
}
