package imagefile

import (
	"bytes"
	"errors"
	"image"
	"image/color"

	// Each import registers a format with image.Decode.
	_ "image/gif"
	_ "image/jpeg"
	_ "image/png"

	// These register formats too.
	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"

	"github.com/bep/imagemeta"

	"scope/mask/orientation"
)

// A fileHeader holds the metadata of a file, and the function that decodes its pixels.
type fileHeader struct {
	format    string
	size      image.Point // as stored
	transform orientation.Transform
	// bytesPerPixel is the peak memory use of decode.
	bytesPerPixel int
	decode        func() (image.Image, error)
}

func parseHeader(data []byte, heif HEIFDecoder) (fileHeader, error) {
	if isHEIF(data) {
		return parseHEIFHeader(data, heif)
	}
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if errors.Is(err, image.ErrFormat) {
		return fileHeader{}, errors.New("this is not a PNG, JPEG, WebP, HEIC, AVIF, BMP, TIFF or GIF picture; convert it to one of those")
	}
	if err != nil {
		return fileHeader{}, newDecodeError(format, err)
	}
	tags := readTags(data, format)
	return fileHeader{
		format:        format,
		size:          image.Pt(config.Width, config.Height),
		transform:     orientation.FromEXIF(tags.orientation),
		bytesPerPixel: getBytesPerPixel(config.ColorModel) * estimateMemoryFactor(data, format),
		decode: func() (image.Image, error) {
			pixels, err := decodePixels(data, format, tags)
			if err != nil {
				return nil, newDecodeError(format, err)
			}
			return pixels, nil
		},
	}, nil
}

func decodePixels(data []byte, format string, tags tiffTags) (image.Image, error) {
	if format == "webp" {
		return decodeWebP(data)
	}
	pixels, _, err := image.Decode(bytes.NewReader(data))
	if gray, ok := pixels.(*image.Gray); ok && format == "tiff" && tags.isInvertedFax() {
		for i := range gray.Pix {
			gray.Pix[i] ^= 0xff
		}
	}
	return pixels, err
}

func getBytesPerPixel(model color.Model) int {
	if _, ok := model.(color.Palette); ok {
		return 1
	}
	switch model {
	case color.GrayModel:
		return 1
	case color.RGBA64Model, color.NRGBA64Model:
		return 8
	case color.CMYKModel:
		return 8 // image/jpeg holds the planes too
	}
	return 4
}

// estimateMemoryFactor returns a decoder's peak memory use, as a multiple of the decoded image's size.
func estimateMemoryFactor(data []byte, format string) int {
	const pngInterlaceOffset, jpegProgressiveMarker = 28, "\xff\xc2"
	switch {
	case format == "jpeg" && bytes.Contains(data, []byte(jpegProgressiveMarker)):
		return 5 // four bytes for each coefficient
	case format == "tiff":
		return 5 // a strip, which can be the whole image, in a buffer that doubles
	case format == "png" && data[pngInterlaceOffset] != 0, format == "gif", format == "webp":
		return 2
	}
	return 1
}

// tiffTags holds the TIFF tags, which EXIF shares, that affect how an image is displayed.
type tiffTags struct{ orientation, compression, photometric int }

// isInvertedFax reports whether x/image/tiff swaps black and white. It decodes zeros as
// white in CCITT fax data, regardless of PhotometricInterpretation.
func (t tiffTags) isInvertedFax() bool {
	const group3, group4, blackIsZero = 3, 4, 1
	return (t.compression == group3 || t.compression == group4) && t.photometric == blackIsZero
}

// readTags returns the tags of data. It ignores malformed metadata, as a viewer does.
func readTags(data []byte, format string) (t tiffTags) {
	kind, ok := map[string]imagemeta.ImageFormat{
		"jpeg": imagemeta.JPEG, "png": imagemeta.PNG, "tiff": imagemeta.TIFF, "webp": imagemeta.WebP,
	}[format]
	if !ok {
		return t
	}
	fields := map[string]*int{"Orientation": &t.orientation, "Compression": &t.compression, "PhotometricInterpretation": &t.photometric}
	_, _ = imagemeta.Decode(imagemeta.Options{
		R:               bytes.NewReader(data),
		ImageFormat:     kind,
		Sources:         imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Namespace == "IFD0" && fields[tag.Tag] != nil },
		HandleTag: func(tag imagemeta.TagInfo) error {
			if value, ok := tag.Value.(uint16); ok {
				*fields[tag.Tag] = int(value)
			}
			return nil
		},
	})
	return t
}
