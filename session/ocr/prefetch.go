package ocr

import (
	"image"
	"slices"

	"scope/session/ocr/imgproc"
	"scope/session/ocr/tesseract"
)

// prefetchState is the area to recognize in advance, and the goroutines that
// do so. They exit when the area is recognized, so an idle page has none.
type prefetchState struct {
	area           image.Rectangle
	goroutineCount int
	failed         bool // prevents restarting a broken Tesseract on each pointer motion
}

// Prefetch starts recognizing the lines in area in the background. It replaces the area of the previous call.
func (p *Page) Prefetch(area image.Rectangle) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.prefetch.area = area.Intersect(p.bounds)
	for !p.prefetch.area.Empty() && !p.prefetch.failed && p.prefetch.goroutineCount < tesseract.GetMaxWorkers() {
		p.prefetch.goroutineCount++
		go p.runPrefetch()
	}
}

func (p *Page) runPrefetch() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for !p.prefetch.area.Empty() && !p.prefetch.failed {
		area := p.prefetch.area
		p.mu.Unlock()
		finished, err := p.prefetchNextLine(area)
		p.mu.Lock()
		if err != nil {
			p.prefetch.failed = true
		}
		if finished && p.prefetch.area == area {
			break
		}
	}
	p.prefetch.goroutineCount--
}

// prefetchNextLine recognizes one more line for area, or reports that none is left.
func (p *Page) prefetchNextLine(area image.Rectangle) (finished bool, err error) {
	r, err := p.waitForRegion(p.ctx, area)
	if err != nil {
		return false, err
	}
	isPending := func(c *candidate) bool { return !c.line.isStarted() }
	candidates := r.filterCandidates(area.Overlaps)
	// A large area is a selection in progress, and not a hover, so Read will need its neighbors too.
	isSelection := max(area.Dx(), area.Dy()) > imgproc.MaxBodyTextHeight
	if isSelection && !slices.ContainsFunc(candidates, isPending) {
		candidates = r.findNeighbors(candidates)
	}
	next := slices.IndexFunc(candidates, isPending)
	if next < 0 {
		return true, nil
	}
	_, err = p.getLine(p.ctx, r, candidates[next])
	return false, err
}
