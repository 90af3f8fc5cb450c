package detect

import (
	"image"

	"scope/session/ocr/imgproc"
)

// A Preprocessed is an image whose table grids have been removed.
type Preprocessed struct {
	// Pixels is the image to recognize the candidates in.
	Pixels *image.NRGBA

	// luma and grid have their origin at 0,0.
	luma *image.Gray
	grid tableGrid
}

// RemoveTableGrids paints over the lines of tables that have both horizontal
// and vertical lines, so that even a tight cell is recognized like other text.
//
// It takes ownership of img, which must be opaque, and modifies it in place to
// avoid a copy. luma must be [imgproc.ToGray] of all of img, and is not modified.
func RemoveTableGrids(img *image.NRGBA, luma *image.Gray) Preprocessed {
	result := Preprocessed{Pixels: img, grid: newEmptyGrid()}
	img = moveToOrigin(img)
	result.luma = &image.Gray{Pix: luma.Pix, Stride: luma.Stride, Rect: img.Rect}
	for _, xorMask := range []byte{0, 0xff} { // dark lines, then light lines
		view := polarityView{result.luma, xorMask}
		grid := view.findGrid()
		if grid.Rect.Empty() {
			continue
		}
		view.addCellSides(grid)
		view.eraseGrid(img, grid)
		result.luma = imgproc.ToGray(img, img.Rect)
		for i, flags := range result.grid.Pix {
			grid.Pix[i] |= flags
		}
		result.grid = grid
	}
	return result
}
