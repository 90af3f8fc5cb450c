package overlay

import (
	"image"
	"math"
	"slices"

	"github.com/gotk3/gotk3/cairo"

	"scope/lasso"
	"scope/session/translation"
)

// paintTranslation paints each translated block of t over its original. The caller clips cr to coverage.
func paintTranslation(cr *cairo.Context, damage image.Rectangle, t *translation.Translation, coverage lasso.Coverage) {
	changedBlocks := slices.DeleteFunc(slices.Clone(t.Blocks), func(b translation.Block) bool { return b.Text == "" || b.Text == b.Original.Text() })
	for _, block := range changedBlocks { // all backgrounds first, as a block's text may extend into another's padding
		setOpaqueColor(cr, block.Original.Background)
		traceRectangle(cr, lasso.PadTextBox(block.Original.Box.Rectangle, block.LineHeight()))
		cr.Fill()
	}
	for _, block := range changedBlocks {
		layoutBounds := t.LayoutBounds(block, coverage)
		if layoutBounds.Inset(-block.LineHeight()).Overlaps(damage) {
			paintBlockText(cr, block, layoutBounds)
		}
	}
}

// paintBlockText paints block.Text on the original's first baseline, in the
// original's font size or a smaller one that fits layoutBounds.
func paintBlockText(cr *cairo.Context, block translation.Block, layoutBounds image.Rectangle) {
	originalBounds := block.Original.Box.Rectangle
	fontSize, baseline := estimateFontMetrics(cr, block)
	layout := newTextLayout(cr, block.Text, layoutBounds.Size(), fontSize)
	defer layout.free()
	textBounds := lasso.ClampRect(layout.glyphBounds.Add(image.Pt(layoutBounds.Min.X, baseline-layout.baseline)), layoutBounds)
	if layout.glyphBounds.Min.X > layout.glyphBounds.Dy() { // align right-to-left text with the original's right edge, if it fits
		textBounds = textBounds.Sub(image.Pt(min(textBounds.Max.X-originalBounds.Max.X, textBounds.Min.X-layoutBounds.Min.X), 0))
	}
	setOpaqueColor(cr, block.Original.Background)
	traceRectangle(cr, textBounds.Inset(-1))
	cr.Fill()
	setOpaqueColor(cr, block.Original.Foreground)
	layout.paintAt(cr, textBounds.Min.Sub(layout.glyphBounds.Min))
}

// estimateFontMetrics compares the original's first line with a layout of the
// same text at a reference size. The line's height alone would depend on
// whether it has ascenders and descenders.
func estimateFontMetrics(cr *cairo.Context, block translation.Block) (fontSize float64, baseline int) {
	const referenceSize, unboundedLength = 64, 1 << 18
	line := block.Original.Lines[0]
	reference := newTextLayout(cr, line.Text(), image.Pt(unboundedLength, unboundedLength), referenceSize)
	defer reference.free()
	if line.Box.Dy() > block.LineHeight() || reference.glyphBounds.Dy() < referenceSize/3 { // vertical text, or only a dash
		return float64(block.LineHeight()), line.Box.Min.Y + block.LineHeight()
	}
	heightRatio, widthRatio := float64(line.Box.Dy())/float64(reference.glyphBounds.Dy()), float64(line.Box.Dx())/float64(reference.glyphBounds.Dx())
	ascent := heightRatio * float64(reference.baseline-reference.glyphBounds.Min.Y)
	return referenceSize * min(heightRatio, widthRatio), line.Box.Min.Y + int(math.Round(ascent))
}
