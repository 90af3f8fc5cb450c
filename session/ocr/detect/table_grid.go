package detect

import (
	"image"
	"slices"

	"scope/session/ocr/geom"
	"scope/session/ocr/imgproc"
)

// A tableGrid flags the pixels of table lines with horizontalLine and
// verticalLine. Its bounds are empty if the image has no table.
type tableGrid struct{ *image.Gray }

func newEmptyGrid() tableGrid { return tableGrid{&image.Gray{}} }

// copyVerticalLines flags the vertical lines of g in edges. They then separate
// cells although they were erased from the image, even where a glyph touched one.
func (g tableGrid) copyVerticalLines(edges edgeMap) {
	for i, flags := range g.Pix {
		if flags&verticalLine != 0 {
			imgproc.SetBits(edges.Gray, image.Rect(-2, 0, 2, 1).Add(image.Pt(i%g.Stride, i/g.Stride)), verticalLine)
		}
	}
}

// touches reports whether a line of g is in or adjacent to box.
func (g tableGrid) touches(box image.Rectangle) bool {
	return slices.Max(imgproc.Crop(g.Gray, box.Inset(-1)).Pix) != 0
}

// encloses reports whether box has lines of g above it, below it and on at least one side.
func (g tableGrid) encloses(box image.Rectangle) bool {
	center, maxDistanceY := box.Min.Add(box.Max).Div(2), max(maxGridLineDistance*box.Dy(), maxBarLength)
	hitsLine := func(flag byte, direction image.Point, maxDistance int) bool {
		for p, distance := center, 0; distance < maxDistance && p.In(g.Rect); p, distance = p.Add(direction), distance+1 {
			if g.GrayAt(p.X, p.Y).Y&flag != 0 {
				return true
			}
		}
		return false
	}
	return hitsLine(horizontalLine, image.Pt(0, -1), maxDistanceY) && hitsLine(horizontalLine, image.Pt(0, 1), maxDistanceY) &&
		(hitsLine(verticalLine, image.Pt(-1, 0), g.Rect.Dx()) || hitsLine(verticalLine, image.Pt(1, 0), g.Rect.Dx()))
}

// An axis is the orientation of a grid line.
type axis struct {
	direction, normal image.Point // unit vectors
	flag              byte
}

var (
	horizontalAxis = axis{image.Pt(1, 0), image.Pt(0, 1), horizontalLine}
	verticalAxis   = axis{image.Pt(0, 1), image.Pt(1, 0), verticalLine}
	axes           = [...]axis{horizontalAxis, verticalAxis}
)

// getExtent returns the size of area along the unit vector direction.
func getExtent(area image.Rectangle, direction image.Point) int {
	return area.Dx()*direction.X + area.Dy()*direction.Y
}

// A polarityView is a luma image with its origin at 0,0, optionally inverted so that the grid lines are dark.
type polarityView struct {
	*image.Gray
	xorMask byte // 0xff to invert
}

// getLuma returns the luma at p, or white if p is outside the image.
func (v polarityView) getLuma(p image.Point) int {
	if !p.In(v.Rect) {
		return 0xff
	}
	return int(v.Pix[p.Y*v.Stride+p.X] ^ v.xorMask)
}

// findGrid returns the lines that are connected in a lattice, which excludes frames and underlines.
func (v polarityView) findGrid() tableGrid {
	grid := newEmptyGrid()
	var lines [len(axes)][]image.Rectangle
	for i, a := range axes {
		lines[i] = v.findThinLines(a)
		if len(lines[i]) == 0 {
			return grid
		}
	}
	flags := image.NewGray(v.Rect)
	for i, a := range axes {
		for _, line := range lines[i] {
			imgproc.SetBits(flags, line, a.flag)
		}
	}
	crossings := imgproc.FindComponents(flags, (horizontalLine|verticalLine)-1, imgproc.EightConnected)
	for _, lattice := range imgproc.FindComponents(flags, 0, imgproc.EightConnected) {
		interior, crossingCount := lattice.Box.Inset(gridBorderWidth), 0
		for i := 0; i < len(crossings) && crossingCount < minCrossingCount && !interior.Empty(); i++ {
			if crossings[i].Box.In(interior) && lattice.Contains(crossings[i].Runs[0].Bounds().Min) {
				crossingCount++
			}
		}
		if crossingCount < minCrossingCount || lattice.Box.Dx() < minGridWidth {
			continue
		}
		if grid.Rect.Empty() {
			grid.Gray = image.NewGray(v.Rect)
		}
		for _, run := range lattice.Runs {
			copy(grid.Pix[grid.PixOffset(run.Start, run.Y):], flags.Pix[flags.PixOffset(run.Start, run.Y):][:run.End-run.Start])
		}
	}
	return grid
}

// addCellSides adds to grid the sides of single cells between rows of merged
// cells. Unlike a glyph, such a side connects two horizontal lines and is collinear with a longer vertical line.
func (v polarityView) addCellSides(grid tableGrid) {
	isCollinear := make([]bool, v.Rect.Dx()+2*maxGridSkew) // indexed by x + maxGridSkew
	for i, flags := range grid.Pix {
		for j := 0; flags == verticalLine && j <= 2*maxGridSkew; j++ {
			isCollinear[i%grid.Stride+j] = true
		}
	}
	isEndpoint := func(x, y int) bool {
		return !image.Pt(x, y).In(v.Rect.Inset(1)) || grid.GrayAt(x, y).Y&horizontalLine != 0
	}
	down, normal := verticalAxis.direction, verticalAxis.normal
	for x := range v.Rect.Dx() {
		for y := minCellHeight / 2; isCollinear[x+maxGridSkew] && y < v.Rect.Dy(); y += minCellHeight {
			seed := image.Pt(x, y)
			if grid.GrayAt(x, y).Y != 0 || v.measureLineContrast(seed, normal) == 0 {
				continue
			}
			lengthAbove, thinAbove := v.traceLine(seed, down.Mul(-1), normal)
			lengthBelow, thinBelow := v.traceLine(seed, down, normal)
			top, bottom := y-lengthAbove, y+lengthBelow
			for top < y && !isEndpoint(x, top) {
				top++
			}
			for bottom > y && !isEndpoint(x, bottom) {
				bottom--
			}
			if top < y && bottom > y && geom.Ratio(thinAbove+thinBelow, lengthAbove+lengthBelow) > minThinFractionInCell {
				imgproc.SetBits(grid.Gray, image.Rect(x, top, x+1, bottom+1), verticalLine)
			}
			y += lengthBelow
		}
	}
}

// findThinLines returns each long, unbroken, one-pixel run along a that is part of a thin line. A skewed line has many such runs.
func (v polarityView) findThinLines(a axis) (lines []image.Rectangle) {
	for row := range getExtent(v.Rect, a.normal) {
		for i := minGridLineLength / 2; i < getExtent(v.Rect, a.direction); i += minGridLineLength / 2 {
			seed := a.normal.Mul(row).Add(a.direction.Mul(i))
			if v.measureLineContrast(seed, a.normal) == 0 {
				continue
			}
			lengthBefore, thinBefore := v.traceLine(seed, a.direction.Mul(-1), a.normal)
			lengthAfter, thinAfter := v.traceLine(seed, a.direction, a.normal)
			length := lengthBefore + lengthAfter
			if length >= minGridLineLength && geom.Ratio(thinBefore+thinAfter, length) > minThinFraction {
				first, last := seed.Sub(a.direction.Mul(lengthBefore)), seed.Add(a.direction.Mul(lengthAfter))
				lines = append(lines, geom.PixelRect(first).Union(geom.PixelRect(last)))
			}
			i += lengthAfter
		}
	}
	return lines
}

// measureLineContrast returns how much darker p is than both of its sides along normal, or 0 if that is below minGridLineContrast.
func (v polarityView) measureLineContrast(p, normal image.Point) int {
	measureSide := func(step image.Point) int {
		return max(v.getLuma(p.Add(step)), v.getLuma(p.Add(step.Mul(3)))) - v.getLuma(p)
	}
	contrast := measureSide(normal)
	if contrast >= minGridLineContrast {
		contrast = min(contrast, measureSide(normal.Mul(-1)))
	}
	if contrast < minGridLineContrast {
		return 0
	}
	return contrast
}

// traceLine returns how far a line continues from start in direction, and how
// many of those pixels are thin. It passes through glyphs and lines that touch the line, and stops at background.
func (v polarityView) traceLine(start, direction, normal image.Point) (length, thinLength int) {
	maxLuma, occludedLength := v.getLuma(start)+v.measureLineContrast(start, normal)/2, 0
	for p := start.Add(direction); p.In(v.Rect) && occludedLength < maxOcclusionLength; p = p.Add(direction) {
		contrast := v.measureLineContrast(p, normal)
		switch {
		case contrast > 0:
			maxLuma, occludedLength = max(maxLuma, v.getLuma(p)+contrast/2), 0
			thinLength++
		case v.getLuma(p) > maxLuma:
			return length, thinLength
		default:
			occludedLength++
		}
		length++
	}
	return length, thinLength
}
