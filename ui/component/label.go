package component

import (
	"github.com/gotk3/gotk3/gtk"

	"scope/ui/markup"
	"scope/ui/widget"
)

// GTK measures a label by laying it out at its minimum width, which is slow at one character per line.
const minLabelWidthChars = 16

// NewMarkupLabel returns a selectable label. safeMarkup must come from package markup.
func NewMarkupLabel(safeMarkup string, classes ...string) *gtk.Label {
	label := widget.NewWrappedLabel("", classes...)
	label.SetWidthChars(minLabelWidthChars)
	label.SetMaxWidthChars(minLabelWidthChars)
	label.SetMarkup(safeMarkup)
	label.SetSelectable(true)
	label.SetCanFocus(false)
	widget.DisableContextMenu(label)
	label.Connect("button-press-event", func() bool {
		widget.ClearOtherSelections(label)
		return false
	})
	return label
}

// NewCodeLabel returns a label for one part from [markup.Verbatim], with an arrow before each soft-wrapped line.
func NewCodeLabel(part markup.Text) *gtk.Label {
	label := NewMarkupLabel(part.Markup, "code-text")
	widget.AddWrapMarkers(label, part.Continues)
	return label
}

// newCodeLabels returns a column of labels that displays untrusted text verbatim, with no background or padding.
func newCodeLabels(text string) *gtk.Box {
	column := widget.NewBox(gtk.ORIENTATION_VERTICAL, 0)
	for _, part := range markup.RenderVerbatim(text) {
		column.Add(NewCodeLabel(part))
	}
	return column
}

// newCaption returns a muted label that is centered vertically, to align with a button in the same row.
func newCaption(text string, classes ...string) *gtk.Label {
	label := widget.NewWrappedLabel(text, append(classes, "muted")...)
	label.SetYAlign(0.5)
	return label
}
