package layout

import (
	"image"
	"slices"
	"strings"
	"unicode"

	"scope/lasso"
	"scope/session/ocr/geom"
	"scope/session/ocr/text"
)

// Clip returns the part of result that is inside coverage, which may be shown
// as the selection's text. Its layout is computed from that part alone.
func Clip(result text.Result, coverage lasso.Coverage) text.Result {
	var lines []text.Line
	for _, line := range result.Lines() {
		words := clipWords(line, coverage)
		if len(words) > 0 {
			lines = append(lines, text.NewLine(words, line.Style))
		}
	}
	clipped := Analyze(lines)
	clipped.Codes = slices.DeleteFunc(slices.Clone(result.Codes), func(code text.Code) bool {
		return coverage.CoveredFraction(code.Box.Rectangle) < minCoverage
	})
	return clipped
}

// clipWords returns the words of line that are inside coverage. One space replaces removed text.
func clipWords(line text.Line, coverage lasso.Coverage) (words []text.Word) {
	followsRemovedText := false
	for _, word := range line.Words {
		part := clipWord(word, line.Style, coverage)
		if followsRemovedText || !strings.HasPrefix(word.Text, part.Text) {
			part.ExtraSpaces = 0
		}
		if part.Text != "" {
			words = append(words, part)
		}
		followsRemovedText = part.Text == "" || !strings.HasSuffix(word.Text, part.Text)
	}
	return words
}

// clipWord returns the part of word that is inside coverage, or a zero Word.
// The part may be a segment of a path, but never a fragment of an ordinary word.
func clipWord(word text.Word, style text.Style, coverage lasso.Coverage) text.Word {
	coveredFraction := coverage.CoveredFraction(word.Box.Rectangle)
	if coveredFraction == 1 {
		return word
	}
	runes := []rune(word.Text)
	boxes := estimateRuneBoxes(runes, word.Box.Rectangle, style)
	isOutside := func(box image.Rectangle) bool { return coverage.CoveredFraction(box) < minRuneCoverageInWord }
	if coveredFraction >= minCoverage && !slices.ContainsFunc(boxes, isOutside) {
		return word
	}

	start := 0
	for start < len(runes) && coverage.CoveredFraction(boxes[start]) < minCoverage {
		start++
	}
	end := start
	for end < len(runes) && coverage.CoveredFraction(boxes[end]) >= minCoverage {
		end++
	}
	splitsWord := func(i int) bool {
		return i > 0 && i < len(runes) && text.IsAlphabetic(runes[i-1]) && text.IsAlphabetic(runes[i])
	}
	firstBoundary, lastBoundary := start, end
	for firstBoundary < end && splitsWord(firstBoundary) {
		firstBoundary++
	}
	for lastBoundary > start && splitsWord(lastBoundary) {
		lastBoundary--
	}
	if !isIdentifierFragment(runes[start:firstBoundary]) {
		start = firstBoundary
	}
	if !isIdentifierFragment(runes[lastBoundary:end]) {
		end = lastBoundary
	}
	if start >= end || !slices.ContainsFunc(runes[start:end], text.IsAlphanumeric) {
		return text.Word{}
	}
	word.Text = string(runes[start:end])
	word.Box.Rectangle = boxes[start].Union(boxes[end-1])
	return word
}

// isIdentifierFragment reports whether fragment looks like part of a hash or a long number, which a user may select on purpose.
func isIdentifierFragment(fragment []rune) bool {
	return len(fragment) >= minIdentifierLength && slices.ContainsFunc(fragment, unicode.IsDigit)
}

// estimateRuneBoxes extends [text.EstimateRuneBoxes] to vertical lines.
func estimateRuneBoxes(runes []rune, box image.Rectangle, style text.Style) []image.Rectangle {
	if !style.Vertical {
		return text.EstimateRuneBoxes(runes, box, style.Pitch > 0)
	}
	boxes := text.EstimateRuneBoxes(runes, geom.Transpose(box), style.Pitch > 0)
	for i := range boxes {
		boxes[i] = geom.Transpose(boxes[i])
	}
	return boxes
}
