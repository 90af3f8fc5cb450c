package component

import (
	"context"
	"time"

	"github.com/gotk3/gotk3/gtk"

	"scope/lasso"
	"scope/session/ocr/text"
	"scope/session/secrets"
	"scope/session/settings"
	"scope/ui/clipboard"
	"scope/ui/viewmodel"
	"scope/ui/widget"
	"scope/ui/window"
)

const copiedFeedbackDuration = 1500 * time.Millisecond

// A CopyController writes to the clipboard, where the content persists after Scope
// exits. Its widget is the consent prompt that precedes the first copy.
type CopyController struct {
	*gtk.Box
	deps         Deps
	prompt       *widget.Prompt
	pendingCount int // the number of copies in progress
}

// NewCopyController returns a controller whose widget is hidden until it requests consent.
func NewCopyController(deps Deps) *CopyController {
	c := &CopyController{Box: widget.NewColumn(), deps: deps}
	c.Hide()
	return c
}

// Copy writes content to the clipboard, after requesting consent if allow_copy is not set. It calls onCopied on success.
func (c *CopyController) Copy(content clipboard.Content, onCopied func()) {
	if !c.deps.Settings.AllowCopy {
		c.requestConsent(func() { c.Copy(content, onCopied) })
		return
	}
	c.pendingCount++
	go func() {
		err := clipboard.Copy(context.Background(), c.deps.ScopePath, content)
		widget.RunOnMain(func() {
			c.pendingCount--
			if err != nil {
				c.deps.Session.ShowError(viewmodel.NewCopyError(err))
				c.deps.Redraw()
				return
			}
			onCopied()
		})
	}()
}

// IsCopying reports whether a copy has started and not yet returned.
func (c *CopyController) IsCopying() bool { return c.pendingCount > 0 }

// Prompt returns the open consent prompt, or nil.
func (c *CopyController) Prompt() *widget.Prompt { return c.prompt }

// CopyText calls Copy with text, and sets Content.Secret if the secret scanner has a finding in it.
func (c *CopyController) CopyText(content string, onCopied func()) {
	findings := secrets.Find(text.Result{}, lasso.Coverage{}, content)
	c.Copy(clipboard.Content{Text: content, Secret: len(findings.Kinds) > 0}, onCopied)
}

// AttachTo replaces GTK's copy and cut handlers for entry. On Wayland, those clear
// the clipboard even when GTK has been denied clipboard access.
func (c *CopyController) AttachTo(entry *gtk.Entry) {
	for signal, onCopied := range map[string]func(){"copy-clipboard": func() {}, "cut-clipboard": entry.DeleteSelection} {
		entry.Connect(signal, func() {
			entry.StopEmission(signal)
			start, end, hasSelection := entry.GetSelectionBounds()
			if hasSelection {
				c.CopyText(entry.GetChars(start, end), onCopied)
			}
		})
	}
}

// requestConsent opens the consent prompt. It is modal, so that no key meant for it reaches the question entry.
func (c *CopyController) requestConsent(onAllowed func()) {
	dismiss := func() {
		c.Dismiss()
		c.deps.Redraw()
	}
	allowButton := widget.NewButton(viewmodel.CopyConsentAllowLabel, "Enter", func() {
		widget.RunOnMain(dismiss)
		if err := settings.AllowCopy(); err != nil {
			c.deps.Session.ShowError(viewmodel.NewConsentNotSavedError(err))
		}
		c.deps.Settings.AllowCopy = true
		window.AllowClipboard()
		onAllowed()
	}, "primary")
	declineButton := widget.NewButton(viewmodel.CopyConsentDeclineLabel, "Esc", func() { widget.RunOnMain(dismiss) })
	widget.ReplaceChildren(c.Box, widget.AddClasses(widget.NewColumn(
		widget.NewWrappedLabel(viewmodel.CopyConsentTitle, "title"),
		widget.NewWrappedLabel(viewmodel.CopyConsentDetail, "muted"),
		widget.NewRow(allowButton, declineButton),
	), "consent"))
	c.prompt = &widget.Prompt{Content: c.Box, Controls: []gtk.IWidget{allowButton, declineButton}, Dismiss: dismiss, Modal: true}
	widget.Announce(c, viewmodel.CopyConsentTitle)
	c.deps.Redraw()
}

// Dismiss closes the consent prompt without copying. Call it when the content to copy is no longer displayed.
func (c *CopyController) Dismiss() {
	c.prompt = nil
	widget.ReplaceChildren(c.Box)
}

// NewButton returns a button that copies text.
func (c *CopyController) NewButton(content string, classes ...string) *gtk.Button {
	return newCopyButton("Copy", func(onCopied func()) { c.CopyText(content, onCopied) }, classes...)
}

// newCopyButton returns a button that calls startCopy, and reads "Copied" once that calls onCopied.
func newCopyButton(accessibleName string, startCopy func(onCopied func()), classes ...string) *gtk.Button {
	label := widget.NewLabel("Copy")
	showCopied := NewCopiedFeedback(label)
	button := widget.NewButtonWithChild(label, accessibleName, "", func() { startCopy(showCopied) }, append(classes, "small")...)
	button.SetHAlign(gtk.ALIGN_START)
	button.SetVAlign(gtk.ALIGN_CENTER)
	return button
}

// NewCopiedFeedback returns a function that changes label from "Copy" to "Copied" for copiedFeedbackDuration.
func NewCopiedFeedback(label *gtk.Label) func() {
	cancelReset := func() {}
	label.Connect("destroy", func() { cancelReset() })
	return func() {
		cancelReset()
		label.SetText("Copied")
		widget.Announce(label, "Copied")
		cancelReset = widget.SetTimeout(copiedFeedbackDuration, func() { label.SetText("Copy") })
	}
}
