package lasso

import (
	"image"
	"math"
)

// An edge is the part of a polygon's side that crosses the center lines of the rows top <= y < bottom.
type edge struct {
	top, bottom int
	origin      Point
	dx, dy      float64
	direction   int32
}

func newEdge(a, b Point, bounds image.Rectangle) (edge, bool) {
	e := edge{direction: 1}
	if a.Y > b.Y {
		a, b, e.direction = b, a, -1
	}
	e.top = findFirstPixel(a.Y, bounds.Min.Y, bounds.Max.Y)
	e.bottom = findFirstPixel(b.Y, bounds.Min.Y, bounds.Max.Y)
	if e.top == e.bottom {
		return edge{}, false
	}
	e.origin, e.dx, e.dy = a, b.X-a.X, b.Y-a.Y
	return e, true
}

// intersectRow returns the x coordinate at which the edge crosses the center line of row y.
func (e *edge) intersectRow(y int) float64 {
	return e.origin.X + (float64(y)+0.5-e.origin.Y)*e.dx/e.dy
}

// findFirstPixel returns the index of the first pixel whose center is at or after v, clamped to [low, high].
func findFirstPixel(v float64, low, high int) int { return clamp(math.Ceil(v-0.5), low, high) }
