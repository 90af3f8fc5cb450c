// Package orientation rotates and reflects pixels from their stored orientation to the
// displayed one, for photos and for monitors.
package orientation

import "image"

// A Transform is one of the eight rotations and reflections of a rectangle: the
// axes are swapped first, and the result is then flipped.
type Transform struct{ Swap, FlipX, FlipY bool }

// FromEXIF returns the transform for an EXIF orientation, or the identity for an unknown value.
func FromEXIF(orientation int) Transform {
	return map[int]Transform{
		2: {FlipX: true},
		3: {FlipX: true, FlipY: true},
		4: {FlipY: true},
		5: {Swap: true},
		6: {Swap: true, FlipX: true},
		7: {Swap: true, FlipX: true, FlipY: true},
		8: {Swap: true, FlipY: true},
	}[orientation]
}

// DisplayedSize returns the size that an image of the size stored has after the transform.
func (t Transform) DisplayedSize(stored image.Point) image.Point {
	if t.Swap {
		return image.Pt(stored.Y, stored.X)
	}
	return stored
}

// StoredRect maps r from displayed coordinates to those of the stored image, whose size is stored.
func (t Transform) StoredRect(r image.Rectangle, stored image.Point) image.Rectangle {
	size := t.DisplayedSize(stored)
	if t.FlipX {
		r.Min.X, r.Max.X = size.X-r.Max.X, size.X-r.Min.X
	}
	if t.FlipY {
		r.Min.Y, r.Max.Y = size.Y-r.Max.Y, size.Y-r.Min.Y
	}
	return image.Rectangle{Min: t.DisplayedSize(r.Min), Max: t.DisplayedSize(r.Max)}
}

// Apply transforms an image of four-byte pixels, and returns the result and its stride.
// The identity returns pix itself.
func (t Transform) Apply(pix []byte, stride int, stored image.Point) ([]byte, int) {
	if t == (Transform{}) {
		return pix, stride
	}
	size := t.DisplayedSize(stored)
	start, stepX, stepY := 0, 4, stride
	if t.Swap {
		stepX, stepY = stepY, stepX
	}
	if t.FlipX {
		start, stepX = start+(size.X-1)*stepX, -stepX
	}
	if t.FlipY {
		start, stepY = start+(size.Y-1)*stepY, -stepY
	}
	transformed := make([]byte, 4*size.X*size.Y)
	const stripWidth = 64 // columns per pass, so that a transposition reads from the CPU cache
	for left := 0; left < size.X; left += stripWidth {
		for y := range size.Y {
			from, to := start+y*stepY+left*stepX, 4*(y*size.X+left)
			for range min(stripWidth, size.X-left) {
				*(*[4]byte)(transformed[to:]) = [4]byte(pix[from:])
				from, to = from+stepX, to+4
			}
		}
	}
	return transformed, 4 * size.X
}
