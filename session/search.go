package session

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"scope/launcher"
	"scope/launcher/answer"
	"scope/launcher/auth"
	"scope/launcher/codex"
	"scope/session/guard"
	"scope/session/secrets"
)

// DefaultQuestion replaces an empty question.
const DefaultQuestion = "What is this?"

// Ask sends the selection with a first question or a follow-up, once the guard allows it.
func (s *Session) Ask(question string) {
	s.update(s.lifetime, func(state *State) {
		if state.AcceptsQuestion() {
			s.beginTurnLocked(Request{Action: Search, Question: cmp.Or(strings.TrimSpace(question), DefaultQuestion)})
		}
	})
}

// Retry repeats a failed request. In any other stage it runs the preflight again.
func (s *Session) Retry() {
	s.update(s.lifetime, func(state *State) {
		if state.Stage == Failed {
			s.beginTurnLocked(state.Turn.Request)
		} else {
			s.runPreflightLocked()
		}
	})
}

// Stop cancels a search, or a request that has not been sent. The selection
// and the history stay, and the question becomes [TurnState.Unanswered].
func (s *Session) Stop() {
	s.update(s.lifetime, func(state *State) {
		if state.Busy() {
			s.cancelTurnLocked()
		}
	})
}

// beginTurnLocked begins a turn, and cancels any that is in progress.
func (s *Session) beginTurnLocked(request Request) {
	state := &s.state
	state.Notice = launcher.CheckQuestion(request.Question)
	if state.Notice != nil {
		return
	}
	s.turn.restart(s.generation)
	state.Turn.Number++
	state.Turn.Request = request
	state.Turn.Unanswered = ""
	state.Turn.Progress = codex.Progress{}
	state.Turn.Failure = nil
	state.Fix.Succeeded = false
	s.evaluateGuardLocked()
}

// cancelTurnLocked ends the current turn without a result.
func (s *Session) cancelTurnLocked() {
	state, turn := &s.state, &s.state.Turn
	s.turn.cancel()
	if turn.Request.Action != Translate {
		turn.Unanswered = turn.Request.Question
	}
	turn.Progress = codex.Progress{}
	state.Guard.Findings = secrets.Findings{}
	state.Stage = Answered
	if len(turn.History) == 0 {
		state.Stage = Asking
		turn.Translation = nil // it is incomplete
	}
}

func (s *Session) newLauncherRequestLocked(img guard.ApprovedImage) launcher.Request {
	return launcher.Request{Image: img, Question: s.state.Turn.Request.Question, History: s.state.Turn.History}
}

// beginSearchLocked enters Searching, and returns the context of the search.
func (s *Session) beginSearchLocked() cancelScope {
	s.state.Stage = Searching
	s.state.Selection.Sent = true
	s.state.Turn.StartTime = time.Now()
	return s.turn
}

// searchLocked starts a search whose answer goes on the card.
func (s *Session) searchLocked(img guard.ApprovedImage) {
	s.state.Turn.isOnCard = true
	s.state.Turn.Translation = nil
	ctx, request := s.beginSearchLocked(), s.newLauncherRequestLocked(img)
	s.goroutines.Go(func() {
		result, err := s.deps.Searcher.Search(ctx, request, func(progress codex.Progress) {
			s.update(ctx, func(state *State) { state.Turn.Progress = progress })
		})
		s.update(ctx, func(*State) { s.finishTurnLocked(result, err) })
	})
}

func (s *Session) finishTurnLocked(result answer.Answer, err error) {
	state, turn := &s.state, &s.state.Turn
	s.turn.cancel()
	if err != nil {
		state.Stage = Failed
		turn.Failure = err
		return
	}
	state.Stage = Answered
	turn.History = append(slices.Clip(turn.History), launcher.Exchange{Question: turn.Request.Question, Answer: result})
	if slices.Contains(result.Notes, auth.UnsavedLoginNote) {
		s.removeLoginNoteWhenStoredLocked()
	}
}

// removeLoginNoteWhenStoredLocked removes the note about an unsaved login from
// the history, once the keyring has that login.
func (s *Session) removeLoginNoteWhenStoredLocked() {
	ctx := s.generation
	s.goroutines.Go(func() {
		select {
		case <-ctx.Done():
		case <-s.deps.Authenticator.LoginStored():
		}
		s.update(ctx, func(state *State) {
			history := slices.Clone(state.Turn.History)
			for i := range history {
				notes := &history[i].Answer.Notes
				*notes = slices.DeleteFunc(slices.Clone(*notes), func(note string) bool { return note == auth.UnsavedLoginNote })
			}
			state.Turn.History = history
		})
	})
}
