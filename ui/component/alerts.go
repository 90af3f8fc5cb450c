package component

import (
	"cmp"

	"github.com/gotk3/gotk3/gtk"

	"scope/launcher/usererror"
	"scope/session"
	"scope/ui/viewmodel"
	"scope/ui/widget"
)

// Alerts displays the status alert (a running fix, the guard or a failure) above the notice.
type Alerts struct {
	*gtk.Box
	session *session.Session
	width   int

	status, notice alertSlot
	// checkProgress is the label of the status alert, while its kind is AlertChecking.
	checkProgress *gtk.Label
}

// An alertSlot is a container for one alert.
type alertSlot struct {
	box    *gtk.Box
	alert  viewmodel.Alert // what box displays
	prompt *widget.Prompt  // nil unless alert is a prompt
}

// NewAlerts returns a box for a content width in pixels. Render hides it while there is no alert.
func NewAlerts(s *session.Session, width int) *Alerts {
	a := &Alerts{session: s, width: width, status: alertSlot{box: widget.NewColumn()}, notice: alertSlot{box: widget.NewColumn()}}
	a.status.box.Hide()
	a.notice.box.Hide()
	a.Box = widget.NewWrappingColumn(a.status.box, a.notice.box)
	return a
}

// Prompt returns the notice's prompt, or else the status alert's, or nil.
func (a *Alerts) Prompt() *widget.Prompt { return cmp.Or(a.notice.prompt, a.status.prompt) }

// Render rebuilds only an alert that has changed, so that the other does not take the focus again.
func (a *Alerts) Render(state session.State) {
	a.updateSlot(&a.status, viewmodel.NewStatusAlert(state))
	a.updateSlot(&a.notice, viewmodel.NewNoticeAlert(state))
	a.SetVisible(a.status.box.GetVisible() || a.notice.box.GetVisible())
	if a.status.alert.Kind == viewmodel.AlertChecking {
		a.checkProgress.SetText(viewmodel.FormatCheckProgress(state.Selection.OCR))
	}
}

func (a *Alerts) updateSlot(slot *alertSlot, alert viewmodel.Alert) {
	if alert == slot.alert {
		return
	}
	slot.alert, slot.prompt = alert, nil
	if alert.Kind == viewmodel.AlertNone {
		widget.ReplaceChildren(slot.box)
		return
	}
	content, controls := a.buildContent(alert)
	if alert.DismissCommand != 0 {
		slot.prompt = &widget.Prompt{Content: content, Controls: controls, Dismiss: bindCommand(a.session, alert.DismissCommand)}
	}
	widget.ReplaceChildren(slot.box, content)
}

// buildContent returns the widget for alert, and the controls that take the focus if it is a prompt.
func (a *Alerts) buildContent(alert viewmodel.Alert) (content *gtk.Box, controls []gtk.IWidget) {
	switch alert.Kind {
	case viewmodel.AlertInstalling:
		return NewInstallProgress(a.session), nil
	case viewmodel.AlertExternalFix:
		return newBusyRow(newCaption(alert.Title), newAlertButtons(a.session, alert)...), nil
	case viewmodel.AlertChecking:
		a.checkProgress = newCaption(alert.Title)
		return newBusyRow(a.checkProgress, newAlertButtons(a.session, alert, "small")...), nil
	}
	widget.Announce(a, alert.Title)
	buttons := newAlertButtons(a.session, alert)
	if alert.Kind == viewmodel.AlertBlocked {
		return newMessageBox(alert.Title, alert.Detail, widget.NewFlowBox(a.width-widget.EmsToPixels(2), buttons...)), buttons
	}
	return newMessageBox(alert.Title, alert.Detail, widget.NewRow(buttons...)), buttons
}

// NewErrorBox returns a box with the cause of err, its fix and a Retry button.
func NewErrorBox(s *session.Session, err *usererror.Error) *gtk.Box {
	alert := viewmodel.NewErrorAlert(err)
	return newMessageBox(alert.Title, alert.Detail, widget.NewRow(newAlertButtons(s, alert)...))
}

// newMessageBox returns a box in the warning colors. It omits an empty detail.
func newMessageBox(title, detail string, actions gtk.IWidget) *gtk.Box {
	box := widget.AddClasses(widget.NewColumn(widget.NewWrappedLabel(title, "title", "caution")), "notice")
	if detail != "" {
		box.Add(widget.NewWrappedLabel(detail))
	}
	box.Add(actions)
	return box
}

// newBusyRow returns a row of an activity indicator, label and buttons.
func newBusyRow(label *gtk.Label, buttons ...gtk.IWidget) *gtk.Box {
	return widget.NewRow(append([]gtk.IWidget{widget.NewStatusDot("busy"), label}, buttons...)...)
}

func newAlertButtons(s *session.Session, alert viewmodel.Alert, classes ...string) []gtk.IWidget {
	var buttons []gtk.IWidget
	for _, model := range alert.Buttons() {
		onClick := bindCommand(s, model.Command)
		if model.Command == viewmodel.CommandApplyFix {
			onClick = func() { s.ApplyFix(model.FixAction) }
		}
		button := widget.NewButton(model.Label, model.Shortcut, onClick, classes...)
		if model.IsPrimary {
			widget.AddClasses(button, "primary")
		}
		buttons = append(buttons, button)
	}
	return buttons
}

// bindCommand returns the method of s that command names. It returns nil for CommandApplyFix, which takes an argument.
func bindCommand(s *session.Session, command viewmodel.Command) func() {
	return map[viewmodel.Command]func(){
		viewmodel.CommandEraseAndSend:  s.EraseAndSend,
		viewmodel.CommandSendAnyway:    s.SendAnyway,
		viewmodel.CommandSendUnchecked: s.SendUnchecked,
		viewmodel.CommandStop:          s.Stop,
		viewmodel.CommandRetry:         s.Retry,
		viewmodel.CommandCancelFix:     s.CancelFix,
		viewmodel.CommandDismissNotice: s.DismissNotice,
	}[command]
}
