package layout

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"scope/session/ocr/geom"
	"scope/session/ocr/text"
)

// A pageColumn is consecutive sections in one column of a page.
type pageColumn []section

func groupSections(sections []section) (columns []pageColumn) {
	for i, s := range sections {
		if i == 0 || s.startsColumn {
			columns = append(columns, nil)
		}
		columns[len(columns)-1] = append(getLast(columns), s)
	}
	return columns
}

// buildBlocks sets the Separator of each line, and returns one block for each
// paragraph and each cell. Only the Lines of the blocks are set.
func (c pageColumn) buildBlocks() (blocks []text.Block) {
	var rows []row
	var tables []table // indexed like rows
	for _, s := range c {
		rows = append(rows, s.rows...)
		tables = append(tables, slices.Repeat([]table{newTable(s.rows)}, len(s.rows))...)
	}
	spacing, grids := estimateLineSpacing(rows), findCharGrids(rows)
	for i, r := range rows {
		onGrid := grids[i].pitch > 0
		cells := tables[i].separateWithTabs(r)
		if onGrid {
			cells = grids[i].separateWithSpaces(r)
		}
		if i > 0 {
			emptyLineCount := countEmptyLines(rows[i-1], r, spacing, onGrid && grids[i] == grids[i-1])
			if !onGrid && tables[i].areConsecutiveRows(rows[i-1], r) {
				emptyLineCount = 0
			}
			cells[0].Separator = strings.Repeat("\n", 1+emptyLineCount) + cells[0].Separator
		}
		if cells[0].Separator == "\n" && len(r) == 1 && len(rows[i-1]) == 1 && continuesParagraph(getLast(blocks).Lines, cells[0]) {
			blocks[len(blocks)-1].Lines = append(getLast(blocks).Lines, cells[0])
			continue
		}
		for _, cell := range cells {
			blocks = append(blocks, text.Block{Lines: []text.Line{cell}})
		}
	}
	return blocks
}

// A lineSpacing is the typical distance between baselines (leading) and the typical row height, in pixels.
type lineSpacing struct{ leading, height int }

// estimateLineSpacing returns the median height of rows, and the lower quartile
// of their baseline distances, which is that within a paragraph. It returns
// zeros for fewer than two rows.
func estimateLineSpacing(rows []row) lineSpacing {
	var distances, heights []int
	for i, r := range rows {
		heights = append(heights, r.height())
		if i > 0 {
			distances = append(distances, r.baseline()-rows[i-1].baseline())
		}
	}
	if len(distances) == 0 {
		return lineSpacing{}
	}
	slices.Sort(distances)
	slices.Sort(heights)
	return lineSpacing{leading: max(distances[len(distances)/4], 1), height: heights[len(heights)/2]}
}

// countEmptyLines returns the number of empty lines between above and below.
// It is at most 1, unless both rows are on the same monospace grid.
func countEmptyLines(above, below row, spacing lineSpacing, onSameGrid bool) int {
	minHeight, maxHeight := min(above.height(), below.height()), max(above.height(), below.height())
	height := min(maxHeight, int(descenderHeightRatio*float64(minHeight))) // the shorter row may only lack descenders
	scale := max(geom.Ratio(height, max(spacing.height, 1))-heightTolerance, 1)
	expectedLeading := min(float64(spacing.leading), maxLeading*float64(spacing.height)) * scale
	distance := float64(below.baseline()-above.baseline()) / max(expectedLeading, 1)
	switch {
	case onSameGrid:
		return min(max(int(math.Round(distance))-1, 0), maxEmptyLineCount)
	case distance > minParagraphSpacing:
		return 1
	}
	return 0
}

// isCodeSymbol reports whether r is more typical of source code than of prose.
func isCodeSymbol(r rune) bool { return !text.IsAlphanumeric(r) && r != ',' && r != '.' }

// continuesParagraph reports whether next is wrapped from the last line of
// paragraph, and is not a separate item of a menu or a list.
func continuesParagraph(paragraph []text.Line, next text.Line) bool {
	previous := getLast(paragraph)
	previousBox, nextBox := previous.Box.Rectangle, next.Box.Rectangle
	height := max(previousBox.Dy(), nextBox.Dy())
	if !geom.HaveSimilarHeight(previousBox, nextBox) || geom.GapY(previousBox, nextBox) > height || geom.OverlapX(previousBox, nextBox) <= 0 {
		return false
	}
	firstWord := next.Words[0]
	if previousBox.Dx()+firstWord.Box.Dx()+wrapMargin*height < max(computeBounds(paragraph).Dx(), nextBox.Dx()) {
		return false
	}
	firstRune, _ := utf8.DecodeRuneInString(firstWord.Text)
	lastRune, _ := utf8.DecodeLastRuneInString(getLast(previous.Words).Text)
	minWidth := minWrappedWidth
	switch {
	case strings.ContainsRune("•*-–·", firstRune), previous.IsMonospace() && strings.ContainsFunc(firstWord.Text, isCodeSymbol):
		return false
	case strings.ContainsRune(".。!！?？:", lastRune):
		minWidth = minWrappedWidthAfterEnd
	case unicode.IsLower(firstRune) || lastRune == ',' || len(paragraph) > 1:
		minWidth = minWrappedWidthInside
	}
	return previousBox.Dx() >= minWidth*height
}
