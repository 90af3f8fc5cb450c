package text

import (
	"image"
	"strings"
	"unicode"
)

// MinMonospaceLength is the number of characters that prove a font to be
// monospace. Fewer characters may fit a grid by chance.
const MinMonospaceLength = 14

// EstimateRuneBoxes divides box, which bounds a horizontal word, among the
// word's runes. Each box is at least one pixel wide.
func EstimateRuneBoxes(runes []rune, box image.Rectangle, isMonospace bool) []image.Rectangle {
	offsets := make([]int, len(runes)+1)
	for i, r := range runes {
		width := 1
		if !isMonospace {
			width = estimateRuneWidth(r)
		}
		offsets[i+1] = offsets[i] + width
	}
	totalWidth := max(offsets[len(runes)], 1)
	isRightToLeft := IsRightToLeft(string(runes))
	boxes := make([]image.Rectangle, len(runes))
	for i := range boxes {
		start, end := offsets[i], offsets[i+1]
		if isRightToLeft {
			start, end = totalWidth-end, totalWidth-start
		}
		left := box.Min.X + start*box.Dx()/totalWidth
		boxes[i] = image.Rect(left, box.Min.Y, max(box.Min.X+end*box.Dx()/totalWidth, left+1), box.Max.Y)
	}
	return boxes
}

// estimateRuneWidth returns the advance of r in a typical proportional font, in tenths of an em.
func estimateRuneWidth(r rune) int {
	switch {
	case unicode.Is(unicode.Mn, r):
		return 0
	case IsWide(r):
		return 10
	case strings.ContainsRune("mwMW@%", r):
		return 9
	case strings.ContainsRune("fijlrtI.,:;!|'/()[]-", r):
		return 3
	case unicode.IsUpper(r):
		return 7
	}
	return 6
}
