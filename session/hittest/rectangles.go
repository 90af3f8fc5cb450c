package hittest

import (
	"encoding/binary"
	"image"
	"math/bits"

	"scope/lasso"
	"scope/mask"
)

const (
	// minContrast is the smallest difference in a color channel that counts as an edge.
	minContrast   = 6
	minSideLength = 24
	cornerRadius  = 16
	// borderWidth keeps the inner and the outer edge of a border from counting as two rectangles.
	borderWidth = 4
	// maxCandidates bounds the edge lines that are tried for each side of a rectangle.
	maxCandidates = 24
	stripRows     = 128
)

// An edgeMap marks color steps that have a uniform color on one side. A photograph has no long run of such steps.
type edgeMap struct {
	origin image.Point
	// Bit x of horizontal[y] is the edge above pixel x,y. Bit y of vertical[x] is the edge to its left.
	horizontal, vertical []bitset
}

type bitset []uint64

func newBitsets(count, length int) []bitset {
	words := length/64 + 1
	all, sets := make(bitset, count*words), make([]bitset, count)
	for i := range sets {
		sets[i] = all[i*words:][:words]
	}
	return sets
}

func (b bitset) set(i int) { b[i/64] |= 1 << (i % 64) }

// isMostlySet reports whether at least 80% of the bits from <= i < to are set.
func (b bitset) isMostlySet(from, to int) bool {
	count := 0
	for i := max(from, 0); i < min(to, 64*len(b)); {
		width := min(64-i%64, to-i)
		count += bits.OnesCount64(b[i/64] >> (i % 64) << (64 - width))
		i += width
	}
	return 5*count >= 4*(to-from)
}

// newEdgeMap stops at the first strip that cannot be copied, as when the screenshot has been released.
func newEdgeMap(img mask.Source) *edgeMap {
	bounds := img.Bounds()
	e := &edgeMap{bounds.Min, newBitsets(bounds.Dy(), bounds.Dx()), newBitsets(bounds.Dx(), bounds.Dy())}
	for top := 0; top+1 < bounds.Dy(); top += stripRows {
		area := image.Rect(0, top, bounds.Dx(), top+stripRows+1).Add(bounds.Min).Intersect(bounds)
		strip, err := img.Copy(area)
		if err != nil {
			break
		}
		for y := 1; y < area.Dy(); y++ {
			e.markRow(top+y, strip.Pix[(y-1)*strip.Stride:], strip.Pix[y*strip.Stride:])
		}
	}
	return e
}

func (e *edgeMap) markRow(y int, above, row []byte) {
	pixel := binary.LittleEndian.Uint32
	aboveLeft, left := pixel(above), pixel(row)
	for x := 1; x < len(e.vertical); x++ {
		up, current := pixel(above[4*x:]), pixel(row[4*x:])
		if up != current && (up == aboveLeft || current == left) && hasContrast(up, current) {
			e.horizontal[y].set(x)
		}
		if left != current && (left == aboveLeft || current == up) && hasContrast(left, current) {
			e.vertical[x].set(y)
		}
		aboveLeft, left = up, current
	}
}

func hasContrast(a, b uint32) bool {
	for ; a != b; a, b = a>>8, b>>8 {
		if step := int(a&0xff) - int(b&0xff); step >= minContrast || step <= -minContrast {
			return true
		}
	}
	return false
}

// findEnclosingRect returns the smallest rectangle with an edge on each side that contains area, or an empty one.
func (e *edgeMap) findEnclosingRect(area image.Rectangle) (best image.Rectangle) {
	area = area.Sub(e.origin)
	middle := lasso.Center(area)
	tops, bottoms := findCandidateLines(e.horizontal, area.Min.Y, -1, middle.X), findCandidateLines(e.horizontal, area.Max.Y, 1, middle.X)
	rights := findCandidateLines(e.vertical, area.Max.X, 1, middle.Y)
	for _, left := range findCandidateLines(e.vertical, area.Min.X, -1, middle.Y) {
		for _, right := range rights {
			box := image.Rectangle{Min: image.Pt(left, findFirstSide(e.horizontal, tops, left, right)), Max: image.Pt(right, findFirstSide(e.horizontal, bottoms, left, right))}
			if box.Min.Y < 0 || min(box.Dx(), box.Dy()) < minSideLength || (!best.Empty() && box.Dx()*box.Dy() >= best.Dx()*best.Dy()) {
				continue
			}
			if isSide(e.vertical[left], box.Min.Y, box.Max.Y) && isSide(e.vertical[right], box.Min.Y, box.Max.Y) {
				best = box
			}
		}
	}
	if best.Empty() {
		return best
	}
	return best.Add(e.origin)
}

// findCandidateLines returns the indices of lines, starting at from and advancing by step,
// that have an edge next to position.
func findCandidateLines(lines []bitset, from, step, position int) (found []int) {
	for i := from; i >= 0 && i < len(lines) && len(found) < maxCandidates; i += step {
		if lines[i].isMostlySet(position-minSideLength, position) || lines[i].isMostlySet(position, position+minSideLength) {
			found = append(found, i)
		}
	}
	return found
}

// findFirstSide returns the first of indices whose line is an edge over from:to, or -1.
func findFirstSide(lines []bitset, indices []int, from, to int) int {
	for _, i := range indices {
		if isSide(lines[i], from, to) {
			return i
		}
	}
	return -1
}

// isSide reports whether line is an edge over from:to. It ignores both ends, where a corner may be rounded.
func isSide(line bitset, from, to int) bool {
	corner := min(cornerRadius, (to-from)/6)
	return line.isMostlySet(from+corner, to-corner)
}
