package session

import (
	"strings"

	"scope/launcher/userapp"
	"scope/launcher/usererror"
	"scope/session/guard"
)

// OpenAgent gives the selection and the history to the user's own Codex, and
// ends the session if that starts. It includes an unanswered question, and
// typedText from the question entry. Only a click or a key may call it.
func (s *Session) OpenAgent(typedText string) {
	s.update(s.lifetime, func(state *State) {
		if !state.AcceptsQuestion() && state.Stage != Searching {
			return
		}
		question, previous := strings.TrimSpace(typedText), state.Turn.Request.Question
		isUnanswered := state.Busy() || state.Stage == Failed
		if isUnanswered && !strings.Contains(question, previous) {
			question = strings.TrimSpace(previous + " " + question)
		}
		s.beginTurnLocked(Request{Action: OpenAgent, Question: question})
	})
}

func (s *Session) openAgentLocked(img guard.ApprovedImage) {
	s.state.Stage = Opening
	ctx, request := s.turn, s.newLauncherRequestLocked(img)
	s.goroutines.Go(func() {
		err := s.deps.Opener.OpenAgent(ctx, request)
		if err == nil && ctx.Err() == nil {
			s.Finish()
			return
		}
		s.update(ctx, func(state *State) {
			s.cancelTurnLocked()
			state.Notice = usererror.From(err)
		})
	})
}

// OpenAddress opens a source, or an address that OCR has found. Only a click
// may call it. In the overlay, which would cover the browser, it ends the session.
func (s *Session) OpenAddress(address userapp.Address) {
	s.update(s.lifetime, func(state *State) {
		state.Notice = nil
		isOverlayOpen := len(s.pages) > 0
		s.goroutines.Go(func() {
			err := s.deps.Opener.OpenAddress(address)
			if err != nil {
				s.ShowError(err)
			} else if isOverlayOpen {
				s.Finish()
			}
		})
	})
}
