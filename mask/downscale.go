package mask

import (
	"image"
	"math"
)

// The limits of a selection's size. Codex resizes a larger image itself, slowly and with antialiased edges.
const (
	maxSide = 6000
	// MaxPixels is the maximum number of pixels in a [Selection].
	MaxPixels = 10_000_000
)

// downscale reduces a masked image to maxSide and MaxPixels. A general scaler would
// antialias the lasso's edge: here each output pixel takes its alpha from the source pixel
// at its center, and its color from the alpha-weighted average of the source pixels that
// it overlaps.
func downscale(src *image.NRGBA) *image.NRGBA {
	width, height := float64(src.Rect.Dx()), float64(src.Rect.Dy())
	ratio := max(max(width, height)/maxSide, math.Sqrt(width*height/MaxPixels))
	if ratio <= 1 {
		return src
	}
	const epsilon = 1e-9 // prevents a side that equals the limit from being truncated by one pixel
	dst := image.NewNRGBA(image.Rect(0, 0, max(1, int(width/ratio+epsilon)), max(1, int(height/ratio+epsilon))))
	columns, rows := computeKernels(src.Rect.Dx(), dst.Rect.Dx()), computeKernels(src.Rect.Dy(), dst.Rect.Dy())

	ParallelRows(len(rows), func(top, bottom int) {
		sums := make([][4]float32, src.Rect.Dx())
		for y := top; y < bottom; y++ {
			clear(sums)
			for i, weight := range rows[y].weights {
				accumulateRow(sums, Row(src, rows[y].first+i), weight)
			}
			centerRow, out := Row(src, rows[y].center), Row(dst, y)
			for x, column := range columns {
				if alpha := centerRow[4*column.center+3]; alpha != 0 {
					*(*[4]byte)(out[4*x:]) = column.average(sums, alpha)
				}
			}
		}
	})
	return dst
}

func accumulateRow(sums [][4]float32, row []byte, weight float32) {
	for x := range sums {
		p, sum := row[4*x:4*x+4], &sums[x]
		w := weight * float32(p[3])
		sum[0] += w * float32(p[0])
		sum[1] += w * float32(p[1])
		sum[2] += w * float32(p[2])
		sum[3] += w
	}
}

// A kernel holds, for one axis, the range and weights of the source pixels that one output pixel overlaps.
type kernel struct {
	first, center int
	weights       []float32
}

func computeKernels(sourceLength, targetLength int) []kernel {
	ratio := float64(sourceLength) / float64(targetLength)
	kernels := make([]kernel, targetLength)
	for i := range kernels {
		start, end := float64(i)*ratio, min(float64(i+1)*ratio, float64(sourceLength))
		kernels[i] = kernel{first: int(start), center: int((start + end) / 2)}
		for p := math.Floor(start); p < end; p++ {
			kernels[i].weights = append(kernels[i].weights, float32(min(p+1, end)-max(p, start)))
		}
	}
	return kernels
}

func (k kernel) average(sums [][4]float32, alpha byte) [4]byte {
	var r, g, b, total float32
	for i, weight := range k.weights {
		sum := &sums[k.first+i]
		r, g, b, total = r+weight*sum[0], g+weight*sum[1], b+weight*sum[2], total+weight*sum[3]
	}
	return [4]byte{byte(r/total + 0.5), byte(g/total + 0.5), byte(b/total + 0.5), alpha}
}
