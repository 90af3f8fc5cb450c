// Package placement positions the card so that it does not cover the selection.
// It is pure geometry, and imports no GTK.
package placement

import (
	"image"

	"scope/lasso"
)

const gap = 16 // logical pixels between the card and the selection

// A SizeRequest is a card's preferred size, and the minimum size at which it is readable.
type SizeRequest struct{ Natural, Min image.Point }

// FindArea returns an area within limits that a card can grow into from its top
// left corner, so that it need not move while it is read. The area overlaps
// selection only if no side of selection has space for request.Min.
func FindArea(selection, limits image.Rectangle, request SizeRequest) image.Rectangle {
	right, left, below, above := limits, limits, limits, limits
	right.Min.X = max(selection.Max.X+gap, limits.Min.X)
	left.Max.X = min(selection.Min.X-gap, limits.Max.X)
	below.Min.Y = max(selection.Max.Y+gap, limits.Min.Y)
	above.Max.Y = min(selection.Min.Y-gap, limits.Max.Y)

	bestSide, bestArea := limits, 0
	for _, side := range []image.Rectangle{right, left, below, above} {
		size := request.clampNaturalSize(side)
		if size.X >= request.Min.X && size.Y >= request.Min.Y && size.X*size.Y > bestArea {
			bestSide, bestArea = side, size.X*size.Y
		}
	}
	size := request.clampNaturalSize(bestSide)
	position := image.Pt((selection.Min.X+selection.Max.X-size.X)/2, selection.Min.Y)
	if bestArea == 0 { // at the right edge the card covers less of the selection than at its center
		position.X = limits.Max.X
	}
	area := image.Rectangle{Max: size}.Add(ClampPosition(position, size, bestSide))
	area.Max.Y = bestSide.Max.Y
	return area
}

// ClampPosition returns the top left corner nearest to position at which a window
// of size lies within limits. If size is too large, that corner stays within limits.
func ClampPosition(position, size image.Point, limits image.Rectangle) image.Point {
	return lasso.ClampRect(image.Rectangle{Max: size}.Add(position), limits).Min
}

func (r SizeRequest) clampNaturalSize(area image.Rectangle) image.Point {
	return image.Pt(min(r.Natural.X, area.Dx()), min(r.Natural.Y, area.Dy()))
}
