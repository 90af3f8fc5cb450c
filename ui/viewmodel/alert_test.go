package viewmodel

import (
	"image"
	"slices"
	"testing"

	"scope/launcher/codex/install"
	"scope/launcher/usererror"
	"scope/session"
	"scope/session/secrets"
)

func newStateWithFindings(findings secrets.Findings) session.State {
	return session.State{
		Stage: session.Blocked,
		Guard: session.GuardState{Findings: findings},
		Turn:  session.TurnState{Request: session.Request{Question: "original"}},
	}
}

func expectAlert(t *testing.T, actual, expected Alert, expectedCommands ...Command) {
	t.Helper()
	var commands []Command
	for _, button := range actual.Buttons() {
		commands = append(commands, button.Command)
	}
	if !slices.Equal(commands, expectedCommands) {
		t.Errorf("button commands = %v, expected %v", commands, expectedCommands)
	}
	if actual.Kind != expected.Kind || actual.Title != expected.Title || actual.Detail != expected.Detail || actual.DismissCommand != expected.DismissCommand {
		t.Errorf("alert = %+v, expected %+v", actual, expected)
	}
}

func TestNewStatusAlert_IdleStagesHaveNone(t *testing.T) {
	for _, stage := range []session.Stage{session.Selecting, session.Asking, session.Searching, session.Opening, session.Answered} {
		if alert := NewStatusAlert(session.State{Stage: stage, Turn: session.TurnState{Number: 1}}); alert != (Alert{}) {
			t.Errorf("stage %d: alert = %+v, expected none", stage, alert)
		}
	}
}

func TestNewStatusAlert_FindingsDefaultToErase(t *testing.T) {
	const passwordTitle = "This seems to hold a password."
	password, boxes := []secrets.Kind{secrets.Password}, []image.Rectangle{image.Rect(0, 0, 9, 9)}
	for _, test := range []struct {
		findings      secrets.Findings
		title, detail string
	}{
		{secrets.Findings{Kinds: password, Question: "redacted"}, passwordTitle, "Scope can take it out of the question before sending."},
		{secrets.Findings{Kinds: password, Boxes: boxes, Question: "original"}, passwordTitle, "Scope can take it out of the picture before sending."},
		{secrets.Findings{Kinds: password, Boxes: boxes, Question: "redacted"}, passwordTitle, "Scope can take it out of the picture and the question before sending."},
		{
			secrets.Findings{Kinds: []secrets.Kind{secrets.Unrecognized}, Boxes: boxes, Question: "original"},
			"Some text could not be checked for secrets.", "OCR did not recognize it. Scope can erase those lines before sending.",
		},
	} {
		expected := Alert{Kind: AlertBlocked, Title: test.title, Detail: test.detail, DismissCommand: CommandStop}
		expectAlert(t, NewStatusAlert(newStateWithFindings(test.findings)), expected, CommandEraseAndSend, CommandSendAnyway, CommandStop)
	}
}

func TestNewStatusAlert_OCRErrorDefaultsToCancel(t *testing.T) {
	state := session.State{Stage: session.Blocked}
	state.Selection.OCR.Error = &usererror.Error{Cause: "Cause.", Fix: "Fix."}
	expected := Alert{Kind: AlertBlocked, Title: "Scope could not check this for secrets, and has not sent it.", Detail: "Cause. Fix.", DismissCommand: CommandStop}
	expectAlert(t, NewStatusAlert(state), expected, CommandStop, CommandSendUnchecked)
}

func TestNewStatusAlert_CheckProgressLeavesAlertEqual(t *testing.T) {
	state := session.State{Stage: session.Checking}
	initial := NewStatusAlert(state)
	expectAlert(t, initial, Alert{Kind: AlertChecking, Title: FormatCheckProgress(state.Selection.OCR)}, CommandSendUnchecked)
	state.Selection.OCR = session.OCRStatus{DoneLines: 1, TotalLines: 4}
	if alert := NewStatusAlert(state); alert != initial {
		t.Errorf("alert = %+v, expected %+v", alert, initial)
	}
	if actual, expected := FormatCheckProgress(state.Selection.OCR), "Checking for secrets · 25%"; actual != expected {
		t.Errorf("progress = %q, expected %q", actual, expected)
	}
}

func TestNewStatusAlert_DiffersBetweenTurns(t *testing.T) {
	state := newStateWithFindings(secrets.Findings{Kinds: []secrets.Kind{secrets.Token}})
	first := NewStatusAlert(state)
	state.Turn.Number++
	if NewStatusAlert(state) == first {
		t.Error("the alerts of two turns are equal, so the second would not get the focus")
	}
}

func TestNewStatusAlert_Failure(t *testing.T) {
	failure := &usererror.Error{Cause: "Cause.", Fix: "Fix."}
	state := session.State{Stage: session.Failed, Turn: session.TurnState{Failure: failure}}
	expectAlert(t, NewStatusAlert(state), Alert{Kind: AlertError, Title: "Cause.", Detail: "Fix."}, CommandRetry)

	failure.Action = usererror.Unlock
	alert := NewStatusAlert(state)
	expectAlert(t, alert, Alert{Kind: AlertError, Title: "Cause."}, CommandApplyFix, CommandRetry)
	if button := alert.Buttons()[0]; button.Label != "Unlock keyring" || button.FixAction != usererror.Unlock {
		t.Errorf("first button = %+v, expected one that unlocks the keyring", button)
	}

	state.Fix.Succeeded = true
	expected := Alert{Kind: AlertError, Title: "The search has not run yet.", Detail: "Retry sends the same selection and question."}
	expectAlert(t, NewStatusAlert(state), expected, CommandRetry)
}

func TestNewFixAlert_KindFollowsAction(t *testing.T) {
	expectAlert(t, NewFixAlert(session.FixState{Running: true, Action: usererror.InstallCodex}),
		Alert{Kind: AlertInstalling, Title: "Installing Codex " + install.TestedVersion, DismissCommand: CommandCancelFix}, CommandCancelFix)
	expectAlert(t, NewFixAlert(session.FixState{Running: true, Action: usererror.SignIn}),
		Alert{Kind: AlertExternalFix, Title: "Waiting for you to finish in the other window", DismissCommand: CommandCancelFix}, CommandCancelFix)
}

func TestNewNoticeAlert_DiffersForRepeatedError(t *testing.T) {
	if alert := NewNoticeAlert(session.State{}); alert != (Alert{}) {
		t.Errorf("alert = %+v, expected none", alert)
	}
	state := session.State{Notice: &usererror.Error{Cause: "Cause.", Fix: "Fix."}}
	first := NewNoticeAlert(state)
	expectAlert(t, first, Alert{Kind: AlertNotice, Title: "Cause.", Detail: "Fix.", DismissCommand: CommandDismissNotice}, CommandDismissNotice)
	state.Turn.Number++
	if NewNoticeAlert(state) != first {
		t.Error("the alert changed although Notice did not")
	}
	state.Notice = &usererror.Error{Cause: "Cause.", Fix: "Fix."}
	if NewNoticeAlert(state) == first {
		t.Error("a second error with the same text would not be announced")
	}
}
