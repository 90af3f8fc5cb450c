package component

import (
	"time"

	"github.com/gotk3/gotk3/gtk"

	"scope/launcher/usererror"
	"scope/session"
	"scope/ui/viewmodel"
	"scope/ui/widget"
	"scope/ui/window"
)

const installProgressInterval = 200 * time.Millisecond

// NewInstallProgress returns a row that polls the progress of the Codex download until the row is destroyed.
func NewInstallProgress(s *session.Session) *gtk.Box {
	alert := viewmodel.NewFixAlert(session.FixState{Action: usererror.InstallCodex, Running: true})
	label := widget.NewLabel(alert.Title)
	progressBar := widget.AddClasses(widget.Must(gtk.ProgressBarNew()))
	progressBar.SetHExpand(true)
	progressBar.SetVAlign(gtk.ALIGN_CENTER)
	stopPolling := widget.SetInterval(installProgressInterval, func() bool {
		progressBar.SetFraction(float64(s.State().Fix.InstallPercent) / 100)
		return true
	})
	progressBar.Connect("destroy", func() { stopPolling() })
	widget.SetAccessibleName(progressBar, "Download progress", "")
	widget.Announce(label, alert.Title)
	return widget.NewRow(append([]gtk.IWidget{label, progressBar}, newAlertButtons(s, alert)...)...)
}

// ShowSignInDialog opens the dialog that can cancel a sign-in, while the overlay or the card is hidden for the browser.
func ShowSignInDialog(s *session.Session) window.Dialog {
	alert := viewmodel.NewSignInAlert()
	return window.ShowDialog(alert.Title, alert.Detail, bindCommand(s, alert.DismissCommand), newAlertButtons(s, alert)...)
}
