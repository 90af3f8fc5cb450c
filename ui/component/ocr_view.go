package component

import (
	"github.com/gotk3/gotk3/gtk"
	"github.com/gotk3/gotk3/pango"

	"scope/session"
	"scope/session/entities"
	"scope/ui/clipboard"
	"scope/ui/viewmodel"
	"scope/ui/widget"
)

const (
	maxTextHeightEms   = 13 // of the text, and of all decoded codes together
	maxCodeHeightEms   = 7  // of one decoded code
	entityRowMarginEms = 10 // the width of a row's kind label, padding and Copy button
)

// An OCRView displays the result of local OCR: a row for each entity and, when expanded, the text.
type OCRView struct {
	*gtk.Box
	deps           Deps
	copyController *CopyController
	width          int
	isExpanded     bool

	model         viewmodel.OCRView // what Box displays
	textScroller  *widget.Scroller  // nil unless the text is displayed
	codeScrollers []widget.Scroller // one for each row that displays a code's full content
}

// NewOCRView returns a collapsed view for a content width in pixels.
func NewOCRView(deps Deps, copyController *CopyController, width int) *OCRView {
	v := &OCRView{Box: widget.NewColumn(), deps: deps, copyController: copyController, width: width}
	v.Hide()
	return v
}

// NewToggleButton returns a button that calls Toggle.
func (v *OCRView) NewToggleButton(classes ...string) *gtk.Button {
	return widget.NewButton("Text", "Ctrl+T", v.Toggle, classes...)
}

// Toggle expands or collapses the text.
func (v *OCRView) Toggle() {
	v.isExpanded = !v.isExpanded
	v.deps.Redraw()
}

// IsExpanded reports whether the text is expanded.
func (v *OCRView) IsExpanded() bool { return v.isExpanded }

// Render rebuilds the view if its view model has changed.
func (v *OCRView) Render(state session.State) {
	model := viewmodel.NewOCRView(state, v.isExpanded)
	if model == v.model {
		return
	}
	v.model = model
	v.textScroller, v.codeScrollers = nil, nil
	widget.ReplaceChildren(v.Box, append(v.buildEntitySection(state), v.buildTextSection(state)...)...)
	if v.textScroller != nil {
		v.textScroller.FitHeight(v.width, widget.EmsToPixels(maxTextHeightEms))
	}
	for _, scroller := range v.codeScrollers {
		maxHeightEms := min(maxCodeHeightEms, maxTextHeightEms/len(v.codeScrollers))
		scroller.FitHeight(v.width-widget.EmsToPixels(entityRowMarginEms), widget.EmsToPixels(maxHeightEms))
	}
}

func (v *OCRView) buildEntitySection(state session.State) []gtk.IWidget {
	if !v.model.ShowEntities {
		return nil
	}
	var rows []gtk.IWidget
	for _, row := range viewmodel.NewEntityRows(state) {
		rows = append(rows, v.buildEntityRow(row))
	}
	if len(rows) == 0 {
		return nil
	}
	return []gtk.IWidget{widget.NewBox(gtk.ORIENTATION_VERTICAL, widget.Gap/2, rows...)}
}

// buildEntityRow wraps the title and never ellipsizes it, so that a link's full host is visible before the click.
func (v *OCRView) buildEntityRow(row viewmodel.EntityRow) *gtk.Box {
	entity := row.Entity
	kindLabel := widget.NewLabel(string(entity.Kind), "muted", "small")
	kindLabel.SetWidthChars(len(entities.Mail)) // the longest kind
	kindLabel.SetXAlign(0)
	lines := widget.NewBox(gtk.ORIENTATION_VERTICAL, 0)
	if entity.Title != "" {
		title := widget.NewWrappedLabel(entity.Title, "host")
		title.SetLineWrapMode(pango.WRAP_CHAR)
		lines.Add(title)
	}
	if row.ShowFullDetail {
		scroller := widget.NewScroller(widget.NewColumn(newCodeLabels(entity.Detail)))
		scroller.SetHExpand(true)
		v.codeScrollers = append(v.codeScrollers, scroller)
		lines.Add(scroller)
	} else if entity.Detail != "" {
		lines.Add(widget.NewEllipsizedLabel(entity.Detail, 1, "muted", "small"))
	}
	content := widget.NewRow(kindLabel, lines)
	var entityWidget gtk.IWidget
	if row.OpenButtonName == "" {
		entityWidget = widget.AddClasses(content, "static-entity")
	} else {
		entityWidget = widget.NewButtonWithChild(content, row.OpenButtonName, string(entity.Kind), func() { v.deps.Session.OpenAddress(entity) })
	}
	copyEntity := func(onCopied func()) {
		v.copyController.Copy(clipboard.Content{Text: entity.Value, Secret: entity.Secret || v.deps.Session.State().ContainsSecret()}, onCopied)
	}
	return widget.NewBox(gtk.ORIENTATION_HORIZONTAL, widget.Gap/2, entityWidget, newCopyButton(row.CopyButtonName, copyEntity, "flat"))
}

func (v *OCRView) buildTextSection(state session.State) []gtk.IWidget {
	model := v.model
	switch model.TextKind {
	case viewmodel.OCRTextCollapsed:
		return nil
	case viewmodel.OCRTextPending:
		return []gtk.IWidget{newBusyRow(widget.NewWrappedLabel(model.Caption, "muted"))}
	case viewmodel.OCRTextFailed:
		return []gtk.IWidget{newMessageBox(model.Caption, model.Advice, v.newTranscribeButton())}
	case viewmodel.OCRTextEmpty:
		return []gtk.IWidget{widget.NewRow(newCaption(model.Caption), v.newTranscribeButton())}
	}
	scroller := widget.NewScroller(widget.NewColumn(widget.AddClasses(newCodeLabels(model.Text), "code-block")))
	scroller.SetCanFocus(true)
	v.textScroller = &scroller
	widget.Announce(v, model.Text)
	copyText := func(onCopied func()) {
		v.copyController.Copy(clipboard.Content{Text: model.Text, Secret: state.ContainsSecret()}, onCopied)
	}
	children := []gtk.IWidget{scroller, widget.NewRow(newCaption(model.Caption, "small"), newCopyButton("Copy the text", copyText))}
	if model.Advice != "" {
		children = append(children, widget.AddClasses(widget.NewColumn(widget.NewWrappedLabel(model.Advice, "small"), v.newTranscribeButton()), "notice"))
	}
	return children
}

func (v *OCRView) newTranscribeButton() *gtk.Button {
	return widget.NewButton("Have the model read it", "", func() { v.deps.Session.Ask(viewmodel.TranscribeQuestion) }, "small")
}
