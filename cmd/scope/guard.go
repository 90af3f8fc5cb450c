package main

import (
	"fmt"
	"time"

	"scope/cmd/internal/exitcode"
	"scope/launcher/usererror"
	"scope/session"
)

// waitForGuard returns nil once the guard has allowed the search. If the check takes
// longer than timeout, the search is blocked.
func waitForGuard(s *session.Session, timeout time.Duration) error {
	const overrideHint = "add --allow-secrets to send it anyway."
	expired := time.After(timeout)
	for s.State().Stage == session.Checking {
		select {
		case <-s.Changed():
		case <-expired:
			s.End()
			return newBlockedError(fmt.Sprintf("the check for secrets did not finish within %.0f s.", timeout.Seconds()),
				"Select less, raise timeout in the settings, or "+overrideHint)
		}
	}
	switch state := s.State(); {
	case state.Stage == session.Blocked && state.Selection.OCR.SandboxFailed:
		return state.Selection.OCR.Error
	case state.Guard.Findings.IsOnlyUnrecognized():
		return newBlockedError("the selection holds unrecognized text, which OCR could not check for secrets.", "Leave it out, or "+overrideHint)
	case state.HasFindings():
		return newBlockedError("the selection or the question seems to hold "+state.Guard.Findings.Summary()+".", "Leave it out, or "+overrideHint)
	case state.Stage == session.Blocked:
		userError := state.Selection.OCR.Error
		return newBlockedError("the selection could not be checked for secrets. "+userError.Cause, userError.Fix+"\n  Or "+overrideHint)
	}
	return nil
}

func newBlockedError(reason, fix string) error {
	return exitcode.Error{Status: exitcode.Blocked, Cause: &usererror.Error{Cause: "Nothing was sent, because " + reason, Fix: fix}}
}
