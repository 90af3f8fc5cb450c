package imgproc

import (
	"image"

	"scope/session/ocr/geom"
)

// The range of width / height for a block cursor.
const minCursorAspect, maxCursorAspect = 1.0 / 3, 5.0 / 8

// eraseCursor removes a terminal's block cursor, hollow or filled, from mask. It keeps the glyph under the cursor.
func eraseCursor(mask *image.Gray) {
	line := mask.Rect.Inset(Padding)
	line.Max.Y-- // the box of a line includes the edge below it
	isSet := func(x, y int) bool { return mask.GrayAt(x, y).Y > solidThreshold }
	isCursorSide := func(x int) bool {
		if !isSet(x, line.Min.Y) {
			return false
		}
		column := image.Rect(x, line.Min.Y, x+1, line.Max.Y)
		bounds, isSolid := FindForegroundBounds(mask, column)
		return isSolid && bounds == column
	}
	for left := line.Min.X; left < line.Max.X; left++ {
		if !isCursorSide(left) {
			continue
		}
		right := left
		for isSet(right+1, line.Min.Y) && isSet(right+1, line.Max.Y-1) {
			right++
		}
		cursor := image.Rect(left, line.Min.Y, right+1, line.Max.Y)
		aspect := geom.Ratio(cursor.Dx(), cursor.Dy())
		if aspect >= minCursorAspect && aspect <= maxCursorAspect && isCursorSide(right) && isTallestShape(mask, cursor) {
			clearCursor(mask, cursor)
			return
		}
		left = right
	}
}

// isTallestShape reports whether no foreground outside box is in its top row. That holds for a cursor, and not for a glyph.
func isTallestShape(mask *image.Gray, box image.Rectangle) bool {
	top, _ := FindForegroundBounds(mask, image.Rect(mask.Rect.Min.X, box.Min.Y, mask.Rect.Max.X, box.Min.Y+1))
	return top.In(box)
}

// clearCursor inverts a filled cursor, and clears the outline of a hollow cursor.
func clearCursor(mask *image.Gray, cursor image.Rectangle) {
	_, isFilled := FindForegroundBounds(mask, cursor)
	for y := cursor.Min.Y; y < cursor.Max.Y; y++ {
		for x := cursor.Min.X; x < cursor.Max.X; x++ {
			value := &mask.Pix[mask.PixOffset(x, y)]
			switch {
			case isFilled:
				*value = ^*value
			case !image.Pt(x, y).In(cursor.Inset(1)):
				*value = 0
			}
		}
	}
}
