package detect

import (
	"image"
	"slices"

	"scope/session/ocr/geom"
	"scope/session/ocr/imgproc"
)

// A ThresholdRegion is a line of text that a luma threshold separates from the photograph behind it.
type ThresholdRegion struct {
	box image.Rectangle
	// The glyphs are brighter than threshold, in the inverted image if inverted is set.
	threshold          byte
	inverted           bool
	baselineGlyphCount int
}

// findCaptions finds subtitles and banners. At some threshold each glyph is a
// connected component, even if it touches edges in the photograph, and
// components of equal size are rarely aligned by chance.
func findCaptions(luma *image.Gray) (captions []ThresholdRegion) {
	for top := 0; top == 0 || top+maxGlyphHeight < luma.Rect.Dy(); top += captionBandHeight - maxGlyphHeight {
		band := imgproc.Crop(luma, image.Rect(0, top, luma.Rect.Dx(), top+captionBandHeight).Intersect(luma.Rect))
		for _, inverted := range []bool{false, true} {
			for _, threshold := range []byte{110, 150, 190, 225} {
				for _, caption := range groupComponents(imgproc.FindComponents(band, threshold, imgproc.EightConnected)) {
					caption.threshold = threshold
					caption.inverted = inverted
					captions = append(captions, caption)
				}
			}
			imgproc.Invert(band)
		}
	}
	return captions
}

// groupComponents returns a region for each row of glyph-like components that share a baseline.
func groupComponents(components []imgproc.Component) (captions []ThresholdRegion) {
	var glyphs []image.Rectangle
	isBranched := map[image.Rectangle]bool{}
	for _, c := range components {
		hasGlyphSize := c.Box.Dy() >= minTextHeight && c.Box.Dy() <= maxGlyphHeight && computeAspect(c.Box) < maxGlyphAspect
		if hasGlyphSize && c.GradientSum >= minCaptionGradient*c.BoundaryCount && geom.Ratio(c.PixelCount, geom.Area(c.Box)) > minCaptionGlyphDensity {
			glyphs = append(glyphs, c.Box)
			isBranched[c.Box] = geom.Ratio(len(c.Runs), c.Box.Dy()) > minBranchedRunsPerRow
		}
	}
	canMerge := func(short, tall image.Rectangle) bool {
		return geom.Ratio(short.Dy(), tall.Dy()) >= minGlyphHeightRatio && geom.Ratio(geom.OverlapY(short, tall), short.Dy()) >= minCaptionOverlap
	}
	lines := groupBoxes(groupBoxes(glyphs, canMerge), areSimilarGlyphs) // also sorts glyphs by Min.X
	for _, line := range lines {
		if computeAspect(line) < minWordAspect {
			continue
		}
		lineGlyphs := selectBoxesInside(glyphs, line)
		baselineGlyphs := findBaselineGlyphs(lineGlyphs, line.Dy())
		branchedCount := 0 // the holes in glyphs are aligned too, but they have no branches
		for _, glyph := range baselineGlyphs {
			if isBranched[glyph] {
				branchedCount++
			}
		}
		count := len(baselineGlyphs)
		if count >= minBaselineGlyphCount && geom.Ratio(count, len(lineGlyphs)) >= minBaselineFraction && geom.Ratio(branchedCount, count) >= minBranchedFraction {
			captions = append(captions, ThresholdRegion{box: computeInlierBounds(lineGlyphs, baselineGlyphs), baselineGlyphCount: count})
		}
	}
	return captions
}

// selectBoxesInside returns those of boxes, which must be sorted by Min.X, that are inside area.
func selectBoxesInside(boxes []image.Rectangle, area image.Rectangle) (inside []image.Rectangle) {
	start, _ := slices.BinarySearchFunc(boxes, area.Min.X, func(box image.Rectangle, x int) int { return box.Min.X - x })
	for _, box := range boxes[start:] {
		if box.Min.X >= area.Max.X {
			break
		}
		if box.In(area) {
			inside = append(inside, box)
		}
	}
	return inside
}

// findBaselineGlyphs returns the largest subset of glyphs whose bottoms are aligned.
func findBaselineGlyphs(glyphs []image.Rectangle, lineHeight int) (largest []image.Rectangle) {
	tolerance := 2 + lineHeight/16
	glyphsByBottom := map[int][]image.Rectangle{}
	for _, glyph := range glyphs {
		for y := glyph.Max.Y; y < glyph.Max.Y+tolerance; y++ {
			glyphsByBottom[y] = append(glyphsByBottom[y], glyph)
			if len(glyphsByBottom[y]) > len(largest) {
				largest = glyphsByBottom[y]
			}
		}
	}
	return largest
}

// computeInlierBounds returns the bounds of those glyphs that are within maxAscent and maxDescent of the median of baselineGlyphs.
func computeInlierBounds(glyphs, baselineGlyphs []image.Rectangle) (bounds image.Rectangle) {
	slices.SortFunc(baselineGlyphs, func(a, b image.Rectangle) int { return a.Dy() - b.Dy() })
	median := baselineGlyphs[len(baselineGlyphs)/2]
	for _, glyph := range glyphs {
		ascent, descent := median.Min.Y-glyph.Min.Y, glyph.Max.Y-median.Max.Y-1
		if geom.Ratio(ascent, median.Dy()) <= maxAscent && geom.Ratio(descent, median.Dy()) <= maxDescent {
			bounds = bounds.Union(glyph)
		}
	}
	return bounds
}

// ExtractForeground returns a foreground mask of the components of img that belong to the line, with their antialiased edges.
func (r ThresholdRegion) ExtractForeground(img *image.NRGBA) *image.Gray {
	height := r.box.Dy()
	margin := image.Pt(height/2+imgproc.Padding, height/3+imgproc.Padding) // for dots, accents and punctuation
	luma := imgproc.ToGray(img, geom.PadRect(r.box, margin).Intersect(img.Rect))
	if r.inverted {
		imgproc.Invert(luma)
	}
	components := slices.DeleteFunc(imgproc.FindComponents(luma, r.threshold, imgproc.EightConnected), func(c imgproc.Component) bool {
		return !c.Box.In(luma.Rect.Inset(1)) && !c.Box.In(r.box)
	})
	isGlyph := func(c imgproc.Component) bool { return geom.Ratio(c.Box.Dy(), height) >= minGlyphHeightRatio }
	var glyphLumas []byte
	for _, c := range components {
		if isGlyph(c) {
			glyphLumas = append(glyphLumas, c.MaxLuma)
		}
	}
	if len(glyphLumas) == 0 {
		return image.NewGray(r.box.Inset(-imgproc.Padding))
	}
	slices.Sort(glyphLumas)
	whiteLevel := int(glyphLumas[len(glyphLumas)/2])
	headroom := whiteLevel - int(r.threshold)
	blackLevel := int(r.threshold) - headroom/2 - 16
	// How far below whiteLevel a component may be. A small dim component is
	// background between the outlines of glyphs, but in a small font a dot is dim too.
	maxGlyphDimming, maxDotDimming := 10+2*float64(headroom)/3, 20+600/height

	mask := image.NewGray(luma.Rect)
	bounds := r.box
	for _, c := range components {
		dimming := whiteLevel - int(c.MaxLuma)
		if float64(dimming) > maxGlyphDimming || (!isGlyph(c) && dimming > maxDotDimming) {
			continue
		}
		bounds = bounds.Union(c.Box)
		for _, run := range c.Runs {
			dilated := run.Bounds().Inset(-1).Intersect(luma.Rect)
			for y := dilated.Min.Y; y < dilated.Max.Y; y++ {
				for i := luma.PixOffset(dilated.Min.X, y); i < luma.PixOffset(dilated.Max.X, y); i++ {
					mask.Pix[i] = byte(min(max(255*(int(luma.Pix[i])-blackLevel)/(whiteLevel-blackLevel), 0), 255))
				}
			}
		}
	}
	return imgproc.Crop(mask, bounds.Inset(-imgproc.Padding))
}
