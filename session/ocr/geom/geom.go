// Package geom provides the arithmetic on rectangles and intervals that the OCR stages share.
package geom

import "image"

// An Interval is the coordinates Start <= x < End on one axis.
type Interval struct{ Start, End int }

// Length returns End - Start.
func (i Interval) Length() int { return i.End - i.Start }

// Abs returns the absolute value of n.
func Abs(n int) int { return max(n, -n) }

// Ratio returns numerator / denominator, for comparison with a named
// threshold. The division is correctly rounded, so Ratio(10, 6) equals the
// constant 5.0 / 3. Ratio(0, 0) is NaN, for which every comparison is false.
func Ratio(numerator, denominator int) float64 { return float64(numerator) / float64(denominator) }

// Area returns the number of pixels in box.
func Area(box image.Rectangle) int { return box.Dx() * box.Dy() }

// OverlapX returns the width that a and b share. It is negative if there is a gap between them.
func OverlapX(a, b image.Rectangle) int { return min(a.Max.X, b.Max.X) - max(a.Min.X, b.Min.X) }

// OverlapY returns the height that a and b share. It is negative if there is a gap between them.
func OverlapY(a, b image.Rectangle) int { return min(a.Max.Y, b.Max.Y) - max(a.Min.Y, b.Min.Y) }

// GapX returns the horizontal distance between a and b. It is negative if they overlap on that axis.
func GapX(a, b image.Rectangle) int { return -OverlapX(a, b) }

// GapY returns the vertical distance between a and b. It is negative if they overlap on that axis.
func GapY(a, b image.Rectangle) int { return -OverlapY(a, b) }

// Gap returns the larger of GapX and GapY.
func Gap(a, b image.Rectangle) int { return max(GapX(a, b), GapY(a, b)) }

// FractionInside returns the fraction of the area of box that is inside container, from 0 to 1.
func FractionInside(box, container image.Rectangle) float64 {
	return Ratio(Area(box.Intersect(container)), max(Area(box), 1))
}

// InSameRow reports whether a and b overlap vertically by more than half the height of the shorter one.
func InSameRow(a, b image.Rectangle) bool { return 2*OverlapY(a, b) > min(a.Dy(), b.Dy()) }

// HaveSimilarHeight reports whether a and b could bound text in one font size.
// Ascenders and descenders make one line up to 5/3 as tall as another.
func HaveSimilarHeight(a, b image.Rectangle) bool {
	return 3*max(a.Dy(), b.Dy()) <= 5*min(a.Dy(), b.Dy())
}

// Transpose swaps the axes of box, so that code for rows can process columns.
func Transpose(box image.Rectangle) image.Rectangle {
	return image.Rect(box.Min.Y, box.Min.X, box.Max.Y, box.Max.X)
}

// PixelRect returns the 1x1 rectangle at point.
func PixelRect(point image.Point) image.Rectangle {
	return image.Rectangle{Min: point, Max: point.Add(image.Pt(1, 1))}
}

// ScaleRect multiplies the coordinates of box by factor.
func ScaleRect(box image.Rectangle, factor int) image.Rectangle {
	return image.Rectangle{Min: box.Min.Mul(factor), Max: box.Max.Mul(factor)}
}

// PadRect grows box by padding.X on the left and right, and by padding.Y on the top and bottom.
func PadRect(box image.Rectangle, padding image.Point) image.Rectangle {
	return image.Rectangle{Min: box.Min.Sub(padding), Max: box.Max.Add(padding)}
}
