package mask

import (
	"bytes"
	"encoding/binary"
	"hash/adler32"
	"hash/crc32"
	"image"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"
)

// Constants of the PNG format, https://www.w3.org/TR/png-3/.
const (
	pngSignature     = "\x89PNG\r\n\x1a\n"
	colorRGBA        = 6
	filterUp         = 2
	zlibHeader       = "\x78\x01"
	lastDeflateBlock = "\x01\x00\x00\xff\xff" // stored and empty
)

// Rows are compressed in blocks of about this many bytes. The size does not
// depend on the number of cores, so every machine writes the same file.
const blockBytes = 512 << 10

// encodePNG returns an RGBA PNG with only the three required chunks. image/png takes
// several times as long: it tries five filters on each row, on one core.
func encodePNG(img *image.NRGBA) []byte {
	size := img.Rect.Size()
	blockRows := max(1, blockBytes/(4*size.X))
	blocks := make([]deflateBlock, (size.Y+blockRows-1)/blockRows)
	blockIndexes := make(chan int, len(blocks))
	for i := range blocks {
		blockIndexes <- i
	}
	close(blockIndexes)
	ParallelRows(len(blocks), func(int, int) {
		for i := range blockIndexes {
			blocks[i] = compressRows(img, i*blockRows, min((i+1)*blockRows, size.Y))
		}
	})

	stream := [][]byte{[]byte(zlibHeader)}
	checksum := uint32(1)
	for _, b := range blocks {
		stream = append(stream, b.deflated)
		checksum = combineAdler32(checksum, b.checksum, b.length)
	}
	stream = append(stream, []byte(lastDeflateBlock), binary.BigEndian.AppendUint32(nil, checksum))

	file := encodePNGHeader(size)
	file = appendChunk(file, "IDAT", stream...)
	return appendChunk(file, "IEND")
}

// encodePNGHeader returns the signature and IHDR chunk of a file of 8-bit RGBA pixels.
func encodePNGHeader(size image.Point) []byte {
	fields := binary.BigEndian.AppendUint32(nil, uint32(size.X))
	fields = binary.BigEndian.AppendUint32(fields, uint32(size.Y))
	fields = append(fields, 8, colorRGBA, 0, 0, 0)
	return appendChunk([]byte(pngSignature), "IHDR", fields)
}

func appendChunk(file []byte, name string, parts ...[]byte) []byte {
	const chunkOverhead = 12 // a chunk's length, name and checksum
	length := 0
	for _, part := range parts {
		length += len(part)
	}
	file = slices.Grow(file, length+2*chunkOverhead) // with capacity for IEND
	file = binary.BigEndian.AppendUint32(file, uint32(length))
	start := len(file)
	file = append(file, name...)
	for _, part := range parts {
		file = append(file, part...)
	}
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}

// A deflateBlock is a range of rows, compressed as part of a deflate stream.
type deflateBlock struct {
	deflated []byte
	checksum uint32
	length   int
}

var deflaters = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, 2) // fails only for an invalid level
	return w
}}

func compressRows(img *image.NRGBA, top, bottom int) deflateBlock {
	var out bytes.Buffer
	deflater := deflaters.Get().(*flate.Writer)
	defer deflaters.Put(deflater)
	deflater.Reset(&out)

	checksum := adler32.New()
	line := make([]byte, 1+4*img.Rect.Dx())
	for y := top; y < bottom; y++ {
		if y == 0 {
			copy(line[1:], Row(img, y))
		} else {
			line[0] = filterUp
			subtractBytes(line[1:], Row(img, y), Row(img, y-1))
		}
		// Writes to memory do not fail.
		_, _ = checksum.Write(line)
		_, _ = deflater.Write(line)
	}
	_ = deflater.Flush() // ends on a byte boundary, so that blocks can be joined
	return deflateBlock{out.Bytes(), checksum.Sum32(), (bottom - top) * len(line)}
}

// subtractBytes sets dst[i] to a[i]-b[i], eight bytes at a time.
func subtractBytes(dst, a, b []byte) {
	const highBits = 0x8080808080808080
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		x, y := binary.LittleEndian.Uint64(a[i:]), binary.LittleEndian.Uint64(b[i:])
		binary.LittleEndian.PutUint64(dst[i:], ((x|highBits)-(y&^highBits))^((x^^y)&highBits))
	}
	for ; i < len(dst); i++ {
		dst[i] = a[i] - b[i]
	}
}

// combineAdler32 returns the checksum of two concatenated byte strings, given the checksum of each.
func combineAdler32(first, second uint32, secondLength int) uint32 {
	const modulus = 65521
	firstSumMinusOne := uint64(first&0xffff) + modulus - 1
	low := (firstSumMinusOne + uint64(second&0xffff)) % modulus
	high := (uint64(first>>16) + uint64(second>>16) + firstSumMinusOne*uint64(secondLength%modulus)) % modulus
	return uint32(high<<16 | low)
}
