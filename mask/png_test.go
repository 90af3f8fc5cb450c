package mask

import (
	"encoding/binary"
	"io"
)

// splitChunks returns a PNG's chunks by name.
func splitChunks(file []byte) (map[string][][]byte, error) {
	chunks := map[string][][]byte{}
	for rest := file[len(pngSignature):]; len(rest) > 0; {
		if len(rest) < 12 || int(binary.BigEndian.Uint32(rest)) > len(rest)-12 {
			return nil, io.ErrUnexpectedEOF
		}
		end := 8 + int(binary.BigEndian.Uint32(rest))
		name := string(rest[4:8])
		chunks[name] = append(chunks[name], rest[8:end])
		rest = rest[end+4:]
	}
	return chunks, nil
}
