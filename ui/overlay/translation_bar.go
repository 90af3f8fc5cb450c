package overlay

import (
	"cmp"
	"strings"

	"github.com/gotk3/gotk3/gtk"

	"scope/session"
	"scope/ui/component"
	"scope/ui/viewmodel"
	"scope/ui/widget"
)

// A translationBar shows a [viewmodel.TranslationBar], with the controls for an inline translation.
type translationBar struct {
	*gtk.Box
	deps          component.Deps
	language      string // the target language; kept until the overlay closes
	showsOriginal bool   // the user has switched from the translation to the original text

	busyDot        *gtk.Box
	statusLabel    *gtk.Label
	notesLabel     *gtk.Label
	toggleLabel    *gtk.Label
	languageEntry  *gtk.Entry
	languagePrompt *widget.Prompt
}

func newTranslationBar(deps component.Deps, width int, onCopy func()) *translationBar {
	b := &translationBar{
		deps:          deps,
		busyDot:       widget.NewStatusDot("busy"),
		statusLabel:   widget.NewWrappedLabel("", "title"),
		notesLabel:    widget.NewWrappedLabel("", "caution", "small"),
		toggleLabel:   widget.NewLabel("Original"),
		languageEntry: widget.Must(gtk.EntryNew()),
	}
	entry := b.languageEntry
	entry.SetMaxLength(viewmodel.MaxLanguageRunes)
	entry.Connect("activate", b.submitLanguage)
	widget.SetAccessibleName(entry, "Language to translate into", "")
	widget.DisableContextMenu(entry)
	b.languagePrompt = &widget.Prompt{Content: entry, Controls: []gtk.IWidget{entry}, Dismiss: entry.Hide, Modal: true}

	toggleButton := widget.NewButtonWithChild(widget.NewRow(b.toggleLabel, widget.NewLabel("F2", "key")), "Flip between original and translation", "F2", b.toggleTranslation, "small")
	buttons := widget.NewFlowBox(width, widget.NewButton("Copy", "Ctrl+C", onCopy, "small"), toggleButton, widget.NewButton("Language", "Ctrl+L", b.editLanguage, "small"))
	b.Box = widget.NewColumn(widget.NewRow(b.busyDot, b.statusLabel), b.notesLabel, entry, buttons)
	return b
}

// toggleTranslation switches between the translation and the original text, or
// requests a translation if there is none.
func (b *translationBar) toggleTranslation() {
	if b.deps.Session.State().Turn.Translation == nil {
		b.requestTranslation()
		return
	}
	b.showsOriginal = !b.showsOriginal
	b.deps.Redraw()
}

// resetToggle makes the next render show the translation, if there is one.
func (b *translationBar) resetToggle() { b.showsOriginal = false }

func (b *translationBar) requestTranslation() {
	b.language = cmp.Or(b.language, viewmodel.FormatLanguageName(b.deps.Settings.Language))
	b.resetToggle()
	b.deps.Session.Translate(b.language)
}

func (b *translationBar) editLanguage() {
	if b.GetVisible() {
		b.languageEntry.SetText(b.language)
		b.languageEntry.Show()
		b.languageEntry.SelectRegion(0, -1)
		b.deps.Redraw()
	}
}

func (b *translationBar) submitLanguage() {
	text := strings.TrimSpace(widget.Must(b.languageEntry.GetText()))
	b.languageEntry.Hide()
	if text != "" && text != b.language {
		b.language = viewmodel.FormatLanguageName(text)
		b.requestTranslation()
	}
	b.deps.Redraw()
}

func (b *translationBar) render(state session.State) {
	model := viewmodel.NewTranslationBar(state, b.showsOriginal)
	b.SetVisible(model.IsVisible)
	if !model.IsVisible {
		b.languageEntry.Hide()
		return
	}
	b.notesLabel.SetText(model.Notes)
	b.notesLabel.SetVisible(model.Notes != "")
	b.busyDot.SetVisible(model.IsBusy)
	b.toggleLabel.SetText(model.ToggleLabel)
	if model.Status != widget.Must(b.statusLabel.GetText()) {
		b.statusLabel.SetText(model.Status)
		widget.Announce(b.statusLabel, model.Status)
		if model.Announcement != "" {
			widget.Announce(b.statusLabel, model.Announcement)
		}
	}
}
