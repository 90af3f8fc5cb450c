package mask

import "image"

// An Image is a [Source] whose pixels are in memory.
type Image struct{ *image.NRGBA }

// Copy returns a new image of area.
func (m *Image) Copy(area image.Rectangle) (*image.NRGBA, error) {
	out := image.NewNRGBA(area)
	for y := range area.Dy() {
		copy(Row(out, y), m.Pix[m.PixOffset(area.Min.X, area.Min.Y+y):])
	}
	return out, nil
}
