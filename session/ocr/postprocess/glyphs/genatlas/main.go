// Command genatlas writes the atlas of package glyphs, given a monospace font for each row:
//
//	go run ./session/ocr/postprocess/glyphs/genatlas FONT.ttf... > session/ocr/postprocess/glyphs/atlas.png
//
// The current atlas is rendered from Debian 12's DejaVu Sans Mono and Hack (Bitstream
// Vera licence), and Liberation Mono, Noto Sans Mono, Noto Mono, Fira Code,
// JetBrains Mono and Inconsolata (SIL Open Font License), the
// first three also in bold.
package main

import (
	"image"
	"image/png"
	"log"
	"os"

	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"scope/session/ocr/postprocess/glyphs"
)

func main() {
	paths := os.Args[1:]
	atlas := image.NewGray(image.Rect(0, 0, (glyphs.Last-glyphs.First+1)*glyphs.CellWidth, len(paths)*glyphs.CellHeight))
	for row, path := range paths {
		face, err := loadFace(path)
		if err != nil {
			log.Fatal(err)
		}
		drawer := font.Drawer{Dst: atlas, Src: image.White, Face: face}
		for r := glyphs.First; r <= glyphs.Last; r++ {
			left := int(r-glyphs.First)*glyphs.CellWidth + (glyphs.CellWidth-glyphs.Pitch)/2
			drawer.Dot = fixed.P(left, row*glyphs.CellHeight+glyphs.Baseline)
			drawer.DrawString(string(r))
		}
	}
	if err := png.Encode(os.Stdout, atlas); err != nil {
		log.Fatal(err)
	}
}

// loadFace returns the font at path, at the size that gives it the atlas's pitch.
func loadFace(path string) (font.Face, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	parsed, err := opentype.Parse(data)
	if err != nil {
		return nil, err
	}
	const referenceSize = 1000
	reference, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: referenceSize, DPI: 72})
	if err != nil {
		return nil, err
	}
	pitch := font.MeasureString(reference, "m").Round()
	return opentype.NewFace(parsed, &opentype.FaceOptions{Size: referenceSize * glyphs.Pitch / float64(pitch), DPI: 72})
}
