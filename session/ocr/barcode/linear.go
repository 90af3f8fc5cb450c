package barcode

import (
	"image"
	"math"
	"math/cmplx"
	"slices"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/oned"
	"github.com/makiuchi-d/gozxing/oned/rss"

	"scope/session/ocr/geom"
)

// samplesPerPixel keeps the widths of bars that are not a whole number of pixels.
const samplesPerPixel = 3

// A scanline is the luma samples on a straight line across a barcode. Points are complex numbers, x + iy.
type scanline struct {
	start, step complex128
	lumas       []float64
}

// A voteTally counts the scanlines that decoded to one text.
type voteTally struct {
	Code
	votes    int
	minVotes int
}

// decodeLinear scans box in the direction angle, which is perpendicular to its bars. A result needs several agreeing scanlines.
func decodeLinear(img *image.Gray, box image.Rectangle, angle float64) []Code {
	const scanlineCount = 24
	direction := cmplx.Rect(1, angle)
	cos, sin := math.Abs(real(direction)), math.Abs(imag(direction))
	length := cos*float64(box.Dx()) + sin*float64(box.Dy())
	height := sin*float64(box.Dx()) + cos*float64(box.Dy()) + 2*minTileSize
	center := complex(float64(box.Min.X+box.Max.X)/2, float64(box.Min.Y+box.Max.Y)/2)
	halfLength := 0.75*length + 4*minTileSize

	var tallies []voteTally
	readers := newRowReaders()
	for i := range scanlineCount {
		offset := height * ((float64(i)+0.5)/scanlineCount - 0.5)
		s := newScanline(img, center+direction*complex(-halfLength, offset), direction, 2*halfLength)
		code, minVotes := s.decode(readers, i)
		if code.Text == "" {
			continue
		}
		code.Box = code.Box.Inset(-int(height/scanlineCount) - 2)
		index := slices.IndexFunc(tallies, func(t voteTally) bool { return t.Text == code.Text })
		if index < 0 {
			index = len(tallies)
			tallies = append(tallies, voteTally{Code: code, minVotes: minVotes})
		}
		tallies[index].votes++
		tallies[index].Box = tallies[index].Box.Union(code.Box)
	}

	var found []Code
	for _, t := range tallies {
		isConflicting := func(other voteTally) bool {
			return other.Text != t.Text && 2*other.votes > t.votes && 4*geom.Area(other.Box.Intersect(t.Box)) > min(geom.Area(t.Box), geom.Area(other.Box))
		}
		if t.votes >= t.minVotes && !slices.ContainsFunc(tallies, isConflicting) {
			found = append(found, t.Code)
		}
	}
	return found
}

// A rowReader decodes one format. A format with a weak checksum has a higher minVotes.
type rowReader struct {
	gozxing.Reader
	minVotes, minLength int
}

func newRowReaders() []rowReader {
	return []rowReader{
		{oned.NewMultiFormatUPCEANReader(nil), 2, 8},
		{oned.NewCode128Reader(), 2, 1},
		{oned.NewCode93Reader(), 2, 1},
		{oned.NewCode39Reader(), 3, 2},
		{oned.NewITFReader(), 5, 6},
		{oned.NewCodaBarReader(), 5, 4},
		{rss.NewRSS14Reader(), 4, 1},
	}
}

// newScanline averages along the bars to reduce noise. Samples outside img get the maximum luma.
func newScanline(img *image.Gray, start, direction complex128, length float64) scanline {
	s := scanline{start: start, step: direction / samplesPerPixel, lumas: make([]float64, int(length*samplesPerPixel))}
	for i := range s.lumas {
		position := start + s.step*complex(float64(i), 0)
		s.lumas[i] = (interpolateLuma(img, position-direction*1i) + interpolateLuma(img, position+direction*1i)) / 2
		if !toPoint(position).In(img.Rect) {
			s.lumas[i] = -1
		}
	}
	maxLuma := slices.Max(s.lumas)
	for i, luma := range s.lumas {
		if luma < 0 {
			s.lumas[i] = maxLuma
		}
	}
	return s
}

// interpolateLuma returns the bilinear interpolation of img at position.
func interpolateLuma(img *image.Gray, position complex128) float64 {
	x, y := real(position)-0.5, imag(position)-0.5
	left, top := math.Floor(x), math.Floor(y)
	getPixel := func(dx, dy int) float64 {
		column := min(max(int(left)+dx, img.Rect.Min.X), img.Rect.Max.X-1)
		row := min(max(int(top)+dy, img.Rect.Min.Y), img.Rect.Max.Y-1)
		return float64(img.Pix[img.PixOffset(column, row)])
	}
	lerp := func(a, b, fraction float64) float64 { return a + (b-a)*fraction }
	return lerp(lerp(getPixel(0, 0), getPixel(1, 0), x-left), lerp(getPixel(0, 1), getPixel(1, 1), x-left), y-top)
}

func toPoint(position complex128) image.Point {
	return image.Pt(int(math.Floor(real(position))), int(math.Floor(imag(position))))
}

// decode tries s in both directions and both polarities.
func (s scanline) decode(readers []rowReader, rowNumber int) (code Code, minVotes int) {
	defer func() { _ = recover() }() // gozxing panics on some rows, which then hold no decodable code
	const minBarCount = 15
	for _, sharpness := range []float64{0, 1.5} {
		for _, inverted := range []bool{false, true} {
			row, barCount := s.binarize(sharpness, inverted)
			if barCount < minBarCount {
				continue
			}
			for _, reversed := range []bool{false, true} {
				for _, reader := range readers {
					result, err := reader.Reader.(oned.RowDecoder).DecodeRow(rowNumber, row, nil)
					if err == nil && len(result.GetText()) >= reader.minLength {
						return Code{result.GetBarcodeFormat().String(), result.GetText(), s.computeBounds(result.GetResultPoints(), reversed)}, reader.minVotes
					}
				}
				row.Reverse()
			}
		}
	}
	return Code{}, 0
}

// binarize thresholds s halfway between each peak and the next trough, which tolerates uneven lighting and blur.
func (s scanline) binarize(sharpness float64, inverted bool) (row *gozxing.BitArray, count int) {
	const radius = 4 // samples
	lumas := make([]float64, len(s.lumas))
	for i, luma := range s.lumas {
		neighborMean := (s.lumas[max(i-radius, 0)] + s.lumas[min(i+radius, len(lumas)-1)]) / 2
		lumas[i] = luma + sharpness*(luma-neighborMean)
		if inverted {
			lumas[i] = -lumas[i]
		}
	}
	middle := lumas[len(lumas)/4 : 3*len(lumas)/4]
	noise := max((slices.Max(middle)-slices.Min(middle))/(7+2*sharpness), 4)

	row = gozxing.NewBitArray(len(lumas))
	extrema := findExtrema(lumas, noise)
	barStart := 0
	for i := 1; i < len(extrema); i++ {
		start, end := extrema[i-1], extrema[i]
		threshold := (lumas[start] + lumas[end]) / 2
		isFalling := lumas[end] < lumas[start]
		edge := start
		for edge < end && (lumas[edge] > threshold) == isFalling {
			edge++
		}
		if isFalling {
			barStart = edge
			continue
		}
		_ = row.SetRange(barStart, edge) // fails only for a range outside row
		count++
	}
	return row, count
}

// findExtrema returns the indexes of alternating peaks and troughs. It ignores changes smaller than noise.
func findExtrema(lumas []float64, noise float64) (extrema []int) {
	extremum, sign := 0, 1.0
	for i, luma := range lumas {
		change := sign * (luma - lumas[extremum])
		switch {
		case change >= 0:
			extremum = i
		case change < -noise:
			extrema = append(extrema, extremum)
			extremum, sign = i, -sign
		}
	}
	return append(extrema, extremum)
}

// computeBounds returns the bounds of the code on s. points are the centers of its outermost symbols.
func (s scanline) computeBounds(points []gozxing.ResultPoint, reversed bool) (box image.Rectangle) {
	start, end := points[0].GetX(), points[0].GetX()
	for _, p := range points {
		start, end = min(start, p.GetX()), max(end, p.GetX())
	}
	for _, x := range []float64{start - (end-start)/16, end + (end-start)/16} {
		if reversed {
			x = float64(len(s.lumas)) - x
		}
		box = box.Union(geom.PixelRect(toPoint(s.start + s.step*complex(x, 0))))
	}
	return box
}
