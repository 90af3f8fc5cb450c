package controller

import (
	"context"
	"time"

	"scope/lasso"
	"scope/launcher/usererror"
)

// hitTestTimeout bounds each background task. A click that exceeds it selects nothing.
const hitTestTimeout = 5 * time.Second

// A backgroundTask runs on its own goroutine, and returns a callback for the main loop.
type backgroundTask func(context.Context) (onDone func())

// A hitTest finds a selection, and may wait for OCR to do so.
type hitTest func(context.Context) (selection lasso.Selection, found bool)

// runInBackground starts task. Its callback is skipped if the Controller has been closed.
func (c *Controller) runInBackground(task backgroundTask) {
	go func() {
		ctx, cancel := context.WithTimeout(c.ctx, hitTestTimeout)
		defer cancel()
		onDone := task(ctx)
		c.config.MainLoop.RunOnMain(func() {
			if !c.isClosed() {
				onDone()
			}
		})
	}()
}

// startHitTest runs findSelection in the background, and passes the result, if
// there is one, to applySelection. Input is queued until then.
func (c *Controller) startHitTest(findSelection hitTest, applySelection func(lasso.Selection)) {
	c.isHitTesting = true
	c.runInBackground(func(ctx context.Context) func() {
		selection, found := findSelection(ctx)
		timedOut := ctx.Err() != nil
		return func() {
			c.isHitTesting = false
			switch {
			case !c.isEnabled:
				c.inputQueue = nil
			case found:
				applySelection(selection)
			case timedOut: // the queued input must not send or copy the previous selection
				c.inputQueue = nil
				c.config.Session.ShowError(&usererror.Error{Cause: "That could not be read in time.", Fix: "Click again, or draw around it."})
			}
			c.config.OnChange()
			c.drainInput()
		}
	})
}

// IsHitTesting reports whether a hit test is running, so that the caller must
// pass key events to EnqueueInput.
func (c *Controller) IsHitTesting() bool { return c.isHitTesting }

// EnqueueInput calls handleInput after the running hit test and all earlier
// input, or at once if there is none. If the hit test times out, or the
// Controller is disabled before it ends, handleInput is never called.
func (c *Controller) EnqueueInput(handleInput func()) {
	c.inputQueue = append(c.inputQueue, handleInput)
	c.drainInput()
}

func (c *Controller) enqueueIfEnabled(handleInput func()) {
	if c.isEnabled {
		c.EnqueueInput(handleInput)
	}
}

func (c *Controller) drainInput() {
	for len(c.inputQueue) > 0 && !c.isHitTesting {
		handleInput := c.inputQueue[0]
		c.inputQueue = c.inputQueue[1:]
		handleInput()
	}
}

// A coalescingWorker is the state of a series of tasks of which one runs at a time.
type coalescingWorker struct {
	isRunning bool
	nextTask  backgroundTask
}

// runCoalesced starts task when worker is idle, unless a later task replaces it first.
func (c *Controller) runCoalesced(worker *coalescingWorker, task backgroundTask) {
	if worker.isRunning {
		worker.nextTask = task
		return
	}
	worker.isRunning = true
	worker.nextTask = nil
	c.runInBackground(func(ctx context.Context) func() {
		onDone := task(ctx)
		return func() {
			worker.isRunning = false
			onDone()
			if worker.nextTask != nil {
				c.runCoalesced(worker, worker.nextTask)
			}
		}
	})
}
