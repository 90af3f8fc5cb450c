package imagefile

import (
	"errors"
	"image"
	"slices"
)

// heifBytesPerPixel estimates the memory that [HEIFDecoder.Decode] uses, its child process included.
const heifBytesPerPixel = 16

// A HEIFDecoder decodes HEIC and AVIF files; package heif implements it. With a
// nil HEIFDecoder those formats are rejected.
type HEIFDecoder interface {
	// DecodeSize returns the size of the image as displayed, and decodes no pixels.
	DecodeSize(data []byte) (image.Point, error)
	// Decode returns the image, whose size must be the one that DecodeSize returned.
	Decode(data []byte, size image.Point) (*image.NRGBA, error)
}

// An InvalidDataError is a [HEIFDecoder] failure that the file's content caused.
type InvalidDataError string

func (e InvalidDataError) Error() string { return string(e) }

// isHEIF reports whether data starts with the file type box of a HEIC or AVIF file.
func isHEIF(data []byte) bool {
	brands := []string{"heic", "heix", "heim", "heis", "hevc", "hevx", "mif1", "mif2", "msf1", "avif", "avis"}
	return len(data) >= 12 && string(data[4:8]) == "ftyp" && slices.Contains(brands, string(data[8:12]))
}

// parseHEIFHeader ignores the EXIF orientation: libheif applies the container's
// rotation, which the EXIF tag only duplicates.
func parseHEIFHeader(data []byte, heif HEIFDecoder) (fileHeader, error) {
	const format = "HEIC or AVIF"
	if heif == nil {
		return fileHeader{}, errors.New("HEIC and AVIF are not supported for this input")
	}
	wrapError := func(err error) error {
		if _, ok := errors.AsType[InvalidDataError](err); ok {
			return newDecodeError(format, err)
		}
		return err
	}
	size, err := heif.DecodeSize(data)
	if err != nil {
		return fileHeader{}, wrapError(err)
	}
	decode := func() (image.Image, error) {
		pixels, err := heif.Decode(data, size)
		return pixels, wrapError(err)
	}
	return fileHeader{format: format, size: size, bytesPerPixel: heifBytesPerPixel, decode: decode}, nil
}
