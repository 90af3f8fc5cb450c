package session_test

import (
	"image"
	"strings"
	"testing"

	"scope/session"
	"scope/session/ocr/text"
)

// newResult returns an OCR result with one block for each text. The last block is outside a selection of width 50.
func newResult(texts ...string) (result text.Result) {
	for i, content := range texts {
		box := text.Box{Rectangle: image.Rect(2, 2+30*i, 40, 12+30*i)}
		if i == len(texts)-1 {
			box.Rectangle = box.Add(image.Pt(200, 0))
		}
		result.Blocks = append(result.Blocks, text.Block{Box: box, Lines: []text.Line{{Box: box, Words: []text.Word{{Text: content, Box: box, Confidence: 1}}}}})
	}
	return result
}

func TestTranslate_SendsOnlySelectedWords(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.setOCRResult(newResult("Suppe", "password=swordfish9", "Outside"), nil)
		f.setAnswer(`{"blocks":[{"id":1,"text":"Cawl"}]}`)
		f.selectWidth(50)
		f.Translate("Welsh")
		f.expectStage(session.Blocked, 0)
		f.EraseAndSend()
		state := f.expectStage(session.Answered, 1)
		question := f.sent[0].Question
		if !strings.Contains(question, `{"id":1,"text":"Suppe"}`) || strings.Contains(question, "swordfish") || strings.Contains(question, "Outside") || f.sent[0].Schema == "" {
			t.Errorf("question = %q", question)
		}
		if state.OnCard() || state.Turn.Translation.Text() != "Cawl" {
			t.Errorf("the translation is %+v", state.Turn.Translation)
		}

		f.Ask("Is it hot?")
		state = f.expectStage(session.Answered, 2)
		if !state.OnCard() || state.Turn.Translation != nil || f.sent[1].History[0].Answer.Text != "Cawl" || f.sent[1].Schema != "" {
			t.Error("the follow-up does not continue from the translation, on the card")
		}
	})
}

func TestTranslate_FallsBackToCard(t *testing.T) {
	for name, test := range map[string]struct {
		result   text.Result
		reply    string
		searches int
	}{
		"no text":      {newResult("Outside"), "It says nothing.", 1},
		"prose":        {newResult("Suppe", "Outside"), "It says soup.", 1},
		"other fields": {newResult("Suppe", "Outside"), `{"translation":"soup"}`, 2},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFixture(t, func(f *fixture) {
				f.setOCRResult(test.result, nil)
				f.setAnswer(test.reply)
				f.selectWidth(50)
				f.Translate("Welsh")
				state := f.expectStage(session.Answered, test.searches)
				if !state.OnCard() || state.Turn.Translation != nil || state.Turn.History[0].Answer.Text != test.reply || state.Turn.History[0].Question != "Translate this into Welsh." {
					t.Errorf("history = %+v", state.Turn.History)
				}
			})
		})
	}
}

func TestTranslate_GuardChecksLanguage(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.setOCRResult(newResult("Suppe", "Outside"), nil)
		f.setAnswer(`{"blocks":[{"id":1,"text":"Cawl"}]}`)
		f.selectWidth(50)
		f.Translate("Welsh password=swordfish9")
		f.expectStage(session.Blocked, 0)
		f.EraseAndSend()
		state := f.expectStage(session.Answered, 1)
		if strings.Contains(f.sent[0].Question+state.Turn.Request.Question+state.Turn.Translation.Language, "swordfish") {
			t.Errorf("the secret is still in %q or %+v", f.sent[0].Question, state.Turn.Request)
		}
	})
}
