package viewmodel

import (
	"strings"
	"testing"

	"scope/lasso"
	"scope/launcher/preflight"
	"scope/launcher/usererror"
	"scope/session"
)

func TestNewHint_Status(t *testing.T) {
	const instructions = "Draw around anything, or click it · Shift: rectangle · Arrows: keyboard · Esc: close"
	ready := session.State{Preflight: &preflight.Report{Ready: true}}
	tests := []struct {
		name     string
		state    session.State
		input    HintInput
		expected Hint
	}{
		{"preflight running", session.State{}, HintInput{}, Hint{Title: "Checking", Instructions: instructions, IsBusy: true}},
		{"ready", ready, HintInput{}, Hint{Title: "Ready", Instructions: instructions, Announcement: "Ready. " + instructions}},
		{"text only", session.State{}, HintInput{TextOnly: true}, Hint{Title: "Text", Instructions: instructions}},
		{"text only, selected", session.State{}, HintInput{TextOnly: true, HasSelection: true}, Hint{Title: "Reading", Instructions: "Esc: cancel", IsBusy: true}},
	}
	for _, test := range tests {
		if actual := NewHint(test.state, test.input); actual != test.expected {
			t.Errorf("%s: NewHint = %+v, expected %+v", test.name, actual, test.expected)
		}
	}
}

func TestNewHint_Instructions(t *testing.T) {
	for input, expected := range map[HintInput]string{
		{Granularity: lasso.Words}:                                        "Draw around anything",
		{HasSelection: true}:                                              "Ctrl: add",
		{HasSelection: true, Granularity: lasso.Words}:                    "Click again: widen",
		{HasSelection: true, Granularity: lasso.WordsBackward}:            "Click again: widen",
		{HasSelection: true, HasKeyboardRect: true}:                       "Enter: select",
		{HasSelection: true, HasKeyboardRect: true, IsInputGrabbed: true}: "Another program holds",
	} {
		if actual := NewHint(session.State{}, input).Instructions; !strings.Contains(actual, expected) {
			t.Errorf("Instructions for %+v = %q, expected it to contain %q", input, actual, expected)
		}
	}
}

func TestNewHint_FailedPreflight(t *testing.T) {
	state := session.State{Preflight: &preflight.Report{}, Notice: &usererror.Error{Cause: "Cause.", Fix: "Fix."}}
	hint := NewHint(state, HintInput{})
	if hint.FailedReport != state.Preflight || hint.Title != "Scope cannot search yet" || hint.Notice != "Cause. Fix." || hint.Footer == "" || hint.Announcement != "" {
		t.Errorf("NewHint = %+v, expected the report, its title, the notice, a footer and no announcement", hint)
	}
	if notice := NewHint(state, HintInput{HasSelection: true}).Notice; notice != "" {
		t.Errorf("Notice with a selection = %q, expected none", notice)
	}
}

func TestNewHint_ChangesOnlyWhenPanelMustBeRebuilt(t *testing.T) {
	initial := session.State{Preflight: &preflight.Report{}}
	tests := []struct {
		name          string
		updateState   func(*session.State)
		expectsChange bool
	}{
		{"new report", func(s *session.State) { s.Preflight = &preflight.Report{} }, true},
		{"fix started", func(s *session.State) { s.Fix.Running = true }, true},
		{"notice", func(s *session.State) { s.Notice = &usererror.Error{Cause: "Cause."} }, true},
		{"install progress", func(s *session.State) { s.Fix.InstallPercent = 50 }, false},
		{"OCR progress", func(s *session.State) { s.Selection.OCR.DoneLines = 1 }, false},
	}
	for _, test := range tests {
		state := initial
		test.updateState(&state)
		if hasChanged := NewHint(state, HintInput{}) != NewHint(initial, HintInput{}); hasChanged != test.expectsChange {
			t.Errorf("%s: changed = %v, expected %v", test.name, hasChanged, test.expectsChange)
		}
	}
}
