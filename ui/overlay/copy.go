package overlay

import (
	"scope/launcher/usererror"
	"scope/session"
	"scope/session/translation"
	"scope/ui/clipboard"
)

// scheduleCopy runs copyAction once OCR of the selection has ended. A new selection cancels it.
func (p *panels) scheduleCopy(copyAction func(session.State)) {
	if p.session.State().Stage != session.Selecting {
		p.pendingCopy = copyAction
		p.renderOverlay()
	}
}

// runPendingCopy runs the scheduled copy if OCR has ended, and reports whether it did.
func (p *panels) runPendingCopy(state session.State) bool {
	copyAction := p.pendingCopy
	if copyAction == nil || !state.Selection.OCR.Ended {
		return false
	}
	p.pendingCopy = nil
	copyAction(state)
	return true
}

func (p *panels) isCopyInProgress() bool { return p.pendingCopy != nil || p.copyController.IsCopying() }

// copyText copies the selection's text, or its translation if that is shown, and ends the session.
func (p *panels) copyText() {
	if state := p.session.State(); isTranslating(state) && !p.translationBar.showsOriginal {
		p.copyNextTranslation(state.Turn.Translation)
		return
	}
	p.scheduleCopy(func(state session.State) {
		text := state.Text()
		switch {
		case state.Turn.Translation != nil && !p.translationBar.showsOriginal:
			text = state.Turn.Translation.Text()
		case state.Selection.OCR.Error != nil:
			p.session.ShowError(state.Selection.OCR.Error)
			return
		case text == "":
			p.session.ShowError(&usererror.Error{Cause: "There is no text here to copy.", Fix: "Ctrl+Shift+C copies the picture."})
			return
		case state.Selection.Content.Doubtful && !p.ocrView.IsExpanded(): // show low-confidence text before it is copied
			p.ocrView.Toggle()
			return
		}
		p.copyController.Copy(clipboard.Content{Text: text, Secret: state.ContainsSecret()}, p.session.Finish)
	})
}

// isTranslating reports whether an inline translation is in progress.
func isTranslating(state session.State) bool {
	return state.Turn.Request.Action == session.Translate && state.Busy() && !state.OnCard()
}

// copyNextTranslation copies the first complete translation other than previous,
// and ends the session. It copies nothing if the translation fails or is stopped.
func (p *panels) copyNextTranslation(previous *translation.Translation) {
	var tryCopy func(session.State)
	tryCopy = func(state session.State) {
		switch {
		case isTranslating(state):
			p.pendingCopy = tryCopy
		case state.Stage == session.Answered && state.Turn.Translation != nil && state.Turn.Translation != previous:
			p.translationBar.resetToggle()
			p.copyController.Copy(clipboard.Content{Text: state.Turn.Translation.Text(), Secret: state.ContainsSecret()}, p.session.Finish)
		case state.OnCard():
			p.session.ShowError(&usererror.Error{Cause: "Nothing was copied, because the answer is on the card.", Fix: "Press Ctrl+C when the answer is complete."})
		}
	}
	p.scheduleCopy(tryCopy)
}

// copyImage copies the masked image that a search would send, and ends the session.
func (p *panels) copyImage() {
	p.scheduleCopy(func(state session.State) {
		png, err := state.Selection.Masked.PNG()
		if err != nil {
			p.session.ShowError(err)
			return
		}
		p.copyController.Copy(clipboard.Content{PNG: png, Secret: state.ContainsSecret() || !state.Selection.OCR.Complete()}, p.session.Finish)
	})
}
