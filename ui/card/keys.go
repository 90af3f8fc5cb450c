package card

import (
	"cmp"

	"scope/session/settings"
	"scope/ui/component"
	"scope/ui/widget"
)

// actions holds the handlers that a key binding and a button share.
type actions struct {
	copyText, toggleOCRView, selectAgain, openAgent, openSettings, toggleEnlarged func()
}

func (c *Card) newActions(selectAgain func()) actions {
	return actions{
		copyText:       c.copyText,
		toggleOCRView:  func() { c.ocrView.Toggle() },
		selectAgain:    selectAgain,
		openAgent:      func() { c.deps.Session.OpenAgent(c.questionEntry.Text()) },
		openSettings:   c.openSettings,
		toggleEnlarged: func() { c.floatingWindow.ToggleEnlarged() },
	}
}

func (c *Card) bindKeys(actions actions) {
	keys := component.NewSharedKeys(c.deps, c.questionEntry, c.ocrView)
	keys["ctrl+c"] = actions.copyText
	keys["ctrl+n"] = actions.selectAgain
	keys["ctrl+e"] = actions.toggleEnlarged
	keys["ctrl+,"] = actions.openSettings
	keys["ctrl+p"] = c.header.toggleImage
	handleShortcut := func(key widget.Key) bool {
		c.questionEntry.FocusForTyping(key)
		return keys.Handle(key) || c.zoomByKey(key) || c.scrollByKey(key)
	}
	widget.OnDismiss(c.Window(), c.handleEscape, c.deps.Session.End)
	widget.OnKey(c.Window(), func(key widget.Key) bool {
		if c.isDismissed {
			return key.Name != "escape"
		}
		return c.prompts.HandleKey(key, handleShortcut)
	})
}

// handleEscape dismisses the active prompt or, with none, ends the session.
func (c *Card) handleEscape() {
	if c.isDismissed || !c.prompts.Dismiss() {
		c.deps.Session.End()
	}
	c.draw()
}

// zoomByKey handles Ctrl with +, =, - or 0. It ignores Shift, which some keyboard layouts need for these characters.
func (c *Card) zoomByKey(key widget.Key) bool {
	if !key.Ctrl {
		return false
	}
	switch key.Name {
	case "+", "=":
		c.conversation.zoomBy(1)
	case "-":
		c.conversation.zoomBy(-1)
	case "0":
		c.conversation.setZoom(defaultZoomPercent)
	default:
		return false
	}
	return true
}

func (c *Card) scrollByKey(key widget.Key) bool {
	pageCount, isScrollKey := map[string]float64{"pageup": -0.9, "pagedown": 0.9, "up": -0.15, "down": 0.15}[key.String()]
	if !isScrollKey || c.questionEntry.Composing || !c.questionEntry.Entry.IsFocus() {
		return false
	}
	c.conversation.ScrollBy(pageCount)
	return true
}

// copyText copies the selected text or, with none, the latest answer.
func (c *Card) copyText() {
	text := cmp.Or(widget.GetSelectedText(c.Window()), c.conversation.latestAnswerText())
	if text != "" {
		c.copyController.CopyText(text, c.footer.showCopied)
	}
}

func (c *Card) openSettings() {
	settingsFile, err := settings.Create()
	if err != nil {
		c.deps.Session.ShowError(err)
		return
	}
	c.deps.Session.OpenAddress(settingsFile)
}
