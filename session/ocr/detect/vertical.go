package detect

import (
	"image"

	"scope/session/ocr/geom"
)

// findColumns returns the boxes that may contain vertical text: square glyphs
// in close vertical succession, with an empty margin on both sides.
func (e edgeMap) findColumns(glyphs []image.Rectangle) (columns []image.Rectangle) {
	transposed := make([]image.Rectangle, len(glyphs))
	for i, glyph := range glyphs {
		transposed[i] = geom.Transpose(glyph)
	}
	canMerge := func(short, tall image.Rectangle) bool {
		return geom.Ratio(geom.GapX(short, tall), tall.Dy()) <= maxColumnGlyphGap && geom.InSameRow(short, tall)
	}
	for _, box := range groupBoxes(groupBoxes(groupBoxes(transposed, canMerge), canMerge), canMerge) {
		box = geom.Transpose(box)
		if box.Dx() < minColumnWidth || box.Dx() > maxStemLength || box.Dy() < minColumnGlyphCount*box.Dx() {
			continue
		}
		edgeCount := e.countFlags(box, anyEdge)
		marginEdgeCount := e.countFlags(geom.PadRect(box, image.Pt(box.Dx()/columnMarginDivisor, 0)), anyEdge) - edgeCount
		if geom.Ratio(marginEdgeCount, edgeCount) < maxColumnMarginEdges && geom.Ratio(edgeCount, geom.Area(box)) > minColumnEdgeDensity {
			columns = append(columns, box)
		}
	}
	return columns
}
