package barcode

import (
	"cmp"
	"image"
	"slices"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/aztec"
	"github.com/makiuchi-d/gozxing/datamatrix"
	multi "github.com/makiuchi-d/gozxing/multi/qrcode/detector"
	"github.com/makiuchi-d/gozxing/qrcode"
	"github.com/makiuchi-d/gozxing/qrcode/decoder"
	"github.com/makiuchi-d/gozxing/qrcode/detector"

	"scope/session/ocr/geom"
	"scope/session/ocr/imgproc"
)

type hints = map[gozxing.DecodeHintType]any

// quietZone is the white margin that a code needs, and that a tight crop lacks.
const quietZone = 16

// A view is a scaled and padded part of the image, as input for gozxing.
type view struct {
	source gozxing.LuminanceSource
	area   image.Rectangle
	scale  float64
}

func newView(part *image.Gray, scale float64) view {
	v := view{area: part.Rect, scale: scale}
	if scale != 1 {
		part = imgproc.Scale(part, image.Pt(int(scale*float64(part.Rect.Dx())+0.5), int(scale*float64(part.Rect.Dy())+0.5)))
	}
	width, height := part.Rect.Dx()+2*quietZone, part.Rect.Dy()+2*quietZone
	padded := slices.Repeat([]byte{0xff}, width*height)
	for y := range part.Rect.Dy() {
		copy(padded[(y+quietZone)*width+quietZone:], part.Pix[y*part.Stride:][:part.Rect.Dx()])
	}
	v.source, _ = gozxing.NewPlanarYUVLuminanceSource(padded, width, height, 0, 0, width, height, false) // fails only for an invalid crop rectangle
	return v
}

// decodeMatrix decodes a 2D code in box. It tries scales and polarities in order of likelihood.
func decodeMatrix(img *image.Gray, box image.Rectangle) []Code {
	side := max(box.Dx(), box.Dy())
	part := imgproc.Crop(img, box.Inset(-side/6-minTileSize).Intersect(img.Rect))
	scales := []float64{1, 2}
	switch {
	case side > 1000:
		scales = []float64{600 / float64(side)}
	case side > 320:
		scales = []float64{1, 0.5}
	case side < 100:
		scales = []float64{1, 2, 3}
	}
	inverted := imgproc.Crop(part, part.Rect)
	imgproc.Invert(inverted)
	parts := []*image.Gray{cropToQuietZone(part, box), cropToQuietZone(inverted, box), part, inverted}
	for _, scale := range scales {
		for _, part := range parts {
			if part == nil {
				continue
			}
			found := newView(part, scale).decode()
			if len(found) > 0 {
				return found
			}
		}
	}
	return nil
}

// cropToQuietZone grows the center of candidate until it has a light margin on all
// sides, which separates a code from adjacent text. It returns nil if part has no such margin.
func cropToQuietZone(part *image.Gray, candidate image.Rectangle) *image.Gray {
	bounds := image.Rectangle{Min: candidate.Min.Add(candidate.Size().Div(4)), Max: candidate.Max.Sub(candidate.Size().Div(4))}.Intersect(part.Rect)
	if bounds.Empty() {
		return nil
	}
	lumas := imgproc.Crop(part, bounds).Pix
	threshold := slices.Min(lumas)/2 + slices.Max(lumas)/2
	hasDarkPixel := func(strip image.Rectangle) bool {
		strip = strip.Intersect(part.Rect)
		return !strip.Empty() && slices.Min(imgproc.Crop(part, strip).Pix) < threshold
	}
	for previous := (image.Rectangle{}); previous != bounds; {
		previous = bounds
		for _, strip := range []image.Rectangle{
			image.Rect(bounds.Min.X-1, bounds.Min.Y, bounds.Min.X, bounds.Max.Y), image.Rect(bounds.Max.X, bounds.Min.Y, bounds.Max.X+1, bounds.Max.Y),
			image.Rect(bounds.Min.X, bounds.Min.Y-1, bounds.Max.X, bounds.Min.Y), image.Rect(bounds.Min.X, bounds.Max.Y, bounds.Max.X, bounds.Max.Y+1),
		} {
			if hasDarkPixel(strip) {
				bounds = bounds.Union(strip)
			}
		}
	}
	if bounds == part.Rect {
		return nil
	}
	return imgproc.Crop(part, bounds.Inset(-2).Intersect(part.Rect))
}

func (v view) decode() []Code {
	defer func() { _ = recover() }() // gozxing panics on some images, which then hold no decodable code
	for _, binarizer := range []gozxing.Binarizer{gozxing.NewHybridBinarizer(v.source), gozxing.NewGlobalHistgramBinarizer(v.source)} {
		bitmap, _ := gozxing.NewBinaryBitmap(binarizer) // fails only for a nil binarizer
		for _, reader := range []gozxing.Reader{qrcode.NewQRCodeReader(), datamatrix.NewDataMatrixReader(), aztec.NewAztecReader()} {
			result, err := reader.Decode(bitmap, hints{gozxing.DecodeHintType_TRY_HARDER: true})
			if err == nil {
				return []Code{{result.GetBarcodeFormat().String(), result.GetText(), v.computeBounds(result.GetResultPoints())}}
			}
		}
		// A code that fills the view exactly can be decoded without detection.
		for _, reader := range []gozxing.Reader{qrcode.NewQRCodeReader(), datamatrix.NewDataMatrixReader()} {
			result, err := reader.Decode(bitmap, hints{gozxing.DecodeHintType_PURE_BARCODE: true})
			if err == nil {
				return []Code{{result.GetBarcodeFormat().String(), result.GetText(), v.area}}
			}
		}
	}
	return nil
}

// decodeAllQR tries the smallest triples of finder patterns first. gozxing's own
// reader tries every triple, which takes minutes on a page full of codes.
func decodeAllQR(v view) (found []Code, err error) {
	const maxAttempts = 2000
	defer func() { _ = recover() }() // as in decode
	matrix, _ := gozxing.NewHybridBinarizer(v.source).GetBlackMatrix()
	if matrix == nil {
		return nil, nil // a uniform image holds no code
	}
	triples, _ := multi.NewMultiFinderPatternFinder(matrix, nil).FindMulti(hints{gozxing.DecodeHintType_TRY_HARDER: true})
	measureDiagonal := func(triple *detector.FinderPatternInfo) float64 {
		return gozxing.ResultPoint_Distance(triple.GetBottomLeft(), triple.GetTopRight())
	}
	slices.SortFunc(triples, func(a, b *detector.FinderPatternInfo) int { return cmp.Compare(measureDiagonal(a), measureDiagonal(b)) })
	used := map[*detector.FinderPattern]bool{}
	attemptCount := 0
	for _, triple := range triples {
		patterns := []*detector.FinderPattern{triple.GetBottomLeft(), triple.GetTopLeft(), triple.GetTopRight()}
		if used[patterns[0]] || used[patterns[1]] || used[patterns[2]] {
			continue
		}
		attemptCount++
		if attemptCount > maxAttempts || len(found) > maxCodeCount {
			return found, ErrTooMany
		}
		grid, err := detector.NewDetector(matrix).ProcessFinderPatternInfo(triple)
		if err != nil {
			continue
		}
		message, err := decoder.NewDecoder().Decode(grid.GetBits(), nil)
		if err != nil {
			continue
		}
		found = append(found, Code{gozxing.BarcodeFormat_QR_CODE.String(), message.GetText(), v.computeBounds(grid.GetPoints())})
		for _, pattern := range patterns {
			used[pattern] = true
		}
	}
	return found, nil
}

// computeBounds returns a box in image coordinates that covers a whole code. points
// are inside the code: its corners, or the three finder patterns of a QR code.
func (v view) computeBounds(points []gozxing.ResultPoint) (box image.Rectangle) {
	var corners []image.Point
	for _, p := range points {
		corners = append(corners, image.Pt(int((p.GetX()-quietZone)/v.scale), int((p.GetY()-quietZone)/v.scale)))
	}
	pattern, isQR := points[0].(*detector.FinderPattern)
	if isQR {
		corners = append(corners, corners[0].Add(corners[2]).Sub(corners[1]))
	}
	for _, corner := range corners {
		box = box.Union(geom.PixelRect(corner))
	}
	margin := min(box.Dx(), box.Dy()) / 14
	if isQR {
		margin = int(4 * pattern.GetEstimatedModuleSize() / v.scale)
	}
	return box.Inset(-margin - 2).Add(v.area.Min)
}
