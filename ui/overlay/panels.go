package overlay

import (
	"image"
	"slices"
	"strings"

	"github.com/gotk3/gotk3/gtk"

	"scope/lasso"
	"scope/session"
	"scope/ui/component"
	"scope/ui/overlay/controller"
	"scope/ui/viewmodel"
	"scope/ui/widget"
)

const panelWidthEms = 36

// panels holds the two panels above the screenshot: the hint at the top, and
// the question panel beside the selection.
type panels struct {
	session       *session.Session
	renderOverlay func()
	textOnly      bool
	parent        *monitorView
	keys          widget.KeyMap
	prompts       *widget.Prompts
	pendingCopy   func(session.State) // runs once OCR has ended
	hint          *hintPanel
	questionPanel *gtk.Box

	// The children of questionPanel.
	translationBar   *translationBar
	questionEntry    *component.QuestionEntry
	actionButtons    *gtk.Box
	pendingCopyRow   *gtk.Box
	pendingCopyLabel *gtk.Label
	ocrView          *component.OCRView
	copyController   *component.CopyController
	alerts           *component.Alerts
}

func newPanels(deps component.Deps, parent *monitorView, textOnly bool) *panels {
	width := min(widget.EmsToPixels(panelWidthEms), parent.monitor.Bounds.Dx()-4*widget.Gap)
	contentWidth := width - widget.EmsToPixels(2)
	p := &panels{session: deps.Session, renderOverlay: deps.Redraw, textOnly: textOnly, hint: newHintPanel(deps.Session, width)}
	p.copyController = component.NewCopyController(deps)
	p.questionEntry = component.NewQuestionEntry(deps.Session, p.copyController, "Question", session.DefaultQuestion)
	p.alerts = component.NewAlerts(deps.Session, contentWidth)
	p.ocrView = component.NewOCRView(deps, p.copyController, contentWidth)
	p.translationBar = newTranslationBar(deps, contentWidth, p.copyText)
	p.copyController.AttachTo(p.translationBar.languageEntry)
	p.pendingCopyLabel = widget.NewWrappedLabel("", "muted")
	p.pendingCopyRow = widget.NewRow(widget.NewStatusDot("busy"), p.pendingCopyLabel)
	p.prompts = widget.NewPrompts(p.copyController.Prompt, func() *widget.Prompt { return p.translationBar.languagePrompt }, p.alerts.Prompt)

	p.keys = component.NewSharedKeys(deps, p.questionEntry, p.ocrView)
	p.keys["ctrl+c"] = p.copyText
	p.keys["ctrl+shift+c"] = p.copyImage
	p.keys["ctrl+l"] = p.translationBar.editLanguage
	buttons := []gtk.IWidget{widget.NewButton("Copy", "Ctrl+C", p.copyText, "small")}
	for i, preset := range deps.Settings.Presets {
		keyLabel := component.FormatPresetKey(i)
		chord := strings.ToLower(keyLabel)
		if preset.TranslatesInline() {
			p.keys[chord] = p.translationBar.toggleTranslation
		}
		buttons = append(buttons, widget.NewButton(preset.Name, keyLabel, p.keys[chord], "small"))
	}
	p.actionButtons = widget.NewFlowBox(contentWidth, append(buttons, p.ocrView.NewToggleButton("small"))...)

	content := widget.NewWrappingColumn(p.translationBar, p.questionEntry, p.actionButtons, p.pendingCopyRow, p.ocrView, p.copyController, p.alerts)
	p.questionPanel = widget.NewColumn(widget.AddClasses(content, "panel", "floating", "prompt"))
	p.questionPanel.SetSizeRequest(width+3*widget.Gap, -1)
	p.questionPanel.SetHAlign(gtk.ALIGN_START)
	p.questionPanel.SetVAlign(gtk.ALIGN_START)
	p.moveTo(parent)
	return p
}

// moveTo reparents both panels to parent.
func (p *panels) moveTo(parent *monitorView) {
	if p.parent == parent {
		return
	}
	for _, panel := range []*gtk.Box{p.hint.Box, p.questionPanel} {
		if p.parent != nil {
			p.parent.layers.Remove(panel)
		}
		parent.layers.AddOverlay(panel)
	}
	p.parent = parent
}

// resetForSelection discards the state that refers to the previous selection.
func (p *panels) resetForSelection() {
	p.pendingCopy = nil
	p.translationBar.resetToggle()
	p.copyController.Dismiss()
}

// isKeyForFocusedWidget reports whether the focused button or entry takes
// precedence over the selection keys for key.
func (p *panels) isKeyForFocusedWidget(key widget.Key) bool {
	focus, _ := p.parent.window.GetFocus()
	if focus == nil || !p.questionPanel.GetVisible() {
		return false
	}
	if !p.questionEntry.Entry.IsFocus() { // a button has the focus
		_, isArrow := key.ArrowDirection()
		return isArrow || key.Name == "space" || key.Name == "enter"
	}
	hasText := p.questionEntry.Text() != ""
	return p.questionEntry.Composing || (hasText && !slices.Contains([]string{"up", "down", "z"}, key.Name))
}

// handleKey runs the shortcut for key, and reports whether there is one.
func (p *panels) handleKey(key widget.Key) bool {
	if p.textOnly {
		return false
	}
	if p.questionPanel.GetVisible() {
		p.questionEntry.FocusForTyping(key)
	}
	if key.String() == "ctrl+c" {
		if selectedText := widget.GetSelectedText(p.parent.window); selectedText != "" {
			p.copyController.CopyText(selectedText, func() {})
			return true
		}
	}
	return p.keys.Handle(key)
}

// render updates both panels. selectionBounds is in the parent's window coordinates.
func (p *panels) render(state session.State, selectionBounds image.Rectangle, isDragging bool, input viewmodel.HintInput) {
	hint := viewmodel.NewHint(state, input)
	hasButtons := hint.FailedReport != nil
	p.parent.layers.SetOverlayPassThrough(p.hint, !hasButtons)
	p.hint.render(hint)
	// The hint must not hide any pixel that is about to be sent.
	coversSelection := input.HasSelection && p.hint.reachesRow(selectionBounds.Min.Y)
	p.hint.SetVisible(!isDragging && (hasButtons || p.textOnly || !coversSelection))

	p.questionPanel.SetVisible(input.HasSelection && !p.textOnly)
	if p.questionPanel.GetVisible() {
		p.renderQuestionPanel(state)
		p.positionQuestionPanel(selectionBounds)
	}
}

func (p *panels) renderQuestionPanel(state session.State) {
	p.translationBar.render(state)
	p.questionEntry.Render(state)
	p.actionButtons.SetVisible(state.Stage != session.Blocked && state.Turn.Translation == nil)
	p.pendingCopyRow.SetVisible(p.pendingCopy != nil)
	if state.Selection.OCR.Ended {
		p.pendingCopyLabel.SetText("Waiting for the translation, to copy it")
	} else {
		p.pendingCopyLabel.SetText("Reading")
	}
	p.ocrView.Render(state)
	p.alerts.Render(state)
	p.prompts.UpdateFocus()
	p.questionEntry.TakeFocus(p.parent.window)
}

func (p *panels) positionQuestionPanel(selectionBounds image.Rectangle) {
	panel := p.questionPanel
	width, _ := panel.GetSizeRequest()
	panel.SetMarginStart(0) // the preferred size includes the margins
	panel.SetMarginTop(0)
	height, _ := panel.GetPreferredHeightForWidth(width)
	origin := findPanelOrigin(selectionBounds.Inset(-controller.HandleHitRadius), image.Pt(width, height), image.Rectangle{Max: p.parent.size()})
	panel.SetMarginStart(origin.X)
	panel.SetMarginTop(origin.Y)
}

// findPanelOrigin returns the top left corner for a panel of size within
// limits: the first of below, above, right and left of selection that does not
// overlap it, or below if all do.
func findPanelOrigin(selection image.Rectangle, size image.Point, limits image.Rectangle) image.Point {
	centered := lasso.Center(selection).Sub(size.Div(2))
	computeBounds := func(x, y int) image.Rectangle {
		return lasso.ClampRect(image.Rectangle{Max: size}.Add(image.Pt(x, y)), limits)
	}
	candidates := []image.Rectangle{
		computeBounds(centered.X, selection.Max.Y),
		computeBounds(centered.X, selection.Min.Y-size.Y),
		computeBounds(selection.Max.X, centered.Y),
		computeBounds(selection.Min.X-size.X, centered.Y),
	}
	index := slices.IndexFunc(candidates, func(bounds image.Rectangle) bool { return !bounds.Overlaps(selection) })
	return candidates[max(0, index)].Min
}
