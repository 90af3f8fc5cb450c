package overlay

import (
	"github.com/gotk3/gotk3/gdk"
	"github.com/gotk3/gotk3/gtk"

	"scope/lasso"
	"scope/session"
	"scope/ui/overlay/controller"
	"scope/ui/widget"
)

// mainLoop implements [controller.MainLoop] with GTK's main loop.
type mainLoop struct{}

func (mainLoop) RunOnMain(callback func())     { widget.RunOnMain(callback) }
func (mainLoop) RunAfterInput(callback func()) { widget.RunAfterInput(callback) }

// connectInput connects view's pointer and key signals.
func (o *Overlay) connectInput(view *monitorView) {
	for _, signal := range []string{"button-press-event", "button-release-event", "motion-notify-event"} {
		view.drawingArea.Connect(signal, func(_ *gtk.DrawingArea, event *gdk.Event) bool {
			o.forwardPointerEvent(view, event)
			return true
		})
	}
	// On X11, a drag's events outside every monitor go to the window that has the grab.
	view.window.Connect("event", func(_ *gtk.Window, event *gdk.Event) bool {
		if o.controller.IsPressed() {
			o.forwardPointerEvent(view, event)
		}
		return false
	})
	view.drawingArea.Connect("enter-notify-event", func() bool {
		o.controller.EnterMonitor(view.input)
		return false
	})
	widget.OnDismiss(view.window, o.handleEscape, o.deps.Session.End)
	widget.OnKey(view.window, o.handleKey)
}

// prepareForInput completes the deferred setup if input arrives before it, and
// reports whether the controller is enabled.
func (o *Overlay) prepareForInput() bool {
	o.showPanels()
	o.enableInputOnce()
	return o.controller.IsEnabled()
}

// forwardPointerEvent ignores any event other than motion and the primary button's.
func (o *Overlay) forwardPointerEvent(view *monitorView, event *gdk.Event) {
	var (
		handleEvent func(controller.PointerEvent)
		point       lasso.Point
		modifiers   gdk.ModifierType
	)
	button := gdk.EventButtonNewFromEvent(event)
	switch eventType := button.Type(); {
	case eventType == gdk.EVENT_MOTION_NOTIFY:
		motion := gdk.EventMotionNewFromEvent(event)
		handleEvent, point, modifiers = o.controller.HandleMotion, view.convertToImage(motion.MotionVal()), motion.State()
	case eventType == gdk.EVENT_BUTTON_PRESS && button.Button() == gdk.BUTTON_PRIMARY:
		handleEvent, point, modifiers = o.controller.HandlePress, view.convertToImage(button.MotionVal()), gdk.ModifierType(button.State())
	case eventType == gdk.EVENT_BUTTON_RELEASE && button.Button() == gdk.BUTTON_PRIMARY:
		handleEvent, point = o.controller.HandleRelease, view.convertToImage(button.MotionVal())
	default:
		return
	}
	if o.prepareForInput() {
		handleEvent(controller.PointerEvent{
			Monitor:      view.input,
			Point:        point,
			Tool:         lasso.Tool{Box: modifiers&gdk.SHIFT_MASK != 0, Add: modifiers&gdk.CONTROL_MASK != 0, Subtract: modifiers&gdk.MOD1_MASK != 0},
			IsButtonDown: modifiers&gdk.BUTTON1_MASK != 0,
		})
	}
}

// handleKey offers key to the active prompt, the controller and the panels, in
// that order. It reports false to let the focused widget handle it.
func (o *Overlay) handleKey(key widget.Key) bool {
	if key.Name == "escape" { // never queued; see handleEscape
		return false
	}
	if o.controller.IsHitTesting() {
		replayEvent := copyCurrentEvent()
		o.controller.EnqueueInput(func() { replayEvent(o.getActiveView().window) })
		return true
	}
	if !o.prepareForInput() {
		return true
	}
	return o.panels.prompts.HandleKey(key, func(key widget.Key) bool {
		defer o.Render() // the next key event may be pending, and needs the question entry to be visible
		return o.interceptEnter(key) || o.forwardSelectionKey(key) || o.panels.handleKey(key)
	})
}

// forwardSelectionKey passes key to the controller, unless the focused widget needs it.
func (o *Overlay) forwardSelectionKey(key widget.Key) bool {
	direction, _ := key.ArrowDirection()
	return !o.panels.isKeyForFocusedWidget(key) &&
		o.controller.HandleKey(controller.KeyEvent{Chord: key.String(), Direction: direction, Ctrl: key.Ctrl, Shift: key.Shift})
}

// handleEscape cancels a running fix action, else dismisses the active prompt, else ends the session.
func (o *Overlay) handleEscape() {
	s := o.deps.Session
	switch {
	case s.State().Fix.Running:
		s.CancelFix()
	case !o.controller.IsEnabled() || !o.panels.prompts.Dismiss():
		s.End()
	}
	o.Render()
}

// interceptEnter handles an Enter that is meant for neither the question entry nor a focused button.
func (o *Overlay) interceptEnter(key widget.Key) bool {
	if key.Name != "enter" || o.panels.prompts.Active() != nil {
		return false
	}
	if o.panels.isCopyInProgress() { // an early or repeated answer to the clipboard prompt must not send
		return true
	}
	state := o.deps.Session.State()
	focus, _ := o.getActiveView().window.GetFocus()
	hasFocus := focus != nil && focus.ToWidget().IsVisible()
	if hasFocus || state.Stage != session.Selecting || o.controller.State().HasKeyboardRect || state.Preflight == nil || state.Preflight.Ready {
		return false
	}
	if preflightErrors := state.Preflight.Errors(); len(preflightErrors) > 0 { // the hint's error list is the only visible panel
		o.deps.Session.ApplyFix(preflightErrors[0].Action)
	}
	return true
}
