// Package card displays the conversation about a selection, in a window beside it.
//
//	Card ─ header              the sent image, the first question and the status
//	     ├ conversationView    scrolls and zooms
//	     │  └ turnView ─ answerView ─ blockView ─ tableView
//	     │             └ sourceList
//	     ├ package component   alerts, OCR view, clipboard prompt, question entry
//	     └ footer              covered by linkPreview while a source is hovered
//
// Each view updates only the widgets whose content has changed, so a streaming
// answer keeps its scroll position and its text selection. Untrusted text reaches
// a label as plain text, or through package markup. Everything here runs on GTK's thread.
package card

import (
	"image"
	"time"

	"github.com/gotk3/gotk3/gtk"

	"scope/launcher/usererror"
	"scope/session"
	"scope/ui/component"
	"scope/ui/placement"
	"scope/ui/viewmodel"
	"scope/ui/widget"
	"scope/ui/window"
)

// The card's size.
const (
	naturalWidthEms  = 38
	naturalHeightEms = 40
	minWidthEms      = 26
	minHeightEms     = 19
)

// horizontalInset is the border plus the padding on one side of .card in card.css, in pixels.
const horizontalInset = 15

// Options holds a card's initial position and text, and its callbacks.
type Options struct {
	Monitor window.Monitor
	// SelectionBounds is the selection's bounding box on Monitor.
	SelectionBounds image.Rectangle
	// QuestionText is the initial text of the question entry.
	QuestionText string
	// OnShown is called once the card can receive keyboard input.
	OnShown func()
	// OnSelectAgain is called when the user requests a new selection.
	OnSelectAgain func()
}

// A Card displays the conversation about one selection. The caller must Close it.
type Card struct {
	deps           component.Deps
	floatingWindow *window.FloatingWindow

	header         *header
	guardNote      *gtk.Label
	conversation   *conversationView
	alerts         *component.Alerts
	ocrView        *component.OCRView
	copyController *component.CopyController
	questionEntry  *component.QuestionEntry
	footer         *footer
	prompts        *widget.Prompts

	closeSignInDialog func() // nil unless the sign-in dialog is open
	queueDraw         func() // schedules one draw for when the main loop is idle
	streamingTurn     int    // the number of the latest turn that was drawn in the Searching stage
	isPrestarted      bool   // Codex has been prestarted for the next question
	isDismissed       bool   // the card is transparent or closed
}

// New returns a card, which becomes visible at its first Render.
func New(deps component.Deps, options Options) *Card {
	s := deps.Session
	c := &Card{deps: deps}
	c.queueDraw = widget.Coalesce(widget.RunWhenIdle, c.draw)
	c.deps.Redraw = c.draw
	sizeRequest := placement.SizeRequest{
		Natural: image.Pt(widget.EmsToPixels(naturalWidthEms), widget.EmsToPixels(naturalHeightEms)),
		Min:     image.Pt(widget.EmsToPixels(minWidthEms), widget.EmsToPixels(minHeightEms)),
	}
	actions := c.newActions(options.OnSelectAgain)
	c.header = newHeader(s, actions, options.Monitor.GetScaleFactor(), c.queueDraw)
	content := widget.AddClasses(widget.NewColumn(), "panel", "card")
	c.floatingWindow = window.NewFloatingWindow(options.Monitor, options.SelectionBounds, sizeRequest, c.header.dragHandle, content)
	c.floatingWindow.OnResize(c.queueDraw)
	c.floatingWindow.WhenShown(options.OnShown)

	c.guardNote = widget.NewWrappedLabel("", "caution", "small")
	c.alerts = component.NewAlerts(s, c.contentWidth())
	c.copyController = component.NewCopyController(c.deps)
	c.ocrView = component.NewOCRView(c.deps, c.copyController, c.contentWidth())
	c.questionEntry = component.NewQuestionEntry(s, c.copyController, "Follow-up question", viewmodel.FollowUpPlaceholder)
	c.questionEntry.SetText(options.QuestionText)
	c.questionEntry.Entry.Connect("changed", c.prestartCodex)
	c.questionEntry.Entry.ConnectAfter("activate", c.queueDraw)
	c.footer = newFooter(actions)
	linkPreview := newLinkPreview(s)
	c.conversation = newConversationView(answerDeps{linkPreview: linkPreview, copyController: c.copyController}, c.queueDraw)

	column := widget.NewColumn(c.header, c.guardNote, c.conversation, c.alerts, c.ocrView, c.copyController, c.questionEntry, c.footer)
	content.Add(linkPreview.newOverlay(column))
	enlargedImagePrompt := &widget.Prompt{Content: c.header.enlargedImage, Dismiss: c.header.toggleImage}
	c.prompts = widget.NewPrompts(c.copyController.Prompt, c.alerts.Prompt, func() *widget.Prompt { return enlargedImagePrompt })
	c.bindKeys(actions)
	return c
}

// Render displays the session's current state. Updates of a streaming answer are
// coalesced at idle priority, so that a fast stream cannot starve painting.
func (c *Card) Render() {
	state := c.deps.Session.State()
	if state.Stage == session.Searching && state.Turn.Number == c.streamingTurn {
		c.queueDraw()
		return
	}
	c.draw()
}

func (c *Card) draw() {
	state := c.deps.Session.State()
	if c.isDismissed || !state.OnCard() {
		return
	}
	if state.Stage == session.Searching {
		c.streamingTurn = state.Turn.Number
		c.isPrestarted = false
	}
	width := c.contentWidth()
	headerModel := viewmodel.NewCardHeader(state, time.Now())
	c.questionEntry.Render(state)
	c.header.render(headerModel, state.Selection.Masked, width)
	updateLabel(c.guardNote, headerModel.GuardNote)
	c.conversation.render(state)
	c.ocrView.Render(state)
	c.alerts.Render(state)
	c.footer.updateLayout(width)
	c.prompts.UpdateFocus()
	c.questionEntry.TakeFocus(c.Window())

	c.conversation.updateLayout(width, c.floatingWindow)
	c.floatingWindow.UpdatePosition(!state.Fix.NeedsDesktop())
	c.updateSignInDialog(state)
}

func (c *Card) contentWidth() int { return c.floatingWindow.Width() - 2*horizontalInset }

// updateSignInDialog keeps a dialog open while the card is hidden for a sign-in, so that Escape can still cancel it.
func (c *Card) updateSignInDialog(state session.State) {
	isHidden := !c.Window().GetVisible()
	switch {
	case isHidden && state.Fix.Action == usererror.SignIn && c.closeSignInDialog == nil:
		c.closeSignInDialog = component.ShowSignInDialog(c.deps.Session).Close
	case !isHidden && c.closeSignInDialog != nil:
		window.WhenDrawn(c.Window(), c.closeSignInDialog) // the dialog keeps the keyboard focus until then
		c.closeSignInDialog = nil
	}
}

// updateLabel sets the text of label only if it differs, and hides label if text is empty.
func updateLabel(label *gtk.Label, text string) {
	if widget.Must(label.GetText()) != text {
		label.SetText(text)
	}
	label.SetVisible(text != "")
}

// prestartCodex starts Codex once, when the user begins to type a follow-up.
func (c *Card) prestartCodex() {
	if !c.isPrestarted && c.questionEntry.Text() != "" {
		c.isPrestarted = true
		c.deps.Session.Prestart()
	}
}

// Window returns the card's window.
func (c *Card) Window() *gtk.Window { return c.floatingWindow.Window }

// MakeTransparent makes the card invisible. It keeps the keyboard focus, and ignores every key but Escape.
func (c *Card) MakeTransparent() {
	c.isDismissed = true
	c.floatingWindow.MakeTransparent()
}

// IsTransparent reports whether MakeTransparent or Close has been called.
func (c *Card) IsTransparent() bool { return c.isDismissed }

// Close destroys the card.
func (c *Card) Close() {
	c.isDismissed = true
	if c.closeSignInDialog != nil {
		c.closeSignInDialog()
	}
	window.DestroyDeferred(c.Window())
}
