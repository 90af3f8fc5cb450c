// Package libheif is the decoder process that package heif starts in a sandbox. It loads
// libheif with dlopen and declares the ABI itself, so Scope builds and starts without that
// library or its header.
package libheif

// #cgo LDFLAGS: -ldl
// #include <stdlib.h>
// #include "decode.h"
import "C"

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"
	"unsafe"

	"scope/mask/heif"
)

// Main decodes the standard input as package heif describes, and returns the exit status.
func Main(args []string) int {
	data, err := io.ReadAll(os.Stdin)
	if err != nil {
		return reportFailure(heif.StatusBadFile, err.Error())
	}
	decodePixels := slices.Contains(args, heif.ModePixels)
	var img C.struct_decoded_image
	// The process exits after this function, so nothing is freed.
	switch C.decode_image(C.CBytes(data), C.size_t(len(data)), C.bool(decodePixels), &img) {
	case C.NO_LIBRARY:
		return reportFailure(heif.StatusNoLibrary, C.GoString(img.error_message))
	case C.NO_CODEC:
		return reportFailure(heif.StatusNoCodec, C.GoString(img.error_message))
	case C.BAD_FILE:
		return reportFailure(heif.StatusBadFile, C.GoString(img.error_message))
	}

	width, height, stride := int(img.width), int(img.height), int(img.stride)
	out := bufio.NewWriterSize(os.Stdout, 64<<10) // keeps its first error for Flush
	_, _ = fmt.Fprintln(out, width, height)
	if decodePixels {
		pixels := unsafe.Slice((*byte)(img.pixels), stride*height)
		for y := range height {
			row := pixels[y*stride:][:4*width]
			if img.premultiplied {
				unpremultiplyRow(row)
			}
			_, _ = out.Write(row)
		}
	}
	if err := out.Flush(); err != nil {
		return reportFailure(heif.StatusBadFile, err.Error())
	}
	return 0
}

// unpremultiplyRow converts a row of RGBA pixels from premultiplied to straight alpha.
func unpremultiplyRow(row []byte) {
	for pixel := range slices.Chunk(row, 4) {
		alpha := max(1, int(pixel[3]))
		for i := range 3 {
			pixel[i] = byte(min(255, (255*int(pixel[i])+alpha/2)/alpha))
		}
	}
}

func reportFailure(status int, reason string) int {
	fmt.Fprintln(os.Stderr, reason)
	return status
}
