package controller

import (
	"context"
	"image"
	"math"

	"scope/lasso"
	"scope/mask"
)

// Sizes of a resize handle, in logical pixels.
const (
	// HandleRadius is the radius that is drawn.
	HandleRadius = 5
	// HandleHitRadius is the radius within which a press grabs the handle.
	HandleHitRadius = 11
)

// A Monitor shows one tile of an image. Monitors of equal scale share an image,
// and a selection can span them.
type Monitor struct {
	Image mask.Source
	// Tile is the part of Image that the monitor shows.
	Tile       image.Rectangle
	Window     Window
	HitTester  HitTester
	Prefetcher Prefetcher
}

// A Window is the overlay's window on one monitor.
type Window interface {
	// Scale returns the number of logical pixels per image pixel.
	Scale() float64
	// Invalidate schedules a repaint of area, with a margin for its outline and handles.
	Invalidate(area image.Rectangle)
	// Flush paints the invalidated areas at once, if the display server can
	// draw them while the main loop is blocked.
	Flush()
	// SetCursor takes a CSS cursor name.
	SetCursor(name string)
}

// A HitTester finds the selection for a gesture. Its methods may block until
// ctx is done, and are called concurrently. See [scope/session/hittest.HitTester].
type HitTester interface {
	HoverBounds(ctx context.Context, point image.Point, selected image.Rectangle) image.Rectangle
	Click(ctx context.Context, point image.Point, selected image.Rectangle) (lasso.Selection, bool)
	Underline(ctx context.Context, stroke, strip lasso.Path) (lasso.Selection, bool)
	Step(ctx context.Context, selected lasso.Coverage, granularity lasso.Granularity, direction image.Point, extend bool) (lasso.Selection, bool)
	ExtendTo(ctx context.Context, selected lasso.Coverage, granularity lasso.Granularity, point image.Point) (lasso.Selection, bool)
}

// A Prefetcher starts OCR of an area that is likely to be selected. It does not block.
type Prefetcher interface {
	Prefetch(area image.Rectangle)
}

// HandleCenter returns the center of handle. It is outside the selection's
// corner, so that the handle hides no selected pixel.
func (m *Monitor) HandleCenter(handle lasso.Handle) lasso.Point {
	offset := (HandleRadius/math.Sqrt2 + 0.5) / m.Window.Scale()
	return lasso.Point{X: float64(handle.Position.X) + offset*float64(handle.Corner.X), Y: float64(handle.Position.Y) + offset*float64(handle.Corner.Y)}
}

// A position is a pixel of a monitor's image.
type position struct {
	monitor *Monitor
	pixel   image.Point
}
