package detect

import (
	"image"
	"slices"

	"scope/session/ocr/geom"
	"scope/session/ocr/imgproc"
)

// findLines returns the boxes that may contain a line on a uniform background
// and, if includeVertical is set, those that may contain a column of vertical
// text. The origin of img must be 0,0.
func findLines(img *image.NRGBA, grid tableGrid, includeVertical bool) (lines, columns []image.Rectangle) {
	fine, coarse := newEdgeMap(img, 1, imgproc.EdgeContrast), newEdgeMap(img, headlineStep, imgproc.EdgeContrast)
	grid.copyVerticalLines(fine)
	glyphs := fine.findGlyphs()
	if includeVertical {
		columns = fine.findColumns(glyphs)
	}
	lines = fine.groupLines(glyphs)
	lines = append(lines, fine.findIsolatedMarks(grid, glyphs, lines)...)
	for _, line := range coarse.groupLines(coarse.findGlyphs()) {
		line = geom.ScaleRect(line, headlineStep).Intersect(img.Rect)
		if isHeadline(line, lines) && geom.Ratio(fine.countFlags(line, anyEdge), geom.Area(line)) < maxHeadlineEdgeDensity {
			isPart := func(part image.Rectangle) bool { return part.In(line.Inset(-headlineStep)) }
			lines = append(slices.DeleteFunc(lines, isPart), line)
		}
	}
	lines = slices.DeleteFunc(lines, func(line image.Rectangle) bool {
		return imgproc.MeasureFlatness(img, line, noiseTolerance) < minLineFlatness
	})
	return lines, columns
}

// isHeadline reports whether box, which was found in the downsampled image, is
// large text and not a paragraph or a row of buttons that consists of lines.
func isHeadline(box image.Rectangle, lines []image.Rectangle) bool {
	return box.Dy() > maxStemLength && box.Dx() > box.Dy() && !slices.ContainsFunc(lines, func(line image.Rectangle) bool {
		return line.Overlaps(box) && geom.Ratio(line.Dy(), box.Dy()) < minHeadlinePartHeight && computeAspect(line) > minWordAspect
	})
}

// groupLines merges glyphs of similar height into lines, and then adds dots, dashes and quotes to them.
func (e edgeMap) groupLines(boxes []image.Rectangle) []image.Rectangle {
	for _, canMerge := range []mergePredicate{areSimilarGlyphs, canAttach, canAttach} {
		boxes = groupBoxes(boxes, func(short, tall image.Rectangle) bool {
			return canMerge(short, tall) && !e.hasVerticalLineBetween(short, tall)
		})
	}
	return slices.DeleteFunc(e.mergeDiacritics(e.splitTouchingLines(boxes)), func(box image.Rectangle) bool {
		return box.Dy() < minTextHeight || geom.Ratio(box.Dx()-1, box.Dy()) < minLineAspect
	})
}

// mergeDiacritics merges each row of vowel or tone marks, as in Thai, into the line below it, and leaves an empty box at its index.
func (e edgeMap) mergeDiacritics(lines []image.Rectangle) []image.Rectangle {
	slices.SortFunc(lines, func(a, b image.Rectangle) int { return a.Min.Y - b.Min.Y })
	for i, marks := range slices.Backward(lines) {
		for j := i + 1; j < len(lines) && lines[j].Min.Y <= marks.Max.Y+maxDiacriticGap && marks.Dy() >= minDiacriticHeight; j++ {
			line := lines[j]
			isAbove := marks.Dy() <= line.Dy() && marks.Min.Y < line.Min.Y && geom.OverlapX(marks, line.Inset(-line.Dy()/2)) == marks.Dx()
			below := image.Rect(marks.Min.X, line.Min.Y, marks.Max.X, line.Max.Y).Intersect(e.Rect)
			if isAbove && computeAspect(line) > minWordAspect && geom.Ratio(marks.Dy()-1, line.Dy()) <= maxDiacriticHeightRatio &&
				geom.Ratio(e.countFlags(marks, verticalEdge), e.countFlags(below, verticalEdge)) < maxDiacriticEdgeRatio {
				lines[j] = line.Union(marks)
				lines[i] = image.Rectangle{Min: marks.Min, Max: marks.Min}
				break
			}
		}
	}
	return lines
}

// findIsolatedMarks returns the glyphs that are an isolated dash, or a vertical
// stroke alone in a cell of grid. groupLines discards both as too small.
func (e edgeMap) findIsolatedMarks(grid tableGrid, glyphs, lines []image.Rectangle) (marks []image.Rectangle) {
	for _, box := range glyphs {
		isStroke := box.Dy() > maxNoiseSize && box.Dy() > minStrokeHeight*box.Dx()
		isMark := (isDash(box) && box.Dx() <= maxDashLength) || (isStroke && grid.encloses(box))
		if !isMark || grid.touches(box) {
			continue
		}
		isAdjacent := func(other image.Rectangle) bool {
			return other != box && geom.GapY(box, other) < imgproc.Padding && geom.GapX(box, other) < minDashGapX && !e.hasVerticalLineBetween(box, other)
		}
		contrast := imgproc.MeasureContrast(imgproc.ToGray(e.img, box.Inset(-1).Intersect(e.img.Rect)))
		if contrast > minIsolatedMarkContrast && !slices.ContainsFunc(lines, isAdjacent) && !slices.ContainsFunc(glyphs, isAdjacent) {
			marks = append(marks, box)
		}
	}
	return marks
}
