package imagefile

import (
	"image"
	"math"
	"slices"
	"sync"

	"scope/mask"
)

// backgroundLumas are the grays that can replace transparency, in order of preference.
var backgroundLumas = []byte{0xff, 0x00, 0x80, 0xc0}

// flatten composites img onto a gray. It calls getBackground only if img is not opaque.
func flatten(img *image.NRGBA, getBackground func() byte) {
	mask.ParallelRows(img.Rect.Dy(), func(top, bottom int) {
		for y := top; y < bottom; y++ {
			if pixels := mask.Row(img, y); !mask.IsOpaqueRow(pixels) {
				compositeRow(pixels, getBackground())
			}
		}
	})
}

func compositeRow(pixels []byte, background byte) {
	for pixel := range slices.Chunk(pixels, 4) {
		alpha := int(pixel[3])
		for i := range 3 {
			pixel[i] = byte((alpha*int(pixel[i]) + (0xff-alpha)*int(background) + 0x7f) / 0xff)
		}
		pixel[3] = 0xff
	}
}

// chooseBackground returns the gray that contrasts best with src. A pixel's
// cost falls exponentially with its contrast, so that a little text that would
// be invisible outweighs much text that is only less distinct.
func chooseBackground(src image.Image) byte {
	const halvingContrast = 4 // in luma levels
	histogram := computeLumaHistogram(src)
	costs := make([]float64, len(backgroundLumas))
	for i, background := range backgroundLumas {
		for luma, weight := range histogram {
			costs[i] += float64(weight) * math.Exp2(-math.Abs(float64(luma-int(background)))/halvingContrast)
		}
	}
	return backgroundLumas[slices.Index(costs, slices.Min(costs))]
}

// computeLumaHistogram weights each pixel by its alpha. Pixels at an edge of
// transparency count most, since only they touch the background.
func computeLumaHistogram(src image.Image) (histogram [256]int64) {
	const edgeFactor = 256
	bounds := src.Bounds()
	var mu sync.Mutex
	mask.ParallelRows(bounds.Dy(), func(top, bottom int) {
		var partial [256]int64
		line := image.NewNRGBA(image.Rect(0, 0, bounds.Dx(), 1))
		pixels := line.Pix
		for y := bounds.Min.Y + top; y < bounds.Min.Y+bottom; y++ {
			line.Rect = image.Rect(bounds.Min.X, y, bounds.Max.X, y+1)
			convertRect(line, src, line.Rect)
			for i := 0; i < len(pixels); i += 4 {
				weight := int64(pixels[i+3])
				if pixels[max(i-1, 3)]&pixels[i+3]&pixels[min(i+7, len(pixels)-1)] != 0xff { // the left, own and right alpha
					weight *= edgeFactor
				}
				partial[(77*int(pixels[i])+150*int(pixels[i+1])+29*int(pixels[i+2]))>>8] += weight
			}
		}
		mu.Lock()
		defer mu.Unlock()
		for luma, weight := range partial {
			histogram[luma] += weight
		}
	})
	return histogram
}
