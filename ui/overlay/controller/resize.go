package controller

import (
	"context"
	"image"
	"math"

	"scope/lasso"
)

// A resizeDrag moves one corner of a pixel selection or, if side is zero, the whole selection.
type resizeDrag struct {
	controller           *Controller
	press                PointerEvent
	side                 image.Point
	oldBounds, newBounds image.Rectangle
	isPreviewScheduled   bool
}

func newResizeDrag(c *Controller, press PointerEvent, side image.Point) *resizeDrag {
	return &resizeDrag{controller: c, press: press, side: side, oldBounds: c.history.Coverage().Bounds}
}

func (d *resizeDrag) computeSelection() lasso.Selection {
	return lasso.Selection{Shape: d.controller.history.Selection().Shape.MapRect(d.oldBounds, d.newBounds)}
}

// moveTo schedules one preview for all pending motion events, as each preview rasterizes the shape.
func (d *resizeDrag) moveTo(point lasso.Point) {
	offset := image.Pt(int(math.Round(point.X-d.press.Point.X)), int(math.Round(point.Y-d.press.Point.Y)))
	d.newBounds = lasso.MoveRect(d.oldBounds, d.side, offset, d.press.Monitor.Image.Bounds())
	if !d.isPreviewScheduled {
		d.isPreviewScheduled = true
		d.controller.config.MainLoop.RunAfterInput(d.showPreview)
	}
}

func (d *resizeDrag) showPreview() {
	d.isPreviewScheduled = false
	if c := d.controller; !c.isClosed() && c.isDraggingWith(d) {
		c.previewSelection(d.computeSelection())
	}
}

func (d *resizeDrag) finishDrag(passedThreshold bool) {
	if passedThreshold {
		d.controller.setSelection(d.press.Monitor, d.computeSelection())
	} else {
		d.controller.selectTarget(d.press.Monitor, d.press.Point.Pixel(), lasso.Tool{})
	}
}

// A wordRangeDrag moves the start or the end of a word selection.
type wordRangeDrag struct {
	controller    *Controller
	press         PointerEvent
	granularity   lasso.Granularity // WordsBackward moves the start
	handleOffset  image.Point       // from the handle to the middle of its text row
	target        image.Point
	previewWorker coalescingWorker
}

func newWordRangeDrag(c *Controller, press PointerEvent, side image.Point) *wordRangeDrag {
	d := &wordRangeDrag{controller: c, press: press, granularity: lasso.Words}
	if side != lasso.BottomRight {
		d.granularity = lasso.WordsBackward
	}
	d.handleOffset = side.Mul(-int(HandleHitRadius / press.Monitor.Window.Scale()))
	return d
}

// newHitTest copies the mutable state, because the hit test runs on another goroutine.
func (d *wordRangeDrag) newHitTest() hitTest {
	coverage, target := d.controller.history.Coverage(), d.target
	return func(ctx context.Context) (lasso.Selection, bool) {
		return d.press.Monitor.HitTester.ExtendTo(ctx, coverage, d.granularity, target)
	}
}

func (d *wordRangeDrag) moveTo(point lasso.Point) {
	c := d.controller
	d.target = point.Pixel().Add(d.handleOffset)
	findWords := d.newHitTest()
	c.runCoalesced(&d.previewWorker, func(ctx context.Context) func() {
		words, found := findWords(ctx)
		return func() {
			if found && c.isDraggingWith(d) {
				c.previewSelection(words)
			}
		}
	})
}

func (d *wordRangeDrag) finishDrag(passedThreshold bool) {
	c := d.controller
	if passedThreshold {
		c.startHitTest(d.newHitTest(), func(words lasso.Selection) { c.setSelection(d.press.Monitor, words) })
	} else {
		c.selectTarget(d.press.Monitor, d.press.Point.Pixel(), lasso.Tool{})
	}
}
