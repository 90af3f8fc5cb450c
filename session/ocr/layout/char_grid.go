package layout

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"scope/session/ocr/text"
)

// A charGrid is the character columns of monospace text.
type charGrid struct {
	left  int     // the x coordinate of column 0
	pitch float64 // the column width in pixels
}

// findCharGrids returns the grid of each row, which is zero for proportional text.
// A line that is too short to have a measured pitch gets that of the adjacent rows.
func findCharGrids(rows []row) []charGrid {
	grids := make([]charGrid, len(rows))
	for start := 0; start < len(rows); start++ {
		end := start
		for end < len(rows) && !slices.ContainsFunc(rows[end], isProportional) {
			end++
		}
		lines := slices.Concat(rows[start:end]...)
		monospaceLines := slices.DeleteFunc(slices.Clone(lines), func(line text.Line) bool { return !line.IsMonospace() })
		// Digits have equal widths in most fonts, so only letters prove that a font is monospace.
		if slices.ContainsFunc(monospaceLines, hasLowercase) {
			grid := charGrid{left: computeBounds(lines).Min.X, pitch: findWidestLine(monospaceLines).Style.Pitch}
			for i := start; i < end; i++ {
				if !slices.ContainsFunc(rows[i], grid.isOffGrid) {
					grids[i] = grid
				}
			}
		}
		start = end
	}
	return grids
}

func hasLowercase(line text.Line) bool { return strings.ContainsFunc(line.Text(), unicode.IsLower) }

// isProportional reports whether line has no pitch, although it is long and clear enough for one to be measured.
func isProportional(line text.Line) bool {
	return !line.IsMonospace() && utf8.RuneCountInString(line.Text()) >= 2*text.MinMonospaceLength && line.Confidence > text.PoorConfidence
}

// isOffGrid reports whether line is too wide or too narrow for one rune in each column of g.
func (g charGrid) isOffGrid(line text.Line) bool {
	runeCount := float64(utf8.RuneCountInString(line.Text()))
	return !line.IsMonospace() && math.Abs(float64(line.Box.Dx())/g.pitch-runeCount) > gridWidthTolerance+gridWidthTolerancePerRune*runeCount
}

// separateWithSpaces returns the lines of r. The Separator of each is the spaces that indent it to its column.
func (g charGrid) separateWithSpaces(r row) []text.Line {
	cells := slices.Clone(r)
	previousEnd := 0
	for i, cell := range cells {
		start := int(float64(cell.Box.Min.X-g.left)/g.pitch + gridStartRounding)
		cells[i].Separator = strings.Repeat(" ", max(start-previousEnd, min(i, 1)))
		previousEnd = start + max(int(math.Ceil(float64(cell.Box.Dx())/g.pitch-gridWidthRounding)), 1)
	}
	return cells
}
