// Package controller is the overlay's input state machine. It turns pointer and
// key events into selections, passes each one to the session, and provides the
// [State] that the overlay draws. It does not import GTK.
//
//	idle --press--> drag --release--> idle          a loop, a rectangle, a move or a resize
//	                drag --release--> hit test      a click, an underline or a word range
//	idle --Space, or an arrow key on words--> hit test --result or timeout--> idle
//	idle --arrow key, with no selection--> keyboard rectangle --Enter, Ctrl+Z--> idle
//
// A hit test runs in the background, because it may wait for OCR. Input is
// queued until it ends, so that a click followed by Ctrl+C copies the clicked word.
//
// A Controller is not safe for concurrent use: call it only on the main loop's
// thread. Points and rectangles are in image pixels unless stated otherwise.
package controller

import (
	"context"
	"image"

	"scope/lasso"
	"scope/mask"
)

// A Session receives the selections. See [scope/session.Session].
type Session interface {
	Select(mask.Source, lasso.Coverage) error
	Deselect()
	Ask(question string)
	ShowError(error)
}

// A MainLoop schedules callbacks on the thread that calls the Controller.
type MainLoop interface {
	// RunOnMain schedules callback. Any goroutine may call it.
	RunOnMain(callback func())
	// RunAfterInput schedules callback after the pending input events, and before drawing.
	RunAfterInput(callback func())
}

// A Config holds a Controller's dependencies. All of them are required.
type Config struct {
	Session  Session
	MainLoop MainLoop
	Monitors []*Monitor
	// SendOnRelease asks the default question as soon as a selection has been
	// drawn, or a keyboard rectangle confirmed. A click never sends.
	SendOnRelease bool

	// OnActivate is called when another monitor must receive the keyboard focus.
	OnActivate func(*Monitor)
	// OnCommit is called before a selection, or its removal, is passed to Session.
	OnCommit func()
	// OnChange is called when a pointer event or a hit test requires a render.
	// After [Controller.HandleKey], the caller renders.
	OnChange func()
}

// A State is a snapshot of what the overlay draws.
type State struct {
	// ActiveMonitor has the keyboard focus.
	ActiveMonitor *Monitor
	// Highlight is the area that is drawn undimmed.
	Highlight Highlight
	// Hover is the area that a click would select.
	Hover Hover
	// Stroke is the line that is being drawn.
	Stroke Stroke
	// IsDragging is set once the pointer has moved dragThreshold from the press.
	IsDragging bool
	// HasKeyboardRect is set while Highlight is a rectangle that the arrow keys
	// are positioning, and that Enter has not confirmed.
	HasKeyboardRect bool
}

// A Highlight is the session's selection, or a preview while the user adjusts it.
type Highlight struct {
	Image     mask.Source
	Selection lasso.Selection
	Coverage  lasso.Coverage
}

// A Hover is the hover target's rectangle in Image. Bounds is empty if there is no target.
type Hover struct {
	Image  mask.Source
	Bounds image.Rectangle
}

// A Stroke is a line in Image. It is the zero value if none is being drawn.
type Stroke struct {
	Image mask.Source
	Path  lasso.Path
}

// A Controller holds the input state of one overlay. The caller must Close it.
type Controller struct {
	config    Config
	ctx       context.Context // of hit tests; canceled by Close
	cancel    context.CancelFunc
	isEnabled bool

	activeMonitor *Monitor
	history       *lasso.History // of selections in highlight.Image
	highlight     Highlight
	hover         Hover
	hoverWorker   coalescingWorker

	drag             *drag           // nil while the button is up
	lastPosition     position        // of the pointer, or of the selection after an arrow key
	keyboardRect     image.Rectangle // see [State.HasKeyboardRect]
	lastChangeWasKey bool            // the latest history entry is an arrow key's

	isHitTesting bool
	inputQueue   []func()
}

// New returns a Controller that ignores input until Enable is called.
// activeMonitor must be one of config.Monitors.
func New(config Config, activeMonitor *Monitor) *Controller {
	c := &Controller{config: config, activeMonitor: activeMonitor, history: new(lasso.History)}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

// Enable starts input handling. Each monitor's HitTester and Prefetcher must be set by then.
func (c *Controller) Enable() { c.isEnabled = !c.isClosed() }

// Disable stops input handling. A running hit test's result is discarded, with the input queued behind it.
func (c *Controller) Disable() { c.isEnabled = false }

// IsEnabled reports whether the Controller handles input.
func (c *Controller) IsEnabled() bool { return c.isEnabled }

// Close disables the Controller permanently, and cancels its hit tests.
func (c *Controller) Close() {
	c.Disable()
	c.cancel()
}

func (c *Controller) isClosed() bool { return c.ctx.Err() != nil }

// State returns the current state.
func (c *Controller) State() State {
	state := State{
		ActiveMonitor:   c.activeMonitor,
		Highlight:       c.highlight,
		Hover:           c.hover,
		IsDragging:      c.isDragging(),
		HasKeyboardRect: !c.keyboardRect.Empty(),
	}
	if c.drag != nil {
		if stroke, ok := c.drag.handler.(*strokeDrag); ok {
			state.Stroke = Stroke{Image: stroke.monitor.Image, Path: stroke.gesture.Outline()}
		}
	}
	return state
}

// Granularity returns the granularity of the committed selection.
func (c *Controller) Granularity() lasso.Granularity { return c.history.Selection().Granularity }

// Invalidate schedules a repaint of area on each monitor that shows img.
func (c *Controller) Invalidate(img mask.Source, area image.Rectangle) {
	for _, monitor := range c.config.Monitors {
		if monitor.Image == img {
			monitor.Window.Invalidate(area)
		}
	}
}

func (c *Controller) activateMonitor(monitor *Monitor) {
	if monitor != c.activeMonitor {
		c.activeMonitor = monitor
		c.config.OnActivate(monitor)
	}
}
