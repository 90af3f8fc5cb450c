package overlay

import (
	"image"
	"math"

	"github.com/fogleman/gg"

	"scope/lasso"
)

// outlineTileSize is the side of an outline's tile, in image pixels.
const outlineTileSize = 64

// An outline is an antialiased line along a shape's edge. It is rasterized
// lazily, in tiles, so that its cost depends on the perimeter and not on the area.
type outline struct {
	halfWidth float64
	// Both are keyed by the tile's top left corner.
	segments map[image.Point][][2]lasso.Point
	tiles    map[image.Point]*image.Alpha
}

// newOutline returns a line that extends halfWidth pixels to each side of shape's edge.
func newOutline(shape lasso.Shape, halfWidth float64) *outline {
	o := &outline{halfWidth, map[image.Point][][2]lasso.Point{}, map[image.Point]*image.Alpha{}}
	for _, region := range shape {
		from := region.Path[len(region.Path)-1]
		for _, to := range region.Path {
			o.addEdge(from, to)
			from = to
		}
	}
	return o
}

// addEdge splits the edge from a to b into segments no longer than a tile, and
// adds each to every tile within halfWidth of its bounding box.
func (o *outline) addEdge(a, b lasso.Point) {
	segmentCount := math.Ceil(a.Distance(b) / outlineTileSize)
	interpolate := func(i float64) lasso.Point {
		return lasso.Point{X: a.X + (b.X-a.X)*i/segmentCount, Y: a.Y + (b.Y-a.Y)*i/segmentCount}
	}
	getTileIndex := func(coordinate float64) int { return int(math.Floor(coordinate / outlineTileSize)) }
	for i := 0.0; i < segmentCount; i++ {
		from, to := interpolate(i), interpolate(i+1)
		for y := getTileIndex(min(from.Y, to.Y) - o.halfWidth); y <= getTileIndex(max(from.Y, to.Y)+o.halfWidth); y++ {
			for x := getTileIndex(min(from.X, to.X) - o.halfWidth); x <= getTileIndex(max(from.X, to.X)+o.halfWidth); x++ {
				origin := image.Pt(x, y).Mul(outlineTileSize)
				o.segments[origin] = append(o.segments[origin], [2]lasso.Point{from, to})
			}
		}
	}
}

// getTiles returns the tiles that overlap area. Each tile's Rect is in image coordinates.
func (o *outline) getTiles(area image.Rectangle) (tiles []*image.Alpha) {
	for origin := range o.segments {
		bounds := image.Rect(0, 0, outlineTileSize, outlineTileSize).Add(origin)
		if !bounds.Overlaps(area) {
			continue
		}
		if o.tiles[origin] == nil {
			o.tiles[origin] = o.rasterizeTile(bounds)
		}
		tiles = append(tiles, o.tiles[origin])
	}
	return tiles
}

func (o *outline) rasterizeTile(bounds image.Rectangle) *image.Alpha {
	canvas := gg.NewContext(outlineTileSize, outlineTileSize)
	canvas.Translate(float64(-bounds.Min.X), float64(-bounds.Min.Y))
	for _, segment := range o.segments[bounds.Min] {
		canvas.DrawLine(segment[0].X, segment[0].Y, segment[1].X, segment[1].Y)
	}
	canvas.SetLineWidth(2 * o.halfWidth)
	canvas.Stroke()
	tile := canvas.AsMask()
	tile.Rect = bounds
	return tile
}
