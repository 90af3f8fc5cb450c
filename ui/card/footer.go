package card

import (
	"github.com/gotk3/gotk3/gtk"

	"scope/ui/component"
	"scope/ui/widget"
)

const minWidthForShortcutsEms = 34

// A footer holds the buttons that act on the whole conversation.
type footer struct {
	*gtk.Box
	shortcutLabels       []*gtk.Label
	minWidthForShortcuts int // in pixels; a narrower footer hides shortcutLabels
	showCopied           func()
}

func newFooter(actions actions) *footer {
	f := &footer{Box: widget.AddClasses(widget.NewBox(gtk.ORIENTATION_HORIZONTAL, 0), "footer")}
	copyLabel := widget.NewLabel("Copy")
	f.showCopied = component.NewCopiedFeedback(copyLabel)
	f.Add(f.newButton(copyLabel, "Copy the answer", "Ctrl+C", actions.copyText))
	f.Add(f.newButton(widget.NewLabel("Text"), "Text", "Ctrl+T", actions.toggleOCRView))
	f.Add(f.newButton(widget.NewLabel("New"), "New", "Ctrl+N", actions.selectAgain))

	agentLabels := widget.NewBox(gtk.ORIENTATION_HORIZONTAL, widget.Gap*3/4,
		widget.NewLabel("Open Agent"), f.newShortcutLabel("Ctrl+O"), widget.NewLabel("leaves the sandbox", "key"))
	agentButton := widget.NewButtonWithChild(agentLabels, "Open Agent, leaves the protected sandbox", "Ctrl+O", actions.openAgent, "flat", "small")
	agentButton.SetTooltipText("Starts your own Codex in a terminal, with this picture and conversation. It can reach whatever you let Codex reach.")
	f.PackEnd(agentButton, false, false, 0)
	f.minWidthForShortcuts = widget.EmsToPixels(minWidthForShortcutsEms)
	return f
}

func (f *footer) newButton(label *gtk.Label, accessibleName, shortcut string, onClick func()) *gtk.Button {
	labels := widget.NewBox(gtk.ORIENTATION_HORIZONTAL, widget.Gap*3/4, label, f.newShortcutLabel(shortcut))
	button := widget.NewButtonWithChild(labels, accessibleName, shortcut, onClick, "flat", "small")
	button.SetTooltipText(accessibleName + " (" + shortcut + ")")
	return button
}

func (f *footer) newShortcutLabel(shortcut string) *gtk.Label {
	label := widget.NewLabel(shortcut, "key")
	f.shortcutLabels = append(f.shortcutLabels, label)
	return label
}

func (f *footer) updateLayout(width int) {
	for _, label := range f.shortcutLabels {
		label.SetVisible(width >= f.minWidthForShortcuts)
	}
}
