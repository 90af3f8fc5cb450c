package card

import (
	"github.com/gotk3/gotk3/gtk"

	"scope/launcher/answer"
	"scope/ui/markup"
	"scope/ui/widget"
)

// An answerView displays the blocks of an answer. It reuses existing widgets, so
// that the layout cost of appending text does not depend on the answer's length.
type answerView struct {
	*gtk.Box
	deps       answerDeps
	blockViews []*blockView
}

func newAnswerView(deps answerDeps) *answerView {
	return &answerView{Box: widget.NewBox(gtk.ORIENTATION_VERTICAL, widget.Gap*5/4), deps: deps}
}

// setBlocks displays blocks, and hides the view if there are none.
func (v *answerView) setBlocks(blocks []markup.Block) {
	for i, block := range blocks {
		switch {
		case i == len(v.blockViews):
			v.blockViews = append(v.blockViews, newBlockView(block, i == 0))
			v.Add(v.blockViews[i])
		case !v.blockViews[i].canReuseFor(block):
			v.blockViews[i].Destroy()
			v.blockViews[i] = newBlockView(block, i == 0)
			v.Add(v.blockViews[i])
			v.ReorderChild(v.blockViews[i], i)
		}
		v.blockViews[i].setBlock(block)
	}
	for _, unused := range v.blockViews[len(blocks):] {
		unused.Destroy()
	}
	v.blockViews = v.blockViews[:len(blocks)]
	v.SetVisible(len(blocks) > 0)
}

// enableActions makes citations clickable, and adds a Copy button to each code block.
// Call it only for the final answer: a streaming code block may hold an incomplete command.
func (v *answerView) enableActions(sources []answer.Source) {
	for _, view := range v.blockViews {
		view.addCopyButton(v.deps.copyController)
		for _, label := range view.textLabels() {
			v.deps.linkPreview.connectCitations(label.Label, label.text.Citations, sources)
		}
	}
}

func (v *answerView) updateLayout(width int) {
	for _, view := range v.blockViews {
		view.updateLayout(width)
	}
}

func (v *answerView) plainText() string {
	var blocks []markup.Block
	for _, view := range v.blockViews {
		blocks = append(blocks, view.block)
	}
	return markup.FormatPlainText(blocks)
}
