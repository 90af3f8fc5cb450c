package capture

import (
	"bytes"
	"image"
	"maps"
	"math"
	"slices"
)

// A Canvas is the frames of the monitors that share a scale, joined into one
// image in physical pixels. Pixels outside every monitor are transparent.
//
// Monitors that overlap and show different pixels there are on different
// canvases, so each tile holds what its own monitor showed.
type Canvas struct {
	frames []Frame // a copy, because Desktop.Release clears the original slice
	// Tiles holds the bounds of each joined frame, by the frame's index in the Desktop.
	Tiles map[int]image.Rectangle
}

func (f Frame) getScale() float64 { return float64(f.Size.X) / float64(f.Bounds.Dx()) }

// JoinFrames returns the canvas of each frame, by index. Joined frames share one.
func (d Desktop) JoinFrames() []*Canvas {
	const scaleTolerance = 0.005 // logical sizes are integers, so equal scales differ slightly
	canvases := make([]*Canvas, len(d))
	for i, first := range d {
		if canvases[i] != nil {
			continue
		}
		canvas := &Canvas{frames: slices.Clone(d), Tiles: map[int]image.Rectangle{}}
		for j, frame := range d {
			if canvases[j] == nil && math.Abs(frame.getScale()-first.getScale()) < scaleTolerance {
				offset := frame.Bounds.Min.Sub(first.Bounds.Min)
				origin := image.Pt(int(math.Round(float64(offset.X)*first.getScale())), int(math.Round(float64(offset.Y)*first.getScale())))
				if tile := (image.Rectangle{Min: origin, Max: origin.Add(frame.Size)}); !canvas.conflictsWith(frame, tile) {
					canvases[j], canvas.Tiles[j] = canvas, tile
				}
			}
		}
	}
	return canvases
}

// conflictsWith reports whether frame, placed at tile, differs from a joined frame where they overlap.
func (c *Canvas) conflictsWith(frame Frame, tile image.Rectangle) bool {
	const seamWidth = 1 // logical pixels by which adjacent monitors overlap when a size is rounded
	for i, joinedTile := range c.Tiles {
		joined := c.frames[i]
		if size := joined.Bounds.Intersect(frame.Bounds).Size(); min(size.X, size.Y) <= seamWidth {
			continue
		}
		overlap := joinedTile.Intersect(tile)
		a, b := image.NewNRGBA(overlap), image.NewNRGBA(overlap)
		if joined.copyTo(a, joinedTile) != nil || frame.copyTo(b, tile) != nil || !bytes.Equal(a.Pix, b.Pix) {
			return true
		}
	}
	return false
}

// Bounds returns the rectangle around all tiles.
func (c *Canvas) Bounds() (bounds image.Rectangle) {
	for _, tile := range c.Tiles {
		bounds = bounds.Union(tile)
	}
	return bounds
}

// Copy returns a new image of area. It is safe to call concurrently with
// [Desktop.Release], after which it returns [ErrReleased].
func (c *Canvas) Copy(area image.Rectangle) (*image.NRGBA, error) {
	out := image.NewNRGBA(area)
	for _, i := range slices.Sorted(maps.Keys(c.Tiles)) { // so that a seam is the same in every copy
		err := c.frames[i].copyTo(out, c.Tiles[i])
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

// NewFrame converts img, which must be opaque, to a frame with the given desktop bounds.
func NewFrame(img *image.NRGBA, bounds image.Rectangle) Frame {
	return pixelBuffer{format: xbgr8888, size: img.Rect.Size(), stride: img.Stride, pix: img.Pix}.toFrame(bounds)
}
