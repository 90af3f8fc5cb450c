package controller

import (
	"cmp"
	"context"
	"image"

	"scope/lasso"
)

// The distance that an arrow key moves a selection, in logical pixels.
const (
	keyStep     = 20
	fineKeyStep = 1 // with Ctrl
)

// A KeyEvent is a key press.
type KeyEvent struct {
	// Chord is the key with its modifiers, such as "ctrl+z" or "space".
	Chord string
	// Direction is a unit vector for an arrow key, and zero for any other.
	Direction   image.Point
	Ctrl, Shift bool
}

// HandleKey handles the arrow keys, Space, Enter, Ctrl+A and Ctrl+Z, and reports
// whether it has consumed event. It consumes no key during a drag, and Enter only
// for a keyboard rectangle. It must not be called while [Controller.IsHitTesting].
func (c *Controller) HandleKey(event KeyEvent) bool {
	switch {
	case !c.isEnabled || c.drag != nil:
		return false
	case event.Direction != image.Point{}:
		c.handleArrowKey(event)
	case event.Chord == "ctrl+z":
		c.undoSelection()
	case event.Chord == "ctrl+a":
		monitor := c.getKeyboardPosition().monitor
		c.setSelection(monitor, newRectangleSelection(monitor.Tile))
	case event.Chord == "space":
		c.lastPosition = c.getKeyboardPosition()
		c.selectTarget(c.lastPosition.monitor, c.lastPosition.pixel, lasso.Tool{})
	case event.Chord == "enter" && !c.keyboardRect.Empty():
		c.setSelection(c.getKeyboardPosition().monitor, newRectangleSelection(c.keyboardRect))
		c.sendIfConfigured()
	default:
		return false
	}
	return true
}

func newRectangleSelection(bounds image.Rectangle) lasso.Selection {
	return lasso.Selection{Shape: lasso.NewRectangleShape(bounds)}
}

// getKeyboardPosition returns the position that Space clicks: the center of the
// keyboard rectangle, else lastPosition, else the center of the active monitor.
func (c *Controller) getKeyboardPosition() position {
	if c.keyboardRect.Empty() {
		return cmp.Or(c.lastPosition, position{c.activeMonitor, lasso.Center(c.activeMonitor.Tile)})
	}
	return c.getCenterPosition(c.keyboardRect)
}

// getCenterPosition returns the center of area, with the monitor that shows it
// or, if none does, the active monitor.
func (c *Controller) getCenterPosition(area image.Rectangle) position {
	center := lasso.Center(area)
	for _, monitor := range c.config.Monitors {
		if monitor.Image == c.highlight.Image && center.In(monitor.Tile) {
			return position{monitor, center}
		}
	}
	return position{c.activeMonitor, center}
}

// handleArrowKey moves the selection or, with Shift, resizes it. With no
// selection it does so to the keyboard rectangle, which the first press creates.
func (c *Controller) handleArrowKey(event KeyEvent) {
	monitor, selection, coverage := c.activeMonitor, c.history.Selection(), c.history.Coverage()
	switch {
	case selection.Granularity != lasso.Pixels:
		c.startHitTest(func(ctx context.Context) (lasso.Selection, bool) {
			return monitor.HitTester.Step(ctx, coverage, selection.Granularity, event.Direction, event.Shift)
		}, c.setSelectionByKey)
	case selection.Shape != nil:
		c.setSelectionByKey(lasso.Selection{Shape: selection.Shape.MapRect(coverage.Bounds, c.applyArrowKey(coverage.Bounds, event))})
	case c.keyboardRect.Empty():
		c.setHistory(monitor, lasso.NewHistory(monitor.Image.Bounds()))
		size := monitor.Tile.Size() // the rectangle is centered, and a quarter of this
		c.setKeyboardRect(image.Rectangle{Min: size.Mul(3).Div(8), Max: size.Mul(5).Div(8)}.Add(monitor.Tile.Min))
	default:
		c.setKeyboardRect(c.applyArrowKey(c.keyboardRect, event))
	}
}

// applyArrowKey returns bounds, moved or resized by one step within the image.
func (c *Controller) applyArrowKey(bounds image.Rectangle, event KeyEvent) image.Rectangle {
	step, side := keyStep, image.Point{}
	if event.Ctrl {
		step = fineKeyStep
	}
	if event.Shift {
		side = lasso.BottomRight
	}
	pixelCount := max(1, int(float64(step)/c.activeMonitor.Window.Scale()))
	return lasso.MoveRect(bounds, side, event.Direction.Mul(pixelCount), c.highlight.Image.Bounds())
}

func (c *Controller) setKeyboardRect(bounds image.Rectangle) {
	c.keyboardRect = bounds
	c.previewSelection(newRectangleSelection(bounds))
	c.updateHover(c.getKeyboardPosition())
}

// setSelectionByKey commits selection, and activates the monitor at its center.
// Consecutive arrow keys on a pixel selection are merged into one undo step.
func (c *Controller) setSelectionByKey(selection lasso.Selection) {
	shouldMerge := c.lastChangeWasKey && selection.Granularity == lasso.Pixels
	if !c.setSelection(c.activeMonitor, selection) {
		return
	}
	if shouldMerge {
		c.history.MergeLastTwo()
	}
	c.lastChangeWasKey = true
	c.lastPosition = c.getCenterPosition(c.history.Coverage().Bounds)
	c.activateMonitor(c.lastPosition.monitor)
}
