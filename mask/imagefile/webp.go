package imagefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"slices"

	"golang.org/x/image/riff"
	"golang.org/x/image/webp"
)

// Constants of the container, https://developers.google.com/speed/webp/docs/riff_container.
const (
	webpFlagsOffset      = 20 // of the VP8X chunk, which comes first if there is one
	webpAnimationFlag    = 1 << 1
	webpAlphaFlag        = 1 << 4
	webpFrameHeaderBytes = 16
)

func decodeWebP(data []byte) (image.Image, error) {
	if string(data[12:16]) == "VP8X" && data[webpFlagsOffset]&webpAnimationFlag != 0 {
		return decodeFirstFrame(data)
	}
	return decodeStill(data)
}

func decodeStill(data []byte) (image.Image, error) {
	pixels, err := webp.Decode(bytes.NewReader(data))
	switch lossy := pixels.(type) {
	case *image.YCbCr:
		toFullRange(lossy)
	case *image.NYCbCrA:
		toFullRange(&lossy.YCbCr)
	}
	return pixels, err
}

// decodeFirstFrame rewraps an animation's first frame as a still WebP file and decodes
// that, since x/image/webp does not decode animations.
func decodeFirstFrame(data []byte) (image.Image, error) {
	canvas, err := webp.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	frame, err := findFirstFrame(data)
	if err != nil {
		return nil, err
	}
	readUint24 := func(i int) int { return int(binary.LittleEndian.Uint32(frame[3*i:]) & 0xffffff) }
	corner := image.Pt(2*readUint24(0), 2*readUint24(1))
	frameBounds := image.Rect(0, 0, readUint24(2)+1, readUint24(3)+1).Add(corner)
	if !frameBounds.In(image.Rect(0, 0, canvas.Width, canvas.Height)) {
		return nil, errors.New("its first frame is not on its canvas")
	}

	size, chunks := frame[6:12], frame[webpFrameHeaderBytes:]
	var flags byte
	if bytes.HasPrefix(chunks, []byte("ALPH")) {
		flags = webpAlphaFlag
	}
	still := slices.Concat([]byte("RIFF....WEBPVP8X\x0a\x00\x00\x00"), []byte{flags, 0, 0, 0}, size, chunks)
	binary.LittleEndian.PutUint32(still[4:], uint32(len(still)-8))
	pixels, err := decodeStill(still)
	if err != nil {
		return nil, err
	}
	positioned := toNRGBA(pixels, pixels.Bounds())
	positioned.Rect = frameBounds
	return positioned, nil
}

func findFirstFrame(data []byte) ([]byte, error) {
	_, chunks, err := riff.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	for {
		name, length, chunk, err := chunks.Next()
		if err != nil {
			return nil, err
		}
		if string(name[:]) != "ANMF" {
			continue
		}
		if length < webpFrameHeaderBytes || int(length) > len(data) {
			return nil, io.ErrUnexpectedEOF
		}
		frame := make([]byte, length)
		_, err = io.ReadFull(chunk, frame)
		return frame, err
	}
}

// toFullRange expands the levels of a lossy WebP, which would otherwise have low contrast:
// it stores limited range (16 to 235), and image.YCbCr assumes JPEG's 0 to 255.
func toFullRange(m *image.YCbCr) {
	rescalePlane := func(plane []byte, from, to, levels int) {
		for i, v := range plane {
			plane[i] = byte(min(max(((int(v)-from)*255+to*levels+levels/2)/levels, 0), 255))
		}
	}
	rescalePlane(m.Y, 16, 0, 219)
	rescalePlane(m.Cb, 128, 128, 224)
	rescalePlane(m.Cr, 128, 128, 224)
}
