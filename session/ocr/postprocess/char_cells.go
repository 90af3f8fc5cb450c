package postprocess

import (
	"image"
	"iter"

	"scope/session/ocr/imgproc"
	"scope/session/ocr/postprocess/glyphs"
)

// A charCell is the box of one character of monospace text, with its best template match.
type charCell struct {
	column   int
	box      image.Rectangle
	shape    glyphs.Shape
	nearest  rune
	distance float64 // from the template of nearest
	margin   float64 // the distance of the second-best match, minus distance
}

// findGrid searches for evenly spaced boundaries that pass between glyphs and make
// minCount to maxCount cells. Only a monospace font has them.
func findGrid(columnSums []int, minCount, maxCount float64) (pitch, phase float64, fits bool) {
	const minPitch, phaseCount = 4, 10
	const maxRelativeCost = 0.15 // foreground on the boundaries / foreground in the average column

	// costs[x] is the cost of a boundary directly before column x.
	costs, total := make([]int, len(columnSums)), 0
	for x := 1; x < len(columnSums); x++ {
		costs[x] = (6*min(columnSums[x-1], columnSums[x]) + columnSums[x-1] + columnSums[x]) / 8
		total += columnSums[x]
	}
	width := float64(len(columnSums) - 2*imgproc.Padding)
	maxCost := maxRelativeCost * float64(total) / width
	bestCost := maxCost
	for count := minCount; count < maxCount && minPitch*count < width; count += 0.125 {
		step := width / count
		for i := range phaseCount {
			start := step * float64(i) / phaseCount
			sum, limit := 0, bestCost*count
			for x := start + 0.5; int(x) < len(costs) && float64(sum) < limit; x += step {
				sum += costs[int(x)]
			}
			if float64(sum) < limit {
				bestCost, pitch, phase = float64(sum)/count, step, start
			}
		}
	}
	return pitch, phase, bestCost < maxCost
}

// splitCells yields the cells that contain foreground.
func splitCells(foreground *image.Gray, columnSums []int, pitch, phase float64, baseline int) iter.Seq[charCell] {
	getBoundary := func(column int) int { return min(max(int(phase+float64(column-1)*pitch+0.5), 0), len(columnSums)) }
	return func(yield func(charCell) bool) {
		for column := 0; getBoundary(column) < len(columnSums); column++ {
			left, right := getBoundary(column), getBoundary(column+1)
			// The first and last columns may contain part of an adjacent glyph.
			inner := columnSums[min(left+1, right):max(right-1, min(left+1, right))]
			sum := 0
			for _, columnSum := range inner {
				sum += columnSum
			}
			if float64(sum) < 2.5*pitch*pitch {
				continue
			}
			c := charCell{column: column, box: image.Rect(left, 0, right, foreground.Rect.Dy()).Add(foreground.Rect.Min)}
			c.shape = glyphs.Measure(foreground, c.box, pitch, float64(baseline))
			c.nearest, c.distance, c.margin = c.shape.Nearest()
			if !yield(c) {
				return
			}
		}
	}
}
