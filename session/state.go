package session

import (
	"strings"
	"time"

	"scope/launcher"
	"scope/launcher/codex"
	"scope/launcher/preflight"
	"scope/launcher/usererror"
	"scope/mask"
	"scope/session/guard"
	"scope/session/ocr/layout"
	"scope/session/ocr/text"
	"scope/session/secrets"
	"scope/session/translation"
)

// A Stage is a state of the state machine in the package comment.
type Stage int

// The stages.
const (
	Selecting Stage = iota
	Asking
	Checking  // a request waits for OCR
	Blocked   // the guard has stopped a request
	Searching // the image is in the sandbox
	Opening   // the user's own agent is starting
	Answered
	Failed
	Ended
)

func (s Stage) String() string {
	return [...]string{"Selecting", "Asking", "Checking", "Blocked", "Searching", "Opening", "Answered", "Failed", "Ended"}[s]
}

// A State is an immutable snapshot of a session.
type State struct {
	Stage Stage

	// These are reset by each new selection.
	Selection SelectionState
	Guard     GuardState
	Turn      TurnState

	// Preflight is the latest report, or nil while a preflight runs. It only informs.
	Preflight *preflight.Report
	Fix       FixState
	// Notice is an error that leaves Stage unchanged.
	Notice *usererror.Error
	// Finished is set if the session has Ended with success, and not by cancellation.
	Finished bool
}

// A SelectionState is the selected pixels, and what OCR has found in them.
type SelectionState struct {
	Masked mask.Selection
	OCR    OCRStatus
	// Content is the text and the codes inside Masked. It is empty until OCR has ended.
	Content text.Result
	// Sent is set once Masked has been given to a search.
	Sent bool

	// lines holds the whole of each line that Masked touches. It extends beyond
	// the selection, so only the guard may use it.
	lines text.Result
}

// An OCRStatus is the progress of OCR on a selection.
type OCRStatus struct {
	DoneLines, TotalLines int
	Ended                 bool
	// Error is why OCR did not cover the whole selection.
	Error *usererror.Error
	// SandboxFailed is set if Error is the sandbox's, so that no search can run either.
	SandboxFailed bool
}

// Complete reports whether OCR has covered the whole selection.
func (s OCRStatus) Complete() bool { return s.Ended && s.Error == nil }

// A GuardState is what the guard has found, and what the user has done about it.
type GuardState struct {
	// Findings is why the stage is Blocked. If it is empty, the reason is [OCRStatus.Error].
	Findings secrets.Findings
	// Erased lists the kinds that have been removed from the image or a question.
	Erased []secrets.Kind

	override guard.Override
}

// A TurnState is the latest request, its progress, and the turns before it.
type TurnState struct {
	// Number counts the requests of the session, across selections.
	Number  int
	Request Request
	// Unanswered is the question of a stopped turn, for the user to edit or ask again.
	Unanswered string
	// StartTime is when the search began.
	StartTime time.Time
	Progress  codex.Progress
	// Translation is set while one is to be painted over the selection.
	Translation *translation.Translation
	// Failure is why the stage is Failed.
	Failure error
	// History holds the answered turns about this selection.
	History []launcher.Exchange

	isOnCard bool
}

// Busy reports whether a request is in progress, so that Stop has an effect.
func (s State) Busy() bool { return s.Stage == Checking || s.Stage == Blocked || s.Stage == Searching }

// AcceptsQuestion reports whether Ask has an effect. A new question replaces one that has not been sent.
func (s State) AcceptsQuestion() bool {
	switch s.Stage {
	case Asking, Checking, Blocked, Answered, Failed:
		return true
	default:
		return false
	}
}

// OnCard reports whether the card has replaced the overlay.
func (s State) OnCard() bool { return s.Turn.isOnCard }

// HasFindings reports whether the stage is Blocked by findings, and not by an OCR error.
func (s State) HasFindings() bool { return s.Stage == Blocked && len(s.Guard.Findings.Kinds) > 0 }

// SentUnchecked reports whether the image has been sent although OCR is still incomplete.
func (s State) SentUnchecked() bool { return s.Selection.Sent && !s.Selection.OCR.Complete() }

// Text returns the selection's text, and then each code on a line.
func (s State) Text() string {
	content := s.Selection.Content
	var parts []string
	if len(content.Blocks) > 0 {
		parts = append(parts, content.Text())
	}
	for _, code := range content.Codes {
		parts = append(parts, code.Text)
	}
	return strings.Join(parts, "\n")
}

// ContainsSecret reports whether OCR has found a secret in the selection.
func (s State) ContainsSecret() bool {
	return len(secrets.Find(s.Selection.lines, s.Selection.Masked.Coverage(), "").Kinds) > 0
}

// updateContent recomputes Content from lines and Masked.
func (s *SelectionState) updateContent() { s.Content = layout.Clip(s.lines, s.Masked.Coverage()) }
