// Package component holds the widgets that both the overlay and the card
// display: the question entry, alerts, the OCR view, the clipboard prompt and
// link buttons.
//
// A component draws the structs of package viewmodel, and forwards the user's
// input to the session. Everything here runs on GTK's thread.
package component

import (
	"fmt"
	"strings"

	"scope/session"
	"scope/session/settings"
	"scope/ui/widget"
)

// Deps holds the dependencies that the overlay and the card pass to their components.
type Deps struct {
	Session *session.Session
	// Settings is shared and mutable, so that consent given in one window applies in the next.
	Settings *settings.Settings
	// ScopePath is the path of the scope command.
	ScopePath string
	// Redraw renders the window again, and recomputes its layout.
	Redraw func()
}

// NewSharedKeys returns the key bindings that the overlay and the card have in common.
func NewSharedKeys(deps Deps, questionEntry *QuestionEntry, ocrView *OCRView) widget.KeyMap {
	s := deps.Session
	keys := widget.KeyMap{
		"ctrl+o": func() { s.OpenAgent(questionEntry.Text()) },
		"ctrl+r": s.Retry,
		"ctrl+.": s.Stop,
		"ctrl+t": ocrView.Toggle,
	}
	for i, preset := range deps.Settings.Presets {
		keys[strings.ToLower(FormatPresetKey(i))] = func() { s.Ask(preset.Question) }
	}
	return keys
}

// FormatPresetKey returns the name of the function key for the preset at index: "F1" for 0.
func FormatPresetKey(index int) string { return fmt.Sprint("F", index+1) }
