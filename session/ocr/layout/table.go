package layout

import (
	"image"
	"slices"
	"strings"

	"scope/session/ocr/geom"
	"scope/session/ocr/text"
)

// A table is the columns that the rows of a section share.
type table struct {
	columns     []geom.Interval
	rightToLeft bool
	spacing     lineSpacing
	bounds      image.Rectangle // of the rows that have several cells
}

// newTable infers columns from the rows with the most cells first, so that a cell which spans two columns does not merge them.
func newTable(rows []row) (t table) {
	var cells []text.Line
	t.spacing = estimateLineSpacing(slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return len(r) == 1 }))
	for _, r := range slices.SortedStableFunc(slices.Values(rows), func(a, b row) int { return len(b) - len(a) }) {
		if len(r) == 1 {
			break
		}
		cells = append(cells, r...)
		for _, cell := range r {
			widened := projectOntoX(t.columns, []text.Line{cell})
			if len(widened) >= len(t.columns) {
				t.columns = widened
			}
		}
	}
	t.bounds = computeBounds(cells)
	t.rightToLeft = hasRightToLeftOrder(cells)
	t.columns = mergeExclusiveColumns(t.columns, rows)
	return t
}

// mergeExclusiveColumns merges adjacent columns if no row has a cell in both,
// the narrowest gutter first. A centered heading that does not overlap its cells creates such a pair.
func mergeExclusiveColumns(columns []geom.Interval, rows []row) []geom.Interval {
	for {
		narrowest := 0 // the index of the column after the gutter
		getGutterWidth := func(i int) int { return columns[i].Start - columns[i-1].End }
		for i := 1; i < len(columns); i++ {
			occupiesBoth := func(r row) bool { return r.occupiesBoth(columns[i-1], columns[i]) }
			if (narrowest == 0 || getGutterWidth(i) < getGutterWidth(narrowest)) && !slices.ContainsFunc(rows, occupiesBoth) {
				narrowest = i
			}
		}
		if narrowest == 0 {
			return columns
		}
		columns[narrowest-1].End = columns[narrowest].End
		columns = slices.Delete(columns, narrowest, narrowest+1)
	}
}

// areConsecutiveRows reports whether below directly follows above in the table. Table rows may be far apart.
func (t table) areConsecutiveRows(above, below row) bool {
	isFar := geom.Ratio(below.baseline()-above.baseline(), t.spacing.leading) > maxTableRowSpacing
	return len(above) > 1 && len(below) > 1 && (!isFar || len(above) == len(below))
}

// occupiesBoth reports whether r has one cell in column and a later cell in next.
func (r row) occupiesBoth(column, next geom.Interval) bool {
	first := slices.IndexFunc(r, func(line text.Line) bool { return row{line}.occupies(column) })
	return first >= 0 && r[first+1:].occupies(next)
}

func (r row) occupies(column geom.Interval) bool {
	return slices.ContainsFunc(r, func(line text.Line) bool { return line.Box.Min.X < column.End && column.Start < line.Box.Max.X })
}

// separateWithTabs returns the lines of r in reading order. The Separator of
// each has one tab for every column that it is past the previous line.
func (t table) separateWithTabs(r row) []text.Line {
	cells := slices.Clone(r)
	if t.rightToLeft {
		slices.Reverse(cells)
	}
	previousColumn := 0
	for i, cell := range cells {
		column := max(slices.IndexFunc(t.columns, row{cell}.occupies), 0)
		if t.rightToLeft {
			column = len(t.columns) - 1 - column
		}
		if len(r) == 1 && (len(t.columns) < minColumnCountForSingleCell || !geom.InSameRow(cell.Box.Rectangle, t.bounds)) {
			column = 0 // more likely a heading than a cell
		}
		cells[i].Separator = strings.Repeat("\t", max(column-previousColumn, 0))
		if i > 0 && column <= previousColumn {
			cells[i].Separator = " "
		}
		previousColumn = column
	}
	return cells
}
