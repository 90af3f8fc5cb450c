package viewmodel

import (
	"fmt"
	"strings"
	"time"

	"scope/launcher/sanitize"
	"scope/session"
	"scope/session/secrets"
)

const maxDisplayedQuestionBytes = 500

// A CardHeader is the text at the top of the card.
type CardHeader struct {
	// Title is the first question about the selection.
	Title string
	// KeepTitle is set if the first turn has been stopped or not yet sent. The view then ignores Title.
	KeepTitle bool
	// Status is the line below the title. During a search it changes every second.
	Status string
	// GuardNote states what the guard erased or could not check, or is "".
	GuardNote string
}

// NewCardHeader returns the header for state at the time now.
func NewCardHeader(state session.State, now time.Time) CardHeader {
	header := CardHeader{Status: formatCardStatus(state, now), GuardNote: formatGuardNote(state)}
	switch {
	case len(state.Turn.History) > 0:
		header.Title = FormatQuestion(state.Turn.History[0].Question)
	case state.Stage == session.Searching, state.Stage == session.Failed:
		header.Title = FormatQuestion(state.Turn.Request.Question)
	default:
		header.KeepTitle = true
	}
	return header
}

// FormatQuestion returns question as one sanitized line of bounded length.
func FormatQuestion(question string) string {
	return sanitize.Line(question, maxDisplayedQuestionBytes)
}

func formatCardStatus(state session.State, now time.Time) string {
	elapsedSeconds := int(now.Sub(state.Turn.StartTime).Seconds())
	switch {
	case state.Stage == session.Searching && state.Turn.Progress.Auditing:
		return fmt.Sprintf("Checking Codex, first use only · %d s", elapsedSeconds)
	case state.Stage == session.Searching:
		return fmt.Sprintf("Searching · %d s", elapsedSeconds)
	case len(state.Turn.History) > 0:
		return "Nothing else on your screen was sent"
	case state.Stage == session.Asking:
		return "Stopped"
	}
	return "No answer"
}

func formatGuardNote(state session.State) string {
	var notes []string
	if len(state.Guard.Erased) > 0 {
		notes = append(notes, "Scope erased "+secrets.Findings{Kinds: state.Guard.Erased}.Summary()+" before sending.")
	}
	if state.SentUnchecked() {
		notes = append(notes, "You sent this without a check for secrets.")
	}
	return strings.Join(notes, " ")
}
