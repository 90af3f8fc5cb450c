package recognize

import (
	"image"
	"image/color"

	"scope/session/ocr/geom"
	"scope/session/ocr/imgproc"
	"scope/session/ocr/text"
)

// measureStyle returns the colors and the descent of the line in foreground.
func measureStyle(img *image.NRGBA, foreground *image.Gray) (style text.Style) {
	var foregrounds, backgrounds imgproc.ColorHistogram
	area := foreground.Rect.Intersect(img.Rect)
	rowSums := make([]int, area.Dy())
	for y := area.Min.Y; y < area.Max.Y; y++ {
		pixels := img.Pix[img.PixOffset(area.Min.X, y):]
		for x, value := range foreground.Pix[foreground.PixOffset(area.Min.X, y):][:area.Dx()] {
			rowSums[y-area.Min.Y] += int(value)
			switch {
			case value > 240:
				foregrounds.Add(pixels[4*x:])
			case value < 16:
				backgrounds.Add(pixels[4*x:])
			}
		}
	}
	// The baseline is the steepest drop of rowSums in the lower half of the line.
	maxDrop := 0
	for y := max(len(rowSums)/2, 1); y < len(rowSums); y++ {
		drop := rowSums[y-1] - rowSums[y]
		if y+1 < len(rowSums) {
			drop += (rowSums[y-1] - rowSums[y+1]) / 2
		}
		if drop > maxDrop {
			maxDrop = drop
			style.Descent = foreground.Rect.Max.Y - 1 - (area.Min.Y + y)
		}
	}
	style.Foreground = foregrounds.DominantColor()
	style.Background = backgrounds.DominantColor()
	return style
}

// getBaseline returns the y coordinate of the first row below the glyphs that have no descender.
func getBaseline(style text.Style, foreground *image.Gray) int {
	return foreground.Rect.Max.Y - 1 - style.Descent
}

// isSurroundedByColor reports whether background is above box, below it and on at
// least one side. Above and below, it also samples beyond a table's line.
func isSurroundedByColor(img *image.NRGBA, box image.Rectangle, background color.NRGBA) bool {
	isBackground := func(strip image.Rectangle) bool {
		strip = strip.Intersect(img.Rect)
		similarCount := 0
		for y := strip.Min.Y; y < strip.Max.Y; y++ {
			for x := strip.Min.X; x < strip.Max.X; x++ {
				if imgproc.AreSimilarColors(img.NRGBAAt(x, y), background) {
					similarCount++
				}
			}
		}
		return 4*similarCount >= 3*geom.Area(strip)
	}
	isBackgroundRow := func(y, direction int) bool {
		row := image.Rect(box.Min.X, y, box.Max.X, y+1)
		return isBackground(row) || isBackground(row.Add(image.Pt(0, 5*direction)))
	}
	isBackgroundColumn := func(x int) bool { return isBackground(image.Rect(x, box.Min.Y, x+1, box.Max.Y)) }
	return isBackgroundRow(box.Min.Y-1, -1) && isBackgroundRow(box.Max.Y, 1) && (isBackgroundColumn(box.Min.X-1) || isBackgroundColumn(box.Max.X))
}
