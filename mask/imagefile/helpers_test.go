package imagefile

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"

	"scope/mask"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func encodePNG(img image.Image) []byte {
	var data bytes.Buffer
	must(0, (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&data, img))
	return data.Bytes()
}

// newPNGHeader returns the signature and IHDR chunk of a PNG file that declares the given size.
func newPNGHeader(size image.Point) []byte {
	const chunkTypeOffset, widthOffset, heightOffset, checksumOffset = 12, 16, 20, 29
	header := encodePNG(image.NewNRGBA(image.Rect(0, 0, 1, 1)))[:checksumOffset]
	binary.BigEndian.PutUint32(header[widthOffset:], uint32(size.X))
	binary.BigEndian.PutUint32(header[heightOffset:], uint32(size.Y))
	return binary.BigEndian.AppendUint32(header, crc32.ChecksumIEEE(header[chunkTypeOffset:]))
}

func newPNGFile(img image.Image) *File { return must(Read(bytes.NewReader(encodePNG(img)), nil)) }

// decodeSelectionPNG returns the pixels that a search of selection would send.
func decodeSelectionPNG(selection mask.Selection) *image.NRGBA {
	return must(png.Decode(bytes.NewReader(must(selection.PNG())))).(*image.NRGBA)
}
