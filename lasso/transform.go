package lasso

import "image"

// minSideLength is the smallest width or height, in pixels, to which MoveRect resizes a rectangle.
const minSideLength = 8

// MapRect returns s translated and scaled by the transform that maps the rectangle from onto to.
func (s Shape) MapRect(from, to image.Rectangle) Shape {
	mapCoordinate := func(v float64, fromMin, fromSide, toMin, toSide int) float64 {
		return float64(toMin) + (v-float64(fromMin))*float64(toSide)/float64(fromSide)
	}
	mapped := make(Shape, len(s))
	for i, region := range s {
		mapped[i] = Region{Path: make(Path, len(region.Path)), Subtract: region.Subtract}
		for j, p := range region.Path {
			mapped[i].Path[j] = Point{mapCoordinate(p.X, from.Min.X, from.Dx(), to.Min.X, to.Dx()), mapCoordinate(p.Y, from.Min.Y, from.Dy(), to.Min.Y, to.Dy())}
		}
	}
	return mapped
}

// A Handle is a draggable corner of a selection. Corner identifies it: each coordinate is
// -1 for the left or the top, and 1 for the right or the bottom.
type Handle struct{ Position, Corner image.Point }

// BottomRight is the Corner of the handle that the arrow keys move.
var BottomRight = image.Pt(1, 1)

// Handles returns the four corners of an area, or the two ends of a range of words. bounds
// is the bounding box of the selection's coverage.
func (c Selection) Handles(bounds image.Rectangle) []Handle {
	switch {
	case len(c.Shape) == 0:
		return nil
	case c.Granularity != Pixels:
		first, last := c.Shape[0].Path.Bounds(bounds), c.Shape[len(c.Shape)-1].Path.Bounds(bounds)
		return []Handle{{first.Min, image.Pt(-1, -1)}, {last.Max, BottomRight}}
	}
	return []Handle{
		{bounds.Min, image.Pt(-1, -1)},
		{image.Pt(bounds.Max.X, bounds.Min.Y), image.Pt(1, -1)},
		{image.Pt(bounds.Min.X, bounds.Max.Y), image.Pt(-1, 1)},
		{bounds.Max, BottomRight},
	}
}

// MoveRect moves one corner of r by delta, and keeps the result within limits. corner is
// as in [Handle]; the zero value moves all of r.
func MoveRect(r image.Rectangle, corner, delta image.Point, limits image.Rectangle) image.Rectangle {
	if corner == (image.Point{}) {
		return ClampRect(r.Add(delta), limits)
	}
	if corner.X < 0 {
		r.Min.X = min(r.Min.X+delta.X, r.Max.X-minSideLength)
	} else {
		r.Max.X = max(r.Max.X+delta.X, r.Min.X+minSideLength)
	}
	if corner.Y < 0 {
		r.Min.Y = min(r.Min.Y+delta.Y, r.Max.Y-minSideLength)
	} else {
		r.Max.Y = max(r.Max.Y+delta.Y, r.Min.Y+minSideLength)
	}
	return r.Intersect(limits)
}

// ClampRect translates r by the minimum distance into limits. If r is larger than limits,
// its top left corner is inside.
func ClampRect(r, limits image.Rectangle) image.Rectangle {
	topLeft := image.Pt(max(min(r.Min.X, limits.Max.X-r.Dx()), limits.Min.X), max(min(r.Min.Y, limits.Max.Y-r.Dy()), limits.Min.Y))
	return r.Add(topLeft.Sub(r.Min))
}
