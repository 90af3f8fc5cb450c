package component

import (
	"unicode/utf8"

	"github.com/gotk3/gotk3/gtk"

	"scope/session"
	"scope/ui/viewmodel"
	"scope/ui/widget"
)

const notSentMessage = "Not sent yet. Press Enter once the answer is done, or Stop it first."

// A QuestionEntry is the text entry for a question, with its Ask and Stop buttons.
// A question stays in the entry until its search starts, and is restored if the search is stopped.
type QuestionEntry struct {
	*gtk.Box
	Entry *gtk.Entry
	// Composing is set while an input method has preedit text.
	Composing bool

	session               *session.Session
	copyController        *CopyController
	firstPlaceholder      string // applies until the first answer
	placeholderLabel      *gtk.Label
	askButton, stopButton *gtk.Button
	notSentLabel          *gtk.Label // visible after Enter during a search
	submittedTurn         int        // the number of the turn whose question is still in Entry, or 0
	restoredTurn          int        // the number of the latest turn whose question was restored
}

// NewQuestionEntry returns an empty entry that displays placeholder.
func NewQuestionEntry(s *session.Session, copyController *CopyController, accessibleName, placeholder string) *QuestionEntry {
	q := &QuestionEntry{session: s, copyController: copyController, firstPlaceholder: placeholder, Entry: widget.AddClasses(widget.Must(gtk.EntryNew()))}
	widget.SetAccessibleName(q.Entry, accessibleName, placeholder)
	widget.DisableContextMenu(q.Entry)
	q.Entry.SetHExpand(true)
	q.Entry.Connect("activate", q.submit) // not emitted while an input method is composing
	copyController.AttachTo(q.Entry)

	// GTK 3 hides its own placeholder while the entry has the focus, and this entry nearly always has it.
	q.placeholderLabel = widget.NewLabel(placeholder, "muted")
	q.placeholderLabel.SetHAlign(gtk.ALIGN_START)
	q.placeholderLabel.SetMarginStart(widget.EmsToPixels(1) + widget.Gap/4)
	field := widget.AddClasses(widget.Must(gtk.OverlayNew()))
	field.Add(q.Entry)
	field.AddOverlay(q.placeholderLabel)
	field.SetOverlayPassThrough(q.placeholderLabel, true)
	q.Entry.Connect("changed", func() {
		q.placeholderLabel.SetVisible(q.Text() == "")
		widget.ClearOtherSelections(q.Entry)
		q.cancelUnsentRequest()
	})
	q.Entry.Connect("preedit-changed", func(_ *gtk.Entry, preedit string) {
		q.Composing = preedit != ""
		q.placeholderLabel.SetVisible(!q.Composing && q.Text() == "")
	})

	q.askButton = widget.NewButton("Ask", "Enter", q.submit, "primary")
	q.stopButton = widget.NewButton("Stop", "Ctrl+.", s.Stop)
	q.stopButton.Hide()
	q.notSentLabel = widget.NewWrappedLabel(notSentMessage, "muted", "small")
	q.notSentLabel.Hide()
	q.Box = widget.NewBox(gtk.ORIENTATION_VERTICAL, widget.Gap/2, q.notSentLabel, widget.NewRow(field, q.askButton, q.stopButton))
	return q
}

// Text returns the entry's text.
func (q *QuestionEntry) Text() string { return widget.Must(q.Entry.GetText()) }

// SetText replaces the entry's text, and moves the caret to its end.
func (q *QuestionEntry) SetText(text string) {
	q.Entry.SetText(text)
	q.Entry.SetPosition(-1)
}

func (q *QuestionEntry) submit() {
	question, before := q.Text(), q.session.State()
	switch {
	case before.Stage == session.Searching:
		q.setNotSentVisible(question != "")
	case question == "" && before.Stage == session.Failed:
		q.session.ApplyFix(viewmodel.ExplainFailure(before).Action)
	case question != "" || len(before.Turn.History) == 0:
		q.session.Ask(question)
	}
	after := q.session.State()
	if after.Turn.Number != before.Turn.Number {
		q.submittedTurn = after.Turn.Number
		q.Render(after) // clears the entry now, since the next key event belongs to the next question
	}
}

func (q *QuestionEntry) setNotSentVisible(visible bool) {
	q.notSentLabel.SetVisible(visible)
	if visible {
		widget.Announce(q, notSentMessage)
	}
}

// cancelUnsentRequest stops a request that the guard is checking or has blocked. An edit of the question calls it.
func (q *QuestionEntry) cancelUnsentRequest() {
	state := q.session.State()
	if state.Stage == session.Checking || state.Stage == session.Blocked {
		q.restoredTurn = state.Turn.Number
		q.session.Stop()
	}
}

// Render updates the placeholder and the buttons. It clears a question that was sent, and restores one that was stopped.
func (q *QuestionEntry) Render(state session.State) {
	model := viewmodel.NewQuestionEntry(state, q.firstPlaceholder, q.copyController.Prompt() != nil)
	if model.Placeholder != widget.Must(q.placeholderLabel.GetText()) {
		q.placeholderLabel.SetText(model.Placeholder)
	}
	q.askButton.SetVisible(model.ShowAskButton)
	q.stopButton.SetVisible(model.ShowStopButton)
	if !model.ShowStopButton {
		q.setNotSentVisible(false)
	}
	turn := state.Turn
	switch {
	case model.IsQuestionSent && q.submittedTurn == turn.Number:
		q.submittedTurn = 0
		q.SetText("")
	case turn.Unanswered != "" && q.restoredTurn != turn.Number && q.submittedTurn != turn.Number:
		q.restoredTurn = turn.Number
		q.SetText(viewmodel.RestoreQuestion(turn.Unanswered, q.Text()))
	}
}

// TakeFocus focuses the entry, unless a visible widget in window has the focus.
func (q *QuestionEntry) TakeFocus(window *gtk.Window) {
	focused, _ := window.GetFocus()
	if focused == nil || !focused.ToWidget().IsVisible() {
		q.Entry.GrabFocusWithoutSelecting()
	}
}

// FocusForTyping focuses the entry if key inserts or deletes text, so that typing
// reaches the entry whichever widget had the focus. Call it before key is handled.
func (q *QuestionEntry) FocusForTyping(key widget.Key) {
	editsText := utf8.RuneCountInString(key.Name) == 1 || key.Name == "backspace"
	if editsText && !key.Ctrl && !key.Alt && !q.Entry.IsFocus() {
		q.Entry.GrabFocusWithoutSelecting()
	}
}
