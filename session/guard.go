package session

import (
	"slices"

	"scope/session/guard"
)

// evaluateGuardLocked carries out the current request if the guard allows it,
// and otherwise enters Checking or Blocked.
func (s *Session) evaluateGuardLocked() {
	state := &s.state
	decision := guard.Evaluate(guard.Input{
		Selection: state.Selection.Masked,
		Text:      state.Turn.Request.userText(),
		Lines:     state.Selection.lines,
		OCREnded:  state.Selection.OCR.Ended,
		OCRFailed: state.Selection.OCR.Error != nil,
		Override:  state.Guard.override,
	})
	state.Guard.Findings = decision.Findings
	switch {
	case decision.Verdict == guard.Pending:
		state.Stage = Checking
	case decision.Verdict == guard.Block:
		state.Stage = Blocked
	case state.Turn.Request.Action == OpenAgent:
		s.openAgentLocked(decision.Image)
	case state.Turn.Request.Action == Translate:
		s.translateLocked(decision.Image)
	default:
		s.searchLocked(decision.Image)
	}
}

// EraseAndSend removes the guard's findings from the image and the question, and sends the rest.
func (s *Session) EraseAndSend() {
	s.update(s.lifetime, func(state *State) {
		if !state.HasFindings() {
			return
		}
		findings := state.Guard.Findings
		for _, kind := range findings.Kinds {
			if !slices.Contains(state.Guard.Erased, kind) {
				state.Guard.Erased = append(slices.Clip(state.Guard.Erased), kind)
			}
		}
		state.Selection.Masked = state.Selection.Masked.Erase(findings.Boxes...)
		state.Selection.updateContent()
		state.Turn.Request = state.Turn.Request.withUserText(findings.Question)
		s.evaluateGuardLocked()
	})
}

// SendAnyway sends the guard's findings too. Only a dedicated control may call it.
func (s *Session) SendAnyway() {
	s.update(s.lifetime, func(state *State) {
		if !state.HasFindings() {
			return
		}
		state.Guard.override.Text = state.Turn.Request.userText()
		if len(state.Guard.Findings.Boxes) > 0 {
			state.Guard.override.Findings = true
		}
		s.evaluateGuardLocked()
	})
}

// SendUnchecked sends an image whose OCR is incomplete. A secret that is found
// later still blocks the next request. Only a dedicated control may call it.
func (s *Session) SendUnchecked() {
	s.update(s.lifetime, func(state *State) {
		if state.Stage != Checking && (state.Stage != Blocked || state.HasFindings()) {
			return
		}
		state.Guard.override.Unchecked = true
		s.evaluateGuardLocked()
	})
}
