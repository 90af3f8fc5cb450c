// Package lasso represents selection shapes, and rasterizes them to the pixels that they cover.
//
// Coordinates are image pixels, with the origin at the top left corner of the top left
// pixel. A pixel is covered when its center is inside by the non-zero winding rule, so an
// area circled twice stays covered. A center exactly on an edge counts for the top and
// left edges only.
//
// The package does no I/O and reads no pixel data.
package lasso

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
)

// MaxPoints is the maximum number of points in one Shape.
const MaxPoints = 100_000

// maxCoordinate bounds coordinates so that float64 positions an edge within a small fraction of a pixel.
const maxCoordinate = 1e9

var errTooManyPoints = errors.New("the lasso has more than 100,000 points; use fewer")

// A Point is a position in image pixels.
type Point struct{ X, Y float64 }

// Distance returns the Euclidean distance from p to q.
func (p Point) Distance(q Point) float64 { return math.Hypot(p.X-q.X, p.Y-q.Y) }

// Pixel returns the pixel that p lies in.
func (p Point) Pixel() image.Point { return image.Pt(int(math.Floor(p.X)), int(math.Floor(p.Y))) }

// A Path is a polygon. Its last point joins its first.
type Path []Point

// NewBoxPath returns the rectangle with opposite corners a and b.
func NewBoxPath(a, b Point) Path { return Path{a, {b.X, a.Y}, b, {a.X, b.Y}} }

// NewRectanglePath returns the path that covers exactly the pixels of r.
func NewRectanglePath(r image.Rectangle) Path {
	return NewBoxPath(Point{float64(r.Min.X), float64(r.Min.Y)}, Point{float64(r.Max.X), float64(r.Max.Y)})
}

// Bounds returns the smallest pixel rectangle around the part of p within clip.
func (p Path) Bounds(clip image.Rectangle) image.Rectangle {
	if len(p) == 0 {
		return image.Rectangle{}
	}
	low, high := p.computeExtent()
	return image.Rect(
		clamp(math.Floor(low.X), clip.Min.X, clip.Max.X), clamp(math.Floor(low.Y), clip.Min.Y, clip.Max.Y),
		clamp(math.Ceil(high.X), clip.Min.X, clip.Max.X), clamp(math.Ceil(high.Y), clip.Min.Y, clip.Max.Y),
	)
}

// computeExtent returns the minimum and maximum coordinates of p, which must not be empty.
func (p Path) computeExtent() (low, high Point) {
	low, high = p[0], p[0]
	for _, q := range p[1:] {
		low = Point{min(low.X, q.X), min(low.Y, q.Y)}
		high = Point{max(high.X, q.X), max(high.Y, q.Y)}
	}
	return low, high
}

// A Region is one operation of a Shape: it adds the area of Path, or subtracts it.
type Region struct {
	Path     Path
	Subtract bool
}

// A Shape is a selection, built by applying its regions in order.
type Shape []Region

// NewRectangleShape returns the shape that covers exactly the pixels of r.
func NewRectangleShape(r image.Rectangle) Shape { return Shape{{Path: NewRectanglePath(r)}} }

// WithRegion returns s with r appended. It does not modify s.
func (s Shape) WithRegion(r Region) Shape { return append(slices.Clip(s), r) }

func (s Shape) validate() error {
	pointCount := 0
	for _, region := range s {
		if len(region.Path) < 3 {
			return fmt.Errorf("a lasso needs at least 3 points, and this one has %d", len(region.Path))
		}
		pointCount += len(region.Path)
		if pointCount > MaxPoints {
			return errTooManyPoints
		}
		for i, p := range region.Path {
			if !isValidCoordinate(p.X) || !isValidCoordinate(p.Y) {
				return fmt.Errorf("lasso point %d is not within 1,000,000,000 pixels of the picture; use points on or near it", i+1)
			}
		}
	}
	return nil
}

// isValidCoordinate reports whether v is within maxCoordinate of the origin. It is false for NaN.
func isValidCoordinate(v float64) bool { return math.Abs(v) <= maxCoordinate }

// clamp converts v to an int in [low, high]. It compares before it converts, because the
// conversion of an out-of-range float has no defined result.
func clamp(v float64, low, high int) int {
	switch {
	case v >= float64(high):
		return high
	case v > float64(low):
		return int(v)
	default:
		return low
	}
}
