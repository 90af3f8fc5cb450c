// Package widget builds the generic GTK widgets of the overlay and the card, and
// schedules work on GTK's main loop. It does not depend on package session.
//
// Text that is passed to this package is never parsed as markup. Everything but
// [RunOnMain], [RunWhenIdle], [RunAfterInput] and [Coalesce] must run on GTK's thread.
package widget

import (
	"github.com/gotk3/gotk3/gtk"
	"github.com/gotk3/gotk3/pango"
)

// Gap is the space between widgets, in logical pixels.
const Gap = 8

// AddClasses adds the CSS classes to w, shows it and returns it.
func AddClasses[W gtk.IWidget](w W, classes ...string) W {
	for _, class := range classes {
		Must(w.ToWidget().GetStyleContext()).AddClass(class)
	}
	w.ToWidget().Show()
	return w
}

// NewBox returns a visible box of children, which are spacing logical pixels apart.
func NewBox(orientation gtk.Orientation, spacing int, children ...gtk.IWidget) *gtk.Box {
	b := AddClasses(Must(gtk.BoxNew(orientation, spacing)))
	for _, child := range children {
		b.Add(child)
	}
	return b
}

// NewRow returns a horizontal box.
func NewRow(children ...gtk.IWidget) *gtk.Box {
	return NewBox(gtk.ORIENTATION_HORIZONTAL, Gap, children...)
}

// NewColumn returns a vertical box.
func NewColumn(children ...gtk.IWidget) *gtk.Box {
	return NewBox(gtk.ORIENTATION_VERTICAL, Gap, children...)
}

// ReplaceChildren replaces a box's children, and hides it if it has none.
func ReplaceChildren(b *gtk.Box, children ...gtk.IWidget) {
	b.GetChildren().Foreach(func(child any) { child.(*gtk.Widget).Destroy() })
	for _, child := range children {
		b.Add(child)
	}
	b.SetVisible(len(children) > 0)
}

// NewLabel returns a label that does not wrap. text is never parsed as markup.
func NewLabel(text string, classes ...string) *gtk.Label {
	return AddClasses(Must(gtk.LabelNew(text)), classes...)
}

// NewWrappedLabel returns a label that wraps at its allocated width.
func NewWrappedLabel(text string, classes ...string) *gtk.Label {
	label := NewLabel(text, classes...)
	label.SetXAlign(0)
	label.SetYAlign(0)
	label.SetHExpand(true)
	label.SetLineWrap(true)
	label.SetLineWrapMode(pango.WRAP_WORD_CHAR)
	label.SetMaxWidthChars(1)
	disableHyphens(label)
	return label
}

// NewWrappingColumn is NewColumn for children that get wrapped text later. GTK 3 caches a
// box's size request mode, and would then measure that text at its minimum width.
func NewWrappingColumn(children ...gtk.IWidget) *gtk.Box {
	placeholder := NewWrappedLabel("")
	placeholder.Hide()
	return NewColumn(append(children, placeholder)...)
}

// NewEllipsizedLabel returns a wrapped label that is ellipsized after maxLines lines.
func NewEllipsizedLabel(text string, maxLines int, classes ...string) *gtk.Label {
	label := NewWrappedLabel(text, classes...)
	label.SetEllipsize(pango.ELLIPSIZE_END)
	label.SetLines(maxLines)
	return label
}

// NewStatusDot returns a circular status indicator, which pulses while it has the class "busy".
func NewStatusDot(classes ...string) *gtk.Box {
	dot := AddClasses(NewRow(), append(classes, "dot")...)
	dot.SetVAlign(gtk.ALIGN_CENTER)
	return dot
}

// NewButtonWithChild returns a button that contains content. A click does not move the keyboard focus.
func NewButtonWithChild(content gtk.IWidget, name, description string, action func(), classes ...string) *gtk.Button {
	b := AddClasses(Must(gtk.ButtonNew()), classes...)
	b.Add(content)
	b.SetFocusOnClick(false)
	b.Connect("clicked", action)
	SetAccessibleName(b, name, description)
	return b
}

// NewButton returns a button that shows name and, unless it is "", the shortcut key.
func NewButton(name, key string, action func(), classes ...string) *gtk.Button {
	content := NewBox(gtk.ORIENTATION_HORIZONTAL, Gap*3/4, NewLabel(name))
	if key != "" {
		content.Add(NewLabel(key, "key"))
	}
	b := NewButtonWithChild(content, name, key, action, classes...)
	b.SetHAlign(gtk.ALIGN_START)
	return b
}

// NewFlowBox lays buttons out in rows of at most width logical pixels.
func NewFlowBox(width int, buttons ...gtk.IWidget) *gtk.Box {
	rows, rowWidth := NewBox(gtk.ORIENTATION_VERTICAL, Gap/2), width
	var row *gtk.Box
	for _, b := range buttons {
		_, buttonWidth := b.ToWidget().GetPreferredWidth()
		rowWidth += Gap/2 + buttonWidth
		if rowWidth > width {
			row = NewBox(gtk.ORIENTATION_HORIZONTAL, Gap/2)
			rowWidth = buttonWidth
			rows.Add(row)
		}
		row.Add(b)
	}
	return rows
}

// EmsToPixels converts count ems of the user's font to logical pixels, approximately.
func EmsToPixels(count int) int {
	width, _ := NewLabel("0000000000").GetPreferredWidth()
	return count * width / 6
}
