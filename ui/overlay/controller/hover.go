package controller

import (
	"context"
	"image"

	"scope/lasso"
)

// DefaultCursor is the cursor where a press begins a new selection.
const DefaultCursor = "crosshair"

// EnterMonitor handles the pointer entering monitor. It activates monitor
// unless there is a highlight or a drag, so that the hint follows the pointer.
func (c *Controller) EnterMonitor(monitor *Monitor) {
	if monitor != c.activeMonitor && c.drag == nil && c.highlight.Coverage.Bounds.Empty() {
		c.activateMonitor(monitor)
		c.config.OnChange()
	}
}

// handleHover handles pointer motion while the button is up.
func (c *Controller) handleHover(monitor *Monitor, point lasso.Point) {
	c.lastPosition = position{monitor, point.Pixel()}
	c.EnterMonitor(monitor)
	monitor.Window.SetCursor(getCursorName(c.findHandle(monitor, point)))
	c.updateHover(c.lastPosition)
}

// getCursorName takes the results of findHandle.
func getCursorName(side image.Point, found bool) string {
	switch {
	case !found:
		return DefaultCursor
	case side == image.Point{}:
		return "move"
	case side.X == side.Y:
		return "nwse-resize"
	}
	return "nesw-resize"
}

// updateHover finds, in the background, the area that a click at target would
// select. The result is discarded if the selection changes or a drag begins first.
func (c *Controller) updateHover(target position) {
	monitor, selected := target.monitor, c.getSelectionBounds(target.monitor)
	monitor.Prefetcher.Prefetch(image.Rectangle{Min: target.pixel, Max: target.pixel}.Inset(-1))
	c.runCoalesced(&c.hoverWorker, func(ctx context.Context) func() {
		bounds := monitor.HitTester.HoverBounds(ctx, target.pixel, selected)
		return func() {
			if selected == c.getSelectionBounds(monitor) && !c.isDragging() {
				c.setHover(monitor, bounds)
			}
		}
	})
}

func (c *Controller) setHover(monitor *Monitor, bounds image.Rectangle) {
	hover := Hover{Image: monitor.Image, Bounds: bounds}
	if hover == c.hover {
		return
	}
	c.Invalidate(c.hover.Image, c.hover.Bounds)
	c.hover = hover
	c.Invalidate(hover.Image, hover.Bounds)
}
