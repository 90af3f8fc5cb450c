package controller

import (
	"image"

	"scope/lasso"
)

// dragThreshold is the distance from the press, in logical pixels, below which a release is a click.
const dragThreshold = 6

// A PointerEvent is a press or release of the primary button, or pointer motion.
type PointerEvent struct {
	Monitor *Monitor
	Point   lasso.Point
	// Tool is selected by the modifier keys. Only its value at the press has an effect.
	Tool lasso.Tool
	// IsButtonDown is set if the primary button is held during motion.
	IsButtonDown bool
}

// A drag is the state between a press and its release.
type drag struct {
	monitor         *Monitor
	start           lasso.Point
	passedThreshold bool
	handler         dragHandler
}

// A dragHandler draws a new selection, or adjusts the current one.
type dragHandler interface {
	moveTo(lasso.Point)
	finishDrag(passedThreshold bool)
}

// HandlePress begins a drag.
func (c *Controller) HandlePress(event PointerEvent) {
	c.enqueueIfEnabled(func() { c.beginDrag(event) })
}

// HandleMotion continues the drag or, if there is none, updates the hover target and the cursor.
func (c *Controller) HandleMotion(event PointerEvent) {
	c.enqueueIfEnabled(func() {
		if event.IsButtonDown { // another program's menu may have consumed the press
			c.beginDrag(event)
		}
		if c.drag == nil {
			c.handleHover(event.Monitor, event.Point)
		} else {
			c.continueDrag(event)
		}
	})
}

// HandleRelease ends the drag.
func (c *Controller) HandleRelease(event PointerEvent) {
	c.enqueueIfEnabled(func() { c.endDrag(event) })
}

// IsPressed reports whether a press has been handled, and its release has not.
func (c *Controller) IsPressed() bool { return c.drag != nil }

func (c *Controller) isDragging() bool { return c.drag != nil && c.drag.passedThreshold }

// isDraggingWith reports whether handler's drag is still in progress, and has passed dragThreshold.
func (c *Controller) isDraggingWith(handler dragHandler) bool {
	return c.isDragging() && c.drag.handler == handler
}

func (c *Controller) beginDrag(event PointerEvent) {
	if c.drag != nil {
		return
	}
	c.drag = &drag{monitor: event.Monitor, start: event.Point}
	side, found := c.findHandle(event.Monitor, event.Point)
	switch {
	case !found || event.Tool != lasso.Tool{}:
		c.drag.handler = newStrokeDrag(c, event)
	case c.Granularity() == lasso.Pixels:
		c.drag.handler = newResizeDrag(c, event, side)
	default:
		c.drag.handler = newWordRangeDrag(c, event, side)
	}
}

func (c *Controller) continueDrag(event PointerEvent) {
	current := c.drag
	if event.Monitor.Image != current.monitor.Image {
		return
	}
	current.handler.moveTo(event.Point)
	if !current.passedThreshold && event.Point.Distance(current.start)*event.Monitor.Window.Scale() >= dragThreshold {
		current.passedThreshold = true
		c.setHover(event.Monitor, image.Rectangle{})
		c.config.OnChange()
	}
}

func (c *Controller) endDrag(event PointerEvent) {
	current := c.drag
	if current == nil {
		return
	}
	c.continueDrag(event)
	c.drag = nil
	current.handler.finishDrag(current.passedThreshold)
	c.config.OnChange()
}

// findHandle reports whether a press at point would adjust the selection. side
// is the [lasso.Handle.Corner] of the nearest handle, or zero to move the whole selection.
func (c *Controller) findHandle(monitor *Monitor, point lasso.Point) (side image.Point, found bool) {
	if monitor.Image != c.highlight.Image || !c.keyboardRect.Empty() {
		return side, false
	}
	selection, coverage := c.history.Selection(), c.history.Coverage()
	minDistance := HandleHitRadius / monitor.Window.Scale()
	for _, handle := range selection.Handles(coverage.Bounds) {
		if distance := point.Distance(monitor.HandleCenter(handle)); distance < minDistance {
			minDistance = distance
			side, found = handle.Corner, true
		}
	}
	// Inside a word range or a whole-monitor selection, a drag is more likely to be a new selection.
	isMovable := selection.Granularity == lasso.Pixels && coverage.Bounds != monitor.Tile
	return side, found || (isMovable && coverage.Intersects(getPixelBounds(point)))
}

// getPixelBounds returns the 1x1 rectangle that contains point.
func getPixelBounds(point lasso.Point) image.Rectangle {
	return image.Rect(0, 0, 1, 1).Add(point.Pixel())
}
