package imagefile

import (
	"image"
	"image/color"
	"image/draw"

	"scope/mask"
)

// toNRGBA returns a new image of area of src. Pixels outside src.Bounds are transparent:
// an animation's first frame can be smaller than its canvas.
func toNRGBA(src image.Image, area image.Rectangle) *image.NRGBA {
	out := image.NewNRGBA(area)
	mask.ParallelRows(area.Dy(), func(top, bottom int) {
		band := image.Rect(area.Min.X, area.Min.Y+top, area.Max.X, area.Min.Y+bottom)
		convertRect(out, src, band.Intersect(src.Bounds()))
	})
	return out
}

func convertRect(out *image.NRGBA, src image.Image, band image.Rectangle) {
	if nrgba, ok := src.(*image.NRGBA); ok {
		// Cast both to RGBA, which image/draw copies row by row.
		draw.Draw((*image.RGBA)(out), band, (*image.RGBA)(nrgba), band.Min, draw.Src)
		return
	}
	if isOpaque(src, band) { // the same bytes as RGBA, for which image/draw is fast
		draw.Draw((*image.RGBA)(out), band, src, band.Min, draw.Src)
		return
	}
	for y := band.Min.Y; y < band.Max.Y; y++ {
		for x := band.Min.X; x < band.Max.X; x++ {
			out.SetNRGBA(x, y, toNRGBAColor(src.At(x, y)))
		}
	}
}

func isOpaque(src image.Image, band image.Rectangle) bool {
	croppable, ok := src.(interface {
		SubImage(image.Rectangle) image.Image
	})
	if !ok {
		return false
	}
	part, ok := croppable.SubImage(band).(interface{ Opaque() bool })
	return ok && part.Opaque()
}

// toNRGBAColor converts c. For NRGBA64 it bypasses premultiplied alpha, which loses color
// precision at low alpha.
func toNRGBAColor(c color.Color) color.NRGBA {
	if c, ok := c.(color.NRGBA64); ok {
		return color.NRGBA{R: byte(c.R >> 8), G: byte(c.G >> 8), B: byte(c.B >> 8), A: byte(c.A >> 8)}
	}
	return color.NRGBAModel.Convert(c).(color.NRGBA)
}
