package detect

import (
	"image"
	"slices"

	"scope/session/ocr/geom"
)

// A mergePredicate reports whether two boxes belong to one line. short is at most as high as tall.
type mergePredicate func(short, tall image.Rectangle) bool

func areSimilarGlyphs(short, tall image.Rectangle) bool {
	return geom.HaveSimilarHeight(short, tall) && geom.InSameRow(short, tall)
}

// canAttach accepts a larger difference in height than areSimilarGlyphs, so that punctuation joins its line.
func canAttach(short, tall image.Rectangle) bool {
	switch {
	case geom.Ratio(short.Dy(), tall.Dy()) >= minGlyphHeightRatio:
		return geom.InSameRow(short, tall)
	case short.Dy() >= minTextHeight && short.Dx() > max(min(tall.Dx(), maxGlyphAspect*short.Dy()), minWordAspect*short.Dy()):
		return false // short is text, and tall is an icon
	}
	return geom.OverlapY(short, tall) >= short.Dy()-1-tall.Dy()/punctuationOverhang
}

// groupBoxes sorts boxes from left to right, merges each into the nearby group
// that satisfies canMerge and overlaps it most, and returns the groups' bounds.
func groupBoxes(boxes []image.Rectangle, canMerge mergePredicate) (groups []image.Rectangle) {
	slices.SortStableFunc(boxes, func(a, b image.Rectangle) int { return a.Min.X - b.Min.X })
	var active []image.Rectangle // the groups that end within maxWordGap of the current box
	for _, box := range boxes {
		best := -1
		for i := 0; i < len(active); i++ {
			gap := box.Min.X - active[i].Max.X
			if gap > maxWordGap {
				groups = append(groups, active[i])
				active[i] = active[len(active)-1]
				active = active[:len(active)-1]
				i--
				continue
			}
			short, tall := active[i], box
			if short.Dy() > tall.Dy() {
				short, tall = tall, short
			}
			overlap := geom.OverlapY(short, tall)
			if -overlap > tall.Dy() || geom.Ratio(gap, tall.Dy()) > maxWordGapRatio || !canMerge(short, tall) {
				continue
			}
			if best < 0 || overlap > geom.OverlapY(active[best], box) {
				best = i
			}
		}
		if best < 0 {
			active = append(active, box)
		} else {
			active[best] = active[best].Union(box)
		}
	}
	return append(groups, active...)
}
