package lasso

import (
	"bytes"
	"image"
	"math/bits"
)

// A scanline accumulates the coverage of one row of pixels. Crossings are summed per
// column and not sorted, so the time stays linear for a dense scribble, and columns
// without a crossing are skipped 64 at a time.
type scanline struct {
	left    int
	winding []int32  // the change in winding number at each column
	crossed []uint64 // a bit set of the columns whose winding entry may be non-zero
	covered []byte
	ones    []byte
}

func newScanline(bounds image.Rectangle) *scanline {
	width := bounds.Dx()
	return &scanline{bounds.Min.X, make([]int32, width+1), make([]uint64, width/64+1), make([]byte, width), bytes.Repeat([]byte{1}, width)}
}

func (l *scanline) addCrossing(x float64, direction int32) {
	column := findFirstPixel(x, l.left, l.left+len(l.covered)) - l.left
	l.winding[column] += direction
	l.crossed[column/64] |= 1 << (column % 64)
}

// fill sets the columns with a non-zero winding number, or clears them if subtract is
// true, and resets the crossings.
func (l *scanline) fill(subtract bool) {
	from, sum := 0, int32(0)
	for i, word := range l.crossed {
		for ; word != 0; word &= word - 1 {
			column := 64*i + bits.TrailingZeros64(word)
			if sum != 0 && subtract {
				clear(l.covered[from:column])
			} else if sum != 0 {
				copy(l.covered[from:column], l.ones)
			}
			from, sum, l.winding[column] = column, sum+l.winding[column], 0
		}
	}
	clear(l.crossed)
}

// takeSpans returns the covered spans, and clears the scanline.
func (l *scanline) takeSpans() (row []Span) {
	findColumn := func(from int, value byte) int {
		if i := bytes.IndexByte(l.covered[from:], value); i >= 0 {
			return from + i
		}
		return len(l.covered)
	}
	for from := findColumn(0, 1); from < len(l.covered); {
		to := findColumn(from, 0)
		row, from = append(row, Span{l.left + from, l.left + to}), findColumn(to, 1)
	}
	clear(l.covered)
	return row
}
