package overlay

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/gotk3/gotk3/cairo"

	"scope/lasso"
)

func setAccentColor(cr *cairo.Context, opacity float64) { cr.SetSourceRGBA(0.42, 0.62, 1, opacity) }

// setOpaqueColor ignores c.A.
func setOpaqueColor(cr *cairo.Context, c color.NRGBA) {
	cr.SetSourceRGB(float64(c.R)/0xff, float64(c.G)/0xff, float64(c.B)/0xff)
}

func runWithoutAntialiasing(cr *cairo.Context, fillOrClip func()) {
	cr.SetAntialias(cairo.ANTIALIAS_NONE)
	fillOrClip()
	cr.SetAntialias(cairo.ANTIALIAS_DEFAULT)
}

// traceRectangle adds r to the current path.
func traceRectangle(cr *cairo.Context, r image.Rectangle) {
	cr.Rectangle(float64(r.Min.X), float64(r.Min.Y), float64(r.Dx()), float64(r.Dy()))
}

func traceRoundedRectangle(cr *cairo.Context, r image.Rectangle, radius float64) {
	left, top, right, bottom := float64(r.Min.X)+radius, float64(r.Min.Y)+radius, float64(r.Max.X)-radius, float64(r.Max.Y)-radius
	for i, center := range []lasso.Point{{X: right, Y: bottom}, {X: left, Y: bottom}, {X: left, Y: top}, {X: right, Y: top}} {
		cr.Arc(center.X, center.Y, radius, float64(i)*math.Pi/2, float64(i+1)*math.Pi/2)
	}
	cr.ClosePath()
}

// traceSpans adds the spans of each row of area to the current path. Consecutive
// rows with equal spans are merged into rectangles.
func traceSpans(cr *cairo.Context, area image.Rectangle, getSpans func(y int) []lasso.Span) {
	var previousSpans []lasso.Span
	top := area.Min.Y
	for y := top; y <= area.Max.Y; y++ {
		spans := getSpans(y)
		if y == area.Max.Y || !slices.Equal(spans, previousSpans) {
			for _, span := range previousSpans {
				traceRectangle(cr, image.Rect(span.From, top, span.To, y))
			}
			previousSpans, top = spans, y
		}
	}
}

// clipToSpans restricts drawing to the spans of each row of area.
func clipToSpans(cr *cairo.Context, area image.Rectangle, getSpans func(y int) []lasso.Span) {
	traceSpans(cr, area, getSpans)
	runWithoutAntialiasing(cr, cr.Clip)
}
