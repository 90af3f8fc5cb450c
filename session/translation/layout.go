package translation

import (
	"image"
	"slices"

	"scope/lasso"
)

// LineHeight returns the height of the original's tallest line, which approximates its font size.
func (b Block) LineHeight() (height int) {
	for _, line := range b.Original.Lines {
		height = max(height, min(line.Box.Dx(), line.Box.Dy())) // a line may be vertical
	}
	return height
}

// LayoutBounds returns the area for block's translation: the original's box with a vertical
// margin, widened as far as selected and the other blocks allow.
func (t Translation) LayoutBounds(block Block, selected lasso.Coverage) image.Rectangle {
	box, height := block.Original.Box.Rectangle, block.LineHeight()
	bounds := box.Inset(-height / 3).Intersect(selected.Bounds)
	bounds.Min.X = max(bounds.Min.X, box.Min.X)
	bounds.Max.X = min(bounds.Max.X, box.Max.X)
	maxWidth := max(3*box.Dx()/2, 8*height)
	for bounds.Dx() < maxWidth && height > 0 {
		wider := bounds
		wider.Max.X += (height + 1) / 2
		strip := image.Rect(bounds.Max.X, box.Min.Y, wider.Max.X+height/2, box.Max.Y)
		isOccupied := slices.ContainsFunc(t.Blocks, func(other Block) bool { return other.Original.Box.Overlaps(strip) })
		if isOccupied || selected.CoveredFraction(strip) < 1 {
			break
		}
		bounds = wider
	}
	return bounds
}
