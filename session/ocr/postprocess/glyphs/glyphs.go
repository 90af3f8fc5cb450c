// Package glyphs recognises single ASCII characters of fixed-width fonts, by
// comparing them with those of the common ones.
//
// It knows nothing of words, so it is at its best where Tesseract is at its
// worst: in keys, hashes and punctuation. It always names the nearest
// character, and leaves it to the caller to judge whether that is near enough.
package glyphs

import (
	"bytes"
	_ "embed"
	"image"
	"image/png"
	"math"
	"sync"
)

// The layout of the atlas: a row for each font, and a cell for each character.
const (
	First      = '!'
	Last       = '~'
	CellWidth  = 16
	CellHeight = 30
	Pitch      = 12
	Baseline   = 21
)

// atlas.png is made by ./draw, which names the fonts.
//
//go:embed atlas.png
var atlas []byte

// known holds each character's shape in every font.
var known = sync.OnceValue(func() (shapes [Last - First + 1][]Shape) {
	decoded, err := png.Decode(bytes.NewReader(atlas))
	if err != nil {
		panic(err)
	}
	foreground := decoded.(*image.Gray)
	for y := 0; y < foreground.Rect.Dy(); y += CellHeight {
		for i := range shapes {
			cell := image.Rect(0, 0, CellWidth, CellHeight).Add(image.Pt(i*CellWidth, y))
			shapes[i] = append(shapes[i], Measure(foreground, cell, Pitch, float64(y+Baseline)))
		}
	}
	return shapes
})

const columns, rows = 8, 12

// A Shape is a character's ink, with its place and size set apart from its form.
type Shape struct {
	form                [columns * rows]float32 // of length 1
	rise, width, height float32                 // in pitches
}

// Measure returns the shape in a cell of ink, which is white on black.
func Measure(foreground *image.Gray, cell image.Rectangle, pitch, baseline float64) (s Shape) {
	across, down := make([]float64, cell.Dx()), make([]float64, cell.Dy())
	for y := range down {
		for x, amount := range foreground.Pix[foreground.PixOffset(cell.Min.X, cell.Min.Y+y):][:len(across)] {
			across[x] += float64(amount)
			down[y] += float64(amount)
		}
	}
	middleX, spreadX := moments(across, pitch)
	middleY, spreadY := moments(down, pitch)
	s.rise = float32((baseline - float64(cell.Min.Y) - middleY) / pitch)
	s.width = float32(spreadX / pitch)
	s.height = float32(spreadY / pitch)

	for y := range down {
		if down[y] == 0 {
			continue
		}
		var row [columns]float32
		for x, amount := range foreground.Pix[foreground.PixOffset(cell.Min.X, cell.Min.Y+y):][:len(across)] {
			if amount > 0 {
				spread(row[:], (float64(x)+0.5-middleX)/spreadX, 1/spreadX, float32(amount))
			}
		}
		var shares [rows]float32
		spread(shares[:], (float64(y)+0.5-middleY)/spreadY, 1/spreadY, 1)
		for i, share := range shares {
			for j, amount := range row {
				s.form[i*columns+j] += share * amount
			}
		}
	}
	var squares float32
	for _, amount := range s.form {
		squares += amount * amount
	}
	length := float32(math.Sqrt(float64(squares)))
	for i := range s.form {
		s.form[i] /= max(length, 1)
	}
	return s
}

// moments returns the middle of some ink and how far it spreads, which is never nothing.
func moments(amounts []float64, pitch float64) (middle, deviation float64) {
	total, squares := 1e-9, 0.0
	for i, amount := range amounts {
		at := float64(i) + 0.5
		total += amount
		middle += amount * at
		squares += amount * at * at
	}
	middle /= total
	return middle, math.Sqrt(max(squares/total-middle*middle, 0) + pitch*pitch/100)
}

// spread shares a pixel among the bins near it. Its place and size are in deviations.
func spread(bins []float32, at, size float64, amount float32) {
	const reach = 2 // deviations, to each end of the bins
	scale := float64(len(bins)) / (2 * reach)
	center := (at+reach)*scale - 0.5
	radius := max(size*scale, 1.3)
	for i := max(int(center-radius+1), 0); i < len(bins) && float64(i) < center+radius; i++ {
		bins[i] += amount * float32(max(1-math.Abs(float64(i)-center)/radius, 0))
	}
}

// unlikeness is half the squared distance between two forms. It gives up, with 1, once that must be past a limit.
func unlikeness(a, b *[columns * rows]float32, limit float32) float32 {
	var sum float32
	for i := 0; i < len(a); i += 4 {
		d0, d1, d2, d3 := a[i]-b[i], a[i+1]-b[i+1], a[i+2]-b[i+2], a[i+3]-b[i+3]
		sum += (d0*d0 + d1*d1) + (d2*d2 + d3*d3)
		if sum > 2*limit {
			return 1
		}
	}
	return sum / 2
}

// Distance says how unlike a character the shape is. The same character in
// another font is mostly within 0.05, and one that is not ASCII is at 1.
func (s *Shape) Distance(r rune) float64 { return float64(s.distanceBelow(r, 1)) }

// Nearest returns the character that the shape is most like, and its lead over the next.
func (s *Shape) Nearest() (nearest rune, distance, lead float64) {
	const longestLead = 0.02
	least, next := float32(1), float32(1)
	nearest = '?'
	for r := First; r <= Last; r++ {
		d := s.distanceBelow(r, min(next, least+longestLead))
		if d < least {
			nearest, least, next = r, d, least
		} else {
			next = d
		}
	}
	return nearest, float64(least), float64(next - least)
}

func (s *Shape) distanceBelow(r rune, least float32) float32 {
	if r < First || r > Last {
		return least
	}
	fonts := known()[r-First]
	for i := range fonts {
		other := &fonts[i]
		rise, width, height := s.rise-other.rise, s.width-other.width, s.height-other.height
		misfit := rise*rise + 4*width*width + 4*height*height
		if misfit < least {
			least = min(least, misfit+unlikeness(&s.form, &other.form, least-misfit))
		}
	}
	return least
}
