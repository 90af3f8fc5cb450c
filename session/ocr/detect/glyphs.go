package detect

import (
	"image"
	"slices"

	"scope/session/ocr/geom"
	"scope/session/ocr/imgproc"
)

// findGlyphs returns the boxes of the shapes that may be text. It can be called only once for a map.
func (e edgeMap) findGlyphs() []image.Rectangle {
	return slices.DeleteFunc(e.splitTouchingLines(e.findShapes()), func(box image.Rectangle) bool {
		isBorderFragment := box.Dy() <= maxFragmentHeight && e.countFlags(box.Inset(-2), horizontalLine) > 0
		return box.Dy() > maxGlyphHeight || isBorderFragment || (!e.hasUniformBackground(box) && !e.isInTightRow(box))
	})
}

// findShapes returns the box of each connected set of edges: a glyph, a word in
// a small font, an icon or a photograph. It omits frames and the sides of cells.
//
// It cannot use [imgproc.FindComponents], because reclassifying the side of a
// cell changes the shapes that are found after it.
func (e edgeMap) findShapes() (boxes []image.Rectangle) {
	neighborOffsets := [...]int{-e.Stride - 1, -e.Stride, -e.Stride + 1, -1, 1, e.Stride - 1, e.Stride, e.Stride + 1}
	var stack []int
	for first := range e.Pix {
		if flags := e.Pix[first]; flags&anyEdge == 0 || flags&visited != 0 {
			continue
		}
		e.Pix[first] |= visited
		left, right, last, cellCount := e.Stride, 0, first, 0
		for stack = append(stack, first); len(stack) > 0; cellCount++ {
			index := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			left, right, last = min(left, index%e.Stride), max(right, index%e.Stride), max(last, index)
			for _, offset := range neighborOffsets {
				if flags := e.Pix[index+offset]; flags&anyEdge != 0 && flags&visited == 0 {
					e.Pix[index+offset] |= visited
					stack = append(stack, index+offset)
				}
			}
		}
		box := image.Rect(left, first/e.Stride, right+1, last/e.Stride+1).Add(e.Rect.Min)
		switch {
		case e.isCellSide(box):
			e.replaceFlag(box, verticalEdge, verticalLine)
		case !e.isFrame(box, cellCount):
			boxes = append(boxes, box)
		}
	}
	return boxes
}

// isCellSide reports whether box is the side of a table cell or an input field: a narrow shape that connects two horizontal lines.
func (e edgeMap) isCellSide(box image.Rectangle) bool {
	touchesLine := func(y int) bool {
		return e.countFlags(image.Rect(box.Min.X-2, y-1, box.Max.X+2, y+2), horizontalLine) > 0
	}
	if box.Dy() <= minTextHeight || computeAspect(box) > maxCellSideAspect || !touchesLine(box.Min.Y) || !touchesLine(box.Max.Y-1) {
		return false
	}
	// In a tight row a glyph is as close to the lines, but its contrast drops before it reaches them.
	background := e.img.Pix[e.img.PixOffset((box.Min.X-1)*e.step, (box.Min.Y+box.Max.Y)/2*e.step):]
	topContrast := e.measureContrast(image.Rect(box.Min.X, box.Min.Y-1, box.Max.X, box.Min.Y), background)
	return geom.Ratio(topContrast, e.measureContrast(box, background)) > minCellSideEndContrast
}

// isFrame reports whether the shape of cellCount cells in box is mostly empty, or encloses other shapes.
func (e edgeMap) isFrame(box image.Rectangle, cellCount int) bool {
	return geom.Ratio(cellCount, geom.Area(box)) < minGlyphDensity ||
		(box.Dx() > box.Dy() && geom.Ratio(e.countFlags(box, anyEdge), cellCount) > maxEnclosedEdgeRatio)
}

// splitTouchingLines splits each of boxes recursively at the rows between lines of text.
func (e edgeMap) splitTouchingLines(boxes []image.Rectangle) (parts []image.Rectangle) {
	for _, box := range boxes {
		if y, ok := findProjectionMinimum(e.countFlagsPerRow(box, verticalEdge)); ok {
			above, below := box, box
			above.Max.Y, below.Min.Y = box.Min.Y+y, box.Min.Y+y
			parts = append(parts, e.splitTouchingLines([]image.Rectangle{above, below})...)
		} else {
			parts = append(parts, box)
		}
	}
	return parts
}

// findProjectionMinimum returns the index of the lowest count that has much higher counts on both sides.
func findProjectionMinimum(counts []int) (index int, ok bool) {
	const margin = maxNoiseSize
	if len(counts) <= 2*margin {
		return 0, false
	}
	maxAfter := slices.Clone(counts)
	for i := len(counts) - 2; i >= 0; i-- {
		maxAfter[i] = max(counts[i], maxAfter[i+1])
	}
	maxBefore := slices.Max(counts[:margin])
	for i := margin; i < len(counts)-margin; i++ {
		maxBefore = max(maxBefore, counts[i])
		if minProjectionPeakRatio*(counts[i]+projectionBias) < min(maxBefore, maxAfter[i]) && (!ok || counts[i] < counts[index]) {
			index, ok = i, true
		}
	}
	return index, ok
}

// hasUniformBackground reports whether one color surrounds box, as it does a glyph and not a detail of a photograph.
func (e edgeMap) hasUniformBackground(box image.Rectangle) bool {
	outline := image.Rectangle{Min: box.Min.Sub(image.Pt(1, 1)), Max: box.Max} // an edge is flagged in the cell after it
	var samples [][]byte
	addSample := func(x, y int) {
		point := image.Pt(x, y).Mul(e.step)
		if point.In(e.img.Rect) {
			samples = append(samples, e.img.Pix[e.img.PixOffset(point.X, point.Y):])
		}
	}
	for i := range backgroundSampleCount {
		x, y := outline.Min.X+i*outline.Dx()/backgroundSampleCount, outline.Min.Y+i*outline.Dy()/backgroundSampleCount
		addSample(x, outline.Min.Y)
		addSample(x, outline.Max.Y)
		addSample(outline.Min.X, y)
		addSample(outline.Max.X, y)
	}
	for i := 0; i < len(samples); i += 3 {
		similarCount, equalCount := 0, 0
		for _, other := range samples {
			distance := imgproc.ColorDistance(samples[i], other)
			if distance <= backgroundTolerance {
				similarCount++
			}
			if distance == 0 {
				equalCount++
			}
		}
		if geom.Ratio(equalCount, len(samples)) >= minEqualSampleFraction ||
			(geom.Ratio(similarCount, len(samples)) >= minSimilarSampleFraction && e.measureContrast(box, samples[i]) > minGlyphContrast) {
			return true
		}
	}
	return false
}

// isInTightRow reports whether horizontal lines are directly above and below box, so that its background cannot be sampled.
func (e edgeMap) isInTightRow(box image.Rectangle) bool {
	isNearLine := func(y int) bool {
		return e.countFlags(image.Rect(box.Min.X, y-borderSearchRadius, box.Max.X, y+borderSearchRadius), horizontalLine) >= box.Dx()
	}
	return box.Dy() > 2*minTextHeight && box.Dy() < maxBarLength && isNearLine(box.Min.Y) && isNearLine(box.Max.Y)
}

func computeAspect(box image.Rectangle) float64 { return geom.Ratio(box.Dx(), box.Dy()) }
