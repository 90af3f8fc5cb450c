package card

import (
	"scope/launcher/sanitize"
	"scope/session"
	"scope/ui/component"
	"scope/ui/viewmodel"
	"scope/ui/widget"
	"scope/ui/window"
)

// maxAnnouncementBytes bounds the part of an answer that is announced to a screen reader.
const maxAnnouncementBytes = 600

// answerDeps holds what the views of an answer need to open a source and to copy text.
type answerDeps struct {
	linkPreview    *linkPreview
	copyController *component.CopyController
}

// A conversationView holds one turnView for each question of the session.
type conversationView struct {
	*scrollView
	deps              answerDeps
	answeredTurns     []*turnView // parallel to session.TurnState.History
	currentTurn       *turnView   // the turn that is searching or has failed, or nil
	currentTurnNumber int
}

func newConversationView(deps answerDeps, queueDraw func()) *conversationView {
	return &conversationView{scrollView: newScrollView(queueDraw), deps: deps}
}

func (v *conversationView) render(state session.State) {
	for _, exchange := range state.Turn.History[len(v.answeredTurns):] {
		if v.currentTurn == nil || v.currentTurn.question != exchange.Question {
			v.beginTurn(exchange.Question)
		}
		v.currentTurn.showAnswer(exchange.Answer)
		widget.Announce(v.Content, "Answer: "+sanitize.Line(v.currentTurn.answer.plainText(), maxAnnouncementBytes))
		v.answeredTurns = append(v.answeredTurns, v.currentTurn)
		v.currentTurn = nil
	}
	for i, turn := range v.answeredTurns {
		turn.showNotes(state.Turn.History[i].Answer.Notes)
	}
	switch state.Stage {
	case session.Searching, session.Failed:
		if v.currentTurn == nil || v.currentTurnNumber != state.Turn.Number {
			v.beginTurn(state.Turn.Request.Question)
			v.currentTurnNumber = state.Turn.Number
		}
	default:
		v.removeCurrentTurn()
	}
	v.isStreaming = state.Stage == session.Searching
	if v.isStreaming {
		v.currentTurn.showProgress(viewmodel.NewTurnProgress(state.Turn.Progress))
	} else if v.currentTurn != nil {
		v.currentTurn.showFailure()
		v.unpinChild()
	}
}

func (v *conversationView) beginTurn(question string) {
	v.removeCurrentTurn()
	isFollowUp := len(v.answeredTurns) > 0
	if isFollowUp {
		v.answeredTurns[len(v.answeredTurns)-1].addCopyButton()
	}
	v.currentTurn = newTurnView(v.deps, question, isFollowUp)
	v.appendChild(v.currentTurn.Box)
}

func (v *conversationView) removeCurrentTurn() {
	if v.currentTurn != nil {
		v.unpinChild()
		v.currentTurn.Destroy()
		v.currentTurn = nil
	}
}

// latestAnswerText returns the last displayed answer, partial or final, as plain text.
func (v *conversationView) latestAnswerText() string {
	if v.currentTurn != nil && v.currentTurn.answer.plainText() != "" {
		return v.currentTurn.answer.plainText()
	}
	if len(v.answeredTurns) == 0 {
		return ""
	}
	return v.answeredTurns[len(v.answeredTurns)-1].answer.plainText()
}

func (v *conversationView) updateLayout(width int, floatingWindow *window.FloatingWindow) {
	v.deps.linkPreview.updateLayout(width)
	for _, turn := range v.answeredTurns {
		turn.updateLayout(width, v.zoomPercent)
	}
	if v.currentTurn != nil {
		v.currentTurn.updateLayout(width, v.zoomPercent)
	}
	v.scrollView.updateLayout(width, floatingWindow)
}
