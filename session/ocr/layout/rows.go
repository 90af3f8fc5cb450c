package layout

import (
	"slices"

	"scope/session/ocr/geom"
	"scope/session/ocr/text"
)

// A row is lines at the same vertical position, sorted from left to right.
type row []text.Line

// groupRows returns lines as rows, sorted from top to bottom.
func groupRows(lines []text.Line) (rows []row) {
	compareCenters := func(a, b text.Line) int { return (a.Box.Min.Y + a.Box.Max.Y) - (b.Box.Min.Y + b.Box.Max.Y) }
	for _, line := range slices.SortedStableFunc(slices.Values(lines), compareCenters) {
		if len(rows) == 0 || !getLast(rows).canAppend(line) {
			rows = append(rows, nil)
		}
		rows[len(rows)-1] = append(getLast(rows), line)
	}
	for _, r := range rows {
		slices.SortStableFunc(r, func(a, b text.Line) int { return a.Box.Min.X - b.Box.Min.X })
	}
	return rows
}

// canAppend reports whether line is beside a line of r, and below none.
func (r row) canAppend(line text.Line) bool {
	box := line.Box.Rectangle
	isBeside := func(other text.Line) bool { return geom.InSameRow(other.Box.Rectangle, box) }
	isAbove := func(other text.Line) bool { return geom.OverlapX(other.Box.Rectangle, box) > box.Dy() }
	return slices.ContainsFunc(r, isBeside) && !slices.ContainsFunc(r, isAbove)
}

// baseline returns the y coordinate of the baseline of the widest line.
func (r row) baseline() int {
	widest := findWidestLine(r)
	return widest.Box.Max.Y - widest.Style.Descent
}

func (r row) height() int { return computeBounds(r).Dy() }

func (r row) hasLongLine() bool { return slices.ContainsFunc(r, isLong) }

// countAlignedRows returns the number of rows in left that share a baseline with a row in right.
func countAlignedRows(left, right []row) (count int) {
	for len(left) > 0 && len(right) > 0 {
		offset := left[0].baseline() - right[0].baseline()
		switch {
		case geom.Ratio(geom.Abs(offset), left[0].height()) <= maxBaselineOffset:
			count++
			left, right = left[1:], right[1:]
		case offset < 0:
			left = left[1:]
		default:
			right = right[1:]
		}
	}
	return count
}

// isProse reports whether enough of rows are long and close to the previous row.
func isProse(rows []row) bool {
	longCount, closeCount := 0, 0
	for i, r := range rows {
		if !r.hasLongLine() {
			continue
		}
		longCount++
		if i > 0 && geom.GapY(computeBounds(r), computeBounds(rows[i-1])) < r.height() {
			closeCount++
		}
	}
	return longCount >= minProseLongRowCount &&
		geom.Ratio(longCount, len(rows)) >= minProseLongRowFraction &&
		geom.Ratio(closeCount, longCount) >= minProseCloseFraction
}
