package controller

import (
	"context"
	"image"

	"scope/lasso"
)

// strokeClipMargin is how far outside the image, in pixels, a stroke segment is still repainted.
const strokeClipMargin = 8

// A strokeDrag draws a loop, a rectangle or an underline.
type strokeDrag struct {
	controller *Controller
	monitor    *Monitor
	gesture    lasso.Drag
	bounds     image.Rectangle // of all pointer positions so far
}

func newStrokeDrag(c *Controller, press PointerEvent) *strokeDrag {
	return &strokeDrag{
		controller: c,
		monitor:    press.Monitor,
		gesture:    lasso.Drag{Tool: press.Tool, Scale: 1 / press.Monitor.Window.Scale(), Stroke: lasso.Path{press.Point}},
		bounds:     getPixelBounds(press.Point),
	}
}

func (d *strokeDrag) moveTo(point lasso.Point) {
	before := d.gesture.Outline()
	d.gesture.Extend(point)
	after := d.gesture.Outline()
	if len(after) == len(before)+1 { // a freehand path has gained one segment
		d.invalidatePath(after[len(after)-2:])
	} else if len(after) > 1 && after[len(after)/2] != before[len(before)/2] { // a rectangle's far corner has moved
		d.invalidatePath(before)
		d.invalidatePath(after)
	}
	if bounds := d.bounds.Union(getPixelBounds(point)); bounds != d.bounds {
		d.bounds = bounds
		d.monitor.Prefetcher.Prefetch(bounds)
	}
}

// invalidatePath invalidates each segment separately, so that a rectangle's interior is not repainted.
func (d *strokeDrag) invalidatePath(path lasso.Path) {
	img := d.monitor.Image
	for i := 1; i < len(path); i++ {
		d.controller.Invalidate(img, path[i-1:i+1].Bounds(img.Bounds().Inset(-strokeClipMargin)))
	}
}

func (d *strokeDrag) finishDrag(bool) {
	c := d.controller
	c.Invalidate(d.monitor.Image, d.bounds)
	kind, area := d.gesture.Classify()
	drawn := lasso.Selection{Shape: lasso.Shape{{Path: area}}}
	applySelection := func(selection lasso.Selection) {
		if c.applyTool(d.monitor, d.gesture.Tool, selection) {
			c.sendIfConfigured()
		}
	}
	switch kind {
	case lasso.Click:
		c.selectTarget(d.monitor, d.gesture.Stroke[0].Pixel(), d.gesture.Tool)
	case lasso.Loop:
		applySelection(drawn)
	case lasso.Mark:
		c.startHitTest(func(ctx context.Context) (lasso.Selection, bool) {
			if words, ok := d.monitor.HitTester.Underline(ctx, d.gesture.Stroke, area); ok {
				return words, true
			}
			return drawn, true
		}, applySelection)
	}
}
