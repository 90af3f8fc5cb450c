package imgproc

import (
	"image"
	"image/color"

	"scope/session/ocr/geom"
)

// Thresholds for the result of [ColorDistance].
const (
	// EdgeContrast is the minimum distance between two colors that form an edge.
	EdgeContrast = 24
	// MinForegroundContrast is the minimum distance of foreground from background.
	// It keeps normalization from amplifying the noise in an empty cell.
	MinForegroundContrast = 48
)

// ColorDistance returns the perceptual difference of two RGB pixels, from 0 to 255.
func ColorDistance(a, b []byte) int {
	red, green, blue := int(a[0])-int(b[0]), int(a[1])-int(b[1]), int(a[2])-int(b[2])
	return (5*max(red, -red) + 8*max(green, -green) + 3*max(blue, -blue)) / 16
}

// AreSimilarColors reports whether the distance between a and b is below [EdgeContrast].
func AreSimilarColors(a, b color.NRGBA) bool {
	return ColorDistance([]byte{a.R, a.G, a.B}, []byte{b.R, b.G, b.B}) < EdgeContrast
}

// MeasureFlatness returns the fraction of the pixels in line and its [Padding]
// whose color distance from their left neighbor is at most tolerance.
func MeasureFlatness(img *image.NRGBA, line image.Rectangle, tolerance int) float64 {
	area, flatCount := line.Inset(-Padding).Intersect(img.Rect), 0
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := img.Pix[img.PixOffset(area.Min.X, y):][:4*area.Dx()]
		for x := 4; x < len(row); x += 4 {
			if ColorDistance(row[x:], row[x-4:]) <= tolerance {
				flatCount++
			}
		}
	}
	return geom.Ratio(flatCount, max(geom.Area(area), 1))
}

// HasFlatBackground reports whether line is on a solid color, and not on a gradient or a photograph.
func HasFlatBackground(img *image.NRGBA, line image.Rectangle) bool {
	const minFlatness = 0.4
	return MeasureFlatness(img, line, 0) >= minFlatness
}

// A ColorHistogram counts pixels in bins of 2 bits per channel. The zero value is empty.
type ColorHistogram [64]struct{ count, red, green, blue int }

// Add counts pixel.
func (h *ColorHistogram) Add(pixel []byte) {
	bin := &h[pixel[0]>>6<<4|pixel[1]>>6<<2|pixel[2]>>6]
	bin.count++
	bin.red += int(pixel[0])
	bin.green += int(pixel[1])
	bin.blue += int(pixel[2])
}

// DominantColor returns the mean color of the fullest bin, or black if h is empty.
func (h *ColorHistogram) DominantColor() color.NRGBA {
	fullest := h[0]
	for _, bin := range h {
		if bin.count > fullest.count {
			fullest = bin
		}
	}
	average := func(sum int) byte { return byte((sum + fullest.count/2) / max(fullest.count, 1)) }
	return color.NRGBA{R: average(fullest.red), G: average(fullest.green), B: average(fullest.blue), A: 0xff}
}
