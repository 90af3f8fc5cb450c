package viewmodel

import (
	"strings"
	"testing"

	"scope/launcher"
	"scope/launcher/answer"
	"scope/launcher/codex"
	"scope/session"
	"scope/session/translation"
)

func newTranslationState(stage session.Stage, progress codex.Progress) session.State {
	result := &translation.Translation{Language: "German", Blocks: []translation.Block{{Text: "Hallo"}}}
	return session.State{Stage: stage, Turn: session.TurnState{Translation: result, Progress: progress}}
}

func TestNewTranslationBar_Status(t *testing.T) {
	answered := newTranslationState(session.Answered, codex.Progress{})
	newBusyBar := func(status string) TranslationBar {
		return TranslationBar{IsVisible: true, IsBusy: true, Status: status, ToggleLabel: "Original"}
	}
	tests := []struct {
		name          string
		state         session.State
		showsOriginal bool
		expected      TranslationBar
	}{
		{"no translation", session.State{Stage: session.Searching}, false, TranslationBar{}},
		{"searching", newTranslationState(session.Searching, codex.Progress{}), false, newBusyBar("Translating into German")},
		{"auditing", newTranslationState(session.Searching, codex.Progress{Auditing: true}), false, newBusyBar("Checking Codex, first use only")},
		{"reconnecting", newTranslationState(session.Searching, codex.Progress{Reconnecting: true}), false, newBusyBar("Reconnecting")},
		{"answered", answered, false, TranslationBar{IsVisible: true, Status: "Machine translation into German", ToggleLabel: "Original", Announcement: "Hallo"}},
		{"original", answered, true, TranslationBar{IsVisible: true, Status: "Original text", ToggleLabel: "Translation"}},
	}
	for _, test := range tests {
		if actual := NewTranslationBar(test.state, test.showsOriginal); actual != test.expected {
			t.Errorf("%s: NewTranslationBar = %+v, expected %+v", test.name, actual, test.expected)
		}
	}
}

func TestNewTranslationBar_ShowsOnlyLatestNotes(t *testing.T) {
	state := newTranslationState(session.Answered, codex.Progress{})
	state.Turn.History = []launcher.Exchange{{Answer: answer.Answer{Notes: []string{"old"}}}, {Answer: answer.Answer{Notes: []string{"first", "second"}}}}
	if actual, expected := NewTranslationBar(state, false).Notes, "first\nsecond"; actual != expected {
		t.Errorf("Notes = %q, expected %q", actual, expected)
	}
}

func TestNewTranslationBar_SanitizesLanguage(t *testing.T) {
	const maxStatusBytes = 200
	state := newTranslationState(session.Searching, codex.Progress{})
	state.Turn.Translation.Language = "a\nb\x1b" + strings.Repeat("c", 1000)
	if status := NewTranslationBar(state, false).Status; strings.ContainsAny(status, "\n\x1b") || len(status) > maxStatusBytes {
		t.Errorf("Status = %q, expected no control characters and at most %d bytes", status, maxStatusBytes)
	}
}

func TestFormatLanguageName_TagsAndNames(t *testing.T) {
	for tagOrName, expected := range map[string]string{
		"":             "English",
		"de-CH":        "German",
		"zh-CN":        "Chinese",
		"zh-TW":        "Traditional Chinese",
		"Swiss German": "Swiss German",
	} {
		if actual := FormatLanguageName(tagOrName); actual != expected {
			t.Errorf("FormatLanguageName(%q) = %q, expected %q", tagOrName, actual, expected)
		}
	}
}
