package ocr

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"scope/lasso"
	"scope/mask"
	"scope/mask/imagefile"
	"scope/session/ocr/geom"
	"scope/session/ocr/layout"
	"scope/session/ocr/recognize"
	"scope/session/ocr/tesseract"
	"scope/session/ocr/text"
)

// A Page is an image whose lines are recognized on demand and cached. The caller must Close it.
type Page struct {
	engine *Engine
	bounds image.Rectangle
	ctx    context.Context // canceled by Close
	cancel context.CancelFunc

	mu       sync.Mutex
	img      mask.Source
	regions  []*region
	prefetch prefetchState
}

// Open returns immediately. In the background it starts Tesseract, copies img
// and detects its lines. An [imagefile.File] may be very large and stays
// valid, so only its requested areas are copied.
func (e *Engine) Open(ctx context.Context, img mask.Source) *Page {
	p := &Page{engine: e, img: img, bounds: img.Bounds()}
	p.ctx, p.cancel = context.WithCancel(ctx)
	if _, isFile := img.(*imagefile.File); !isFile {
		p.getOrStartRegion(p.bounds)
	}
	e.Prestart(p.ctx)
	return p
}

// Close releases the image and all cached lines.
func (p *Page) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cancel()
	p.img = nil
	p.regions = nil
}

// Read returns the whole of each line and code that coverage intersects, and
// the adjacent lines, which may hold a label or the rest of a token. With an
// error, the result is incomplete. progress, which may be nil, is called from
// one goroutine at a time.
func (p *Page) Read(ctx context.Context, coverage lasso.Coverage, progress func(done, total int)) (text.Result, error) {
	p.Prefetch(image.Rectangle{})
	r, err := p.waitForRegion(ctx, coverage.Bounds)
	if err != nil {
		return text.Result{}, err
	}
	candidates := r.filterCandidates(coverage.Intersects)
	var limitErr error
	if len(candidates) > maxLineCount {
		candidates = nil
		limitErr = fmt.Errorf("%w: over %d lines", ErrLimitExceeded, maxLineCount)
	}
	candidates = append(candidates, r.findNeighbors(candidates)...)

	var codes []text.Code
	var codesErr error
	var wg sync.WaitGroup
	wg.Go(func() { codes, codesErr = r.decodeCodes(ctx, coverage) })
	lines, linesErr := p.getLines(ctx, r, candidates, progress)
	wg.Wait()

	// A missing Tesseract is reported even for an image with no lines, so that the error does not depend on the content.
	_, installationErr := p.engine.pool.FindInstallation(ctx)
	result := layout.Analyze(removeLinesInCodes(lines, codes))
	result.Codes = codes
	return result, cmp.Or(ctx.Err(), p.ctx.Err(), installationErr, linesErr, limitErr, codesErr)
}

// HitTest returns the elements at point. It recognizes only the line there.
func (p *Page) HitTest(ctx context.Context, point image.Point) (text.HitResult, error) {
	const tolerance = 2 // pixels
	pixel := geom.PixelRect(point)
	if !pixel.In(p.bounds) {
		return text.HitResult{}, nil
	}
	r, err := p.waitForRegion(ctx, pixel)
	if err != nil {
		return text.HitResult{}, err
	}
	code, isCode := r.codes.FindAt(point)
	if isCode {
		return text.HitResult{Code: code.Box}, nil
	}
	lines, err := p.getLines(ctx, r, r.filterCandidates(pixel.Inset(-tolerance).Overlaps), nil)
	for _, line := range lines {
		if line.Style.MaybeIcon || !point.In(line.Box.Inset(-tolerance)) {
			continue
		}
		nearest := slices.MinFunc(line.Words, func(a, b text.Word) int {
			return geom.Gap(a.Box.Rectangle, pixel) - geom.Gap(b.Box.Rectangle, pixel)
		})
		return text.HitResult{Word: nearest.Box.Rectangle, Line: line.Box.Rectangle, Block: r.findParagraphBounds(line.Box.Rectangle)}, nil
	}
	return text.HitResult{}, err
}

// getLines recognizes candidates concurrently. It stops at the first error, and returns it with the lines recognized so far.
func (p *Page) getLines(ctx context.Context, r *region, candidates []*candidate, progress func(done, total int)) ([]text.Line, error) {
	var mu sync.Mutex
	var lines []text.Line
	doneCount := 0
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(tesseract.GetMaxWorkers() + 1) // one more line is preprocessed while all workers are busy
	for _, c := range candidates {
		group.Go(func() error {
			line, err := p.getLine(ctx, r, c)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			if len(line.Words) > 0 {
				lines = append(lines, line)
			}
			doneCount++
			if progress != nil {
				progress(doneCount, len(candidates))
			}
			return nil
		})
	}
	err := group.Wait()
	return recognize.SuppressDuplicates(lines), err
}

// getLine returns the cached line of c, or recognizes it. If ctx is done first, recognition continues for the next caller.
func (p *Page) getLine(ctx context.Context, r *region, c *candidate) (text.Line, error) {
	return c.line.get(ctx, func() (text.Line, error) {
		line, err := p.engine.recognizeLine(p.ctx, r.pixels, c.Candidate)
		line.Style.InCell = c.InCell
		return clampLine(line, r.area), err
	})
}

// clampLine intersects the word boxes of line with area, since their padding may extend beyond the image.
func clampLine(line text.Line, area image.Rectangle) text.Line {
	var words []text.Word
	for _, word := range line.Words {
		word.Box.Rectangle = word.Box.Intersect(area)
		if !word.Box.Empty() {
			words = append(words, word)
		}
	}
	return text.NewLine(words, line.Style)
}

// removeLinesInCodes removes the lines that are misrecognized parts of codes.
func removeLinesInCodes(lines []text.Line, codes []text.Code) []text.Line {
	const minFractionInCode = 0.7
	return slices.DeleteFunc(lines, func(line text.Line) bool {
		return slices.ContainsFunc(codes, func(code text.Code) bool {
			return geom.FractionInside(line.Box.Rectangle, code.Box.Rectangle) > minFractionInCode
		})
	})
}
