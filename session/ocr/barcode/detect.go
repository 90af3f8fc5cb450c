package barcode

import (
	"image"
	"math"
	"slices"

	"scope/session/ocr/geom"
	"scope/session/ocr/imgproc"
)

const minTileSize, maxTileSize = 8, 64

// A tile holds the luma statistics of a square of pixels.
type tile struct {
	minLuma, maxLuma         byte
	count, sum, sumOfSquares uint32
}

func (t *tile) add(other tile) {
	if t.count == 0 {
		*t = other
		return
	}
	t.minLuma = min(t.minLuma, other.minLuma)
	t.maxLuma = max(t.maxLuma, other.maxLuma)
	t.count += other.count
	t.sum += other.sum
	t.sumOfSquares += other.sumOfSquares
}

// The minimum variance of a bimodal tile, relative to its contrast squared. A code
// that is small enough to resemble bold text must have sharp edges.
const minBlurredVariance, minSharpVariance = 0.07, 0.18

// isBimodal reports whether t has two luma levels in similar proportions. Text is
// mostly background, and a photograph has intermediate levels.
func (t tile) isBimodal(minVariance float64) bool {
	const minContrast = 32
	contrast := float64(t.maxLuma - t.minLuma)
	if contrast < minContrast {
		return false
	}
	mean := float64(t.sum) / float64(t.count)
	variance := float64(t.sumOfSquares)/float64(t.count) - mean*mean
	balance := (mean - float64(t.minLuma)) / contrast
	return math.Abs(balance-0.5) < 0.24 && variance > minVariance*contrast*contrast
}

// A tileGrid is an image divided into tiles, in row-major order.
type tileGrid struct {
	tiles         []tile
	columns, rows int
	tileSize      int
}

// findCandidates returns the boxes that resemble a code at some tile size, the largest first.
func findCandidates(img *image.Gray) (boxes []image.Rectangle) {
	for grid := newTileGrid(img); grid.tileSize <= maxTileSize; grid = grid.downsample() {
		for _, box := range grid.findClusters() {
			box = box.Add(img.Rect.Min).Intersect(img.Rect)
			isSame := func(other image.Rectangle) bool {
				return 4*geom.Area(box.Intersect(other)) > 3*geom.Area(box.Union(other))
			}
			if !slices.ContainsFunc(boxes, isSame) {
				boxes = append(boxes, box)
			}
		}
	}
	slices.SortStableFunc(boxes, func(a, b image.Rectangle) int { return geom.Area(b) - geom.Area(a) })
	return boxes
}

func newTileGrid(img *image.Gray) tileGrid {
	width, height := img.Rect.Dx(), img.Rect.Dy()
	grid := tileGrid{columns: (width + minTileSize - 1) / minTileSize, rows: (height + minTileSize - 1) / minTileSize, tileSize: minTileSize}
	grid.tiles = make([]tile, grid.columns*grid.rows)
	for y := range height {
		row := img.Pix[y*img.Stride:][:width]
		for column := range grid.columns {
			strip := tile{minLuma: 0xff}
			for _, luma := range row[column*minTileSize : min((column+1)*minTileSize, width)] {
				strip.minLuma = min(strip.minLuma, luma)
				strip.maxLuma = max(strip.maxLuma, luma)
				strip.count++
				strip.sum += uint32(luma)
				strip.sumOfSquares += uint32(luma) * uint32(luma)
			}
			grid.tiles[y/minTileSize*grid.columns+column].add(strip)
		}
	}
	return grid
}

func (grid tileGrid) downsample() tileGrid {
	next := tileGrid{columns: (grid.columns + 1) / 2, rows: (grid.rows + 1) / 2, tileSize: 2 * grid.tileSize}
	next.tiles = make([]tile, next.columns*next.rows)
	for i, t := range grid.tiles {
		next.tiles[i/grid.columns/2*next.columns+i%grid.columns/2].add(t)
	}
	return next
}

// findClusters returns the box of each compact, connected set of bimodal tiles.
func (grid tileGrid) findClusters() (boxes []image.Rectangle) {
	const minDensity, minSharpFraction = 0.45, 0.9
	bimodal := image.NewGray(image.Rect(0, 0, grid.columns, grid.rows))
	for i, t := range grid.tiles {
		if t.isBimodal(minBlurredVariance) {
			bimodal.Pix[i] = 0xff
		}
	}
	for _, cluster := range imgproc.FindComponents(bimodal, 0, imgproc.FourConnected) {
		tileCount, sharpCount := cluster.PixelCount, 0
		for _, run := range cluster.Runs {
			for _, t := range grid.tiles[run.Y*grid.columns:][run.Start:run.End] {
				if t.isBimodal(minSharpVariance) {
					sharpCount++
				}
			}
		}
		thickness := min(cluster.Box.Dx(), cluster.Box.Dy())
		isLargeCode := tileCount >= 8 && thickness >= 2 && thickness*grid.tileSize >= 24
		isSmallCode := tileCount >= 4 && grid.tileSize == minTileSize && geom.Ratio(sharpCount, tileCount) >= minSharpFraction
		if (isLargeCode || isSmallCode) && geom.Ratio(tileCount, geom.Area(cluster.Box)) >= minDensity {
			boxes = append(boxes, geom.ScaleRect(cluster.Box, grid.tileSize))
		}
	}
	return boxes
}

// measureOrientation returns the dominant gradient direction in box, in radians, and
// its coherence: near 1 for bars, and near 0 for a matrix.
func measureOrientation(img *image.Gray, box image.Rectangle) (angle, coherence float64) {
	box = box.Intersect(img.Rect)
	var xx, yy, xy int
	for y := box.Min.Y; y < box.Max.Y-1; y++ {
		row := img.Pix[img.PixOffset(box.Min.X, y):]
		for x := range box.Dx() - 1 {
			a, b, c, d := int(row[x]), int(row[x+1]), int(row[x+img.Stride]), int(row[x+1+img.Stride])
			dx, dy := b+d-a-c, c+d-a-b
			xx += dx * dx
			yy += dy * dy
			xy += dx * dy
		}
	}
	return math.Atan2(float64(2*xy), float64(xx-yy)) / 2, math.Hypot(float64(2*xy), float64(xx-yy)) / float64(xx+yy+1)
}
