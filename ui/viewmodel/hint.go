package viewmodel

import (
	"scope/lasso"
	"scope/launcher/preflight"
	"scope/session"
)

// A HintInput is the part of the overlay's state that its hint depends on.
type HintInput struct {
	// TextOnly is set if the overlay only recognizes text, and cannot search.
	TextOnly bool
	// IsInputGrabbed is set while another program has grabbed the pointer and the keyboard.
	IsInputGrabbed bool
	// HasKeyboardRect is set while the arrow keys are positioning a rectangle.
	HasKeyboardRect bool
	// HasSelection is set if there is a selection, and no drag is in progress.
	HasSelection bool
	// Granularity is that of the selection.
	Granularity lasso.Granularity
}

// A Hint is the content of the panel at the top of the overlay: one line of
// Title and Instructions or, if FailedReport is set, a list of errors.
type Hint struct {
	Title        string
	Instructions string
	IsBusy       bool
	// Announcement, if not empty, is passed to screen readers when the Hint changes.
	Announcement string

	// FailedReport is the preflight report if it has errors. The fields after it are set only then.
	FailedReport *preflight.Report
	IsFixRunning bool
	// Notice and Footer follow the errors.
	Notice, Footer string
}

// NewHint returns the hint for state and input.
func NewHint(state session.State, input HintInput) Hint {
	hint := Hint{Instructions: getHintInstructions(input)}
	switch {
	case state.Preflight != nil && !state.Preflight.Ready:
		hint.Title = "Scope cannot search yet"
		hint.FailedReport = state.Preflight
		hint.IsFixRunning = state.Fix.Running
		hint.Footer = "You can still select text or a code, and read or copy it on this machine."
		if state.Notice != nil && !input.HasSelection { // with a selection, the question panel shows it
			hint.Notice = state.Notice.Cause + " " + state.Notice.Fix
		}
	case input.TextOnly && input.HasSelection:
		hint = Hint{Title: "Reading", Instructions: "Esc: cancel", IsBusy: true}
	case input.TextOnly:
		hint.Title = "Text"
	case state.Preflight == nil:
		hint.Title, hint.IsBusy = "Checking", true
	default:
		hint.Title, hint.Announcement = "Ready", "Ready. "+hint.Instructions
	}
	return hint
}

func getHintInstructions(input HintInput) string {
	switch {
	case input.IsInputGrabbed:
		return "Another program holds the mouse and keyboard. Click once to close its menu."
	case input.HasKeyboardRect:
		return "Arrows: move · Shift: resize · Enter: select · Space: take what is in the middle"
	case input.HasSelection && input.Granularity != lasso.Pixels:
		return "Only the bright area is sent · Click again: widen · Shift+arrows: more words"
	case input.HasSelection:
		return "Only the bright area is sent · Ctrl: add · Alt: cut out · Ctrl+Z: undo"
	}
	return "Draw around anything, or click it · Shift: rectangle · Arrows: keyboard · Esc: close"
}
