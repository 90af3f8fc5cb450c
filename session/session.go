// Package session is the state machine of one invocation, and needs no display.
// The overlay and the command line both call its methods and render its [State].
//
//	                     ┌──────── Stop ─────────┐
//	                     ▼                       │
//	Selecting ─ Select ─▶ Asking ─ Ask ─▶ Checking ⇄ Blocked
//	                     ▲                │      │
//	                     │                ▼      ▼
//	   Answered, Failed ◀┴──────── Searching    Opening ─▶ Ended
//
// Answered and Failed accept a question as Asking does. Searching and Opening
// need an approved image, which only package guard constructs.
//
// Select and Deselect begin a new generation from any stage, and End leads to
// Ended from any stage. Work that belongs to an earlier generation, or to a
// stopped turn, is canceled, and its results are discarded. Nothing is
// persisted: the conversation exists only in the State.
//
// Methods other than Close do not block, and may be called from any goroutine.
// A call that is not valid in the current stage has no effect.
package session

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"scope/mask"
	"scope/session/runtimedir"
)

// Options configure a session.
type Options struct {
	// AllowSecrets is the user's choice to override the guard. OCR then does not run.
	AllowSecrets bool
}

// A Session is one invocation of Scope. The caller must Close it.
type Session struct {
	options    Options
	deps       Dependencies
	changed    chan struct{}
	goroutines sync.WaitGroup // each exits when one of the scopes below is canceled

	mu         sync.Mutex
	state      State
	stageStart time.Time
	pages      map[mask.Source]Page // of the screenshot, until ReleaseFrame
	idleTimer  *time.Timer

	lifetime   cancelScope
	fix        cancelScope // one ApplyFix; child of lifetime
	generation cancelScope // one selection; child of lifetime
	ocr        cancelScope // OCR of that selection; child of generation
	turn       cancelScope // one request; child of generation
}

// A cancelScope is a context with its cancel function.
type cancelScope struct {
	context.Context
	cancel context.CancelFunc
}

func newCancelScope(parent context.Context) cancelScope {
	ctx, cancel := context.WithCancel(parent)
	return cancelScope{ctx, cancel}
}

// restart cancels s, and replaces it with a new child of parent.
func (s *cancelScope) restart(parent context.Context) {
	s.cancel()
	*s = newCancelScope(parent)
}

// New returns a session in the stage Selecting. It ends when ctx is canceled.
func New(ctx context.Context, deps Dependencies, options Options) *Session {
	s := &Session{options: options, deps: deps, changed: make(chan struct{}, 1), pages: map[mask.Source]Page{}, stageStart: time.Now()}
	s.lifetime = newCancelScope(ctx)
	s.fix = newCancelScope(s.lifetime)
	s.generation = newCancelScope(s.lifetime)
	s.turn = newCancelScope(s.generation)
	s.ocr = newCancelScope(s.generation)
	s.ocr.cancel() // OCR is not running yet
	s.idleTimer = time.AfterFunc(runtimedir.TTL, s.End)
	context.AfterFunc(s.lifetime, s.End)
	return s
}

// State returns the current state.
func (s *Session) State() State {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

// Changed receives a value after the state has changed. It supports one receiver.
func (s *Session) Changed() <-chan struct{} { return s.changed }

// update calls change with mu held, unless ctx is canceled. That check is what discards a late result.
func (s *Session) update(ctx context.Context, change func(state *State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	previousStage := s.state.Stage
	change(&s.state)
	s.logStageLocked(previousStage)
	if len(s.pages) > 0 || !s.state.Selection.Sent { // the overlay times out, and the card does not
		s.idleTimer.Reset(runtimedir.TTL)
	} else {
		s.idleTimer.Stop()
	}
	s.notifyChanged()
}

// logStageLocked traces a change of stage, with the time spent in previous.
func (s *Session) logStageLocked(previous Stage) {
	if s.state.Stage != previous {
		slog.Debug("stage changed", "from", previous, "to", s.state.Stage, "duration", time.Since(s.stageStart))
		s.stageStart = time.Now()
	}
}

func (s *Session) notifyChanged() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// End cancels all work, and discards the selection and the conversation.
func (s *Session) End() { s.end(false) }

// Finish is End for a session that has succeeded. It sets [State.Finished].
func (s *Session) Finish() { s.end(true) }

func (s *Session) end(finished bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.state.Stage == Ended {
		return
	}
	s.lifetime.cancel()
	s.idleTimer.Stop()
	s.closePagesLocked()
	previousStage := s.state.Stage
	s.state = State{Stage: Ended, Finished: finished}
	s.logStageLocked(previousStage)
	s.notifyChanged()
}

// Close ends the session, and returns when its goroutines have exited.
func (s *Session) Close() {
	s.End()
	s.goroutines.Wait()
}
