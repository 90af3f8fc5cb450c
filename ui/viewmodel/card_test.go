package viewmodel

import (
	"testing"
	"time"

	"scope/launcher"
	"scope/launcher/codex"
	"scope/session"
	"scope/session/secrets"
)

func TestNewCardHeader_TitleAndStatus(t *testing.T) {
	start := time.Unix(1000, 0)
	firstTurn := session.TurnState{StartTime: start, Request: session.Request{Question: "Latest\nquestion"}}
	auditTurn, followUpTurn := firstTurn, firstTurn
	auditTurn.Progress = codex.Progress{Auditing: true}
	followUpTurn.History = []launcher.Exchange{{Question: "First"}}
	for _, test := range []struct {
		stage    session.Stage
		turn     session.TurnState
		expected CardHeader
	}{
		{session.Searching, firstTurn, CardHeader{Title: "Latest question", Status: "Searching · 2 s"}},
		{session.Searching, auditTurn, CardHeader{Title: "Latest question", Status: "Checking Codex, first use only · 2 s"}},
		{session.Failed, firstTurn, CardHeader{Title: "Latest question", Status: "No answer"}},
		{session.Asking, firstTurn, CardHeader{KeepTitle: true, Status: "Stopped"}},
		{session.Blocked, firstTurn, CardHeader{KeepTitle: true, Status: "No answer"}}, // the question may contain a secret
		{session.Searching, followUpTurn, CardHeader{Title: "First", Status: "Searching · 2 s"}},
		{session.Answered, followUpTurn, CardHeader{Title: "First", Status: "Nothing else on your screen was sent"}},
	} {
		if actual := NewCardHeader(session.State{Stage: test.stage, Turn: test.turn}, start.Add(2900*time.Millisecond)); actual != test.expected {
			t.Errorf("stage %d: header = %+v, expected %+v", test.stage, actual, test.expected)
		}
	}
}

func TestNewCardHeader_GuardNote(t *testing.T) {
	erased := session.GuardState{Erased: []secrets.Kind{secrets.Password, secrets.Token}}
	checked, unchecked := session.SelectionState{Sent: true, OCR: session.OCRStatus{Ended: true}}, session.SelectionState{Sent: true}
	for expected, state := range map[string]session.State{
		"": {Selection: checked},
		"Scope erased a password and an API token before sending.":                                            {Selection: checked, Guard: erased},
		"You sent this without a check for secrets.":                                                          {Selection: unchecked},
		"Scope erased a password and an API token before sending. You sent this without a check for secrets.": {Selection: unchecked, Guard: erased},
	} {
		if actual := NewCardHeader(state, time.Time{}).GuardNote; actual != expected {
			t.Errorf("GuardNote = %q, expected %q", actual, expected)
		}
	}
}
