package detect

import (
	"image"

	"scope/session/ocr/geom"
	"scope/session/ocr/imgproc"
)

// The flags of a cell in an edgeMap. A tableGrid uses only horizontalLine and verticalLine.
const (
	verticalEdge   = 1 << iota // the cell differs from its left neighbor
	horizontalEdge             // the cell differs from the cell above
	horizontalLine             // the cell is part of a horizontal border
	verticalLine               // the cell is part of a vertical border
	visited                    // findShapes has assigned the cell to a shape
	anyEdge        = verticalEdge | horizontalEdge
)

// An edgeMap flags the cells where color changes, which outlines glyphs in any
// color scheme. It has a one-cell empty margin, so every flagged cell has eight neighbors.
type edgeMap struct {
	*image.Gray
	img  *image.NRGBA
	step int // pixels per cell
}

// newEdgeMap samples every step-th pixel of img, whose origin must be 0,0, and flags changes of at least minContrast.
func newEdgeMap(img *image.NRGBA, step, minContrast int) edgeMap {
	size := img.Rect.Size().Div(step)
	e := edgeMap{image.NewGray(image.Rectangle{Max: size}.Inset(-1)), img, step}
	isEdge := func(a, b []byte) bool {
		return [4]byte(a) != [4]byte(b) && imgproc.ColorDistance(a, b) >= minContrast
	}
	for y := 1; y < size.Y; y++ {
		previousRow, row, flags := img.Pix[(y-1)*step*img.Stride:], img.Pix[y*step*img.Stride:], e.Pix[e.PixOffset(0, y):]
		for x := 1; x < size.X; x++ {
			offset := 4 * step * x
			if isEdge(row[offset:], row[offset-4*step:]) {
				flags[x] = verticalEdge
			}
			if isEdge(row[offset:], previousRow[offset:]) {
				flags[x] |= horizontalEdge
			}
		}
	}
	e.flagBorders(size)
	return e
}

// flagBorders reclassifies the edges that are too long for a glyph as lines. size is that of the map without its margin.
func (e edgeMap) flagBorders(size image.Point) {
	var horizontalBorders, verticalBorders []image.Rectangle
	for y := range size.Y {
		for _, run := range e.replaceLongRuns(e.PixOffset(0, y), 1, size.X, maxBarLength, horizontalEdge, horizontalLine) {
			horizontalBorders = append(horizontalBorders, image.Rect(run.Start, y, run.End, y+1))
		}
	}
	for x := range size.X {
		for _, run := range e.replaceLongRuns(e.PixOffset(x, 0), e.Stride, size.Y, maxStemLength, verticalEdge, verticalLine) {
			verticalBorders = append(verticalBorders, image.Rect(x, run.Start, x+1, run.End))
		}
	}
	// A blurred or skewed border leaves short edges along its sides.
	for _, border := range horizontalBorders {
		e.replaceFlag(border, verticalEdge, 0)
		e.replaceFlag(border.Inset(-2), horizontalEdge, 0)
	}
	for _, border := range verticalBorders {
		e.replaceFlag(border, horizontalEdge, 0)
		e.replaceFlag(border.Inset(-1), verticalEdge, 0)
	}
}

// replaceLongRuns scans count cells, stride apart from offset, and replaces
// oldFlag with newFlag in each run that is longer than maxLength. It returns
// the runs that are too long and dense to be the serifs of a word.
func (e edgeMap) replaceLongRuns(offset, stride, count, maxLength int, oldFlag, newFlag byte) (solidRuns []geom.Interval) {
	for i := 0; i < count; i++ {
		if e.Pix[offset+i*stride]&oldFlag == 0 {
			continue
		}
		first, last, flaggedCount := i, i, 0
		for ; i < count && i <= last+1+maxBorderGap; i++ {
			if e.Pix[offset+i*stride]&oldFlag != 0 {
				last = i
				flaggedCount++
			}
		}
		for j := first; j <= last && last-first > maxLength; j++ {
			e.Pix[offset+j*stride] = e.Pix[offset+j*stride]&^oldFlag | newFlag
		}
		if geom.Ratio(flaggedCount, maxLength) > minSolidBorderLength && geom.Ratio(flaggedCount, last-first) > minSolidBorderDensity {
			solidRuns = append(solidRuns, geom.Interval{Start: first, End: last + 1})
		}
		i = last
	}
	return solidRuns
}

// replaceFlag replaces oldFlag with newFlag in every cell of area that has oldFlag.
func (e edgeMap) replaceFlag(area image.Rectangle, oldFlag, newFlag byte) {
	area = area.Intersect(e.Rect)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		cells := e.Pix[e.PixOffset(area.Min.X, y):][:area.Dx()]
		for x, cell := range cells {
			if cell&oldFlag != 0 {
				cells[x] = cell&^oldFlag | newFlag
			}
		}
	}
}

// countFlags returns the number of cells in area that have any of flags.
func (e edgeMap) countFlags(area image.Rectangle, flags byte) (total int) {
	for _, count := range e.countFlagsPerRow(area.Intersect(e.Rect), flags) {
		total += count
	}
	return total
}

// countFlagsPerRow is countFlags for each row of area, which must be inside the map.
func (e edgeMap) countFlagsPerRow(area image.Rectangle, flags byte) []int {
	counts := make([]int, area.Dy())
	for y := range counts {
		for _, cell := range e.Pix[e.PixOffset(area.Min.X, area.Min.Y+y):][:area.Dx()] {
			counts[y] += int(min(cell&flags, 1))
		}
	}
	return counts
}

// measureContrast returns the maximum color distance between background and the middle row of box.
func (e edgeMap) measureContrast(box image.Rectangle, background []byte) (contrast int) {
	y := (box.Min.Y + box.Max.Y - 1) / 2 * e.step
	for x := box.Min.X; x < box.Max.X; x++ {
		contrast = max(contrast, imgproc.ColorDistance(e.img.Pix[e.img.PixOffset(x*e.step, y):], background))
	}
	return contrast
}

// hasVerticalLineBetween reports whether a table or window border separates a and b.
func (e edgeMap) hasVerticalLineBetween(a, b image.Rectangle) bool {
	y := (a.Min.Y + a.Max.Y) / 2
	for x := min(a.Max.X, b.Max.X); x < max(a.Min.X, b.Min.X); x++ {
		if e.Pix[e.PixOffset(x, y)]&verticalLine != 0 {
			return true
		}
	}
	return false
}
