package viewmodel

import (
	"fmt"
	"slices"

	"scope/launcher/codex/install"
	"scope/launcher/usererror"
	"scope/session"
)

// An AlertKind selects the layout of an [Alert], and whether it is a prompt.
type AlertKind int

// The alert kinds.
const (
	AlertNone        AlertKind = iota
	AlertInstalling            // a prompt with the progress of the Codex download
	AlertExternalFix           // a prompt that waits for a sign-in or an unlock in another window
	AlertChecking              // the progress of the guard's OCR; not a prompt
	AlertBlocked               // a prompt for a request that the guard has blocked
	AlertError                 // not a prompt: a failed search is a result, like an answer
	AlertNotice                // a prompt for [session.State.Notice]
)

// A Command names the method of [session.Session] that a button calls.
type Command int

// The commands. The zero value is no command.
const (
	CommandEraseAndSend Command = iota + 1
	CommandSendAnyway
	CommandSendUnchecked
	CommandStop
	CommandRetry
	CommandApplyFix
	CommandCancelFix
	CommandDismissNotice
)

// An AlertButton is one button of an [Alert].
type AlertButton struct {
	Label string
	// Shortcut is the key name displayed after Label, or "".
	Shortcut string
	Command  Command
	// FixAction is the argument of CommandApplyFix.
	FixAction usererror.Action
	IsPrimary bool
}

// alertButtons is an array, so that Alert is comparable. Unused elements are zero.
type alertButtons [3]AlertButton

// An Alert is a message that needs the user's attention. The zero value displays nothing.
type Alert struct {
	Kind          AlertKind
	Title, Detail string
	// DismissCommand is what Escape runs if the alert is a prompt, and zero otherwise.
	DismissCommand Command

	buttons alertButtons
	// turnNumber and notice make a new alert differ from a previous one with the
	// same text, so that the view announces it and focuses it again.
	turnNumber int
	notice     *usererror.Error
}

// Buttons returns the buttons in display order. In a prompt that takes the focus, the first is the default.
func (a Alert) Buttons() []AlertButton {
	return slices.DeleteFunc(a.buttons[:], func(button AlertButton) bool { return button.Command == 0 })
}

const checkingTitle = "Checking for secrets"

// NewStatusAlert returns the alert for a running fix, the guard or a failed search, in that order of priority.
func NewStatusAlert(state session.State) Alert {
	var alert Alert
	sendUnchecked := AlertButton{Label: "Send without checking", Command: CommandSendUnchecked}
	switch {
	case state.Fix.Running && state.OnCard():
		alert = NewFixAlert(state.Fix)
	case state.Stage == session.Checking:
		alert = Alert{Kind: AlertChecking, Title: checkingTitle, buttons: alertButtons{sendUnchecked}}
	case state.HasFindings():
		alert = newFindingsAlert(state)
	case state.Stage == session.Blocked:
		ocrError := state.Selection.OCR.Error
		alert = Alert{
			Kind:           AlertBlocked,
			Title:          "Scope could not check this for secrets, and has not sent it.",
			Detail:         ocrError.Cause + " " + ocrError.Fix,
			DismissCommand: CommandStop,
			buttons:        alertButtons{{Label: "Cancel", Shortcut: "Esc", Command: CommandStop, IsPrimary: true}, sendUnchecked},
		}
	case state.Stage == session.Failed:
		alert = NewErrorAlert(ExplainFailure(state))
	default:
		return Alert{}
	}
	alert.turnNumber = state.Turn.Number
	return alert
}

// FormatCheckProgress returns the current title of an AlertChecking. The
// percentage is not part of the Alert, so that its button is not rebuilt for each line.
func FormatCheckProgress(status session.OCRStatus) string {
	if status.TotalLines == 0 {
		return checkingTitle
	}
	return fmt.Sprintf("%s · %d%%", checkingTitle, 100*status.DoneLines/status.TotalLines)
}

// NewFixAlert returns the alert that is displayed while fix is running.
func NewFixAlert(fix session.FixState) Alert {
	alert := Alert{
		Kind:           AlertInstalling,
		Title:          "Installing Codex " + install.TestedVersion,
		DismissCommand: CommandCancelFix,
		buttons:        alertButtons{{Label: "Cancel", Command: CommandCancelFix}},
	}
	if fix.NeedsDesktop() {
		alert.Kind, alert.Title = AlertExternalFix, "Waiting for you to finish in the other window"
	}
	return alert
}

// NewSignInAlert returns the content of the dialog that replaces a window during a sign-in in the browser.
func NewSignInAlert() Alert {
	return Alert{
		Kind:           AlertExternalFix,
		Title:          "Sign in to ChatGPT in your browser",
		Detail:         "Your selection is kept. Scope comes back when you have signed in.",
		DismissCommand: CommandCancelFix,
		buttons:        alertButtons{{Label: "Cancel", Shortcut: "Esc", Command: CommandCancelFix}},
	}
}

func newFindingsAlert(state session.State) Alert {
	findings := state.Guard.Findings
	alert := Alert{
		Kind:           AlertBlocked,
		Title:          "This seems to hold " + findings.Summary() + ".",
		Detail:         "Scope can take it out of the " + describeFindingsLocation(state) + " before sending.",
		DismissCommand: CommandStop,
		buttons: alertButtons{
			{Label: "Erase and send", Shortcut: "Enter", Command: CommandEraseAndSend, IsPrimary: true},
			{Label: "Send anyway", Command: CommandSendAnyway},
			{Label: "Cancel", Shortcut: "Esc", Command: CommandStop},
		},
	}
	if findings.IsOnlyUnrecognized() {
		alert.Title = "Some text could not be checked for secrets."
		alert.Detail = "OCR did not recognize it. Scope can erase those lines before sending."
	}
	return alert
}

func describeFindingsLocation(state session.State) string {
	switch {
	case len(state.Guard.Findings.Boxes) == 0:
		return "question"
	case state.Guard.Findings.Question == state.Turn.Request.Question: // redaction left the question unchanged
		return "picture"
	}
	return "picture and the question"
}

var fixActionLabels = map[usererror.Action]string{
	usererror.SignIn:       "Sign in",
	usererror.Unlock:       "Unlock keyring",
	usererror.InstallCodex: "Install Codex " + install.TestedVersion,
}

// NewErrorAlert returns the alert for err. If Scope can apply err.Action, a button replaces the text of err.Fix.
func NewErrorAlert(err *usererror.Error) Alert {
	retry := AlertButton{Label: "Retry", Shortcut: "Ctrl+R", Command: CommandRetry}
	label, hasFixAction := fixActionLabels[err.Action]
	if !hasFixAction {
		return Alert{Kind: AlertError, Title: err.Cause, Detail: err.Fix, buttons: alertButtons{retry}}
	}
	applyFix := AlertButton{Label: label, Command: CommandApplyFix, FixAction: err.Action, IsPrimary: true}
	return Alert{Kind: AlertError, Title: err.Cause, buttons: alertButtons{applyFix, retry}}
}

// ExplainFailure returns the error to display in the Failed stage. Enter in an empty question entry applies its Action.
func ExplainFailure(state session.State) *usererror.Error {
	if state.Fix.Succeeded {
		return &usererror.Error{Cause: "The search has not run yet.", Fix: "Retry sends the same selection and question."}
	}
	return usererror.From(state.Turn.Failure)
}

// NewNoticeAlert returns the alert for state.Notice, or the zero Alert if that is nil.
func NewNoticeAlert(state session.State) Alert {
	if state.Notice == nil {
		return Alert{}
	}
	return Alert{
		Kind:           AlertNotice,
		Title:          state.Notice.Cause,
		Detail:         state.Notice.Fix,
		DismissCommand: CommandDismissNotice,
		buttons:        alertButtons{{Label: "Dismiss", Shortcut: "Esc", Command: CommandDismissNotice}},
		notice:         state.Notice,
	}
}
