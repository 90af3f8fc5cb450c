// Package overlay shows a screenshot in one fullscreen window per monitor, for
// the user to select from. It forwards input events to a
// [controller.Controller], and draws that controller's state and the session's.
//
// The undimmed area is painted from the coverage of the session's masked
// selection, so it is exactly what is sent. Call this package only on GTK's thread.
package overlay

import (
	"errors"
	"image"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/gotk3/gotk3/cairo"
	"github.com/gotk3/gotk3/gtk"

	"scope/launcher/usererror"
	"scope/mask"
	"scope/session"
	"scope/session/hittest"
	"scope/ui/capture"
	"scope/ui/component"
	"scope/ui/overlay/controller"
	"scope/ui/viewmodel"
	"scope/ui/widget"
	"scope/ui/window"
)

// preflightDelay lets OCR start before Codex, because a click needs OCR long before a question needs Codex.
const preflightDelay = 200 * time.Millisecond

// Options configure an Overlay.
type Options struct {
	// TextOnly omits the preflight and the question panel.
	TextOnly bool
	// OnShown is called once the overlay has the keyboard focus.
	OnShown func()
}

// An Overlay is the set of windows that show the screenshot. The caller must Close it.
type Overlay struct {
	deps       component.Deps
	options    Options
	desktop    capture.Desktop
	controller *controller.Controller

	windows *window.FullscreenWindows
	views   []*monitorView
	painter painter
	panels  *panels // nil until the first paint, or the first input before it

	enableInputOnce      func()
	stopWatchingMonitors func()
	closeFixDialog       func() // set while the windows are hidden for a fix action
	isClosed             bool
}

// ShowCapture shows desktop, and takes ownership of it.
func ShowCapture(deps component.Deps, desktop capture.Desktop, options Options) (*Overlay, error) {
	startTime := time.Now()
	var sources []viewSource
	for i, canvas := range desktop.JoinFrames() {
		monitor, ok := window.FindMonitor(desktop[i], i)
		if !ok {
			desktop.Release()
			return nil, errors.New("the monitors changed during the capture; try again")
		}
		sources = append(sources, viewSource{monitor: monitor, img: canvas, tile: canvas.Tiles[i], frame: desktop[i]})
	}
	o := &Overlay{deps: deps, options: options, desktop: desktop}
	o.showWindows(sources, startTime)
	return o, nil
}

// ShowImage shows img, in place of a screenshot, on the first monitor.
func ShowImage(deps component.Deps, img *mask.Image, options Options) (*Overlay, error) {
	startTime := time.Now()
	monitors := window.ListMonitors()
	if len(monitors) == 0 {
		return nil, capture.ErrNoDisplay
	}
	o := &Overlay{deps: deps, options: options}
	o.showWindows([]viewSource{newFileSource(monitors[0], img)}, startTime)
	return o, nil
}

// showWindows opens a window for each source, and focuses the one under the
// pointer. The first paint's duration is measured from startTime.
func (o *Overlay) showWindows(sources []viewSource, startTime time.Time) {
	o.deps.Redraw = o.Render
	o.enableInputOnce = sync.OnceFunc(o.enableInput)
	o.windows = window.NewFullscreenWindows(o.Render)
	o.stopWatchingMonitors = window.OnMonitorsChanged(o.deps.Session.End)
	for _, source := range sources {
		o.views = append(o.views, newMonitorView(o.windows.AddWindow(source.monitor), source))
	}
	o.controller = o.newController()
	logFirstPaint := sync.OnceFunc(func() { slog.Debug("overlay first paint", "duration", time.Since(startTime)) })
	for _, view := range o.views {
		o.connectInput(view)
		view.onDraw(func(cr *cairo.Context) { o.painter.paintView(cr, view, o.controller.State()) })
		view.onFirstDraw(func() {
			logFirstPaint()
			widget.RunWhenIdle(func() { o.finishSetup(view) })
		})
	}
	o.windows.WhenShown(o.options.OnShown)
	o.windows.Show(o.getActiveView().window)
}

func (o *Overlay) newController() *controller.Controller {
	config := controller.Config{
		Session:       o.deps.Session,
		MainLoop:      mainLoop{},
		SendOnRelease: o.deps.Settings.SendOnRelease && !o.options.TextOnly,
		OnActivate:    func(monitor *controller.Monitor) { o.windows.Activate(o.findView(monitor).window) },
		OnCommit:      func() { o.panels.resetForSelection() },
		OnChange:      o.Render,
	}
	for _, view := range o.views {
		config.Monitors = append(config.Monitors, view.input)
	}
	pointer := window.GetPointerPosition()
	index := slices.IndexFunc(o.views, func(view *monitorView) bool { return pointer.In(view.monitor.Bounds) })
	return controller.New(config, config.Monitors[max(0, index)])
}

func (o *Overlay) findView(monitor *controller.Monitor) *monitorView {
	return o.views[slices.IndexFunc(o.views, func(view *monitorView) bool { return view.input == monitor })]
}

// getActiveView returns the view that has the keyboard focus and the panels.
func (o *Overlay) getActiveView() *monitorView { return o.findView(o.controller.State().ActiveMonitor) }

// finishSetup does the work that would have delayed view's first paint.
func (o *Overlay) finishSetup(view *monitorView) {
	window.Sync()
	if !o.isClosed {
		o.showPanels()
		view.SetCursor(controller.DefaultCursor)
	}
}

// showPanels creates the panels, and schedules OCR and the preflight. Only its first call has an effect.
func (o *Overlay) showPanels() {
	if o.panels != nil || o.isClosed {
		return
	}
	widget.ApplyStyle()
	view := o.getActiveView()
	o.panels = newPanels(o.deps, view, o.options.TextOnly)
	o.Render()
	window.WhenDrawn(view.window, o.enableInputOnce) // starting OCR any earlier would delay the paint
	if !o.options.TextOnly {
		widget.SetTimeout(preflightDelay, o.deps.Session.RunPreflight)
	}
}

// enableInput opens an OCR page and a hit tester for each image, and then
// enables the controller. It leaves it disabled if the session has ended.
func (o *Overlay) enableInput() {
	if o.isClosed {
		return
	}
	hitTesters := map[session.Page]*hittest.HitTester{}
	for _, view := range o.views {
		page, ok := o.deps.Session.Page(view.img)
		if !ok {
			return
		}
		if hitTesters[page] == nil {
			hitTesters[page] = hittest.New(view.img, page)
		}
		view.input.HitTester, view.input.Prefetcher = hitTesters[page], page
	}
	o.controller.Enable()
}

// Render updates the windows from the current state of the session and the controller.
func (o *Overlay) Render() {
	state := o.deps.Session.State()
	if o.isClosed || state.Stage == session.Ended {
		return
	}
	o.updateVisibility(state)
	o.controller.SyncHighlight(state.Selection.Masked.Coverage())
	o.updateAnnotations(state)
	if o.panels != nil {
		if o.panels.runPendingCopy(state) {
			state = o.deps.Session.State() // a notice from the copy must have the focus before the next key
		}
		o.renderPanels(state)
	}
}

func (o *Overlay) updateAnnotations(state session.State) {
	input, translation := o.controller.State(), state.Turn.Translation
	if input.IsDragging || (o.panels != nil && o.panels.translationBar.showsOriginal) {
		translation = nil
	}
	if o.painter.setAnnotations(state.Guard.Findings.Boxes, translation) {
		o.controller.Invalidate(input.Highlight.Image, input.Highlight.Coverage.Bounds)
	}
}

func (o *Overlay) renderPanels(state session.State) {
	input := o.controller.State()
	_, selectionBounds := o.SelectionBounds()
	o.panels.moveTo(o.getActiveView())
	o.panels.render(state, selectionBounds, input.IsDragging, viewmodel.HintInput{
		TextOnly:        o.options.TextOnly,
		IsInputGrabbed:  o.windows.IsGrabBlocked,
		HasKeyboardRect: input.HasKeyboardRect,
		HasSelection:    state.Stage != session.Selecting && !input.IsDragging,
		Granularity:     o.controller.Granularity(),
	})
}

// updateVisibility hides the windows while a fix action needs the keyring's prompt or a browser.
func (o *Overlay) updateVisibility(state session.State) {
	shouldHide, isHidden := state.Fix.NeedsDesktop(), o.closeFixDialog != nil
	switch {
	case shouldHide && !isHidden:
		o.windows.Hide()
		window.Sync()
		o.closeFixDialog = func() {}
		if state.Fix.Action == usererror.SignIn {
			o.closeFixDialog = component.ShowSignInDialog(o.deps.Session).Close
		}
	case !shouldHide && isHidden:
		activeWindow := o.getActiveView().window
		o.windows.Show(activeWindow)
		window.WhenDrawn(activeWindow, o.closeFixDialog) // the dialog keeps the keyboard focus until then
		o.closeFixDialog = nil
	}
}

// SelectionBounds returns the active monitor, and the selection's bounds on it in logical pixels.
func (o *Overlay) SelectionBounds() (window.Monitor, image.Rectangle) {
	view := o.getActiveView()
	return view.monitor, view.convertToWindow(o.controller.State().Highlight.Coverage.Bounds.Intersect(view.tile))
}

// QuestionText returns the text in the question entry.
func (o *Overlay) QuestionText() string {
	if o.panels == nil {
		return ""
	}
	return o.panels.questionEntry.Text()
}

// ForwardKeysTo redirects key events to target, the window that is replacing
// the overlay, and stops all changes to the selection.
func (o *Overlay) ForwardKeysTo(target *gtk.Window) {
	o.controller.Disable()
	o.windows.RouteKeysTo(target)
}

// Close destroys the windows and releases the screenshot. It is idempotent.
func (o *Overlay) Close() {
	if o.isClosed {
		return
	}
	o.isClosed = true
	o.controller.Close()
	o.stopWatchingMonitors()
	if o.closeFixDialog != nil {
		o.closeFixDialog()
	}
	o.windows.Destroy() // before Release, as the X server may still have to draw from a frame
	o.desktop.Release()
	o.deps.Session.ReleaseFrame()
}
