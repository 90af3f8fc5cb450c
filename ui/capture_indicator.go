package ui

import (
	"image"
	"sync"
	"time"

	"github.com/gotk3/gotk3/gtk"

	"scope/ui/placement"
	"scope/ui/widget"
	"scope/ui/window"
)

const captureIndicatorEms = 24

// showCaptureIndicator tells the user that the compositor is withholding the
// frames. It avoids the monitor's center, where the compositor's prompt opens.
func (a *app) showCaptureIndicator() {
	monitors := window.ListMonitors()
	if len(monitors) == 0 || a.ctx.Err() != nil {
		return
	}
	widget.ApplyStyle()
	heading := widget.AddClasses(widget.Must(gtk.EventBoxNew()))
	heading.Add(widget.NewWrappedLabel("Waiting for the screenshot", "heading"))
	cancelButton := widget.NewButton("Cancel", "Esc", a.session.End)
	cancelButton.SetMarginTop(widget.Gap / 2)
	cancelButton.SetMarginBottom(widget.Gap / 2)
	content := widget.AddClasses(widget.NewColumn(heading,
		widget.NewWrappedLabel("If your desktop asks whether Scope may capture the screen, allow it."),
		cancelButton), "panel", "card")

	monitorSize := monitors[0].Bounds.Size()
	promptBounds := image.Rectangle{Min: monitorSize.Div(4), Max: monitorSize.Mul(3).Div(4)}
	size := image.Pt(widget.EmsToPixels(captureIndicatorEms), widget.EmsToPixels(captureIndicatorEms/3))
	floatingWindow := window.NewFloatingWindow(monitors[0], promptBounds, placement.SizeRequest{Natural: size, Min: size}, heading, content)
	floatingWindow.OnResize(func() { floatingWindow.UpdatePosition(true) })
	floatingWindow.WhenShown(a.closeCard) // a transparent card keeps the keyboard focus until then
	widget.OnDismiss(floatingWindow.Window, a.session.End, a.session.End)
	floatingWindow.UpdatePosition(true)
	a.closeDialog = sync.OnceFunc(func() { window.DestroyDeferred(floatingWindow.Window) })
}

// hideCaptureIndicator returns once the indicator has faded out. It must not run on GTK's thread.
func (a *app) hideCaptureIndicator() {
	closed := make(chan struct{})
	widget.RunOnMain(func() {
		if a.closeDialog != nil {
			a.closeDialog()
			a.closeDialog = nil
		}
		window.Sync()
		close(closed)
	})
	select {
	case <-closed:
		time.Sleep(fadeOutDelay)
	case <-a.ctx.Done():
	}
}
