package viewmodel

import (
	"strings"

	"scope/session"
	"scope/session/entities"
	"scope/session/ocr/text"
)

const maxEntityRows = 5

// TranscribeQuestion asks the model for the selection's text, where local OCR has failed or has low confidence.
const TranscribeQuestion = "Write out the text in this picture exactly, in a code block. Do not search the web."

// An OCRTextKind selects what the text section of an [OCRView] displays.
type OCRTextKind int

// The text section's kinds.
const (
	OCRTextCollapsed OCRTextKind = iota
	OCRTextPending
	OCRTextFailed
	OCRTextEmpty
	OCRTextRecognized
)

// An OCRView is the result of local OCR: entity rows, then a collapsible text section. The zero value is hidden.
type OCRView struct {
	// ShowEntities is the visibility of the rows from [NewEntityRows].
	ShowEntities bool
	TextKind     OCRTextKind
	// Text is the untrusted text of OCRTextRecognized.
	Text string
	// Caption is the status or, for OCRTextFailed, the error's cause.
	Caption string
	// Advice is the error's fix, or the warning about text with low confidence.
	Advice string

	// entitySource is the text that the entity rows derive from. Comparing it
	// avoids a search for entities on every render.
	entitySource string
}

// NewOCRView returns the view model for state. Nothing is displayed while the guard blocks a request.
// On the card and during a translation, the entity rows collapse together with the text.
func NewOCRView(state session.State, isExpanded bool) OCRView {
	if state.Stage == session.Blocked || (!isExpanded && (state.OnCard() || state.Turn.Translation != nil)) {
		return OCRView{}
	}
	model := OCRView{ShowEntities: true, entitySource: state.Text()}
	if !isExpanded {
		return model
	}
	status, content := state.Selection.OCR, state.Selection.Content.Text()
	switch {
	case !status.Ended:
		model.TextKind, model.Caption = OCRTextPending, "Reading"
	case status.Error != nil:
		model.TextKind, model.Caption, model.Advice = OCRTextFailed, status.Error.Cause, status.Error.Fix
	case content == "":
		model.TextKind, model.Caption = OCRTextEmpty, "No text was found."
	default:
		model.TextKind, model.Caption, model.Text = OCRTextRecognized, "Read on this machine.", content
		if state.Selection.Content.Doubtful {
			model.Advice = text.LowConfidenceAdvice
		}
	}
	return model
}

// An EntityRow is a link, an e-mail address, a phone number or a code that the user can open or copy.
type EntityRow struct {
	Entity entities.Entity
	// ShowFullDetail is set if Copy takes all of Entity.Detail, which must then not be ellipsized.
	ShowFullDetail bool
	// OpenButtonName and CopyButtonName are accessible names. OpenButtonName is "" if Entity has no URL.
	OpenButtonName, CopyButtonName string
}

// NewEntityRows returns a row for each of the first few entities in the selection.
func NewEntityRows(state session.State) []EntityRow {
	var rows []EntityRow
	for _, entity := range entities.Find(state.Selection.Content, maxEntityRows) {
		row := EntityRow{
			Entity:         entity,
			ShowFullDetail: entity.Kind == entities.Code && !entity.Secret,
			CopyButtonName: "Copy the " + strings.ToLower(string(entity.Kind)),
		}
		if entity.URL() != "" {
			row.OpenButtonName = strings.TrimSuffix("Open "+entity.Title+", "+entity.Detail, ", ")
		}
		if entity.Kind == entities.WiFi && entity.Secret {
			row.CopyButtonName = "Copy the password"
		}
		rows = append(rows, row)
	}
	return rows
}
