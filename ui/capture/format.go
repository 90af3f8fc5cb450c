package capture

import (
	"encoding/binary"
	"fmt"
	"image"
	"math/bits"

	"scope/mask/orientation"
)

// A pixelFormat is the size of a little-endian pixel and the bit masks of its channels.
type pixelFormat struct {
	bytesPerPixel                int
	redMask, greenMask, blueMask uint64
}

var (
	xrgb8888    = pixelFormat{4, 0xff << 16, 0xff << 8, 0xff}
	xbgr8888    = pixelFormat{4, 0xff, 0xff << 8, 0xff << 16}
	xrgb2101010 = pixelFormat{4, 0x3ff << 20, 0x3ff << 10, 0x3ff}
	xbgr2101010 = pixelFormat{4, 0x3ff, 0x3ff << 10, 0x3ff << 20}
)

// parseShmFormat converts a value of wl_shm.format. All values but 0 and 1 are DRM fourcc codes.
func parseShmFormat(code uint32) (pixelFormat, error) {
	switch name := string(binary.LittleEndian.AppendUint32(nil, code)); name {
	case "\x00\x00\x00\x00", "\x01\x00\x00\x00":
		return xrgb8888, nil
	case "XB24", "AB24":
		return xbgr8888, nil
	case "RX24", "RA24":
		return pixelFormat{4, 0xff << 24, 0xff << 16, 0xff << 8}, nil
	case "BX24", "BA24":
		return pixelFormat{4, 0xff << 8, 0xff << 16, 0xff << 24}, nil
	case "RG24":
		return pixelFormat{3, 0xff << 16, 0xff << 8, 0xff}, nil
	case "BG24":
		return pixelFormat{3, 0xff, 0xff << 8, 0xff << 16}, nil
	case "XR30", "AR30":
		return xrgb2101010, nil
	case "XB30", "AB30":
		return xbgr2101010, nil
	case "XB48", "AB48":
		return pixelFormat{8, 0xffff, 0xffff << 16, 0xffff << 32}, nil
	case "RG16":
		return pixelFormat{2, 0x1f << 11, 0x3f << 5, 0x1f}, nil
	default:
		return pixelFormat{}, newUnknownFormatError(fmt.Sprintf("%q", name))
	}
}

func newUnknownFormatError(name string) error {
	return fmt.Errorf("the screen's pixel format, %s, is unknown to Scope; set the monitor to 8-bit colour, and please report this", name)
}

// A pixelBuffer holds pixels in the format and orientation in which the display server sent them.
type pixelBuffer struct {
	format    pixelFormat
	size      image.Point
	stride    int
	transform orientation.Transform
	pix       []byte
	free      func() // may be nil
}

func (b pixelBuffer) validate() error {
	const maxSide = 1<<15 - 1 // cairo's limit
	if b.size.X <= 0 || b.size.Y <= 0 || max(b.size.X, b.size.Y, b.stride/16) > maxSide || b.stride < b.size.X*b.format.bytesPerPixel {
		return fmt.Errorf("the display server described an impossible frame: %v with stride %d", b.size, b.stride)
	}
	return nil
}

// toFrame takes ownership of b. An xrgb8888 buffer with no transform is not copied.
func (b pixelBuffer) toFrame(bounds image.Rectangle) Frame {
	f := Frame{Bounds: bounds, Size: b.transform.DisplayedSize(b.size), Pix: b.pix, Stride: b.stride, state: new(releaseState), free: b.free}
	if b.format != xrgb8888 || b.stride%4 != 0 {
		f.Pix, f.Stride = b.convertToXRGB(), 4*b.size.X
	}
	f.Pix, f.Stride = b.transform.Apply(f.Pix, f.Stride, b.size)
	if &f.Pix[0] != &b.pix[0] && b.free != nil {
		b.free()
		f.free = nil
	}
	return f
}

func (b pixelBuffer) convertToXRGB() []byte {
	out := make([]byte, 4*b.size.X*b.size.Y)
	red, green, blue := newColorChannel(b.format.redMask), newColorChannel(b.format.greenMask), newColorChannel(b.format.blueMask)
	row := make([]byte, b.size.X*b.format.bytesPerPixel+8) // padded, so that every pixel loads as eight bytes
	for y := range b.size.Y {
		copy(row[:len(row)-8], b.pix[y*b.stride:])
		dst := out[4*y*b.size.X:][:4*b.size.X]
		if b.format == xbgr8888 {
			swapRedAndBlue(dst, row)
			continue
		}
		for x := range b.size.X {
			p := binary.LittleEndian.Uint64(row[x*b.format.bytesPerPixel:])
			binary.LittleEndian.PutUint32(dst[4*x:], red.extract(p)<<16|green.extract(p)<<8|blue.extract(p))
		}
	}
	return out
}

// swapRedAndBlue converts BGRx to opaque RGBA, or RGBx to opaque BGRA.
func swapRedAndBlue(dst, src []byte) {
	for ; len(dst) >= 4 && len(src) >= 4; dst, src = dst[4:], src[4:] {
		binary.LittleEndian.PutUint32(dst, binary.BigEndian.Uint32(src)>>8|0xff<<24)
	}
}

// A colorChannel extracts one channel of any bit depth from a pixel, and scales it to 8 bits.
type colorChannel struct {
	shift           int
	maxValue, scale uint64
}

func newColorChannel(mask uint64) colorChannel {
	shift := bits.TrailingZeros64(mask)
	return colorChannel{shift, mask >> shift, 255 << 32 / (mask >> shift)}
}

func (c colorChannel) extract(pixel uint64) uint32 {
	return uint32((pixel>>c.shift&c.maxValue*c.scale + 1<<31) >> 32)
}

// invertOutputTransform returns the inverse of a wl_output.transform value.
// bottomUp is set if the buffer stores its last row first.
func invertOutputTransform(outputTransform int, bottomUp bool) orientation.Transform {
	transform := orientation.FromEXIF([]int{1, 6, 3, 8, 2, 5, 4, 7}[outputTransform&7])
	if transform.Swap {
		transform.FlipX = transform.FlipX != bottomUp
	} else {
		transform.FlipY = transform.FlipY != bottomUp
	}
	return transform
}
