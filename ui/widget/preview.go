package widget

import (
	"image"

	"github.com/fogleman/gg"
	"golang.org/x/image/draw"
)

const (
	checkerSize = 6 // logical pixels
	// maxSamples bounds the pixel count of the 4x intermediate image. The 2x one has no bound.
	maxSamples = 1 << 20
)

// RenderPreview returns img downscaled to fit maxSize, over a checkerboard that shows
// which pixels are transparent. displayScale is the monitor's scale factor.
func RenderPreview(img image.Image, maxSize image.Point, displayScale int) *image.NRGBA {
	sourceSize := img.Bounds().Size()
	scale := min(1, float64(maxSize.X)/float64(sourceSize.X), float64(maxSize.Y)/float64(sourceSize.Y))
	size := image.Pt(max(1, int(float64(sourceSize.X)*scale)), max(1, int(float64(sourceSize.Y)*scale)))

	squareSize := float64(checkerSize * displayScale)
	pattern := gg.NewContext(2*int(squareSize), 2*int(squareSize))
	pattern.SetRGB(0.95, 0.95, 0.96)
	pattern.Clear()
	pattern.SetRGB(0.86, 0.87, 0.89)
	pattern.DrawRectangle(0, 0, squareSize, squareSize)
	pattern.DrawRectangle(squareSize, squareSize, squareSize, squareSize)
	pattern.Fill()

	preview := image.NewRGBA(image.Rectangle{Max: size})
	nrgba, ok := img.(*image.NRGBA)
	if !ok || !nrgba.Opaque() {
		painter := gg.NewContextForRGBA(preview)
		painter.SetFillStyle(gg.NewSurfacePattern(pattern.Image(), gg.RepeatBoth))
		painter.DrawRectangle(0, 0, float64(size.X), float64(size.Y))
		painter.Fill()
	}
	source := img
	for _, factor := range []int{4, 2} { // repeated bilinear scaling is faster than one high-quality filter
		step := image.Rectangle{Max: size.Mul(factor)}
		if step.Dx() < sourceSize.X && (factor == 2 || step.Dx()*step.Dy() <= maxSamples) {
			smaller := image.NewRGBA(step)
			draw.ApproxBiLinear.Scale(smaller, step, source, source.Bounds(), draw.Src, nil)
			source = smaller
		}
	}
	draw.ApproxBiLinear.Scale(preview, preview.Rect, source, source.Bounds(), draw.Over, nil)
	return (*image.NRGBA)(preview) // opaque, so RGBA and NRGBA have the same bytes
}
