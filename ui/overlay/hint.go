package overlay

import (
	"github.com/gotk3/gotk3/gtk"

	"scope/launcher/usererror"
	"scope/session"
	"scope/ui/component"
	"scope/ui/viewmodel"
	"scope/ui/widget"
)

// A hintPanel shows a [viewmodel.Hint] at the top of the screen.
type hintPanel struct {
	*gtk.Box
	session        *session.Session
	errorListWidth int
	model          viewmodel.Hint // the one that is shown
}

func newHintPanel(s *session.Session, errorListWidth int) *hintPanel {
	h := &hintPanel{Box: widget.NewColumn(), session: s, errorListWidth: errorListWidth}
	h.SetHAlign(gtk.ALIGN_CENTER)
	h.SetVAlign(gtk.ALIGN_START)
	h.SetMarginTop(2 * widget.Gap)
	return h
}

// render rebuilds the panel's children if model has changed.
func (h *hintPanel) render(model viewmodel.Hint) {
	if model == h.model {
		return
	}
	h.model = model
	if model.FailedReport != nil {
		widget.ReplaceChildren(h.Box, h.newErrorList(model))
	} else {
		widget.ReplaceChildren(h.Box, newHintLine(model))
	}
	// Measuring discards the size request that GTK 3 has cached for the previous
	// children. Otherwise the GtkOverlay gives the error list an input window as
	// tall as its text at minimum width, which blocks presses below the panel.
	h.GetPreferredHeight()
	if model.Announcement != "" {
		widget.Announce(h, model.Announcement)
	}
}

// reachesRow reports whether the panel may extend down to y, in logical pixels.
func (h *hintPanel) reachesRow(y int) bool {
	const minHeightEms = 5 // a hidden widget reports a height of 0
	_, height := h.GetPreferredHeight()
	return y <= max(height, widget.EmsToPixels(minHeightEms))
}

func newHintLine(model viewmodel.Hint) *gtk.Box {
	var dotClasses []string
	if model.IsBusy {
		dotClasses = []string{"busy"}
	}
	line := widget.NewRow(widget.NewStatusDot(dotClasses...), widget.NewLabel(model.Title, "title"), widget.NewLabel(model.Instructions, "muted"))
	return widget.AddClasses(line, "panel", "floating", "pill")
}

func (h *hintPanel) newErrorList(model viewmodel.Hint) *gtk.Box {
	box := widget.AddClasses(widget.NewColumn(widget.NewWrappedLabel(model.Title, "heading")), "panel", "floating")
	for _, preflightError := range model.FailedReport.Errors() {
		if preflightError.Action == usererror.InstallCodex && model.IsFixRunning {
			box.Add(component.NewInstallProgress(h.session))
		} else {
			box.Add(component.NewErrorBox(h.session, preflightError))
		}
	}
	if model.Notice != "" {
		box.Add(widget.NewWrappedLabel(model.Notice, "caution"))
	}
	box.Add(widget.NewWrappedLabel(model.Footer, "muted", "small"))
	box.SetSizeRequest(h.errorListWidth, -1)
	return box
}
