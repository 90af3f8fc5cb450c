// Package imagefile decodes image files into a [mask.Source], within limits on
// file size, pixel count and memory. It starts no process: the caller supplies
// the [HEIFDecoder].
package imagefile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"

	"scope/mask"
	"scope/mask/orientation"
)

// The limits of an image file. Its size in pixels is checked from the header, before decoding.
const (
	maxFileBytes  = 256 << 20
	maxFilePixels = 128_000_000
	maxFileSide   = 65_535
)

var errFileTooLarge = errors.New("the file is larger than the limit of 256 MiB; scale it down or crop it first")

// A File is an image file, oriented as a viewer displays it. Its pixels are decoded once,
// by the first Copy. It is safe for concurrent use.
//
// Its transparency is flattened onto one gray that contrasts with the content, so the
// overlay, OCR and the mask all get the same opaque pixels.
type File struct {
	storedSize image.Point
	transform  orientation.Transform
	pixels     func() (image.Image, error)
	// background returns the gray's luma. It requires that pixels has succeeded.
	background func() byte
}

// Open reads the image file at path, or standard input if path is "-". heif may be nil.
func Open(path string, heif HEIFDecoder) (*File, error) {
	if path == "-" {
		return Read(os.Stdin, heif)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, newReadError(err)
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, newReadError(err)
	}
	if info.Size() > maxFileBytes {
		return nil, errFileTooLarge
	}
	return readFile(f, int(info.Size()), heif)
}

// Load is [Open], but decodes the whole file at once.
func Load(path string, heif HEIFDecoder) (*mask.Image, error) {
	file, err := Open(path, heif)
	if err != nil {
		return nil, err
	}
	pixels, err := file.Copy(file.Bounds())
	if err != nil {
		return nil, err
	}
	return &mask.Image{NRGBA: pixels}, nil
}

// Read reads a PNG, JPEG, WebP, HEIC, AVIF, BMP, TIFF or GIF file, and detects the format
// from the content. Of an animation it reads the first frame. heif may be nil.
func Read(r io.Reader, heif HEIFDecoder) (*File, error) { return readFile(r, 0, heif) }

func readFile(r io.Reader, expectedBytes int, heif HEIFDecoder) (*File, error) {
	data, err := readAll(r, expectedBytes)
	if err != nil {
		return nil, err
	}
	if len(data) == 0 {
		return nil, errors.New("the picture file is empty; save it again")
	}
	header, err := parseHeader(data, heif)
	if err != nil {
		return nil, err
	}
	if err := checkSize(header); err != nil {
		return nil, err
	}
	pixels := sync.OnceValues(func() (image.Image, error) {
		if err := checkMemory(header.bytesPerPixel * header.size.X * header.size.Y); err != nil {
			return nil, err
		}
		return header.decode()
	})
	background := sync.OnceValue(func() byte {
		decoded, _ := pixels()
		return chooseBackground(decoded)
	})
	return &File{storedSize: header.size, transform: header.transform, pixels: pixels, background: background}, nil
}

// readAll is io.ReadAll, limited to maxFileBytes and to the available memory. expectedBytes is a capacity hint.
func readAll(r io.Reader, expectedBytes int) ([]byte, error) {
	r = io.LimitReader(r, maxFileBytes+1)
	var data []byte
	for {
		if len(data) == cap(data) {
			extraBytes := max(expectedBytes, len(data)) + bytes.MinRead
			if err := checkMemory(len(data) + extraBytes); err != nil {
				return nil, err
			}
			data = slices.Grow(data, extraBytes)
		}
		n, err := r.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		switch {
		case len(data) > maxFileBytes:
			return nil, errFileTooLarge
		case errors.Is(err, io.EOF):
			return data, nil
		case err != nil:
			return nil, newReadError(err)
		}
	}
}

func checkSize(header fileHeader) error {
	const tooLarge = "the picture is %dx%d, over the limit of %s; scale it down or crop it first"
	width, height := header.size.X, header.size.Y
	switch {
	case width <= 0 || height <= 0:
		return newDecodeError(header.format, errors.New("it has no pixels"))
	case max(width, height) > maxFileSide:
		return fmt.Errorf(tooLarge, width, height, "65,535 pixels a side")
	case width*height > maxFilePixels:
		return fmt.Errorf(tooLarge, width, height, "128 megapixels")
	}
	return nil
}

func newReadError(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read %q: %w; check the path", pathErr.Path, pathErr.Err)
	}
	return fmt.Errorf("cannot read the picture: %w", err)
}

func newDecodeError(format string, err error) error {
	return fmt.Errorf("the %s file is cut short, damaged or of an unsupported kind (%w); save it again as a PNG", format, err)
}

// Bounds returns the image's bounds as displayed.
func (f *File) Bounds() image.Rectangle {
	return image.Rectangle{Max: f.transform.DisplayedSize(f.storedSize)}
}

// Copy returns a new, opaque image of area, which is in displayed coordinates.
func (f *File) Copy(area image.Rectangle) (*image.NRGBA, error) {
	pixels, err := f.pixels()
	if err != nil {
		return nil, err
	}
	if err := checkMemory(f.estimateCopyBytes(area)); err != nil {
		return nil, err
	}
	stored := toNRGBA(pixels, f.transform.StoredRect(area, f.storedSize))
	flatten(stored, f.background)
	pix, stride := f.transform.Apply(stored.Pix, stored.Stride, stored.Rect.Size())
	return &image.NRGBA{Pix: pix, Stride: stride, Rect: area}, nil
}

// estimateCopyBytes returns the memory needed to copy area and build a [mask.Selection] from it.
func (f *File) estimateCopyBytes(area image.Rectangle) int {
	const selectionCopies = 6 // the downscaled image, the growing deflate blocks, the PNG, and the caller's copy
	pixels := area.Dx() * area.Dy()
	copies := 1
	if f.transform != (orientation.Transform{}) {
		copies = 2
	}
	return 4 * (copies*pixels + selectionCopies*min(pixels, mask.MaxPixels))
}
