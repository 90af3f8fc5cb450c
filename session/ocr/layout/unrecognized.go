package layout

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"scope/lasso"
	"scope/session/ocr/geom"
	"scope/session/ocr/text"
)

// FindUnrecognizedLines returns the lines on which recognition failed, based on
// the words that coverage touches: one is [text.Unreadable], or much of them has
// low confidence. A line too short for a secret is usually an icon, and counts
// only if the selection as a whole is doubtful.
func FindUnrecognizedLines(result text.Result, coverage lasso.Coverage) []text.Line {
	isSelectionDoubtful := sync.OnceValue(func() bool { return Clip(result, coverage).Doubtful })
	isUnrecognized := func(line text.Line) bool {
		words := slices.DeleteFunc(slices.Clone(line.Words), func(word text.Word) bool { return !coverage.Intersects(word.Box.Rectangle) })
		selected := text.NewLine(words, line.Style)
		if strings.Contains(selected.Text(), text.Unreadable) {
			return true
		}
		isShort := max(line.Box.Dx(), line.Box.Dy()) < minSecretWidth*min(line.Box.Dx(), line.Box.Dy())
		return hasLowConfidence([]text.Line{selected}, func(text.Word) bool { return false }) && (!isShort || isSelectionDoubtful())
	}
	return slices.DeleteFunc(result.Lines(), func(line text.Line) bool { return !isUnrecognized(line) })
}

// isDoubtful reports whether lines may be in a language that has no data
// installed. Keys and hashes score low in any language, so they are exempt.
func isDoubtful(lines []text.Line) bool {
	return hasLowConfidence(lines, func(word text.Word) bool {
		return len(word.Text) >= minKeyLength && strings.ContainsFunc(word.Text, unicode.IsDigit)
	})
}

// hasLowConfidence reports whether more than maxLowConfidenceFraction of the text has low confidence and is not exempt.
func hasLowConfidence(lines []text.Line, isExempt func(text.Word) bool) bool {
	lowWidth, totalWidth := 0, 0
	for _, line := range lines {
		for _, word := range line.Words {
			totalWidth += word.Box.Dx()
			if word.Confidence < text.PoorConfidence && line.Confidence < text.GoodConfidence && !isExempt(word) && !line.IsMonospace() {
				lowWidth += word.Box.Dx()
			}
		}
	}
	return geom.Ratio(lowWidth, totalWidth) > maxLowConfidenceFraction
}
