package ocr

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"scope/lasso"
	"scope/launcher/blocking"
	"scope/launcher/sanitize"
	"scope/mask"
	"scope/session/ocr/barcode"
	"scope/session/ocr/detect"
	"scope/session/ocr/geom"
	"scope/session/ocr/imgproc"
	"scope/session/ocr/text"
)

// A region is a copy of an area of a page's image, with the results of detection in it.
type region struct {
	area  image.Rectangle
	ready chan struct{} // closed when the fields below are set
	err   error

	pixels     *image.NRGBA // opaque, and without table grids
	candidates []*candidate // from top to bottom
	codes      *barcode.Scanner
}

// A candidate is a detected box with its cached recognition result.
type candidate struct {
	detect.Candidate
	line lazy[text.Line]
}

// getOrStartRegion returns a region that contains area, and starts detection if the region is new. It returns nil if p is closed.
func (p *Page) getOrStartRegion(area image.Rectangle) *region {
	margin := image.Pt(2000, 400) // enough for the rest of a line or a code that crosses the border of area
	area = geom.PadRect(area, margin).Intersect(p.bounds)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return nil
	}
	for _, r := range p.regions {
		if area.In(r.area) {
			return r
		}
	}
	r := &region{area: area, ready: make(chan struct{})}
	p.regions = append(p.regions, r)
	go r.runDetection(p.ctx, p.img, p.engine)
	return r
}

func (p *Page) waitForRegion(ctx context.Context, area image.Rectangle) (*region, error) {
	r := p.getOrStartRegion(area)
	if r == nil {
		return nil, p.ctx.Err()
	}
	select {
	case <-r.ready:
		return r, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// runDetection copies r.area from img, preprocesses the copy and detects candidates in it.
func (r *region) runDetection(ctx context.Context, img mask.Source, engine *Engine) {
	defer close(r.ready)
	pixels, err := img.Copy(r.area)
	if err != nil {
		r.err = err
		return
	}
	pixels.Rect = r.area
	luma := imgproc.ToGray(pixels, r.area)
	r.codes = barcode.NewScanner(luma)

	preprocessed := detect.RemoveTableGrids(pixels, luma)
	r.pixels = preprocessed.Pixels
	installation, err := engine.pool.FindInstallation(ctx) // recognizeLine reports the error
	includeVertical := err == nil && len(installation.Models.Vertical) > 0
	for _, detected := range detect.FindCandidates(preprocessed, includeVertical) {
		r.candidates = append(r.candidates, &candidate{Candidate: detected})
	}
}

// filterCandidates returns the candidates whose box satisfies predicate.
func (r *region) filterCandidates(predicate func(image.Rectangle) bool) (candidates []*candidate) {
	for _, c := range r.candidates {
		if predicate(c.Box) {
			candidates = append(candidates, c)
		}
	}
	return candidates
}

// decodeCodes returns the codes that coverage intersects. It returns as soon as
// ctx is done; the decoder cannot be interrupted, and finishes its step in the background.
func (r *region) decodeCodes(ctx context.Context, coverage lasso.Coverage) ([]text.Code, error) {
	found, err := blocking.Call(ctx, func() ([]barcode.Code, error) { return r.codes.FindAll(ctx, coverage.Bounds) })
	if errors.Is(err, barcode.ErrTooMany) {
		err = fmt.Errorf("%w: %w", ErrLimitExceeded, err)
	}
	var codes []text.Code
	for _, code := range found {
		if coverage.Intersects(code.Box) {
			codes = append(codes, text.Code{Format: code.Format, Text: sanitize.Text(code.Text, maxCodeBytes), Box: text.Box{Rectangle: code.Box}})
		}
	}
	return codes, err
}

// findNeighbors returns the other candidates that are directly above or below one of selected, or to its left in the same row.
func (r *region) findNeighbors(selected []*candidate) (neighbors []*candidate) {
	const maxLabelGapX, maxGapY = 20, 1.5 // in line heights
	isSelected := map[*candidate]bool{}
	for _, c := range selected {
		isSelected[c] = true
	}
	for _, other := range r.candidates {
		isAdjacent := func(c *candidate) bool {
			height := min(c.Box.Dy(), other.Box.Dy())
			if geom.InSameRow(c.Box, other.Box) {
				return geom.GapX(c.Box, other.Box) < maxLabelGapX*height && other.Box.Min.X < c.Box.Min.X
			}
			return geom.Ratio(geom.GapY(c.Box, other.Box), height) < maxGapY && geom.GapX(c.Box, other.Box) < height
		}
		if !isSelected[other] && slices.ContainsFunc(selected, isAdjacent) {
			neighbors = append(neighbors, other)
		}
	}
	return neighbors
}

// findParagraphBounds extends line over the candidates of similar height that follow closely above and below it.
func (r *region) findParagraphBounds(line image.Rectangle) image.Rectangle {
	const maxGapY = 4.0 / 5 // in line heights
	paragraph := line
	extend := func(c *candidate) {
		height := max(c.Box.Dy(), line.Dy())
		if geom.HaveSimilarHeight(c.Box, line) && geom.OverlapX(c.Box, paragraph) > 0 && geom.Ratio(geom.GapY(c.Box, paragraph), height) < maxGapY {
			paragraph = paragraph.Union(c.Box)
		}
	}
	for _, c := range r.candidates {
		extend(c)
	}
	for _, c := range slices.Backward(r.candidates) {
		extend(c)
	}
	return paragraph
}
