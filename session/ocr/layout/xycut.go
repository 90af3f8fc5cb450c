package layout

import (
	"cmp"
	"slices"

	"scope/session/ocr/geom"
	"scope/session/ocr/text"
)

// A section is rows that are read from top to bottom: prose or a table.
type section struct {
	rows []row
	// startsColumn reports that the section does not continue the previous section.
	startsColumn bool
}

// splitSections divides lines by recursive XY cut and returns the sections in
// reading order. Prose is read column by column, and tables and forms row by row.
func splitSections(lines []text.Line) []section {
	first, second := splitColumns(lines)
	if len(second) > 0 {
		firstSections, secondSections := splitSections(first), splitSections(second)
		firstSections[0].startsColumn = true
		secondSections[0].startsColumn = true
		return append(firstSections, secondSections...)
	}
	groups := groupBands(lines)
	if len(groups) == 1 {
		return []section{{rows: groupRows(lines)}}
	}
	var sections []section
	previousHasColumns := false
	for _, group := range groups {
		parts := splitSections(group)
		hasColumns := parts[0].startsColumn
		parts[0].startsColumn = hasColumns || previousHasColumns
		sections = append(sections, parts...)
		previousHasColumns = hasColumns
	}
	return sections
}

// splitColumns divides lines at the widest gutter whose sides are independent,
// and returns the sides in reading order. Without such a gutter, second is empty.
func splitColumns(lines []text.Line) (first, second []text.Line) {
	gutters := findGutters(projectOntoX(nil, lines))
	slices.SortStableFunc(gutters, func(a, b geom.Interval) int { return b.Length() - a.Length() })
	for _, gutter := range gutters[:min(len(gutters), maxGutterCount)] {
		var left, right []text.Line
		for _, line := range lines {
			if line.Box.Min.X < gutter.End {
				left = append(left, line)
			} else {
				right = append(right, line)
			}
		}
		if !areIndependentColumns(left, right) {
			continue
		}
		if hasRightToLeftOrder(lines) {
			return right, left
		}
		return left, right
	}
	return lines, nil
}

// areIndependentColumns reports whether left and right are read one after the other, and not row by row.
func areIndependentColumns(left, right []text.Line) bool {
	if isMajority(left, text.Line.IsVertical) || isMajority(right, text.Line.IsVertical) {
		return true
	}
	leftRows, rightRows := groupRows(left), groupRows(right)
	rowCount := min(len(leftRows), len(rightRows))
	if rowCount < 2 || geom.OverlapY(computeBounds(left), computeBounds(right)) <= 0 {
		return false
	}
	alignedCount := countAlignedRows(leftRows, rightRows)
	if isMajority(left, text.Line.IsMonospace) && isMajority(right, text.Line.IsMonospace) && alignedCount == rowCount {
		return false // one terminal, or source code with trailing comments
	}
	if geom.Ratio(alignedCount, rowCount) < minAlignedRowFraction {
		return true
	}
	// A table may cross the gutter, above or below two columns of prose.
	cellRows := slices.DeleteFunc(slices.Clone(rightRows), row.hasLongLine)
	hasCrossingTable := geom.Ratio(len(cellRows), len(rightRows)) >= minCrossingCellFraction && countAlignedRows(leftRows, cellRows) == len(cellRows)
	return isProse(leftRows) && isProse(rightRows) && !hasCrossingTable
}

// groupBands splits lines into horizontal bands, and merges consecutive bands that share a gutter.
func groupBands(lines []text.Line) (groups [][]text.Line) {
	var columns []geom.Interval // of the last group
	for _, band := range splitBands(lines) {
		merged := projectOntoX(columns, band)
		if len(columns) > 1 && preservesGutters(columns, merged) && !startsProseColumns(band, getLast(groups)) {
			groups[len(groups)-1] = append(getLast(groups), band...)
			columns = merged
			continue
		}
		// The single-column groups directly above band may be the top of one of its columns.
		columns = projectOntoX(nil, band)
		for len(columns) > 1 && len(groups) > 0 && len(projectOntoX(nil, getLast(groups))) == 1 {
			merged = projectOntoX(columns, getLast(groups))
			if len(merged) < len(columns) {
				break
			}
			band = slices.Concat(getLast(groups), band)
			groups = groups[:len(groups)-1]
			columns = merged
		}
		groups = append(groups, band)
	}
	return groups
}

// preservesGutters reports whether merged still has most of the gutters of columns.
func preservesGutters(columns, merged []geom.Interval) bool {
	return len(merged) > 1 && geom.Ratio(len(merged), len(columns)) > minKeptColumnFraction
}

// startsProseColumns reports whether band has several lines, all long, and is far below the short lines in above.
func startsProseColumns(band, above []text.Line) bool {
	isShort := func(line text.Line) bool { return !isLong(line) }
	bounds := computeBounds(band)
	return len(band) > 1 && !slices.ContainsFunc(band, isShort) && !slices.ContainsFunc(above, isLong) &&
		geom.GapY(bounds, computeBounds(above)) > minProseGapY*bounds.Dy()
}

// splitBands divides lines at every y coordinate that no line occupies.
func splitBands(lines []text.Line) (bands [][]text.Line) {
	lines = slices.SortedStableFunc(slices.Values(lines), func(a, b text.Line) int { return getInnerRangeY(a).Start - getInnerRangeY(b).Start })
	bottom := 0
	for i, line := range lines {
		rangeY := getInnerRangeY(line)
		if i == 0 || rangeY.Start >= bottom {
			bands = append(bands, nil)
			bottom = rangeY.End
		}
		bands[len(bands)-1] = append(getLast(bands), line)
		bottom = max(bottom, rangeY.End)
	}
	return bands
}

// getInnerRangeY returns the vertical extent of line without its top and bottom, which may overlap adjacent lines.
func getInnerRangeY(line text.Line) geom.Interval {
	inset := line.Box.Dy() / bandInsetDivisor
	return geom.Interval{Start: line.Box.Min.Y + inset, End: line.Box.Max.Y - inset}
}

// projectOntoX returns the union of intervals and the horizontal extents of lines, as sorted disjoint intervals.
func projectOntoX(intervals []geom.Interval, lines []text.Line) (union []geom.Interval) {
	intervals = slices.Clone(intervals)
	for _, line := range lines {
		intervals = append(intervals, geom.Interval{Start: line.Box.Min.X, End: line.Box.Max.X})
	}
	slices.SortFunc(intervals, func(a, b geom.Interval) int { return cmp.Compare(a.Start, b.Start) })
	for _, interval := range intervals {
		if len(union) > 0 && interval.Start <= getLast(union).End {
			union[len(union)-1].End = max(getLast(union).End, interval.End)
		} else {
			union = append(union, interval)
		}
	}
	return union
}

// findGutters returns the gaps between consecutive columns.
func findGutters(columns []geom.Interval) (gutters []geom.Interval) {
	for i := 1; i < len(columns); i++ {
		gutters = append(gutters, geom.Interval{Start: columns[i-1].End, End: columns[i].Start})
	}
	return gutters
}
