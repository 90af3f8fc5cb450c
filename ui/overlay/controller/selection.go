package controller

import (
	"context"
	"image"

	"scope/lasso"
)

// SyncHighlight highlights coverage, which is that of the session's masked
// selection, so that the undimmed pixels are exactly those that are sent. It has
// no effect while a drag, a keyboard rectangle or a hit test may be showing a preview.
func (c *Controller) SyncHighlight(coverage lasso.Coverage) {
	if c.keyboardRect.Empty() && !c.isHitTesting && !c.isDragging() {
		c.setHighlight(c.history.Selection(), coverage)
	}
}

// previewSelection highlights selection without committing it.
func (c *Controller) previewSelection(selection lasso.Selection) {
	if coverage, err := selection.Shape.Rasterize(c.highlight.Image.Bounds()); err == nil {
		c.setHighlight(selection, coverage)
	}
}

func (c *Controller) setHighlight(selection lasso.Selection, coverage lasso.Coverage) {
	if coverage.IsCopyOf(c.highlight.Coverage) {
		return
	}
	c.Invalidate(c.highlight.Image, c.highlight.Coverage.Bounds)
	c.highlight.Selection, c.highlight.Coverage = selection, coverage
	c.Invalidate(c.highlight.Image, coverage.Bounds)
}

// getHistory returns the history of monitor's image. It is new and empty if the selection is in another image.
func (c *Controller) getHistory(monitor *Monitor) *lasso.History {
	if monitor.Image != c.highlight.Image {
		return lasso.NewHistory(monitor.Image.Bounds())
	}
	return c.history
}

// getSelectionBounds returns the bounds of the committed selection, if it is in monitor's image.
func (c *Controller) getSelectionBounds(monitor *Monitor) image.Rectangle {
	return c.getHistory(monitor).Coverage().Bounds
}

// setHistory makes history, which belongs to monitor's image, the current one, and activates monitor.
func (c *Controller) setHistory(monitor *Monitor, history *lasso.History) {
	if monitor.Image != c.highlight.Image {
		c.setHighlight(lasso.Selection{}, lasso.Coverage{})
	}
	c.history = history
	c.highlight.Image = monitor.Image
	c.activateMonitor(monitor)
}

// setSelection commits selection. It reports false, and changes nothing, if
// selection covers no pixel of monitor's image.
func (c *Controller) setSelection(monitor *Monitor, selection lasso.Selection) bool {
	history := c.getHistory(monitor)
	if !history.Push(selection) {
		return false
	}
	c.setHistory(monitor, history)
	c.commitSelection()
	return true
}

// applyTool is setSelection for the result of adding selection to the current
// one, subtracting it or replacing it, as tool specifies.
func (c *Controller) applyTool(monitor *Monitor, tool lasso.Tool, selection lasso.Selection) bool {
	return c.setSelection(monitor, tool.Apply(c.getHistory(monitor).Selection(), selection))
}

// commitSelection passes the history's latest selection to the session.
func (c *Controller) commitSelection() {
	c.keyboardRect = image.Rectangle{}
	c.lastChangeWasKey = false
	c.config.OnCommit()
	c.setHover(c.activeMonitor, image.Rectangle{})
	if c.history.Selection().Shape == nil {
		c.config.Session.Deselect()
		return
	}
	c.setHighlight(c.history.Selection(), c.history.Coverage())
	c.activeMonitor.Window.Flush() // masking a large selection blocks the main loop
	if err := c.config.Session.Select(c.highlight.Image, c.history.Coverage()); err != nil {
		c.config.Session.ShowError(err)
	}
}

// sendIfConfigured implements [Config.SendOnRelease].
func (c *Controller) sendIfConfigured() {
	if c.config.SendOnRelease {
		c.config.Session.Ask("")
	}
}

// selectTarget selects the word, code or rectangle at pixel. It never sends.
func (c *Controller) selectTarget(monitor *Monitor, pixel image.Point, tool lasso.Tool) {
	selected := c.getSelectionBounds(monitor)
	c.startHitTest(func(ctx context.Context) (lasso.Selection, bool) {
		return monitor.HitTester.Click(ctx, pixel, selected)
	}, func(selection lasso.Selection) {
		c.applyTool(monitor, tool, selection)
	})
}

// undoSelection discards the keyboard rectangle or, if there is none, the latest history entry.
func (c *Controller) undoSelection() {
	if c.keyboardRect.Empty() {
		c.history.Undo()
	}
	c.commitSelection()
}
