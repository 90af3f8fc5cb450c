package viewmodel

import (
	"slices"
	"testing"

	"scope/launcher/usererror"
	"scope/session"
	"scope/session/ocr/text"
	"scope/session/translation"
)

// newStateWithWord returns a state in which OCR has ended with one word.
func newStateWithWord(word string) session.State {
	content := text.Result{Blocks: []text.Block{{Lines: []text.Line{{Words: []text.Word{{Text: word}}}}}}}
	return session.State{Stage: session.Asking, Selection: session.SelectionState{Content: content, OCR: session.OCRStatus{Ended: true}}}
}

func TestNewOCRView_TextSection(t *testing.T) {
	lowConfidence, failed, empty := newStateWithWord("word"), newStateWithWord("word"), newStateWithWord("word")
	lowConfidence.Selection.Content.Doubtful = true
	failed.Selection.OCR.Error = &usererror.Error{Cause: "Cause.", Fix: "Fix."}
	empty.Selection.Content = text.Result{}
	for expected, state := range map[OCRView]session.State{
		{TextKind: OCRTextPending, Caption: "Reading"}:                                                                  {Stage: session.Asking},
		{TextKind: OCRTextFailed, Caption: "Cause.", Advice: "Fix."}:                                                    failed,
		{TextKind: OCRTextEmpty, Caption: "No text was found."}:                                                         empty,
		{TextKind: OCRTextRecognized, Caption: "Read on this machine.", Text: "word"}:                                   newStateWithWord("word"),
		{TextKind: OCRTextRecognized, Caption: "Read on this machine.", Text: "word", Advice: text.LowConfidenceAdvice}: lowConfidence,
	} {
		expected.ShowEntities, expected.entitySource = true, state.Text()
		if actual := NewOCRView(state, true); actual != expected {
			t.Errorf("model = %+v, expected %+v", actual, expected)
		}
	}
}

func TestNewOCRView_HiddenWhileBlocked(t *testing.T) {
	state := newStateWithWord("word")
	state.Stage = session.Blocked
	if actual := NewOCRView(state, true); actual != (OCRView{}) {
		t.Errorf("model = %+v, expected the zero value", actual)
	}
}

func TestNewOCRView_Collapsed(t *testing.T) {
	state := newStateWithWord("https://a.example/")
	collapsed := NewOCRView(state, false)
	if !collapsed.ShowEntities || collapsed.TextKind != OCRTextCollapsed {
		t.Errorf("model = %+v, expected only the entity rows", collapsed)
	}
	if NewOCRView(newStateWithWord("https://b.example/"), false) == collapsed {
		t.Error("the models of two selections are equal, so the entity rows would be stale")
	}
	state.Turn.Translation = &translation.Translation{}
	if actual := NewOCRView(state, false); actual != (OCRView{}) {
		t.Errorf("model during a translation = %+v, expected the zero value", actual)
	}
}

func TestNewEntityRows_NamesAndDetail(t *testing.T) {
	state := newStateWithWord("ann@example.org")
	state.Selection.Content.Codes = []text.Code{{Text: "https://a.example/b"}, {Text: "WIFI:T:WPA;S:Home;P:hunter22;;"}, {Text: "one\ntwo"}}
	expected := []EntityRow{
		{OpenButtonName: "Open a.example, https://a.example/b", CopyButtonName: "Copy the link"},
		{CopyButtonName: "Copy the password"},
		{CopyButtonName: "Copy the code", ShowFullDetail: true},
		{OpenButtonName: "Open ann@example.org", CopyButtonName: "Copy the e-mail"},
	}
	actual := NewEntityRows(state)
	if !slices.EqualFunc(actual, expected, func(actualRow, expectedRow EntityRow) bool {
		expectedRow.Entity = actualRow.Entity
		return actualRow == expectedRow
	}) {
		t.Errorf("rows = %+v, expected %+v", actual, expected)
	}
}
