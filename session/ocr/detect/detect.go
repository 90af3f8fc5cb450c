// Package detect finds the boxes in an image that may contain a line of text.
//
// [RemoveTableGrids] is the preprocessing step, and the only function that
// modifies an image. [FindCandidates] then combines three detectors: edges for
// text on a uniform background, weaker edges for low-contrast text, and luma
// thresholds for captions over photographs.
//
// Detection favors recall, so a candidate may be an icon, and candidates may
// overlap. Rotated text and handwriting are not detected. The thresholds are in
// parameters.go.
package detect

import (
	"image"
	"slices"
	"sync"

	"scope/session/ocr/geom"
	"scope/session/ocr/imgproc"
)

// A Candidate is a box that may contain one line of text.
type Candidate struct {
	Box image.Rectangle
	// FromEdges reports that an edge detector found the line, so its background is uniform.
	FromEdges bool
	// InCell reports that a table grid encloses the line.
	InCell bool
	// ThresholdRegions are ways to separate the line from a photograph behind it, the most promising first.
	ThresholdRegions []ThresholdRegion
	// Vertical reports that the box is a column of top-to-bottom text.
	Vertical bool
}

// IsDash reports whether the candidate is an isolated dash.
func (c Candidate) IsDash() bool { return c.FromEdges && isDash(c.Box) }

func isDash(box image.Rectangle) bool {
	return box.Dy() < minTextHeight && box.Dx() > box.Dy() && box.Dx() >= minDashLength
}

// FindCandidates returns the candidates in input, from top to bottom, in the
// coordinates of input.Pixels. It finds vertical text only if includeVertical is set.
func FindCandidates(input Preprocessed, includeVertical bool) (candidates []Candidate) {
	img := moveToOrigin(input.Pixels)
	var captions []ThresholdRegion
	var wg sync.WaitGroup
	wg.Go(func() { captions = findCaptions(input.luma) })
	lines, columns := findLines(img, input.grid, includeVertical)
	for _, line := range findLowContrastLines(img, input.luma) {
		isDuplicate := func(other image.Rectangle) bool { return geom.FractionInside(line, other) > minDuplicateOverlap }
		if !slices.ContainsFunc(lines, isDuplicate) && !input.grid.touches(line) { // a removed grid line leaves a low-contrast residue
			lines = append(lines, line)
		}
	}
	for _, line := range lines {
		isNoise := max(line.Dx(), line.Dy()) < maxNoiseSize && !isDash(line)
		candidates = append(candidates, Candidate{Box: line, FromEdges: true, InCell: !isNoise && input.grid.encloses(line)})
	}
	wg.Wait()
	candidates = mergeCaptions(img, candidates, captions)
	for _, column := range columns {
		candidates = append(candidates, Candidate{Box: column, Vertical: true})
	}

	origin := input.Pixels.Rect.Min
	for i := range candidates {
		candidate := &candidates[i]
		candidate.Box = candidate.Box.Add(origin)
		for j, region := range candidate.ThresholdRegions {
			candidate.ThresholdRegions[j].box = region.box.Add(origin)
		}
	}
	slices.SortStableFunc(candidates, func(a, b Candidate) int { return a.Box.Min.Y - b.Box.Min.Y })
	return candidates
}

// moveToOrigin returns an image that shares the pixels of img, and whose bounds start at 0,0.
func moveToOrigin(img *image.NRGBA) *image.NRGBA {
	return &image.NRGBA{Pix: img.Pix, Stride: img.Stride, Rect: img.Rect.Sub(img.Rect.Min)}
}

// mergeCaptions adds each caption to the candidate for the same line, or appends a new candidate for it.
func mergeCaptions(img *image.NRGBA, candidates []Candidate, captions []ThresholdRegion) []Candidate {
	slices.SortStableFunc(captions, func(a, b ThresholdRegion) int { return b.baselineGlyphCount - a.baselineGlyphCount })
	for _, caption := range captions {
		box := caption.box
		isSameLine := func(c Candidate) bool {
			return c.Box.Overlaps(box) && geom.FractionInside(box, c.Box.Inset(-imgproc.Padding)) > minSameLineOverlap &&
				geom.Ratio(box.Dy(), c.Box.Dy()) > minSameLineHeight
		}
		isSameCell := func(c Candidate) bool {
			return c.InCell && max(geom.FractionInside(box, c.Box), geom.FractionInside(c.Box, box)) > minDuplicateOverlap
		}
		if slices.ContainsFunc(candidates, isSameCell) || imgproc.MeasureFlatness(img, box, imgproc.EdgeContrast) < minLineFlatness {
			continue // a table cell has a uniform background, and a box with low flatness is noise
		}
		i := slices.IndexFunc(candidates, isSameLine)
		switch {
		case i >= 0 && len(candidates[i].ThresholdRegions) < maxThresholdRegionCount && geom.Ratio(box.Dx(), candidates[i].Box.Dx()) > minSameLineWidth:
			candidates[i].ThresholdRegions = append(candidates[i].ThresholdRegions, caption)
		case i < 0 && !isCoveredByLines(img, candidates, box):
			candidates = append(candidates, Candidate{Box: box, ThresholdRegions: []ThresholdRegion{caption}})
		}
	}
	return candidates
}

// isCoveredByLines reports whether edge-detected candidates already span nearly all of caption.
func isCoveredByLines(img *image.NRGBA, candidates []Candidate, caption image.Rectangle) bool {
	coveredWidth := 0
	for _, c := range candidates {
		if c.FromEdges && geom.InSameRow(c.Box, caption) && geom.Ratio(caption.Dy(), c.Box.Dy()) > minSameLineHeight {
			coveredWidth += max(geom.OverlapX(caption, c.Box), 0)
		}
	}
	uncoveredWidth := caption.Dx() - coveredWidth
	return uncoveredWidth < min(coveredWidth, minWordAspect*caption.Dy()) && imgproc.MeasureFlatness(img, caption, noiseTolerance) > minCoveredCaptionFlatness
}
