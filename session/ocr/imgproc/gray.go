// Package imgproc provides the pixel operations that the OCR stages share:
// grayscale conversion, scaling, color statistics, connected components and
// foreground extraction.
//
// A foreground mask is an [image.Gray] in which 0 is background and 255 is
// text. A pixel slice starts with the red, green and blue bytes of one pixel.
// Alpha is ignored: screenshots are opaque, and package imagefile flattens files.
package imgproc

import (
	"image"
	"slices"

	"golang.org/x/image/draw"
)

// Scale returns img resized to size with a Catmull-Rom filter, with its origin
// at 0,0. Package draw computes four floating-point channels, which would take
// a fifth of the total OCR time.
func Scale(img *image.Gray, size image.Point) *image.Gray {
	return scaleAndTranspose(scaleAndTranspose(img, size.X), size.Y)
}

// scaleAndTranspose resamples each row of img to length pixels, and stores it as a column.
func scaleAndTranspose(img *image.Gray, length int) *image.Gray {
	const fixedPointOne = 1 << 12
	out := image.NewGray(image.Rect(0, 0, img.Rect.Dy(), length))
	ratio := float64(img.Rect.Dx()) / float64(length)
	kernelScale := max(ratio, 1)
	radius := draw.CatmullRom.Support * kernelScale
	var weights []int
	for i := range length {
		center := (float64(i)+0.5)*ratio - 0.5
		first := max(int(center-radius+1), 0)
		weights = weights[:0]
		for x := first; x < img.Rect.Dx() && float64(x) < center+radius; x++ {
			offset := (float64(x) - center) / kernelScale
			weights = append(weights, int(fixedPointOne*draw.CatmullRom.At(max(offset, -offset))/kernelScale))
		}
		column := out.Pix[i*out.Stride:][:out.Stride]
		for y := range column {
			sum := fixedPointOne / 2
			for x, value := range img.Pix[y*img.Stride+first:][:len(weights)] {
				sum += weights[x] * int(value)
			}
			column[y] = byte(min(max(sum/fixedPointOne, 0), 0xff))
		}
	}
	return out
}

// ToGray returns the luma of area, which must be inside img.
func ToGray(img *image.NRGBA, area image.Rectangle) *image.Gray {
	out := image.NewGray(area)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		source := img.Pix[img.PixOffset(area.Min.X, y):]
		row := out.Pix[out.PixOffset(area.Min.X, y):][:area.Dx()]
		for x := range row {
			row[x] = ToLuma(source[4*x:][:3])
		}
	}
	return out
}

// ToLuma returns the BT.601 luma of pixel.
func ToLuma(pixel []byte) byte {
	return byte((77*int(pixel[0]) + 150*int(pixel[1]) + 29*int(pixel[2])) >> 8)
}

// MeasureContrast returns the maximum minus the minimum of img.Pix, which must not be empty.
func MeasureContrast(img *image.Gray) int { return int(slices.Max(img.Pix) - slices.Min(img.Pix)) }

// Invert inverts img in place.
func Invert(img *image.Gray) {
	for i := range img.Pix {
		img.Pix[i] = ^img.Pix[i]
	}
}

// Crop returns a copy of area. Pixels outside img are 0.
func Crop(img *image.Gray, area image.Rectangle) *image.Gray {
	out := image.NewGray(area)
	overlap := area.Intersect(img.Rect)
	for y := overlap.Min.Y; y < overlap.Max.Y; y++ {
		copy(out.Pix[out.PixOffset(overlap.Min.X, y):], img.Pix[img.PixOffset(overlap.Min.X, y):][:overlap.Dx()])
	}
	return out
}

// ClearRect sets the pixels of img in area to 0.
func ClearRect(img *image.Gray, area image.Rectangle) {
	area = area.Intersect(img.Rect)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		clear(img.Pix[img.PixOffset(area.Min.X, y):][:area.Dx()])
	}
}

// SetBits sets bits in each pixel of img in area.
func SetBits(img *image.Gray, area image.Rectangle, bits byte) {
	area = area.Intersect(img.Rect)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := img.Pix[img.PixOffset(area.Min.X, y):][:area.Dx()]
		for x := range row {
			row[x] |= bits
		}
	}
}
