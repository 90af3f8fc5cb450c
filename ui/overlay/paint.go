package overlay

import (
	"image"
	"math"
	"slices"

	"github.com/gotk3/gotk3/cairo"

	"scope/lasso"
	"scope/session/translation"
	"scope/ui/overlay/controller"
)

// dimOpacity is the opacity of the black layer outside the highlight.
const dimOpacity = 0.5

// Sizes, in logical pixels.
const (
	strokeGlowWidth   = 7
	strokeWidth       = 3
	outlineWidth      = 2
	hoverCornerRadius = 4
)

// A painter paints a [controller.State], and the session's annotations of the selection.
type painter struct {
	secretBoxes []image.Rectangle
	translation *translation.Translation

	cachedOutline  *outline
	cachedCoverage lasso.Coverage // the highlight that cachedOutline was built for
}

// setAnnotations reports whether they have changed. inlineTranslation may be nil.
func (p *painter) setAnnotations(secretBoxes []image.Rectangle, inlineTranslation *translation.Translation) bool {
	hasChanged := !slices.Equal(secretBoxes, p.secretBoxes) || inlineTranslation != p.translation
	p.secretBoxes, p.translation = secretBoxes, inlineTranslation
	return hasChanged
}

// paintView paints only the damaged area of view, so that the cost of a frame
// depends neither on the stroke's length nor on the monitor's size.
func (p *painter) paintView(cr *cairo.Context, view *monitorView, state controller.State) {
	scale := view.Scale()
	left, top := view.getTileOrigin()
	x0, y0, x1, y1 := cr.ClipExtents()
	if view.isLetterboxed {
		cr.SetSourceRGB(0.1, 0.1, 0.12)
		cr.Paint()
	}
	paintFrame(cr, view.frame, left, top, scale*float64(view.tile.Dx())/float64(view.frame.Size.X))

	// The rest is in image coordinates.
	cr.Translate(left, top)
	cr.Scale(scale, scale)
	cr.Translate(float64(-view.tile.Min.X), float64(-view.tile.Min.Y))
	damage := image.Rect(int((x0-left)/scale), int((y0-top)/scale), int((x1-left)/scale), int((y1-top)/scale)).Inset(-2).Add(view.tile.Min)
	var coverage lasso.Coverage
	if view.img == state.Highlight.Image {
		coverage = state.Highlight.Coverage
	}
	getDimmedSpans := func(y int) []lasso.Span {
		return coverage.UncoveredSpans(y, lasso.Span{From: damage.Min.X, To: damage.Max.X})
	}
	cr.SetSourceRGBA(0, 0, 0, dimOpacity)
	traceSpans(cr, damage, getDimmedSpans)
	runWithoutAntialiasing(cr, cr.Fill)

	if hover := state.Hover; view.img == hover.Image && hover.Bounds.Overlaps(damage) && (state.HasKeyboardRect || hover.Bounds != coverage.Bounds) {
		paintHover(cr, damage, state, scale, getDimmedSpans)
	}
	if !coverage.Bounds.Empty() {
		p.paintHighlight(cr, damage, view, state.Highlight)
	}
	if view.img == state.Stroke.Image {
		paintStroke(cr, damage, state.Stroke.Path, 1/scale)
	}
}

// paintHover tints the hover target. It is clipped to the dimmed area, so that
// selected pixels appear as they are sent. A keyboard rectangle is not yet a
// selection, so the tint may cover it.
func paintHover(cr *cairo.Context, damage image.Rectangle, state controller.State, scale float64, getDimmedSpans func(y int) []lasso.Span) {
	const largeArea = 200 * 200 // square logical pixels; a larger target gets a lower opacity
	bounds := state.Hover.Bounds
	cr.Save()
	defer cr.Restore()
	opacity := 0.22
	if float64(bounds.Dx()*bounds.Dy())*scale*scale > largeArea {
		opacity = 0.06
	}
	if state.HasKeyboardRect {
		setAccentColor(cr, opacity)
	} else {
		clipToSpans(cr, damage, getDimmedSpans)
		cr.SetSourceRGBA(1, 1, 1, opacity)
	}
	traceRoundedRectangle(cr, bounds, hoverCornerRadius/scale)
	cr.Fill()
}

// paintHighlight paints the translation, the outline, the boxes around secrets and the handles.
func (p *painter) paintHighlight(cr *cairo.Context, damage image.Rectangle, view *monitorView, highlight controller.Highlight) {
	scale, coverage := view.Scale(), highlight.Coverage
	if p.translation != nil {
		cr.Save()
		clipToSpans(cr, damage, coverage.Row)
		paintTranslation(cr, damage, p.translation, coverage)
		cr.Restore()
	}
	p.paintOutline(cr, damage, highlight, scale)

	cr.SetSourceRGB(1, 0.55, 0)
	cr.SetLineWidth(outlineWidth / scale)
	for _, box := range p.secretBoxes {
		traceRectangle(cr, box.Intersect(coverage.Bounds).Inset(-1))
	}
	cr.Stroke()
	for _, handle := range highlight.Selection.Handles(coverage.Bounds) {
		center := view.input.HandleCenter(handle)
		cr.Arc(center.X, center.Y, (controller.HandleRadius-outlineWidth/2)/scale, 0, 2*math.Pi)
		cr.SetSourceRGB(1, 1, 1)
		cr.FillPreserve()
		setAccentColor(cr, 1)
		cr.Stroke()
	}
}

// paintOutline marks the highlight's edge, which dimming does not show on a
// dark screen. Only the half of the line outside the highlight is painted.
func (p *painter) paintOutline(cr *cairo.Context, damage image.Rectangle, highlight controller.Highlight, scale float64) {
	if !highlight.Coverage.IsCopyOf(p.cachedCoverage) {
		p.cachedOutline, p.cachedCoverage = newOutline(highlight.Selection.Shape, outlineWidth/scale), highlight.Coverage
	}
	cr.Save()
	defer cr.Restore()
	clipToSpans(cr, damage, func(y int) []lasso.Span { return highlight.Coverage.Border(y, int(p.cachedOutline.halfWidth)+2) })
	setAccentColor(cr, 1)
	for _, tile := range p.cachedOutline.getTiles(damage) {
		paintMask(cr, tile)
	}
}

// paintStroke paints the segments of path near damage. unit is the number of image pixels per logical pixel.
func paintStroke(cr *cairo.Context, damage image.Rectangle, path lasso.Path, unit float64) {
	padded := damage.Inset(-int(math.Ceil(strokeGlowWidth * unit)))
	previousIsVisible := false
	for i := 1; i < len(path); i++ {
		a, b := path[i-1], path[i]
		isVisible := max(a.X, b.X) >= float64(padded.Min.X) && min(a.X, b.X) <= float64(padded.Max.X) &&
			max(a.Y, b.Y) >= float64(padded.Min.Y) && min(a.Y, b.Y) <= float64(padded.Max.Y)
		if isVisible && !previousIsVisible {
			cr.MoveTo(a.X, a.Y)
		}
		previousIsVisible = isVisible
		if isVisible {
			cr.LineTo(b.X, b.Y)
		}
	}
	cr.SetLineCap(cairo.LINE_CAP_ROUND)
	cr.SetLineJoin(cairo.LINE_JOIN_ROUND)
	cr.SetSourceRGBA(0.3, 0.52, 1, 0.7)
	cr.SetLineWidth(strokeGlowWidth * unit)
	cr.StrokePreserve()
	cr.SetSourceRGB(1, 1, 1)
	cr.SetLineWidth(strokeWidth * unit)
	cr.Stroke()
}
