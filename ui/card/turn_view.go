package card

import (
	"strings"

	"github.com/gotk3/gotk3/gtk"

	"scope/launcher/answer"
	"scope/ui/markup"
	"scope/ui/viewmodel"
	"scope/ui/widget"
)

const maxQuestionWidthChars = 44

// A turnView displays one question and its answer. The same answerView displays
// the model's commentary, the streaming answer and the final answer.
type turnView struct {
	*gtk.Box
	deps       answerDeps
	question   string
	isFollowUp bool

	caption         *statusLine // above answer; its height is constant, so that answer does not move
	answer          *answerView
	previewMarkdown string // what answer displays until the final answer arrives

	searchDetails  *gtk.Box // below answer; contains queries, hosts and activity
	queries, hosts *gtk.Label
	activity       *statusLine

	notes         *gtk.Label
	sources       *sourceList
	hasCopyButton bool
}

func newTurnView(deps answerDeps, question string, isFollowUp bool) *turnView {
	v := &turnView{Box: widget.NewBox(gtk.ORIENTATION_VERTICAL, widget.Gap/2), deps: deps, question: question, isFollowUp: isFollowUp}
	widget.AddClasses(v, "turn")
	if isFollowUp { // the first question is the card's title
		questionLabel := widget.NewEllipsizedLabel(viewmodel.FormatQuestion(question), 6, "question")
		questionLabel.SetMaxWidthChars(maxQuestionWidthChars)
		questionLabel.SetHAlign(gtk.ALIGN_END)
		v.Add(questionLabel)
	}
	v.caption = newStatusLine()
	v.answer = newAnswerView(deps)
	v.queries = widget.NewEllipsizedLabel("", 1, "muted", "small")
	v.hosts = widget.NewEllipsizedLabel("", 2, "muted", "small")
	v.activity = newStatusLine()
	v.searchDetails = widget.AddClasses(widget.NewBox(gtk.ORIENTATION_VERTICAL, widget.Gap/4, v.queries, v.hosts, v.activity), "search-details")
	v.Add(v.caption)
	v.Add(v.answer)
	v.Add(v.searchDetails)
	return v
}

func (v *turnView) showProgress(model viewmodel.TurnProgress) {
	v.caption.render(model.Caption)
	if model.PreviewMarkdown != v.previewMarkdown {
		v.previewMarkdown = model.PreviewMarkdown
		v.answer.setBlocks(markup.RenderPartial(model.PreviewMarkdown, markup.ChooseTeXMode(v.question)))
	}
	updateLabel(v.queries, model.Queries)
	updateLabel(v.hosts, model.Hosts)
	v.activity.render(model.Activity)
	v.searchDetails.SetVisible(model.ShowDetails)
}

// showFailure leaves only the question, so that commentary or a partial answer is not mistaken for the answer.
func (v *turnView) showFailure() {
	v.answer.setBlocks(nil)
	v.caption.Hide()
	v.searchDetails.Hide()
}

func (v *turnView) showAnswer(result answer.Answer) {
	v.searchDetails.Hide()
	v.answer.setBlocks(markup.Render(result, markup.ChooseTeXMode(v.question)))
	v.answer.enableActions(result.Sources)
	v.caption.render(viewmodel.NewAnswerCaption(result, v.isFollowUp))
	v.notes = widget.NewWrappedLabel("", "caution", "small", "answer-footer")
	v.Add(v.notes)
	v.sources = newSourceList(v.deps.linkPreview, result)
	v.Add(v.sources)
}

// showNotes is separate from showAnswer, because the session can remove a note after the answer has arrived.
func (v *turnView) showNotes(notes []string) { updateLabel(v.notes, strings.Join(notes, "\n")) }

// addCopyButton gives the answer its own Copy button, once. The footer's button copies only the latest answer.
func (v *turnView) addCopyButton() {
	if !v.hasCopyButton {
		v.hasCopyButton = true
		v.caption.Add(v.deps.copyController.NewButton(v.answer.plainText(), "flat", "inline"))
	}
}

func (v *turnView) updateLayout(width, zoomPercent int) {
	v.answer.updateLayout(width)
	if v.sources != nil {
		v.sources.updateLayout(width * defaultZoomPercent / max(zoomPercent, defaultZoomPercent)) // chips are measured before the zoom applies to them
	}
}

// A statusLine draws a [viewmodel.StatusLine].
type statusLine struct {
	*gtk.Box
	busyIndicator *gtk.Box
	label         *gtk.Label
}

func newStatusLine() *statusLine {
	l := &statusLine{busyIndicator: widget.NewStatusDot("busy"), label: widget.NewEllipsizedLabel("", 1, "muted", "small")}
	l.label.SetYAlign(0.5)
	l.Box = widget.AddClasses(widget.NewRow(l.busyIndicator, l.label), "status-line")
	return l
}

func (l *statusLine) render(model viewmodel.StatusLine) {
	updateLabel(l.label, model.Text)
	if model.IsWarning { // only a final caption is a warning, so the class is never removed
		widget.AddClasses(l.label, "caution")
	}
	l.busyIndicator.SetVisible(model.IsBusy)
	l.SetVisible(model.Text != "")
}
