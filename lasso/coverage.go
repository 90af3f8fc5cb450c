package lasso

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"slices"
)

// A Span is the run of covered pixels From <= x < To in one row.
type Span struct{ From, To int }

// A Coverage is the set of pixels that a Shape covers. The zero value is empty.
type Coverage struct {
	// Bounds is the shape's bounding box, clipped to the image.
	Bounds image.Rectangle
	rows   [][]Span
}

// IsCopyOf reports whether c and other share their bounds and row storage. It does not compare pixels.
func (c Coverage) IsCopyOf(other Coverage) bool {
	return c.Bounds == other.Bounds && (len(c.rows) == 0 || &c.rows[0] == &other.rows[0])
}

// Row returns the spans of row y, from left to right.
func (c Coverage) Row(y int) []Span {
	if y < c.Bounds.Min.Y || y >= c.Bounds.Max.Y {
		return nil
	}
	return c.rows[y-c.Bounds.Min.Y]
}

// UncoveredSpans returns the parts of spans, in row y, that c does not cover.
func (c Coverage) UncoveredSpans(y int, spans ...Span) []Span { return subtractSpans(spans, c.Row(y)) }

// subtractSpans returns the parts of spans that lie outside covered. Both must be sorted from left to right.
func subtractSpans(spans, covered []Span) (gaps []Span) {
	for _, span := range spans {
		for ; len(covered) > 0 && covered[0].From < span.To; covered = covered[1:] {
			if covered[0].From > span.From {
				gaps = append(gaps, Span{span.From, covered[0].From})
			}
			span.From = max(span.From, covered[0].To)
			if covered[0].To > span.To {
				break
			}
		}
		if span.From < span.To {
			gaps = append(gaps, span)
		}
	}
	return gaps
}

// CoveredFraction returns the fraction of area that c covers, from 0 to 1.
func (c Coverage) CoveredFraction(area image.Rectangle) float64 {
	overlap := area.Intersect(c.Bounds)
	if overlap.Empty() {
		return 0
	}
	covered := 0
	for y := overlap.Min.Y; y < overlap.Max.Y; y++ {
		for _, span := range c.Row(y) {
			covered += max(0, min(span.To, overlap.Max.X)-max(span.From, overlap.Min.X))
		}
	}
	return float64(covered) / float64(area.Dx()*area.Dy())
}

// Intersects reports whether any pixel of an area is covered.
func (c Coverage) Intersects(area image.Rectangle) bool { return c.CoveredFraction(area) > 0 }

// Without returns c with boxes subtracted. Bounds is unchanged.
func (c Coverage) Without(boxes ...image.Rectangle) Coverage {
	c.rows = slices.Clone(c.rows)
	for _, box := range boxes {
		box = box.Intersect(c.Bounds)
		for y := box.Min.Y; y < box.Max.Y; y++ {
			c.rows[y-c.Bounds.Min.Y] = subtractSpans(c.Row(y), []Span{{box.Min.X, box.Max.X}})
		}
	}
	return c
}

// Border returns the uncovered pixels of row y that are within width pixels of a covered pixel.
func (c Coverage) Border(y, width int) []Span {
	var nearby, merged []Span
	for row := y - width; row <= y+width; row++ {
		nearby = append(nearby, c.Row(row)...)
	}
	slices.SortFunc(nearby, func(a, b Span) int { return cmp.Compare(a.From, b.From) })
	for _, span := range nearby {
		if last := len(merged) - 1; last >= 0 && span.From-width <= merged[last].To {
			merged[last].To = max(merged[last].To, span.To+width)
		} else {
			merged = append(merged, Span{span.From - width, span.To + width})
		}
	}
	return c.UncoveredSpans(y, merged...)
}

// FullCoverage returns the coverage of every pixel of area.
func FullCoverage(area image.Rectangle) Coverage {
	row := []Span{{area.Min.X, area.Max.X}}
	return Coverage{Bounds: area, rows: slices.Repeat([][]Span{row}, area.Dy())}
}

// Rasterize returns the pixels within imageBounds that s covers. It returns an error if s
// is malformed or covers no pixel.
func (s Shape) Rasterize(imageBounds image.Rectangle) (Coverage, error) {
	if err := s.validate(); err != nil {
		return Coverage{}, err
	}
	var bounds image.Rectangle
	for _, region := range s {
		if !region.Subtract {
			bounds = bounds.Union(region.Path.Bounds(imageBounds))
		}
	}
	scanners := make([]regionScanner, len(s))
	for i, region := range s {
		scanners[i] = newRegionScanner(region, bounds)
	}

	rows := make([][]Span, bounds.Dy())
	l := newScanline(bounds)
	for i := range rows {
		for j := range scanners {
			scanners[j].scanRow(bounds.Min.Y+i, l)
		}
		rows[i] = l.takeSpans()
	}
	if !slices.ContainsFunc(rows, func(row []Span) bool { return len(row) > 0 }) {
		return Coverage{}, s.newEmptyError(imageBounds)
	}
	return Coverage{Bounds: bounds, rows: rows}, nil
}

func (s Shape) newEmptyError(imageBounds image.Rectangle) error {
	for _, region := range s {
		if !region.Path.Bounds(imageBounds.Inset(-1)).Overlaps(imageBounds) && !region.Path.Bounds(imageBounds.Inset(-maxCoordinate)).Empty() {
			return fmt.Errorf("the lasso lies outside the %dx%d picture; use points within it", imageBounds.Dx(), imageBounds.Dy())
		}
	}
	return errors.New("the lasso encloses no pixel of the picture; draw around a larger area")
}

// A regionScanner rasterizes one region from top to bottom, with a list of active edges.
type regionScanner struct {
	subtract bool
	pending  []edge // sorted by top
	active   []edge
}

func newRegionScanner(region Region, bounds image.Rectangle) regionScanner {
	s := regionScanner{subtract: region.Subtract}
	previous := region.Path[len(region.Path)-1]
	for _, p := range region.Path {
		if e, ok := newEdge(previous, p, bounds); ok {
			s.pending = append(s.pending, e)
		}
		previous = p
	}
	slices.SortFunc(s.pending, func(a, b edge) int { return cmp.Compare(a.top, b.top) })
	return s
}

// scanRow adds row y of the region to l, or subtracts it. y must increase from call to call.
func (s *regionScanner) scanRow(y int, l *scanline) {
	for len(s.pending) > 0 && s.pending[0].top <= y {
		s.active, s.pending = append(s.active, s.pending[0]), s.pending[1:]
	}
	s.active = slices.DeleteFunc(s.active, func(e edge) bool { return e.bottom <= y })
	for i := range s.active {
		l.addCrossing(s.active[i].intersectRow(y), s.active[i].direction)
	}
	l.fill(s.subtract)
}
