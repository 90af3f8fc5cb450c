package layout

import (
	"image"
	"slices"
	"strings"
	"unicode"

	"scope/session/ocr/geom"
	"scope/session/ocr/text"
)

// Unit symbols that a table may put in a separate column, before or after their numbers.
const prefixUnits, suffixUnits = "$£¥", "%‰°"

// joinUnitSymbols merges each symbol in a column of unit symbols into the line of the adjacent number.
func joinUnitSymbols(lines []text.Line) []text.Line {
	lines = slices.Clone(lines)
	numberIndexes := map[int]int{} // keyed by the index of the symbol
	for i, line := range lines {
		if !isUnitSymbol(line) {
			continue
		}
		j := findAdjacentNumber(lines, line)
		if j >= 0 && isInUnitColumn(lines, line, lines[j]) {
			numberIndexes[i] = j
		}
	}
	for i, symbol := range lines {
		j, hasNumber := numberIndexes[i]
		if !hasNumber {
			continue
		}
		first, second := lines[j].Words, symbol.Words
		if symbol.Box.Min.X < lines[j].Box.Min.X {
			first, second = second, first
		}
		words := slices.Concat(first, second)
		words[len(first)].ExtraSpaces = text.NoSpace
		lines[j] = text.NewLine(words, lines[j].Style)
		lines[i].Words = nil
	}
	return slices.DeleteFunc(lines, func(line text.Line) bool { return len(line.Words) == 0 })
}

func isUnitSymbol(line text.Line) bool {
	runes := []rune(line.Text())
	return len(runes) == 1 && strings.ContainsRune(prefixUnits+suffixUnits, runes[0])
}

func isNumber(line text.Line) bool {
	content := line.Text()
	return strings.ContainsFunc(content, unicode.IsDigit) && strings.Trim(content, "0123456789,.()+-− ") == ""
}

// findAdjacentNumber returns the index of the nearest line after a prefix symbol
// or before a suffix symbol, or -1 if that line is not a number in a proportional font.
func findAdjacentNumber(lines []text.Line, symbol text.Line) int {
	nearest, minGap := -1, maxUnitGapX*symbol.Box.Dy()
	isPrefix := strings.Contains(prefixUnits, symbol.Text())
	for i, line := range lines {
		gap := geom.GapX(line.Box.Rectangle, symbol.Box.Rectangle)
		if gap >= 0 && gap < minGap && isPrefix == (symbol.Box.Min.X < line.Box.Min.X) && geom.InSameRow(line.Box.Rectangle, symbol.Box.Rectangle) {
			nearest, minGap = i, gap
		}
	}
	if nearest < 0 || !isNumber(lines[nearest]) || lines[nearest].IsMonospace() {
		return -1
	}
	return nearest
}

// isInUnitColumn reports whether the cells above and below symbol are unit
// symbols too. It ignores a heading that spans both symbol and number.
func isInUnitColumn(lines []text.Line, symbol, number text.Line) bool {
	column := geom.PadRect(symbol.Box.Rectangle, image.Pt(0, unitSearchRangeY*symbol.Box.Dy()))
	symbolCount := 0
	for _, line := range lines {
		switch {
		case !line.Box.Overlaps(column):
		case isUnitSymbol(line):
			symbolCount++
		case !line.Style.MaybeIcon && line.Text() != text.Unreadable && geom.OverlapX(line.Box.Rectangle, number.Box.Rectangle) <= 0:
			return false
		}
	}
	return symbolCount > 1
}
