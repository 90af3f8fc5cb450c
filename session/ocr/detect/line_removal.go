package detect

import (
	"image"
	"slices"

	"scope/session/ocr/geom"
	"scope/session/ocr/imgproc"
)

// A segment is segmentLength pixels of one row or column of a grid line, or of its blurred sides.
type segment struct {
	start      image.Point
	axis       axis
	background []byte // nil if unknown
}

// eraseGrid paints the lines of grid in img with the background color, and keeps the glyphs that touch them.
// If cells have different backgrounds, no color is correct, and it leaves img unchanged.
func (v polarityView) eraseGrid(img *image.NRGBA, grid tableGrid) {
	dilated := image.NewGray(v.Rect)
	for i, flags := range grid.Pix {
		if flags != 0 {
			imgproc.SetBits(dilated, geom.PixelRect(image.Pt(i%grid.Stride, i/grid.Stride)).Inset(-gridBlurRadius), flags)
		}
	}
	segments := v.splitSegments(img, dilated)
	dominant, isUniform := findDominantBackground(segments)
	if !isUniform {
		return
	}
	for _, s := range segments {
		if s.background == nil {
			s.background = dominant
		}
		for i := range segmentLength {
			p := s.start.Add(s.axis.direction.Mul(i))
			if dilated.GrayAt(p.X, p.Y).Y&s.axis.flag != 0 {
				v.erasePixel(img.Pix[img.PixOffset(p.X, p.Y):][:3], s.background, dilated, p, s.axis)
			}
		}
	}
}

// splitSegments divides the flagged pixels of dilated into segments.
func (v polarityView) splitSegments(img *image.NRGBA, dilated *image.Gray) (segments []segment) {
	for _, a := range axes {
		for row := range getExtent(v.Rect, a.normal) {
			for i := 0; i < getExtent(v.Rect, a.direction); i++ {
				p := a.normal.Mul(row).Add(a.direction.Mul(i))
				if dilated.Pix[p.Y*dilated.Stride+p.X]&a.flag != 0 {
					segments = append(segments, segment{p, a, v.sampleBackground(img, p.Add(a.direction.Mul(segmentLength/2)), a)})
					i += segmentLength - 1
				}
			}
		}
	}
	return segments
}

// findDominantBackground returns the most frequent background of segments, and whether nearly all of them have it.
func findDominantBackground(segments []segment) (dominant []byte, isUniform bool) {
	known := slices.DeleteFunc(slices.Clone(segments), func(s segment) bool { return s.background == nil })
	var histogram imgproc.ColorHistogram
	for _, s := range known {
		histogram.Add(s.background)
	}
	mean, outlierCount := histogram.DominantColor(), 0.0
	dominant = []byte{mean.R, mean.G, mean.B}
	for _, s := range known {
		if imgproc.ColorDistance(s.background, dominant) >= imgproc.EdgeContrast/2 {
			outlierCount++
		}
	}
	return dominant, outlierCount < maxOutlierFraction*float64(len(known)) && geom.Ratio(len(known), len(segments)) > minKnownFraction
}

// sampleBackground returns the color of the darker of the two cells beside the line at p, or nil if text fills both.
func (v polarityView) sampleBackground(img *image.NRGBA, p image.Point, a axis) []byte {
	const halfLength, minOffset, maxOffset = 24, 7, 16 // of the strip that is sampled on each side
	var background []byte
	for _, normal := range []image.Point{a.normal, a.normal.Mul(-1)} {
		strip := image.Rectangle{
			Min: p.Sub(a.direction.Mul(halfLength)).Add(normal.Mul(minOffset)),
			Max: p.Add(a.direction.Mul(halfLength)).Add(normal.Mul(maxOffset)),
		}.Canon().Intersect(v.Rect)
		var counts, offsets [256]int // indexed by luma
		for y := strip.Min.Y; y < strip.Max.Y; y++ {
			for x, luma := range v.Pix[v.PixOffset(strip.Min.X, y):][:strip.Dx()] {
				counts[luma]++
				offsets[luma] = img.PixOffset(strip.Min.X+x, y)
			}
		}
		mode, similarCount := slices.Index(counts[:], slices.Max(counts[:])), 0
		for _, count := range counts[max(mode-2*noiseTolerance, 0):min(mode+2*noiseTolerance, len(counts))] {
			similarCount += count
		}
		isUniform := geom.Ratio(similarCount, geom.Area(strip)) > minStripUniformFraction
		if isUniform && (background == nil || byte(mode)^v.xorMask < imgproc.ToLuma(background)^v.xorMask) {
			background = img.Pix[offsets[mode]:][:3]
		}
	}
	return slices.Clone(background)
}

// erasePixel removes the grid line's contribution from pixel, which is at p. The
// line has a constant luma, so any further darkness belongs to a glyph and is kept.
func (v polarityView) erasePixel(pixel, background []byte, dilated *image.Gray, p image.Point, a axis) {
	const maxStrokeLength, lumaTolerance = 32, 24
	minBackgroundLuma := int(imgproc.ToLuma(background)^v.xorMask) - noiseTolerance
	if v.getLuma(p) >= minBackgroundLuma {
		return
	}
	if dilated.GrayAt(p.X, p.Y).Y != a.flag { // a crossing
		copy(pixel, background)
		return
	}
	findMaxLuma := func(direction image.Point) (luma int) {
		for i, q := 0, p; i <= maxStrokeLength && dilated.GrayAt(q.X, q.Y).Y&a.flag != 0; i, q = i+1, q.Add(direction) {
			if dilated.GrayAt(q.X, q.Y).Y == a.flag {
				luma = max(luma, v.getLuma(q))
			}
		}
		return luma
	}
	lineLuma := min(findMaxLuma(a.direction), findMaxLuma(a.direction.Mul(-1)))
	if lineLuma >= minBackgroundLuma {
		return // a glyph beside the line
	}
	remainingLuma := min(v.getLuma(p)+lumaTolerance, lineLuma+1)
	for i := range pixel {
		pixel[i] = byte(int(background[i]^v.xorMask)*remainingLuma/(lineLuma+1)) ^ v.xorMask
	}
}
