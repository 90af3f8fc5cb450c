package postprocess

import (
	"image"
	"math"
	"slices"
	"strings"
	"unicode"

	"scope/session/ocr/geom"
	"scope/session/ocr/imgproc"
	"scope/session/ocr/text"
)

// An ocrChar is a character that Tesseract recognized, with the confidence of its word.
type ocrChar struct {
	value      rune
	confidence float64
}

// CorrectMonospace checks each character of a monospace line against its pixels.
// Tesseract recognizes whole words, so it drops, doubles and swaps characters in
// code and in keys. For another font, it returns words unchanged and a pitch of 0.
func CorrectMonospace(words []text.Word, foreground *image.Gray, baseline int) (_ []text.Word, pitch float64) {
	const minCellCount, maxMeanDistance = 4, 0.035
	var chars []ocrChar
	for _, word := range words {
		for _, r := range word.Text {
			chars = append(chars, ocrChar{r, word.Confidence})
		}
	}
	if len(chars) < minCellCount || slices.ContainsFunc(chars, func(char ocrChar) bool {
		return text.IsNonLatinLetter(char.value) && char.confidence > text.PoorConfidence
	}) {
		return words, 0
	}
	columnSums := imgproc.SumColumns(foreground)
	runeCount := float64(len(chars) + len(words) - 1)
	pitch, phase, fits := findGrid(columnSums, 0.75*runeCount-1, 1.25*runeCount+1)
	if !fits {
		return words, 0
	}
	cells := slices.Collect(splitCells(foreground, columnSums, pitch, phase, baseline))
	totalDistance := 0.0
	for _, c := range cells {
		totalDistance += c.distance
	}
	if len(cells) < minCellCount || totalDistance > maxMeanDistance*float64(len(cells)) {
		return words, 0
	}
	// Narrow glyphs of a proportional font can share a cell and match a wide one: "ri" matches "d".
	isLooseFit := totalDistance > maxMeanDistance/2*float64(len(cells))
	if isLooseFit && len(cells) < len(chars) && text.AverageConfidence(words) >= text.HighConfidence {
		return words, 0
	}
	corrected := buildWords(cells, alignChars(cells, chars))
	if len(cells) >= text.MinMonospaceLength && (len(corrected) <= len(words)+2 || !isLooseFit) {
		return corrected, pitch
	}
	if text.AverageConfidence(words) >= text.GoodConfidence && (len(corrected) > len(words) || isLooseFit) {
		return words, 0
	}
	return corrected, 0
}

// MatchMonospace recognizes a monospace line by template matching, in a tenth of
// Tesseract's time. It returns no words unless every character is unambiguous.
func MatchMonospace(foreground *image.Gray, baseline int) (words []text.Word, pitch float64) {
	const minPitch, maxPitch = 0.4, 0.95 // in line heights
	const maxDistance, minMargin = 0.035, 0.003
	aspect := float64(foreground.Rect.Dx()) / float64(foreground.Rect.Dy()-2*imgproc.Padding)
	if aspect < text.MinMonospaceLength*minPitch {
		return nil, 0
	}
	columnSums := imgproc.SumColumns(foreground)
	pitch, phase, fits := findGrid(columnSums, aspect/maxPitch, aspect/minPitch)
	if !fits {
		return nil, 0
	}
	var cells []charCell
	for c := range splitCells(foreground, columnSums, pitch, phase, baseline) {
		if c.distance > maxDistance || c.margin < max(minMargin, c.distance/4) {
			return nil, 0
		}
		cells = append(cells, c)
	}
	if len(cells) < text.MinMonospaceLength {
		return nil, 0
	}
	return buildWords(cells, make([]ocrChar, len(cells))), pitch
}

// alignChars returns the element of chars for each of cells, by banded edit
// distance. It is zero for a cell that Tesseract skipped.
func alignChars(cells []charCell, chars []ocrChar) []ocrChar {
	const skipCost, maxMatchCost = 0.07, 0.1
	bandWidth := geom.Abs(len(cells)-len(chars)) + 6
	costs := make([]map[int]float64, len(cells)+1) // of aligning cells[:i] with chars[:j]
	getCost := func(i, j int) float64 {
		c, known := costs[i][j]
		if !known {
			return math.Inf(1)
		}
		return c
	}
	for i := range costs {
		costs[i] = map[int]float64{}
		for j := max(i-bandWidth, 0); j <= min(i+bandWidth, len(chars)); j++ {
			if i == 0 || j == 0 {
				costs[i][j] = skipCost * float64(i+j)
				continue
			}
			matchCost := min(cells[i-1].shape.Distance(chars[j-1].value)-cells[i-1].distance, maxMatchCost)
			costs[i][j] = min(getCost(i-1, j-1)+matchCost, getCost(i-1, j)+skipCost, getCost(i, j-1)+skipCost)
		}
	}
	aligned := make([]ocrChar, len(cells))
	for i, j := len(cells), len(chars); i > 0 && j > 0; {
		switch getCost(i, j) {
		case getCost(i, j-1) + skipCost:
			j--
		case getCost(i-1, j) + skipCost:
			i--
		default:
			i--
			j--
			aligned[i] = chars[j]
		}
	}
	return aligned
}

// buildWords joins adjacent cells into words. chars is indexed like cells.
func buildWords(cells []charCell, chars []ocrChar) (words []text.Word) {
	runes := make([]rune, len(cells))
	for i, c := range cells {
		runes[i] = c.chooseRune(chars[i])
	}
	disambiguateZeros(runes, cells)
	for i, c := range cells {
		confidence := math.Round(100*max(chars[i].confidence, 1-5*c.distance)) / 100
		box := image.Rect(c.box.Min.X, c.box.Min.Y+1, c.box.Max.X, c.box.Max.Y-1)
		if i == 0 || c.column > cells[i-1].column+1 {
			words = append(words, text.Word{Confidence: 1})
			if i > 0 {
				words[len(words)-1].ExtraSpaces = c.column - cells[i-1].column - 2
			}
		}
		word := &words[len(words)-1]
		word.Text += string(runes[i])
		word.Box.Rectangle = word.Box.Union(box)
		word.Confidence = min(word.Confidence, confidence)
	}
	return words
}

// disambiguateZeros chooses between 0 and O in runes. Most monospace fonts have a
// slashed or dotted zero, which Tesseract does not know. An empty oval is classified by the adjacent runes.
func disambiguateZeros(runes []rune, cells []charCell) {
	const clearMargin = 0.008
	isMarkedZero := func(c charCell) bool { return c.nearest == '0' && c.shape.Distance('O')-c.distance > 3*clearMargin }
	fontMarksZeros := slices.ContainsFunc(cells, isMarkedZero)
	for i, c := range cells {
		if (runes[i] != '0' && runes[i] != 'O') || (c.nearest != '0' && c.nearest != 'O') {
			continue
		}
		neighbors := string(runes[max(i-1, 0):i]) + string(runes[i+1:min(i+2, len(runes))])
		switch {
		case isMarkedZero(c):
			runes[i] = '0'
		case fontMarksZeros || (c.nearest == 'O' && c.margin > clearMargin):
			runes[i] = 'O'
		case strings.ContainsAny(neighbors, "123456789"):
			runes[i] = '0'
		case strings.ContainsFunc(strings.ReplaceAll(neighbors, "O", ""), unicode.IsUpper):
			runes[i] = 'O'
		}
	}
}

// chooseRune returns Tesseract's char, unless another character matches c clearly better.
func (c charCell) chooseRune(char ocrChar) rune {
	const maxConfidentDistance, maxUsableDistance = 0.03, 0.08
	if char.value > unicode.MaxASCII {
		if c.distance > maxConfidentDistance || (unicode.IsLetter(char.value) && char.confidence > text.PoorConfidence) {
			return char.value
		}
		return c.nearest
	}
	tolerance := 0.004 + 1.5*c.distance*char.confidence
	if char.value != 0 && (c.distance > maxUsableDistance || c.shape.Distance(char.value) <= c.distance+tolerance) {
		return char.value
	}
	return c.nearest
}
