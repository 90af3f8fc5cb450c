package viewmodel

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"scope/launcher/sanitize"
	"scope/session"
)

// MaxLanguageRunes bounds the name of a translation's target language.
const MaxLanguageRunes = 40

// A TranslationBar is the content of the bar that labels an inline translation.
// It is the zero value if there is no such translation.
type TranslationBar struct {
	IsVisible bool
	IsBusy    bool
	Status    string
	// ToggleLabel names the text that the toggle button switches to.
	ToggleLabel string
	// Notes holds the latest answer's notes, one per line.
	Notes string
	// Announcement is the translated text, once it is complete and shown. It is
	// passed to screen readers after a change of Status.
	Announcement string
}

// NewTranslationBar returns the bar for state. showsOriginal is set if the user
// has switched from the translation to the original text.
func NewTranslationBar(state session.State, showsOriginal bool) TranslationBar {
	turn := state.Turn
	if turn.Translation == nil {
		return TranslationBar{}
	}
	bar := TranslationBar{IsVisible: true, IsBusy: state.Stage == session.Searching, ToggleLabel: "Original"}
	languageName := sanitize.Line(turn.Translation.Language, utf8.UTFMax*MaxLanguageRunes)
	switch {
	case showsOriginal:
		bar.Status, bar.ToggleLabel = "Original text", "Translation"
	case turn.Progress.Auditing:
		bar.Status = "Checking Codex, first use only"
	case turn.Progress.Reconnecting:
		bar.Status = "Reconnecting"
	case bar.IsBusy:
		bar.Status = "Translating into " + languageName
	default:
		bar.Status = "Machine translation into " + languageName
	}
	if count := len(turn.History); count > 0 {
		bar.Notes = strings.Join(turn.History[count-1].Answer.Notes, "\n")
	}
	if state.Stage == session.Answered && !showsOriginal {
		bar.Announcement = turn.Translation.Text()
	}
	return bar
}

// FormatLanguageName returns the English name of a BCP 47 tag such as "de-CH".
// Any other value is returned unchanged, except that the default is "English".
func FormatLanguageName(tagOrName string) string {
	tag, err := language.Parse(tagOrName)
	if err != nil {
		return cmp.Or(tagOrName, "English")
	}
	if script, _ := tag.Script(); script.String() == "Hant" { // here the region changes the script, not only the spelling
		return "Traditional Chinese"
	}
	base, _ := tag.Base()
	return cmp.Or(display.English.Languages().Name(base), tagOrName)
}
