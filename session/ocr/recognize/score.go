package recognize

import (
	"cmp"
	"slices"
	"unicode"

	"scope/session/ocr/geom"
	"scope/session/ocr/text"
)

// isConfidentWord reports whether word proves that its line is text, and not an
// icon. Keys, hashes and prices get low confidence, so each character lowers
// the threshold, and a digit lowers it twice.
func isConfidentWord(word text.Word) bool {
	minConfidence := 0.9
	for _, char := range word.Text {
		minConfidence -= 0.1
		if unicode.IsDigit(char) {
			minConfidence -= 0.1
		}
	}
	return word.Confidence >= minConfidence && word.Text != "|"
}

// isConfidentLine reports whether line is text even without a uniform background.
// A long edge-detected line qualifies at any confidence, since it may be a key.
func isConfidentLine(line text.Line, fromEdges bool) bool {
	count := line.CountAlphanumerics()
	return (count >= 2 && line.Confidence >= 0.85) || (count >= 4 && line.Confidence >= text.PoorConfidence) || (count >= 12 && fromEdges)
}

// mayBeOtherScript distinguishes another script, which yields words that fill the
// line, from a row of icons or a cropped line. The fallback models are slow to load.
func mayBeOtherScript(line text.Line) bool {
	const minHeight = 10 // pixels
	count := line.CountAlphanumerics()
	return len(line.Words) == 0 || (line.Box.Dy() >= minHeight && 2*count*line.Box.Dy() >= line.Box.Dx() && count >= 2*len(line.Words))
}

// scoreLine ranks results for the same pixels. The score grows with each character that is probably correct.
func scoreLine(line text.Line) (sum float64) {
	for _, word := range line.Words {
		for _, char := range word.Text {
			switch {
			case text.IsWide(char):
				sum += 2 * word.Confidence
			case text.IsAlphanumeric(char):
				sum += word.Confidence + 0.1
			default:
				sum += word.Confidence / 4
			}
		}
	}
	return sum * (line.Confidence + 0.1)
}

// SuppressDuplicates returns lines without those that overlap a line with a higher
// score. Different detectors may find the same text.
func SuppressDuplicates(lines []text.Line) (kept []text.Line) {
	type scoredLine struct {
		text.Line
		score float64
	}
	scored := make([]scoredLine, len(lines))
	for i, line := range lines {
		scored[i] = scoredLine{line, scoreLine(line)}
	}
	slices.SortFunc(scored, func(a, b scoredLine) int {
		return cmp.Or(cmp.Compare(b.score, a.score), a.Box.Min.Y-b.Box.Min.Y, a.Box.Min.X-b.Box.Min.X, a.Box.Dx()-b.Box.Dx())
	})
	for _, line := range scored {
		box, overlap := line.Box.Rectangle, 0.0
		for _, better := range kept {
			switch {
			case !better.Box.Overlaps(box):
			case better.Style.Vertical != line.Style.Vertical:
				overlap += 2 * geom.FractionInside(box, better.Box.Rectangle)
			case geom.InSameRow(box, better.Box.Rectangle):
				overlap += max(geom.FractionInside(box, better.Box.Rectangle), geom.FractionInside(better.Box.Rectangle, box))
			}
		}
		if overlap < 0.5 {
			kept = append(kept, line.Line)
		}
	}
	return kept
}
