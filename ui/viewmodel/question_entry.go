package viewmodel

import (
	"strings"

	"scope/session"
)

// FollowUpPlaceholder is displayed in an empty question entry once there is an answer.
const FollowUpPlaceholder = "Ask a follow-up"

// A QuestionEntry is the state of the entry in which a question is typed.
type QuestionEntry struct {
	Placeholder                   string
	ShowAskButton, ShowStopButton bool
	// IsQuestionSent is set if the latest turn's question has been sent, so that the entry can be cleared.
	IsQuestionSent bool
}

// NewQuestionEntry returns the view model for state. firstPlaceholder applies until the first answer.
// The Ask button, which is labeled with Enter, is hidden while Enter would answer a prompt.
func NewQuestionEntry(state session.State, firstPlaceholder string, isCopyPromptOpen bool) QuestionEntry {
	isSearching := state.Stage == session.Searching
	isPromptOpen := state.Stage == session.Blocked || state.Notice != nil || isCopyPromptOpen
	model := QuestionEntry{
		Placeholder:    firstPlaceholder,
		ShowAskButton:  !isSearching && !isPromptOpen,
		ShowStopButton: isSearching,
		IsQuestionSent: isSearching || state.Stage == session.Failed || (state.Stage == session.Answered && state.Turn.Unanswered == ""),
	}
	if len(state.Turn.History) > 0 {
		model.Placeholder = FollowUpPlaceholder
	}
	return model
}

// RestoreQuestion returns the entry's text after a turn is stopped: its unanswered question, then entryText.
func RestoreQuestion(unanswered, entryText string) string {
	entryText = strings.TrimSpace(entryText)
	if strings.HasSuffix(unanswered, entryText) { // Open Agent has already appended entryText to the question
		entryText = ""
	}
	return strings.TrimSpace(unanswered + " " + entryText)
}
