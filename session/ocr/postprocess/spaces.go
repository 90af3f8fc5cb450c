package postprocess

import (
	"image"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"scope/session/ocr/geom"
	"scope/session/ocr/imgproc"
	"scope/session/ocr/text"
)

// removeSpacesByScript removes the spaces that Tesseract inserts in Chinese, Japanese and Thai, unless foreground has a gap there.
func removeSpacesByScript(words []text.Word, foreground *image.Gray) []text.Word {
	gaps := imgproc.FindColumnGaps(foreground)
	for i := 1; i < len(words); i++ {
		lastRune, _ := utf8.DecodeLastRuneInString(words[i-1].Text)
		firstRune, _ := utf8.DecodeRuneInString(words[i].Text)
		if !text.IsSpaceless(lastRune) || !text.IsSpaceless(firstRune) {
			continue
		}
		minGap := foreground.Rect.Dy() / 4
		if text.IsWide(lastRune) {
			minGap = foreground.Rect.Dy() / 2
		}
		isBetween := func(gap geom.Interval) bool {
			return gap.Length() >= minGap && gap.Start <= words[i].Box.Min.X+2 && gap.End >= words[i-1].Box.Max.X-2
		}
		if unicode.IsPunct(lastRune) || unicode.IsPunct(firstRune) || !slices.ContainsFunc(gaps, isBetween) {
			words[i].ExtraSpaces = text.NoSpace
		}
	}
	return words
}

// restoreSpaces splits a word at a gap that is as wide as the line's spaces, as in "Itis".
func restoreSpaces(words []text.Word, foreground *image.Gray) (result []text.Word) {
	const minSpaceCount = 3
	gaps := imgproc.FindColumnGaps(foreground)
	isInsideWord := func(gap geom.Interval, word text.Word) bool {
		return word.Box.Min.X+1 < gap.Start && gap.End < word.Box.Max.X-1
	}
	var spaceWidths []int
	for _, gap := range gaps {
		if !slices.ContainsFunc(words, func(word text.Word) bool { return isInsideWord(gap, word) }) && gap.Length() > 1 {
			spaceWidths = append(spaceWidths, gap.Length())
		}
	}
	height := foreground.Rect.Dy() - 2*imgproc.Padding
	spaceWidth := max(3*height/5, 6) // a gap of this width is a space in any font
	if len(words) > minSpaceCount && len(spaceWidths) >= minSpaceCount {
		slices.Sort(spaceWidths)
		spaceWidth = min(spaceWidths[len(spaceWidths)/2], spaceWidth)
	}
	for _, word := range words {
		for _, gap := range gaps {
			width := gap.Length()
			if width < max(height/4, 3) || !isInsideWord(gap, word) || utf8.RuneCountInString(word.Text) < 2 {
				continue
			}
			first, rest := splitWord(word, gap)
			if isSpace(first.Text, rest.Text, float64(width)/float64(spaceWidth)) {
				result = append(result, first)
				word = rest
			}
		}
		result = append(result, word)
	}
	return result
}

// isSpace reports whether the gap between before and after is a space. width is
// relative to the line's spaces. Punctuation and the digit 1 have wide side bearings.
func isSpace(before, after string, width float64) bool {
	joined := before + after
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	isUncased := func(r rune) bool { return !isCased(r) }
	switch {
	case !strings.ContainsFunc(strings.TrimRight(joined, ".,:;!?"), isUncased):
		return isCased(next) && width > 0.75
	case strings.Trim(before, "0123456789,.") == "" && unicode.IsDigit(last) && last != '1' && (unicode.Is(unicode.Sc, next) || isCased(next)):
		return len(after) <= 3 // a currency or a unit
	case strings.Trim(joined, "0123456789") == "":
		return width > 1
	}
	return len(joined) <= 3 && width >= 1 && !strings.ContainsAny(joined, ".,:;")
}

func isCased(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) }

// splitWord splits word at the rune boundary that is nearest to gap.
func splitWord(word text.Word, gap geom.Interval) (first, rest text.Word) {
	runes := []rune(word.Text)
	boxWithoutGap := word.Box.Rectangle
	boxWithoutGap.Max.X -= gap.Length()
	boxes := text.EstimateRuneBoxes(runes, boxWithoutGap, false)
	splitIndex := 1
	for i := 2; i < len(boxes); i++ {
		if geom.Abs(boxes[i].Min.X-gap.Start) < geom.Abs(boxes[splitIndex].Min.X-gap.Start) {
			splitIndex = i
		}
	}
	first, rest = word, word
	first.Text, rest.Text = string(runes[:splitIndex]), string(runes[splitIndex:])
	first.Box.Max.X, rest.Box.Min.X = gap.Start, gap.End
	rest.ExtraSpaces = 0
	return first, rest
}
