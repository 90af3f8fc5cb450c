// Package mask turns an image and a lasso into the only pixels that may leave the machine.
//
// [Apply] is the only constructor of a [Selection], and nothing else can be sent, so an
// unmasked image cannot reach a search. A selection is cropped to the lasso's bounding
// box. Every pixel outside the lasso is 0,0,0,0, the edge is not antialiased, and its PNG
// has no metadata.
//
// The package does no I/O, starts no process and imports only package lasso of this
// module. Package imagefile decodes files, and package guard checks a selection's content.
package mask

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"runtime"
	"slices"
	"sync"

	"scope/lasso"
)

// A Source is an image to select from: a screenshot or an image file.
type Source interface {
	Bounds() image.Rectangle
	// Copy returns a new image of the area, which lies within Bounds.
	Copy(area image.Rectangle) (*image.NRGBA, error)
}

// A Selection is a masked image. It is immutable, and safe for concurrent use. The zero
// value is empty and cannot be sent.
type Selection struct {
	coverage lasso.Coverage
	pixels   *image.NRGBA
	png      func() []byte
}

// Apply selects the pixels of source that coverage covers. A result larger than 6,000
// pixels a side or 10 megapixels is downscaled after masking.
func Apply(source Source, coverage lasso.Coverage) (Selection, error) {
	if coverage.Bounds.Empty() || !coverage.Bounds.In(source.Bounds()) {
		return Selection{}, fmt.Errorf("bug: the lasso %v is outside the image bounds %v", coverage.Bounds, source.Bounds())
	}
	area := coverage.Bounds
	pixels, err := source.Copy(area)
	if err != nil {
		return Selection{}, err
	}
	if pixels.Rect.Size() != area.Size() {
		return Selection{}, fmt.Errorf("bug: copied %v of the image, expected %v", pixels.Rect, area)
	}
	pixels.Rect = image.Rectangle{Max: area.Size()}

	ParallelRows(area.Dy(), func(top, bottom int) {
		for y := top; y < bottom; y++ {
			maskRow(Row(pixels, y), coverage.Row(area.Min.Y+y), area.Min.X)
		}
	})
	return newSelection(coverage, downscale(pixels)), nil
}

func newSelection(coverage lasso.Coverage, pixels *image.NRGBA) Selection {
	return Selection{coverage, pixels, sync.OnceValue(func() []byte { return encodePNG(pixels) })}
}

// maskRow zeroes the pixels of row outside spans, and the color of the fully transparent
// pixels inside them. left is the x coordinate of the first pixel of row.
func maskRow(row []byte, spans []lasso.Span, left int) {
	offset := 0
	for _, span := range spans {
		from, to := 4*(span.From-left), 4*(span.To-left)
		clear(row[offset:from])
		if !IsOpaqueRow(row[from:to]) {
			for i := from; i < to; i += 4 {
				if row[i+3] == 0 {
					clear(row[i : i+3])
				}
			}
		}
		offset = to
	}
	clear(row[offset:])
}

// Coverage returns the pixels of the source image that s contains.
func (s Selection) Coverage() lasso.Coverage { return s.coverage }

// Image returns a copy of the pixels that PNG encodes, with the origin at 0,0.
func (s Selection) Image() *image.NRGBA {
	if s.pixels == nil {
		return &image.NRGBA{}
	}
	return &image.NRGBA{Pix: slices.Clone(s.pixels.Pix), Stride: s.pixels.Stride, Rect: s.pixels.Rect}
}

// View returns a read-only view of the pixels, without the copy that Image makes.
func (s Selection) View() image.Image { return readOnlyImage{s.pixels} }

type readOnlyImage struct{ image.RGBA64Image }

// PNG returns the file that a search sends. It is encoded on the first call.
func (s Selection) PNG() ([]byte, error) {
	if s.pixels == nil {
		return nil, errors.New("bug: the selection did not come from mask.Apply")
	}
	return slices.Clone(s.png()), nil
}

// Erase returns a copy of s in which boxes, given in the source image's coordinates, are 0,0,0,0.
func (s Selection) Erase(boxes ...image.Rectangle) Selection {
	if s.pixels == nil || len(boxes) == 0 {
		return s
	}
	pixels := s.Image()
	for _, box := range boxes {
		box = s.scaleBox(box).Intersect(pixels.Rect)
		for y := box.Min.Y; y < box.Max.Y; y++ {
			clear(Row(pixels, y)[4*box.Min.X : 4*box.Max.X])
		}
	}
	return newSelection(s.coverage.Without(boxes...), pixels)
}

// scaleBox maps box from the source image's coordinates to the selection's. It rounds
// outward, to include every downscaled pixel to which box contributed.
func (s Selection) scaleBox(box image.Rectangle) image.Rectangle {
	area := s.coverage.Bounds
	from, to := area.Size(), s.pixels.Rect.Size()
	box = box.Intersect(area).Sub(area.Min)
	if box.Empty() {
		return image.Rectangle{}
	}
	return image.Rect(
		box.Min.X*to.X/from.X, box.Min.Y*to.Y/from.Y,
		(box.Max.X*to.X+from.X-1)/from.X, (box.Max.Y*to.Y+from.Y-1)/from.Y,
	)
}

// Row returns the bytes of row y of img, counted from the top of img.Rect.
func Row(img *image.NRGBA, y int) []byte { return img.Pix[y*img.Stride:][:4*img.Rect.Dx()] }

// ParallelRows splits [0, rowCount) into one band per CPU, calls processRows on the bands
// concurrently, and waits for the calls to return.
func ParallelRows(rowCount int, processRows func(top, bottom int)) {
	bandCount := min(runtime.GOMAXPROCS(0), rowCount)
	var wg sync.WaitGroup
	for i := range bandCount {
		wg.Go(func() { processRows(i*rowCount/bandCount, (i+1)*rowCount/bandCount) })
	}
	wg.Wait()
}

// IsOpaqueRow reports whether every pixel of an NRGBA row has full alpha. It tests four
// pixels at a time, which image.NRGBA.Opaque does not.
func IsOpaqueRow(pixels []byte) bool {
	const alphaBits = 0xff000000_ff000000
	for ; len(pixels) >= 16; pixels = pixels[16:] {
		if binary.LittleEndian.Uint64(pixels)&binary.LittleEndian.Uint64(pixels[8:])&alphaBits != alphaBits {
			return false
		}
	}
	for ; len(pixels) >= 4; pixels = pixels[4:] {
		if pixels[3] != 0xff {
			return false
		}
	}
	return true
}
