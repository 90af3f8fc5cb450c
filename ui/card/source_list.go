package card

import (
	"strconv"

	"github.com/gotk3/gotk3/gtk"

	"scope/launcher/answer"
	"scope/ui/component"
	"scope/ui/widget"
)

// A sourceList displays a chip for each source below an answer. Each chip has the source's full host.
type sourceList struct {
	*gtk.Box
	linkPreview *linkPreview
	result      answer.Answer
	width       int
}

func newSourceList(preview *linkPreview, result answer.Answer) *sourceList {
	return &sourceList{Box: widget.AddClasses(widget.NewBox(gtk.ORIENTATION_VERTICAL, widget.Gap/2), "answer-footer"), linkPreview: preview, result: result}
}

func (l *sourceList) updateLayout(width int) {
	if width == l.width {
		return
	}
	l.width = width
	l.linkPreview.previewLabel.Hide() // the hovered chip is about to be destroyed
	var children []gtk.IWidget
	if len(l.result.Sources) > 0 {
		children = append(children, l.newChipRows(l.result.Sources, true))
	}
	if len(l.result.Uncited) > 0 {
		children = append(children, widget.NewWrappedLabel(answer.UncitedHeading, "muted", "small"), l.newChipRows(l.result.Uncited, false))
	}
	widget.ReplaceChildren(l.Box, children...)
}

func (l *sourceList) newChipRows(sources []answer.Source, isNumbered bool) *gtk.Box {
	var chips []gtk.IWidget
	for i, source := range sources {
		number := ""
		if isNumbered {
			number = strconv.Itoa(i + 1)
		}
		chips = append(chips, l.newChip(number, source))
	}
	return widget.NewFlowBox(l.width, chips...)
}

func (l *sourceList) newChip(number string, source answer.Source) *gtk.Button {
	content := widget.NewBox(gtk.ORIENTATION_HORIZONTAL, widget.Gap*5/8)
	if number != "" {
		content.Add(widget.NewLabel(number, "source-number"))
	}
	content.Add(widget.NewLabel(source.Host()))
	if source.Unlisted {
		content.Add(widget.NewLabel("Unverified", "caution"))
	}
	chip := component.NewLinkButtonWithChild(content, l.linkPreview.session, source, "chip")
	minWidth, _ := chip.GetPreferredWidth()
	if minWidth > l.width { // fall back to a button that wraps the host, which must never be ellipsized
		chip.Destroy()
		chip = component.NewLinkButton(l.linkPreview.session, number, source)
		chip.SetSizeRequest(l.width, -1)
	}
	l.linkPreview.connectButton(chip, source)
	return chip
}
