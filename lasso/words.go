package lasso

import (
	"image"
	"math"
	"slices"
)

// WordBoxes holds the bounding boxes of words, in reading order.
type WordBoxes []image.Rectangle

// PadTextBox returns box with enough padding to contain its glyphs entirely. lineHeight is
// the height of the text in box.
func PadTextBox(box image.Rectangle, lineHeight int) image.Rectangle {
	return box.Inset(-max(2, lineHeight/6))
}

// SelectRange returns the selection of the words from index anchor to index head, as one box for each row.
func (w WordBoxes) SelectRange(anchor, head int) Selection {
	var rows []image.Rectangle
	for _, word := range w[min(anchor, head) : max(anchor, head)+1] {
		if last := len(rows) - 1; last >= 0 && isSameRow(rows[last], word) {
			rows[last] = rows[last].Union(word)
		} else {
			rows = append(rows, word)
		}
	}
	selection := Selection{Granularity: Words}
	if head < anchor {
		selection.Granularity = WordsBackward
	}
	for i, row := range rows {
		box := PadTextBox(row, row.Dy())
		if i+1 < len(rows) && rows[i+1].Min.Y-row.Max.Y < row.Dy() { // close the gap between rows of one paragraph
			box.Max.Y = max(box.Max.Y, PadTextBox(rows[i+1], rows[i+1].Dy()).Min.Y)
		}
		selection.Shape = append(selection.Shape, Region{Path: NewRectanglePath(box)})
	}
	return selection
}

func isSameRow(a, b image.Rectangle) bool {
	return 2*(min(a.Max.Y, b.Max.Y)-max(a.Min.Y, b.Min.Y)) > min(a.Dy(), b.Dy())
}

// FindCoveredRange returns the indexes of the first and the last word of which coverage covers more than half.
func (w WordBoxes) FindCoveredRange(coverage Coverage) (first, last int, ok bool) {
	for i, word := range w {
		if coverage.CoveredFraction(word) > 0.5 {
			if !ok {
				first = i
			}
			last, ok = i, true
		}
	}
	return first, last, ok
}

// FindNearest returns the index of the word at p, or else of the closest word, preferring
// those in the row of p. It returns -1 if w is empty.
func (w WordBoxes) FindNearest(p image.Point) int {
	return w.findNearestMatching(p, func(image.Rectangle) bool { return true })
}

func (w WordBoxes) findNearestMatching(p image.Point, isEligible func(image.Rectangle) bool) int {
	const rowWeight = 40
	nearest, minDistance := -1, math.MaxInt
	for i, word := range w {
		distance := max(word.Min.X-p.X, p.X-word.Max.X, 0) + rowWeight*max(word.Min.Y-p.Y, p.Y-word.Max.Y, 0)
		if distance < minDistance && isEligible(word) {
			nearest, minDistance = i, distance
		}
	}
	return nearest
}

// FindAdjacent returns the index of the word next to index from in direction, or from if there is none.
func (w WordBoxes) FindAdjacent(from int, direction image.Point) int {
	word := w[from]
	if direction.Y == 0 {
		return min(max(from+direction.X, 0), len(w)-1)
	}
	next := w.findNearestMatching(Center(word), func(other image.Rectangle) bool {
		return !isSameRow(word, other) && (other.Min.Y-word.Min.Y)*direction.Y > 0
	})
	if next < 0 {
		return from
	}
	return next
}

// Center returns the pixel at the center of box.
func Center(box image.Rectangle) image.Point { return box.Min.Add(box.Size().Div(2)) }

// FindUnderlinedRange returns the indexes of the first and the last word that stroke
// underlines or strikes through. ok is false if stroke runs mostly outside the text.
func (w WordBoxes) FindUnderlinedRange(stroke Path) (first, last int, ok bool) {
	const spacing = 2 // pixels between sample points
	points := stroke.resample(spacing)
	hitCounts := make([]int, len(w))
	var hits []int // word indexes, in stroke order
	for _, p := range points {
		if i := w.findWordAbove(p); i >= 0 {
			hits = append(hits, i)
			hitCounts[i]++
		}
	}
	if 5*len(hits) < 2*len(points) || len(hits) == 0 {
		return 0, 0, false
	}
	mostHitIndex := slices.Index(hitCounts, slices.Max(hitCounts))
	// A horizontal stroke selects in one row only, even if it drifts into another: the words that it overlaps there.
	low, high := stroke.computeExtent()
	isHorizontal := high.Y-low.Y < float64(w[mostHitIndex].Dy())
	first, last = hits[0], hits[len(hits)-1]
	if !isHorizontal && first < last && !isSameRow(w[first], w[last]) { // a downward stroke selects from its first word to its last
		return first, last, true
	}
	first, last = mostHitIndex, mostHitIndex
	for i, word := range w {
		marked := hitCounts[i] > 1
		if isHorizontal {
			overlapWidth := min(high.X, float64(word.Max.X)) - max(low.X, float64(word.Min.X))
			marked = isSameRow(word, w[mostHitIndex]) && 3*overlapWidth > float64(word.Dx())
		}
		if marked {
			first, last = min(first, i), max(last, i)
		}
	}
	return first, last, true
}

// findWordAbove returns the index of the word that a line through p would underline or strike through, or -1.
func (w WordBoxes) findWordAbove(p Point) int {
	found, minDistance := -1, math.Inf(1)
	for i, word := range w {
		height := float64(word.Dy())
		below := p.Y - float64(word.Max.Y)
		distance := math.Abs(below + height/5)
		if p.X >= float64(word.Min.X) && p.X <= float64(word.Max.X) && below > -height && below < 0.8*height && distance < minDistance {
			found, minDistance = i, distance
		}
	}
	return found
}

// resample returns evenly spaced points along p. It increases spacing as needed to stay within maxPointCount.
func (p Path) resample(spacing float64) (points Path) {
	const maxPointCount = 4000
	spacing = max(spacing, p.computeLength()/maxPointCount)
	offset := 0.0
	for i := 1; i < len(p); i++ {
		a, b := p[i-1], p[i]
		length := a.Distance(b)
		for ; offset < length; offset += spacing {
			points = append(points, Point{a.X + (b.X-a.X)*offset/length, a.Y + (b.Y-a.Y)*offset/length})
		}
		offset -= length
	}
	return points
}
