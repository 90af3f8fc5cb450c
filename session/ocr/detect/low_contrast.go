package detect

import (
	"image"

	"scope/session/ocr/geom"
	"scope/session/ocr/imgproc"
)

// findLowContrastLines returns the boxes of text that differs only slightly from a solid background.
func findLowContrastLines(img *image.NRGBA, luma *image.Gray) (lines []image.Rectangle) {
	for _, area := range findLowContrastAreas(luma) {
		part := moveToOrigin(img.SubImage(area).(*image.NRGBA))
		edges := newEdgeMap(part, 1, minLowContrast)
		for _, line := range edges.groupLines(edges.findGlyphs()) {
			contrast := imgproc.MeasureContrast(imgproc.Crop(luma, line.Add(area.Min).Inset(-imgproc.Padding).Intersect(luma.Rect)))
			if contrast < maxLowContrastInLine && line.Dx() > line.Dy() && line.In(part.Rect.Inset(1)) && imgproc.HasFlatBackground(part, line) {
				lines = append(lines, line.Add(area.Min))
			}
		}
	}
	return lines
}

// findLowContrastAreas returns the areas of luma that have detail, but no strong edge.
func findLowContrastAreas(luma *image.Gray) (areas []image.Rectangle) {
	tiles := image.NewGray(image.Rectangle{Max: luma.Rect.Size().Div(tileSize)})
	for i := range tiles.Pix {
		tilePixels := luma.Pix[i/tiles.Stride*tileSize*luma.Stride+i%tiles.Stride*tileSize:]
		minLuma, maxLuma, flatPairCount := byte(0xff), byte(0), 0
		for y := 0; y < tileSize; y += 2 {
			row := tilePixels[y*luma.Stride:][:tileSize]
			for x := 1; x < tileSize; x++ {
				minLuma, maxLuma = min(minLuma, row[x]), max(maxLuma, row[x])
				if row[x] == row[x-1] {
					flatPairCount++
				}
			}
		}
		contrast := maxLuma - minLuma
		if contrast >= minLowContrast && contrast < maxLowContrastInTile && flatPairCount >= minFlatPairCount && flatPairCount <= maxFlatPairCount {
			tiles.Pix[i] = 0xff
		}
	}
	var boxes []image.Rectangle
	for _, component := range imgproc.FindComponents(tiles, 0, imgproc.EightConnected) {
		boxes = append(boxes, geom.ScaleRect(component.Box, tileSize))
	}
	for _, box := range groupBoxes(boxes, func(short, tall image.Rectangle) bool { return geom.OverlapY(short, tall) > 0 }) {
		if box.Dx() >= minLowContrastTileSpan*tileSize {
			areas = append(areas, box.Inset(-2*tileSize).Intersect(luma.Rect))
		}
	}
	return areas
}
