package viewmodel

import (
	"testing"

	"scope/launcher"
	"scope/launcher/usererror"
	"scope/session"
)

func TestNewQuestionEntry_ButtonsAndPlaceholder(t *testing.T) {
	const placeholder = "Placeholder"
	history := []launcher.Exchange{{Question: "First"}}
	for name, test := range map[string]struct {
		state            session.State
		isCopyPromptOpen bool
		expected         QuestionEntry
	}{
		"asking":      {session.State{Stage: session.Asking}, false, QuestionEntry{Placeholder: placeholder, ShowAskButton: true}},
		"copy prompt": {session.State{Stage: session.Asking}, true, QuestionEntry{Placeholder: placeholder}},
		"notice":      {session.State{Stage: session.Asking, Notice: &usererror.Error{}}, false, QuestionEntry{Placeholder: placeholder}},
		"blocked":     {session.State{Stage: session.Blocked}, false, QuestionEntry{Placeholder: placeholder}},
		"searching":   {session.State{Stage: session.Searching}, false, QuestionEntry{Placeholder: placeholder, ShowStopButton: true, IsQuestionSent: true}},
		"failed":      {session.State{Stage: session.Failed}, false, QuestionEntry{Placeholder: placeholder, ShowAskButton: true, IsQuestionSent: true}},
		"answered": {
			session.State{Stage: session.Answered, Turn: session.TurnState{History: history}}, false,
			QuestionEntry{Placeholder: FollowUpPlaceholder, ShowAskButton: true, IsQuestionSent: true},
		},
		"stopped follow-up": {
			session.State{Stage: session.Answered, Turn: session.TurnState{History: history, Unanswered: "Second"}}, false,
			QuestionEntry{Placeholder: FollowUpPlaceholder, ShowAskButton: true},
		},
	} {
		if actual := NewQuestionEntry(test.state, placeholder, test.isCopyPromptOpen); actual != test.expected {
			t.Errorf("%s: model = %+v, expected %+v", name, actual, test.expected)
		}
	}
}

func TestRestoreQuestion_KeepsEntryTextOnce(t *testing.T) {
	for entryText, expected := range map[string]string{"": "Who is it", " and why ": "Who is it and why", "is it": "Who is it"} {
		if actual := RestoreQuestion("Who is it", entryText); actual != expected {
			t.Errorf("entryText %q: result = %q, expected %q", entryText, actual, expected)
		}
	}
}
