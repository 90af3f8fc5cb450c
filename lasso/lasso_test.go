package lasso

import (
	"image"
	"math"
	"slices"
	"strings"
	"testing"
)

func countCoveredPixels(t *testing.T, text string, imageBounds image.Rectangle) int {
	t.Helper()
	shape, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	coverage, err := shape.Rasterize(imageBounds)
	if err != nil {
		t.Fatal(err)
	}
	pixels := 0
	for y := imageBounds.Min.Y; y < imageBounds.Max.Y; y++ {
		for _, span := range coverage.Row(y) {
			pixels += span.To - span.From
		}
	}
	return pixels
}

func TestShapeRasterize_PixelCount(t *testing.T) {
	for text, expected := range map[string]int{
		"10,10 20,10 20,20 10,20":                         100,
		"10,10 20,10 20,20 10,20 10,10 20,10 20,20 10,20": 100,
		" 10, 10\r\n20 ,10\t20 , 20  10.0,2e1 ":           100,
		"10.5,10.5 12.5,10.5 12.5,12.5 10.5,12.5":         4,
		"-50,-50 50,-50 50,50 -50,50":                     2500,
		"0,10 1e6,10 1e6,20 0,20":                         1000,
		"-1e9,-1e9 1e9,1e9 1e9,-1e9":                      5050,
		"-1e9,-1e9 1e9,-1e9 0,1e9":                        10000,
		"-1e9,40 1e9,60 1e9,1e9 -1e9,1e9 -1e9,40.25":      5000,
	} {
		if got := countCoveredPixels(t, text, image.Rect(0, 0, 100, 100)); got != expected {
			t.Errorf("%q covers %d pixels, expected %d", text, got, expected)
		}
	}
}

func TestCoverage_UncoveredSpansAndBorder(t *testing.T) {
	shape := Shape{{Path: NewRectanglePath(image.Rect(10, 10, 20, 20))}, {Path: NewRectanglePath(image.Rect(23, 10, 40, 20))}}
	c, _ := shape.Rasterize(image.Rect(0, 0, 50, 50))
	for _, test := range [][2][]Span{
		{c.UncoveredSpans(15, Span{0, 30}), {{0, 10}, {20, 23}}},
		{c.UncoveredSpans(15, Span{12, 14}, Span{18, 21}, Span{30, 45}), {{20, 21}, {40, 45}}},
		{c.UncoveredSpans(5, Span{0, 30}), {{0, 30}}},
		{c.Border(15, 2), {{8, 10}, {20, 23}, {40, 42}}},
		{c.Border(8, 2), {{8, 42}}},
		{c.Border(7, 2), nil},
	} {
		if !slices.Equal(test[0], test[1]) {
			t.Errorf("got %v, expected %v", test[0], test[1])
		}
	}
}

func TestParseAndRasterize_RejectInvalidShapes(t *testing.T) {
	for text, expected := range map[string]string{
		"":                                  "empty",
		"1,1 5,5":                           "at least 3 points",
		"1,1 5,5 9,9":                       "no pixel",
		"5,5 5,5 5,5":                       "no pixel",
		"200,200 300,200 300,300":           "outside the 100x100",
		"1,1 NaN,5 9,0":                     "point 2 is not within",
		"1,1 5,5 9,-Inf":                    "point 3 is not within",
		"1,1 5,5 1e300,0":                   "point 3 is not within",
		"1,1 5 9,0":                         "point 2",
		"1,5,1,5 5,5 9,0":                   "dot for decimals",
		"1,1 \x1b[2J,5 9,0":                 `\x1b`,
		strings.Repeat("1,1 ", MaxPoints+1): "100,000",
	} {
		shape, err := Parse(text)
		if err == nil {
			_, err = shape.Rasterize(image.Rect(0, 0, 100, 100))
		}
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.40q: got %v, expected an error with %q", text, err, expected)
		}
	}
}

func sampleCurve(steps int, pointAt func(t float64) Point) Path {
	var stroke Path
	for i := range steps + 1 {
		stroke = append(stroke, pointAt(float64(i)/float64(steps)))
	}
	return stroke
}

func newEllipse(rx, ry, turns float64) Path {
	return sampleCurve(200, func(t float64) Point {
		return Point{500 + rx*math.Cos(2*math.Pi*turns*t), 500 + ry*math.Sin(2*math.Pi*turns*t)}
	})
}

func TestClassifyStroke_LoopIsUnchanged(t *testing.T) {
	for name, stroke := range map[string]Path{
		"circle":                newEllipse(80, 80, 1),
		"left open":             newEllipse(80, 60, 0.7),
		"twice":                 newEllipse(80, 60, 2),
		"around a line of text": newEllipse(300, 10, 1),
		"twice around a line":   newEllipse(300, 10, 2),
		"around an icon":        newEllipse(9, 9, 1),
		"star":                  {{50, 0}, {80, 90}, {0, 35}, {100, 35}, {20, 90}, {50, 0}},
		"triangle":              {{0, 0}, {100, 0}, {50, 90}},
		"figure of eight":       sampleCurve(200, func(t float64) Point { return Point{100 * math.Sin(2*math.Pi*t), 50 * math.Sin(4*math.Pi*t)} }),
	} {
		if gesture, got := ClassifyStroke(stroke, 1); gesture != Loop || !slices.Equal(got, stroke) {
			t.Errorf("%s became %d points", name, len(got))
		}
	}
}

func TestClassifyStroke_MarkBecomesBox(t *testing.T) {
	for name, test := range map[string]struct {
		stroke   Path
		scale    float64
		expected image.Rectangle
	}{
		"underline":       {Path{{100, 200}, {200, 202}, {300, 201}}, 1, image.Rect(93, 178, 307, 209)},
		"underline at 2x": {Path{{100, 200}, {300, 200}}, 2, image.Rect(86, 156, 314, 214)},
		"there and back":  {Path{{100, 200}, {300, 200}, {100, 202}}, 1, image.Rect(93, 178, 307, 209)},
		"zigzag":          {Path{{100, 100}, {110, 130}, {120, 100}, {130, 130}, {140, 100}, {150, 130}}, 1, image.Rect(93, 93, 157, 137)},
		"rubbing":         {Path{{100, 100}, {300, 110}, {100, 120}, {300, 130}, {100, 140}}, 1, image.Rect(93, 93, 307, 147)},
		"diagonal":        {Path{{100, 100}, {200, 200}}, 1, image.Rect(93, 93, 207, 207)},
		"two rows":        {Path{{400, 100}, {470, 100}, {140, 126}, {210, 126}}, 1, image.Rect(133, 93, 477, 133)},
	} {
		gesture, path := ClassifyStroke(test.stroke, test.scale)
		if got := path.Bounds(image.Rect(0, 0, 1000, 1000)); gesture != Mark || len(path) != 4 || got != test.expected {
			t.Errorf("%s: got %d points around %v, expected the box %v", name, len(path), got, test.expected)
		}
	}
}

func TestClassifyStroke_Click(t *testing.T) {
	for _, stroke := range []Path{{{5, 5}}, {{5, 5}, {7, 6}, {6, 8}}} {
		if gesture, _ := ClassifyStroke(stroke, 1); gesture != Click {
			t.Errorf("%v selected something", stroke)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"0,0 9,0 9,9", "1e308,-1e308 -1e308,1e308 5,5", "1, 2 3 ,4 0x5p1,6", ",,,", "NaN,1 1,1 2,2"} {
		f.Add(seed)
	}
	imageBounds := image.Rect(0, 0, 32, 32)
	f.Fuzz(func(t *testing.T, text string) {
		shape, err := Parse(text)
		if err != nil {
			return
		}
		coverage, _ := shape.Rasterize(imageBounds)
		for y := -1; y <= 32; y++ {
			for _, span := range coverage.Row(y) {
				if row := image.Rect(span.From, y, span.To, y+1); row.Empty() || !row.In(shape[0].Path.Bounds(imageBounds)) {
					t.Fatalf("row %d covers %v", y, span)
				}
			}
		}
	})
}
