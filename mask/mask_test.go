package mask

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"scope/lasso"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newNoiseImage(random *rand.Rand, width, height int) *image.NRGBA {
	m := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range m.Pix {
		if m.Pix[i] = byte(random.Uint32()); i%4 == 3 && random.IntN(8) > 0 {
			m.Pix[i] = 0xff
		}
	}
	return m
}

func applyShape(p Source, shape lasso.Shape) (Selection, error) {
	coverage, err := shape.Rasterize(p.Bounds())
	if err != nil {
		return Selection{}, err
	}
	return Apply(p, coverage)
}

func decodeSelectionPNG(s Selection) *image.NRGBA {
	return must(png.Decode(bytes.NewReader(must(s.PNG())))).(*image.NRGBA)
}

// isCovered is the reference implementation. It sums the angles that a path sweeps around
// the pixel's center, and shares no code with the scanline rasterizer.
func isCovered(shape lasso.Shape, x, y int) (covered bool) {
	for _, region := range shape {
		angle := 0.0
		for i, a := range region.Path {
			b := region.Path[(i+1)%len(region.Path)]
			ax, ay, bx, by := a.X-float64(x)-0.5, a.Y-float64(y)-0.5, b.X-float64(x)-0.5, b.Y-float64(y)-0.5
			angle += math.Atan2(ax*by-ay*bx, ax*bx+ay*by)
		}
		if math.Abs(angle) > math.Pi {
			covered = !region.Subtract
		}
	}
	return covered
}

func newRandomShape(random *rand.Rand, size image.Point) lasso.Shape {
	shape := make(lasso.Shape, 1+random.IntN(3))
	for i := range shape {
		shape[i].Subtract = i > 0 && random.IntN(2) == 0
		for range 3 + random.IntN(12) {
			spread := []float64{1, 1, 1, 1.5, 1e4}[random.IntN(5)]
			randomCoordinate := func(side int) float64 { return float64(side) * (0.5 + spread*(random.Float64()-0.5)) }
			shape[i].Path = append(shape[i].Path, lasso.Point{X: randomCoordinate(size.X), Y: randomCoordinate(size.Y)})
		}
	}
	return shape
}

func TestApply_MatchesReferenceImplementation(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for iteration := range 300 {
		source := newNoiseImage(random, 1+random.IntN(60), 1+random.IntN(60))
		shape := newRandomShape(random, source.Rect.Size())
		got := &image.NRGBA{}
		selection, err := applyShape(&Image{source}, shape)
		if err == nil {
			got = decodeSelectionPNG(selection)
			if !bytes.Equal(got.Pix, selection.Image().Pix) {
				t.Fatalf("round %d: Image differs from the decoded PNG", iteration)
			}
			got.Rect = got.Rect.Add(selection.Coverage().Bounds.Min)
		}
		for y := range source.Rect.Dy() {
			for x := range source.Rect.Dx() {
				expected := source.NRGBAAt(x, y)
				if !isCovered(shape, x, y) || expected.A == 0 {
					expected = color.NRGBA{}
				}
				if got.NRGBAAt(x, y) != expected {
					t.Fatalf("round %d: pixel %d,%d is %v, expected %v (%v)", iteration, x, y, got.NRGBAAt(x, y), expected, err)
				}
			}
		}
	}
}

func TestSelectionPNG_NoMetadataAndMultipleBlocks(t *testing.T) {
	source := &Image{newNoiseImage(rand.New(rand.NewPCG(3, 4)), 701, 900)}
	selection := must(applyShape(source, must(lasso.Parse("0.2,1.9 700.1,3 650,899.5"))))
	if expected := image.Rect(0, 1, 701, 900); selection.Coverage().Bounds != expected {
		t.Errorf("cropped to %v, expected %v", selection.Coverage().Bounds, expected)
	}
	if !bytes.Equal(decodeSelectionPNG(selection).Pix, selection.Image().Pix) {
		t.Error("the file differs from the pixels")
	}
	chunks := slices.Sorted(maps.Keys(must(splitChunks(must(selection.PNG())))))
	if !slices.Equal(chunks, []string{"IDAT", "IEND", "IHDR"}) {
		t.Errorf("the file has the chunks %v", chunks)
	}
}

func TestApply_DownscalingKeepsHardEdgeAndExcludesOutsideColor(t *testing.T) {
	green := color.NRGBA{G: 200, A: 255}
	for _, size := range []image.Point{{7000, 300}, {3400, 3300}} {
		shape := lasso.Shape{{Path: lasso.Path{{}, {X: float64(size.X)}, {Y: float64(size.Y)}}}}
		coverage := must(shape.Rasterize(image.Rectangle{Max: size}))
		source := image.NewNRGBA(image.Rectangle{Max: size})
		copy(source.Pix, bytes.Repeat([]byte{255, 0, 0, 255}, size.X*size.Y))
		for y := range size.Y {
			for _, span := range coverage.Row(y) {
				copy(Row(source, y)[4*span.From:], bytes.Repeat([]byte{0, 200, 0, 255}, span.To-span.From))
			}
		}
		got := must(applyShape(uncroppedSource{source}, shape)).Image()
		width, height := got.Rect.Dx(), got.Rect.Dy()
		if width > maxSide || width*height > MaxPixels || (width != maxSide && width*height < 9_900_000) {
			t.Errorf("%v became %v", size, got.Rect)
		}
		for i := 0; i < len(got.Pix); i += 4 {
			if p := [4]byte(got.Pix[i:]); p != [4]byte{} && p != [4]byte{0, 200, 0, 255} {
				t.Fatalf("%v: found %v, expected only %v or nothing", size, p, green)
			}
		}
		if got.NRGBAAt(1, 1) != green || got.NRGBAAt(width-1, height-1).A != 0 {
			t.Errorf("%v: the corners are wrong", size)
		}
	}
}

// An uncroppedSource returns all of its pixels from Copy, whichever area is requested.
type uncroppedSource struct{ *image.NRGBA }

func (m uncroppedSource) Copy(image.Rectangle) (*image.NRGBA, error) { return m.NRGBA, nil }

func TestSelection_CannotContainUnmaskedPixels(t *testing.T) {
	if _, err := (Selection{}).PNG(); err == nil {
		t.Error("the zero Selection can be sent")
	}
	source := newNoiseImage(rand.New(rand.NewPCG(5, 6)), 20, 20)
	if _, err := applyShape(uncroppedSource{source}, must(lasso.Parse("1,1 9,1 9,9"))); err == nil {
		t.Error("a copy of the wrong size was accepted")
	}
	selection := must(applyShape(&Image{source}, must(lasso.Parse("0,0 20,0 20,20"))))
	selection.Image().Set(0, 19, color.White)
	if decodeSelectionPNG(selection).NRGBAAt(0, 19).A != 0 {
		t.Error("modifying the result of Image changed the selection")
	}
}

func TestSelectionErase_ClearsBoxInCopy(t *testing.T) {
	source := &Image{image.NewNRGBA(image.Rect(0, 0, 10, 10))}
	draw.Draw(source.NRGBA, source.Rect, image.Black, image.Point{}, draw.Src)
	original := must(Apply(source, lasso.FullCoverage(source.Bounds())))
	erased := decodeSelectionPNG(original.Erase(image.Rect(8, -5, 30, 2)))
	if erased.NRGBAAt(8, 1).A != 0 || erased.NRGBAAt(7, 1).A != 255 || erased.NRGBAAt(8, 2).A != 255 {
		t.Error("the wrong pixels were erased")
	}
	if decodeSelectionPNG(original).NRGBAAt(8, 1).A != 255 {
		t.Error("erasing changed the original")
	}
}
