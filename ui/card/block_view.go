package card

import (
	"slices"

	"github.com/gotk3/gotk3/gtk"

	"scope/ui/component"
	"scope/ui/markup"
	"scope/ui/widget"
)

const nestedListIndent = 3 * widget.Gap // in pixels, for each level of nesting

// A textLabel displays one [markup.Text].
type textLabel struct {
	*gtk.Label
	text markup.Text
}

// updateText reports whether the markup has changed. If not, the label keeps its layout and its text selection.
func (l *textLabel) updateText(text markup.Text) bool {
	changed := text.Markup != l.text.Markup
	l.text = text
	if changed {
		l.SetMarkup(text.Markup)
	}
	return changed
}

// A blockView displays one [markup.Block].
type blockView struct {
	*gtk.Box
	block      markup.Block
	body       *gtk.Box
	partLabels []*textLabel
	bullet     *gtk.Label // nil outside a list
	toolbar    *gtk.Box   // nil except above a code block
	table      *tableView // nil except for a table
}

func newBlockView(block markup.Block, isFirst bool) *blockView {
	v := &blockView{block: block, body: widget.NewBox(gtk.ORIENTATION_VERTICAL, 0)}
	v.Box = widget.NewRow()
	v.body.SetHExpand(true)
	switch block.Kind {
	case markup.Heading:
		widget.AddClasses(v.body, "heading")
		if !isFirst {
			v.SetMarginTop(widget.Gap / 2)
		}
	case markup.Quote:
		widget.AddClasses(v.body, "quote")
	case markup.Formula:
		widget.AddClasses(v.body, "formula")
	case markup.Code:
		language := widget.NewEllipsizedLabel(block.Language, 1, "muted", "small")
		language.SetYAlign(0.5)
		v.toolbar = widget.AddClasses(widget.NewRow(language), "code-toolbar")
		widget.AddClasses(v.body, "code-block", "with-toolbar").Add(v.toolbar)
	case markup.Table:
		v.table = newTableView(block)
		v.body.Add(v.table)
	case markup.ThematicBreak:
		v.body.Add(widget.AddClasses(widget.Must(gtk.SeparatorNew(gtk.ORIENTATION_HORIZONTAL))))
	case markup.Paragraph:
	}
	if block.Depth > 0 {
		v.bullet = widget.NewLabel(block.Bullet, "muted", "bullet")
		v.bullet.SetXAlign(1)
		v.bullet.SetYAlign(0)
		v.Add(v.bullet)
	}
	v.Add(v.body)
	if isBlockRightToLeft(block) {
		v.setRightToLeft()
	}
	v.SetMarginStart(max(0, block.Depth-1) * nestedListIndent)
	return v
}

func (v *blockView) setRightToLeft() {
	widget.SetRightToLeft(v)
	widget.AddClasses(v.body, "rtl")
	if v.bullet != nil {
		widget.SetRightToLeft(v.bullet)
	}
}

func isBlockRightToLeft(block markup.Block) bool {
	switch {
	case len(block.Rows) > 0:
		return markup.IsRightToLeft(block.Rows[0][0].Plain)
	case len(block.Parts) > 0 && block.Kind != markup.Code:
		return markup.IsRightToLeft(block.Parts[0].Plain)
	}
	return false
}

// canReuseFor reports whether block has the same structure as v.block, and at least as many parts and rows.
func (v *blockView) canReuseFor(block markup.Block) bool {
	current := v.block
	return block.Kind == current.Kind && block.Depth == current.Depth && block.Bullet == current.Bullet && block.Language == current.Language &&
		slices.Equal(block.Columns, current.Columns) && isBlockRightToLeft(block) == isBlockRightToLeft(current) &&
		len(block.Parts) >= len(current.Parts) && len(block.Rows) >= len(current.Rows)
}

func (v *blockView) setBlock(block markup.Block) {
	v.block = block
	for i, part := range block.Parts {
		if i == len(v.partLabels) {
			v.partLabels = append(v.partLabels, &textLabel{Label: newPartLabel(block, part), text: part})
			v.body.Add(v.partLabels[i])
		}
		v.partLabels[i].updateText(part)
	}
	if v.table != nil {
		v.table.setRows(block.Rows)
	}
}

func newPartLabel(block markup.Block, part markup.Text) *gtk.Label {
	if block.Kind == markup.Code {
		return component.NewCodeLabel(part)
	}
	partLabel := component.NewMarkupLabel(part.Markup)
	switch {
	case block.Kind == markup.Formula:
		alignLabel(partLabel, markup.AlignCenter)
	case isBlockRightToLeft(block):
		partLabel.SetXAlign(1)
	}
	return partLabel
}

func alignLabel(l *gtk.Label, alignment markup.Alignment) {
	switch alignment {
	case markup.AlignCenter:
		l.SetXAlign(0.5)
		l.SetJustify(gtk.JUSTIFY_CENTER)
	case markup.AlignEnd:
		l.SetXAlign(1)
		l.SetJustify(gtk.JUSTIFY_RIGHT)
	case markup.AlignStart:
	}
}

func (v *blockView) textLabels() []*textLabel {
	if v.table != nil {
		return v.table.cells
	}
	return v.partLabels
}

func (v *blockView) addCopyButton(copyController *component.CopyController) {
	if v.toolbar != nil {
		v.toolbar.Add(copyController.NewButton(v.block.PlainText(), "flat", "inline"))
	}
}

func (v *blockView) updateLayout(width int) {
	if v.table == nil {
		return
	}
	if v.bullet != nil {
		_, bulletWidth := v.bullet.GetPreferredWidth()
		width -= v.GetMarginStart() + bulletWidth + widget.Gap
	}
	v.table.updateLayout(width)
}
