package testenv

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"

	"scope/lasso"
)

// NewPatternImage returns an image in which each pixel's color encodes its position, so that an off-by-one
// crop is detectable.
func NewPatternImage(size image.Point) *image.NRGBA {
	m := image.NewNRGBA(image.Rectangle{Max: size})
	for y := range size.Y {
		for x := range size.X {
			m.SetNRGBA(x, y, color.NRGBA{R: byte(x), G: byte(y), B: byte(x>>8<<4 | y>>8), A: 0xff})
		}
	}
	return m
}

// SavePNG writes img to the file name under the home directory, and returns its path.
func (env *Env) SavePNG(name string, img image.Image) string {
	var file bytes.Buffer
	Check((&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, img))
	return env.WriteFile(name, file.String())
}

// ExpectMasked fails the test unless got is source cropped to the bounds of path, with RGBA 0,0,0,0 outside
// path. It shares no geometry code with the product. A pixel whose center lies on path may be either kept or
// cleared.
func (env *Env) ExpectMasked(got, source *image.NRGBA, path lasso.Path) {
	env.T.Helper()
	var box image.Rectangle
	for _, p := range path {
		box = box.Union(image.Rect(int(math.Floor(p.X))-1, int(math.Floor(p.Y))-1, int(math.Ceil(p.X))+1, int(math.Ceil(p.Y))+1))
	}
	if box = box.Inset(1).Intersect(source.Rect); got.Rect.Size() != box.Size() {
		env.T.Fatalf("the image size is %v, expected %v for bounds %v; its first pixel is %v", got.Rect.Size(), box.Size(), box, got.At(0, 0))
	}
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			inside, onEdge := classifyPoint(path, float64(x)+0.5, float64(y)+0.5)
			pixel := got.NRGBAAt(x-box.Min.X, y-box.Min.Y)
			isKept, isCleared := pixel == source.NRGBAAt(x, y), pixel == color.NRGBA{}
			if (isKept && (inside || onEdge)) || (isCleared && (!inside || onEdge)) {
				continue
			}
			env.T.Fatalf("pixel %d,%d is %v; it is %v in the source, and inside is %t", x, y, pixel, source.NRGBAAt(x, y), inside)
		}
	}
}

// classifyPoint reports whether path has a nonzero winding number around (x, y), and whether the point lies on path.
func classifyPoint(path lasso.Path, x, y float64) (inside, onEdge bool) {
	total := 0.0
	for i, a := range path {
		c := path[(i+1)%len(path)]
		angle := math.Atan2((a.X-x)*(c.Y-y)-(a.Y-y)*(c.X-x), (a.X-x)*(c.X-x)+(a.Y-y)*(c.Y-y))
		total, onEdge = total+angle, onEdge || math.Abs(angle) > math.Pi-1e-9
	}
	return math.Abs(total) > math.Pi, onEdge
}
