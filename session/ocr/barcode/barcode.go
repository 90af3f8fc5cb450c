// Package barcode finds and decodes QR codes and barcodes anywhere in an image.
//
// The decoder, gozxing, expects most formats in the center of its input. So this
// package first detects candidate boxes, and decodes each at several scales and
// in both polarities. It prefers a missed code to a false one. PDF417 is not
// supported. A code's text is untrusted, and is returned unsanitized.
package barcode

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"sync"

	"scope/session/ocr/geom"
	"scope/session/ocr/imgproc"
)

const maxCodeCount = 256

// ErrTooMany means that a search reached a limit, and may have missed codes.
var ErrTooMany = errors.New("too many codes")

// A Code is a decoded code, and a box that covers it.
type Code struct {
	Format, Text string
	Box          image.Rectangle
}

// A Scanner searches one image, and decodes each candidate at most once. It is safe for concurrent use.
type Scanner struct {
	img           *image.Gray
	getCandidates func() []candidate // the largest first
}

type candidate struct {
	box    image.Rectangle
	decode func() []Code
}

// NewScanner returns a scanner for img, which must not change. Detection runs on first use.
func NewScanner(img *image.Gray) *Scanner {
	return &Scanner{img, sync.OnceValue(func() (candidates []candidate) {
		for _, box := range findCandidates(img) {
			candidates = append(candidates, candidate{box, sync.OnceValue(func() []Code { return decodeCandidate(img, box) })})
		}
		return candidates
	})}
}

// FindAt returns the code at point. It decodes only the candidates near point.
func (s *Scanner) FindAt(point image.Point) (Code, bool) {
	for _, c := range s.getCandidates() {
		if !point.In(c.box.Inset(-c.box.Dx() / 8)) {
			continue
		}
		for _, code := range c.decode() {
			if point.In(code.Box) {
				return code, true
			}
		}
	}
	return Code{}, false
}

// FindAll returns the codes that overlap area, from top to bottom. With an error, it returns those found so far.
func (s *Scanner) FindAll(ctx context.Context, area image.Rectangle) (found []Code, err error) {
	for _, c := range s.getCandidates() {
		isDecoded := func(code Code) bool { return 2*geom.Area(c.box.Intersect(code.Box)) > geom.Area(c.box) }
		if c.box.Overlaps(area) && !slices.ContainsFunc(found, isDecoded) {
			found = appendUnique(found, c.decode())
		}
		if len(found) > maxCodeCount {
			return found, ErrTooMany
		}
		if ctx.Err() != nil {
			return found, ctx.Err()
		}
	}

	// A QR code may hold a password, so also search for finder patterns, which works on any background.
	remainder := imgproc.Crop(s.img, area.Intersect(s.img.Rect))
	for _, code := range found {
		imgproc.ClearRect(remainder, code.Box)
	}
	for range 2 {
		qrCodes, limitErr := decodeAllQR(newView(remainder, 1))
		found = appendUnique(found, qrCodes)
		err = cmp.Or(err, limitErr)
		imgproc.Invert(remainder)
	}
	const maxTinyAreaSize = 200 // pixels; the modules of such a code may be too fine or too coarse for findCandidates
	if len(found) == 0 && max(area.Dx(), area.Dy()) <= maxTinyAreaSize {
		found = decodeCandidate(s.img, area)
	}
	slices.SortFunc(found, func(a, b Code) int {
		const rowHeight = 32 // pixels; codes in one row are sorted from left to right
		return cmp.Or(a.Box.Min.Y/rowHeight-b.Box.Min.Y/rowHeight, a.Box.Min.X-b.Box.Min.X)
	})
	return found, err
}

// decodeCandidate decodes box as a linear code, a matrix code or both, depending on its gradients.
func decodeCandidate(img *image.Gray, box image.Rectangle) (found []Code) {
	const minLinearCoherence, maxMatrixCoherence = 0.45, 0.6
	angle, coherence := measureOrientation(img, box)
	if coherence > minLinearCoherence {
		found = decodeLinear(img, box, angle)
	}
	if coherence < maxMatrixCoherence && len(found) == 0 {
		found = decodeMatrix(img, box)
	}
	for i := range found {
		found[i].Box = found[i].Box.Intersect(img.Rect)
	}
	return found
}

func appendUnique(known, found []Code) []Code {
	for _, code := range found {
		isSame := func(other Code) bool { return other.Text == code.Text && other.Box.Overlaps(code.Box) }
		if code.Text != "" && !slices.ContainsFunc(known, isSame) {
			known = append(known, code)
		}
	}
	return known
}
