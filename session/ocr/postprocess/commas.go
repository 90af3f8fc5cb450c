package postprocess

import (
	"image"
	"math"
	"slices"
	"strings"

	"scope/session/ocr/imgproc"
	"scope/session/ocr/text"
)

// restoreCommas corrects a line that is one number. Tesseract drops a small
// comma, or recognizes it as a period or a space, and each error changes the value.
func restoreCommas(words []text.Word, foreground *image.Gray, baseline int) []text.Word {
	const commaWidth = 0.5 // relative to a digit; all digits have the same width
	line := text.NewLine(words, text.Style{})
	content := line.Text()
	if strings.Trim(strings.TrimPrefix(content, "$"), "0123456789,. ") != "" {
		return words
	}
	bounds, _ := imgproc.FindForegroundBounds(foreground, foreground.Rect)
	commas := findCommas(foreground, bounds, baseline)
	if len(commas) <= strings.Count(content, ",") {
		return words
	}
	var digits []rune
	separators := map[int]string{} // keyed by the number of preceding digits
	for _, r := range content {
		if strings.ContainsRune(",. ", r) {
			separators[len(digits)] += string(r)
		} else {
			digits = append(digits, r)
		}
	}
	digitWidth := float64(bounds.Dx()) / (float64(len(digits)) + commaWidth*float64(max(len(commas), len(separators))))
	for i, x := range commas {
		digitCount := int(math.Round(float64(x-bounds.Min.X)/digitWidth - commaWidth*(float64(i)+0.5)))
		if digitCount < 1 || digitCount >= len(digits) {
			return words
		}
		separators[digitCount] = ","
	}
	var corrected strings.Builder
	for i, digit := range digits {
		corrected.WriteString(separators[i] + string(digit))
	}
	corrected.WriteString(separators[len(digits)])
	if strings.Contains(corrected.String(), " ") || !isGroupedInThousands(corrected.String()) {
		return words
	}
	return []text.Word{{Text: corrected.String(), Box: line.Box, Confidence: line.Confidence}}
}

// findCommas returns the center x of each narrow shape that extends below baseline and has no foreground above it.
func findCommas(foreground *image.Gray, bounds image.Rectangle, baseline int) (centers []int) {
	height := baseline - bounds.Min.Y
	below := image.Rect(bounds.Min.X, baseline+1, bounds.Max.X, max(bounds.Max.Y, baseline+1))
	for _, tail := range imgproc.FindComponents(imgproc.Crop(foreground, below), 0x60, imgproc.EightConnected) {
		x := (tail.Box.Min.X + tail.Box.Max.X) / 2
		above, _ := imgproc.FindForegroundBounds(foreground, image.Rect(x, baseline-2*height/3, x+1, baseline-height/3))
		isInside := 2*(x-bounds.Min.X) > height // unlike the stem of a dollar sign
		if isInside && tail.Box.Min.Y == below.Min.Y && 3*tail.Box.Dx() <= height && above.Empty() {
			centers = append(centers, x)
		}
	}
	slices.Sort(centers)
	return centers
}

func isGroupedInThousands(number string) bool {
	integerPart, _, _ := strings.Cut(number, ".")
	groups := strings.Split(integerPart, ",")
	return len(groups) > 1 && groups[0] != "$" && !slices.ContainsFunc(groups[1:], func(group string) bool { return len(group) != 3 })
}
