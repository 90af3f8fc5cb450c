// Package layout puts recognized lines in reading order, groups them into
// blocks, and computes the white space between them. It also clips a result to
// a selection.
//
// Its functions are pure: they use the boxes, styles and text of the lines,
// and no pixels. Every line must have a word and a non-empty box. Columns,
// tables and paragraphs are inferred by heuristics, whose thresholds are in
// parameters.go.
package layout

import (
	"image"
	"slices"

	"scope/session/ocr/geom"
	"scope/session/ocr/imgproc"
	"scope/session/ocr/text"
)

// Analyze returns lines as blocks in reading order, with the Separator of each line set.
func Analyze(lines []text.Line) (result text.Result) {
	lines = removeIcons(joinUnitSymbols(lines))
	if len(lines) == 0 {
		return result
	}
	for _, column := range groupSections(splitSections(lines)) {
		blocks := column.buildBlocks()
		if len(result.Blocks) > 0 {
			first := &blocks[0].Lines[0]
			first.Separator = "\n\n" + first.Separator
			if first.IsVertical() && getLast(result.Blocks).Lines[0].IsVertical() {
				first.Separator = "\n"
			}
		}
		result.Blocks = append(result.Blocks, blocks...)
	}
	for i, block := range result.Blocks {
		result.Blocks[i] = newBlock(block.Lines)
	}
	result.Doubtful = isDoubtful(lines)
	return result
}

// removeIcons keeps a line with Style.MaybeIcon only if it is in both a row and
// a column of text, or in a row of a table grid that has text. The grid of a
// chart has none.
func removeIcons(lines []text.Line) []text.Line {
	textLines := slices.DeleteFunc(slices.Clone(lines), func(line text.Line) bool { return line.Style.MaybeIcon })
	kept := slices.Clone(textLines)
	for _, line := range lines {
		if !line.Style.MaybeIcon {
			continue
		}
		box := line.Box.Rectangle
		isInColumnWith := func(other text.Line, lineHeight int) bool {
			return geom.OverlapX(box, other.Box.Rectangle) > 0 && geom.GapY(box, other.Box.Rectangle) < maxCellGapY*lineHeight
		}
		inRow, inColumn := false, false
		for _, other := range textLines {
			if geom.Ratio(box.Dy(), other.Box.Dy()) > maxCellHeightRatio || !imgproc.AreSimilarColors(line.Style.Background, other.Style.Background) {
				continue
			}
			isCell := !isLong(other) || other.IsMonospace()
			inRow = inRow || geom.InSameRow(box, other.Box.Rectangle)
			inColumn = inColumn || (isCell && isInColumnWith(other, other.Box.Dy()))
		}
		isDashInColumn := func(other text.Line) bool { return other.Text() == "-" && isInColumnWith(other, box.Dy()) }
		inColumn = inColumn || slices.ContainsFunc(kept, isDashInColumn)
		isTextCellInRow := func(other text.Line) bool {
			return other.Style.InCell && geom.InSameRow(box, other.Box.Rectangle) && other.CountAlphanumerics() > 0
		}
		if (inRow && inColumn) || (line.Style.InCell && slices.ContainsFunc(textLines, isTextCellInRow)) {
			line.Style.MaybeIcon = false
			kept = append(kept, line)
		}
	}
	return kept
}

// newBlock returns a block whose box, confidence and colors are computed from lines.
func newBlock(lines []text.Line) text.Block {
	var words []text.Word
	for _, line := range lines {
		words = append(words, line.Words...)
	}
	style := findWidestLine(lines).Style
	return text.Block{
		Lines:      lines,
		Box:        text.Box{Rectangle: computeBounds(lines)},
		Confidence: text.AverageConfidence(words),
		Foreground: style.Foreground,
		Background: style.Background,
	}
}

func computeBounds(lines []text.Line) (bounds image.Rectangle) {
	for _, line := range lines {
		bounds = bounds.Union(line.Box.Rectangle)
	}
	return bounds
}

func findWidestLine(lines []text.Line) text.Line {
	return slices.MaxFunc(lines, func(a, b text.Line) int { return a.Box.Dx() - b.Box.Dx() })
}

// isLong reports whether line is wide enough to be prose rather than a table cell.
func isLong(line text.Line) bool { return line.Box.Dx() >= minLongLineWidth*line.Box.Dy() }

// isMajority reports whether the lines that satisfy predicate are, by length in pixels, most of lines.
func isMajority(lines []text.Line, predicate func(text.Line) bool) bool {
	balance := 0
	for _, line := range lines {
		length := max(line.Box.Dx(), line.Box.Dy())
		if predicate(line) {
			balance += length
		} else {
			balance -= length
		}
	}
	return balance > 0
}

// hasRightToLeftOrder reports whether columns of lines are read from the right, as in Arabic or vertical Japanese.
func hasRightToLeftOrder(lines []text.Line) bool {
	var content []byte
	for _, line := range lines {
		content = append(content, line.Text()...)
	}
	return isMajority(lines, text.Line.IsVertical) || text.IsRightToLeft(string(content))
}

func getLast[T any](s []T) T { return s[len(s)-1] }
