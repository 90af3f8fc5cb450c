package imgproc

import (
	"image"

	"scope/session/ocr/geom"
)

// Sizes in pixels.
const (
	// Padding is the margin that a foreground mask adds to each side of its line.
	Padding = 2
	// MinTextHeight is the height of the smallest legible line.
	MinTextHeight = 6
	// MaxBodyTextHeight is the height above which a line is a headline.
	MaxBodyTextHeight = 72
)

// solidThreshold is the mask value above which a pixel is part of a stroke, and not of its antialiasing.
const solidThreshold = 0x70

// ExtractForeground returns the foreground mask of line and its [Padding]:
// each pixel's color distance from the background, normalized to 255.
// Background and contrast are estimated per square tile, so that highlights and
// syntax colors give the same result. Underlines, borders, parts of adjacent
// lines and a terminal's cursor are removed.
func ExtractForeground(img *image.NRGBA, line image.Rectangle) *image.Gray {
	mask := image.NewGray(line.Inset(-Padding))
	area := mask.Rect.Intersect(img.Rect)
	var tiles []image.Rectangle
	var backgrounds [][]byte
	tileSize := area.Dy()
	minContrast := min(MinForegroundContrast, MeasureContrast(ToGray(img, area))+1)
	for x := area.Min.X; x < area.Max.X; x += tileSize {
		tile := image.Rect(x, area.Min.Y, min(x+tileSize, area.Max.X), area.Max.Y)
		tiles = append(tiles, tile)
		backgrounds = append(backgrounds, estimateBackground(img, tile.Inset(-tileSize/4).Intersect(area)))
	}
	for i, tile := range tiles {
		tileBackgrounds := selectSimilarColors(backgrounds[max(0, i-1):min(len(tiles), i+2)], backgrounds[i])
		contrast := minContrast
		for y := tile.Min.Y; y < tile.Max.Y; y++ {
			for x := tile.Min.X; x < tile.Max.X; x++ {
				pixel := img.Pix[img.PixOffset(x, y):][:4]
				distance := 255
				for _, background := range tileBackgrounds {
					distance = min(distance, ColorDistance(pixel, background))
				}
				mask.Pix[mask.PixOffset(x, y)] = byte(distance)
				contrast = max(contrast, distance)
			}
		}
		for y := tile.Min.Y; y < tile.Max.Y; y++ {
			row := mask.Pix[mask.PixOffset(tile.Min.X, y):][:tile.Dx()]
			for x, distance := range row {
				row[x] = byte(int(distance) * 255 / contrast)
			}
		}
	}
	eraseStraightLines(mask)
	eraseAdjacentText(mask, line)
	eraseCursor(mask)
	return mask
}

// selectSimilarColors returns reference and those colors that differ slightly
// from it. A background that differs more is probably the color of the text.
func selectSimilarColors(colors [][]byte, reference []byte) [][]byte {
	similar := [][]byte{reference}
	for _, pixel := range colors {
		distance := ColorDistance(pixel, reference)
		if distance > 0 && distance < MinForegroundContrast {
			similar = append(similar, pixel)
		}
	}
	return similar
}

// estimateBackground returns a pixel of the most frequent color in area.
func estimateBackground(img *image.NRGBA, area image.Rectangle) []byte {
	var counts [512]int
	background, maxCount := []byte{0, 0, 0, 0}, 0
	rowStep := 1
	if area.Dy() > MaxBodyTextHeight { // a headline may be mostly foreground, so sample only the first and last rows
		rowStep = area.Dy() - 1
	}
	for y := area.Min.Y; y < area.Max.Y; y += rowStep {
		weight := 1
		if y == area.Min.Y+1 || y == area.Max.Y-2 { // bold text may be mostly foreground, except in these rows of the padding
			weight += area.Dy() / 3
		}
		for x := area.Min.X; x < area.Max.X; x++ {
			pixel := img.Pix[img.PixOffset(x, y):][:4]
			bin := int(pixel[0]>>5)<<6 | int(pixel[1]>>5)<<3 | int(pixel[2]>>5)
			// A pixel that equals its left neighbor is not the antialiased edge of a glyph.
			isFlat := x > area.Min.X && [4]byte(pixel) == [4]byte(img.Pix[img.PixOffset(x-1, y):])
			counts[bin] += weight
			if counts[bin] > maxCount && (isFlat || counts[bin] > maxCount+area.Dy()) {
				background, maxCount = pixel, counts[bin]
			}
		}
	}
	return background
}

// eraseStraightLines removes underlines, and borders that span the height of mask.
func eraseStraightLines(mask *image.Gray) {
	width, height := mask.Rect.Dx(), mask.Rect.Dy()
	for x := range width {
		eraseLongRuns(mask.Pix[x:], mask.Stride, height, height-1)
	}
	for y := range height {
		eraseLongRuns(mask.Pix[y*mask.Stride:], 1, width, 2*height)
	}
}

// eraseLongRuns clears each foreground run that is longer than maxLength, among count pixels that are stride apart.
func eraseLongRuns(pixels []byte, stride, count, maxLength int) {
	start := 0
	for i := 0; i <= count; i++ {
		if i < count && pixels[i*stride] > MinForegroundContrast {
			continue
		}
		for j := start; j < i && i-start > maxLength; j++ {
			pixels[j*stride] = 0
		}
		start = i + 1
	}
}

// eraseAdjacentText removes foreground that enters the padding of line from outside. It keeps underscores.
func eraseAdjacentText(mask *image.Gray, line image.Rectangle) {
	bounds := mask.Rect
	below := Crop(mask, image.Rect(bounds.Min.X, line.Max.Y-1, bounds.Max.X, bounds.Max.Y))
	for _, component := range FindComponents(below, MinForegroundContrast, EightConnected) {
		if component.Box.Max.Y == bounds.Max.Y {
			ClearRect(mask, image.Rect(component.Box.Min.X-1, below.Rect.Min.Y, component.Box.Max.X+1, bounds.Max.Y))
		}
	}
	ClearRect(mask, image.Rect(bounds.Min.X, bounds.Min.Y, bounds.Max.X, line.Min.Y))
	ClearRect(mask, image.Rect(bounds.Min.X, bounds.Min.Y, line.Min.X, bounds.Max.Y))
	ClearRect(mask, image.Rect(line.Max.X, bounds.Min.Y, bounds.Max.X, bounds.Max.Y))
}

// FindForegroundBounds returns the bounding box of the foreground of mask in
// area, and whether the foreground fills more than two thirds of that box.
func FindForegroundBounds(mask *image.Gray, area image.Rectangle) (bounds image.Rectangle, isSolid bool) {
	area = area.Intersect(mask.Rect)
	pixelCount := 0
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if mask.GrayAt(x, y).Y > solidThreshold {
				bounds = bounds.Union(image.Rect(x, y, x+1, y+1))
				pixelCount++
			}
		}
	}
	return bounds, 3*pixelCount > 2*geom.Area(bounds)
}

// SumColumns returns the vertical projection of mask. It ignores values up to [MinForegroundContrast].
func SumColumns(mask *image.Gray) []int {
	sums := make([]int, mask.Rect.Dx())
	for y := range mask.Rect.Dy() {
		for x, value := range mask.Pix[y*mask.Stride:][:len(sums)] {
			if value > MinForegroundContrast {
				sums[x] += int(value)
			}
		}
	}
	return sums
}

// FindColumnGaps returns the x ranges of the empty columns of mask that have foreground on both sides.
func FindColumnGaps(mask *image.Gray) (gaps []geom.Interval) {
	const minColumnSum = 0x60
	previous := -1
	for x, sum := range SumColumns(mask) {
		if sum < minColumnSum {
			continue
		}
		if previous >= 0 && x > previous+1 {
			gaps = append(gaps, geom.Interval{Start: mask.Rect.Min.X + previous + 1, End: mask.Rect.Min.X + x})
		}
		previous = x
	}
	return gaps
}
