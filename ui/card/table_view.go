package card

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gotk3/gotk3/gdk"
	"github.com/gotk3/gotk3/gtk"
	"github.com/gotk3/gotk3/pango"

	"scope/ui/component"
	"scope/ui/markup"
	"scope/ui/widget"
)

const scrollbarHeight = 14 // in pixels; must match .table scrollbar.horizontal in card.css

// Limits on a cell's width.
const (
	minCellWidthChars    = 11 // applies only to a cell with more text than this
	maxCellWidthChars    = 60
	maxUnbrokenWordChars = 40 // a longer word is probably a URL or a hash, and may wrap
)

// A tableView sizes each column to its content. Cells wrap only between words:
// if the columns exceed the available width, the table scrolls horizontally.
type tableView struct {
	*gtk.ScrolledWindow
	grid             *gtk.Grid
	columnAlignments []markup.Alignment
	isRightToLeft    bool
	cells            []*textLabel // in row-major order
}

func newTableView(block markup.Block) *tableView {
	v := &tableView{grid: widget.AddClasses(widget.Must(gtk.GridNew())), columnAlignments: block.Columns, isRightToLeft: isBlockRightToLeft(block)}
	v.ScrolledWindow = widget.AddClasses(widget.Must(gtk.ScrolledWindowNew(nil, nil)), "table")
	v.SetOverlayScrolling(false)
	v.SetCanFocus(false)
	v.Add(v.grid)
	v.Connect("scroll-event", v.propagateVerticalScroll)
	if v.isRightToLeft {
		widget.SetRightToLeft(v.grid)
	}
	return v
}

func (v *tableView) setRows(rows [][]markup.Text) {
	for i, text := range slices.Concat(rows...) {
		if i == len(v.cells) {
			v.addCell(i%len(v.columnAlignments), i/len(v.columnAlignments))
		}
		if v.cells[i].updateText(text) {
			updateCellWrapping(v.cells[i])
		}
	}
}

func (v *tableView) addCell(column, row int) {
	cell := component.NewMarkupLabel("", "cell")
	cell.SetWidthChars(-1)
	cell.SetMaxWidthChars(maxCellWidthChars)
	if row == 0 {
		widget.AddClasses(cell, "header-cell")
		cell.SetYAlign(1)
	}
	if v.isRightToLeft {
		widget.SetRightToLeft(cell)
	}
	alignLabel(cell, v.columnAlignments[column])
	v.grid.Attach(cell, column, row, 1, 1)
	v.cells = append(v.cells, &textLabel{Label: cell})
}

func updateCellWrapping(cell *textLabel) {
	widthChars, wrapMode := -1, pango.WRAP_WORD
	if utf8.RuneCountInString(cell.text.Plain) > minCellWidthChars {
		widthChars = minCellWidthChars
	}
	if slices.ContainsFunc(strings.Fields(cell.text.Plain), func(word string) bool { return utf8.RuneCountInString(word) > maxUnbrokenWordChars }) {
		widthChars, wrapMode = maxUnbrokenWordChars/2, pango.WRAP_WORD_CHAR
	}
	cell.SetWidthChars(widthChars)
	cell.SetLineWrapMode(wrapMode)
}

// updateLayout sets the height explicitly, because GtkScrolledWindow would measure it with every cell at its minimum width.
func (v *tableView) updateLayout(width int) {
	minWidth, _ := v.grid.GetPreferredWidth()
	height, _ := v.grid.GetPreferredHeightForWidth(max(minWidth, width))
	policy := gtk.POLICY_EXTERNAL
	if minWidth > width {
		policy = gtk.POLICY_ALWAYS
		height += scrollbarHeight
	}
	v.SetPolicy(policy, gtk.POLICY_EXTERNAL)
	v.SetCanFocus(minWidth > width)
	v.SetSizeRequest(-1, height)
}

// propagateVerticalScroll handles only horizontal scrolling, and lets other scroll events reach the conversationView.
func (v *tableView) propagateVerticalScroll(_ *gtk.ScrolledWindow, event *gdk.Event) bool {
	scroll := gdk.EventScrollNewFromEvent(event)
	isHorizontal := scroll.State()&gdk.SHIFT_MASK != 0 || math.Abs(scroll.DeltaX()) > math.Abs(scroll.DeltaY()) ||
		scroll.Direction() == gdk.SCROLL_LEFT || scroll.Direction() == gdk.SCROLL_RIGHT
	if !isHorizontal {
		v.StopEmission("scroll-event")
	}
	return false
}
