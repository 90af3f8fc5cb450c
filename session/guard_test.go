package session_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"scope/launcher"
	"scope/launcher/answer"
	"scope/launcher/codex"
	"scope/session"
	"scope/session/ocr"
	"scope/session/ocr/text"
)

func TestAsk_WaitsForOCR(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		release := f.blockOCR(resultWithSecret)
		f.selectWidth(50)
		f.Ask("")
		time.Sleep(5 * time.Minute)
		f.Ask("")
		f.Retry()
		f.EraseAndSend()
		f.SendAnyway()
		if state := f.expectStage(session.Checking, 0); state.Selection.OCR.DoneLines != 1 || state.Selection.OCR.TotalLines != 4 {
			t.Errorf("OCR status = %+v", state.Selection.OCR)
		}
		release()
		f.expectStage(session.Blocked, 0)
		f.SendUnchecked()
		f.expectStage(session.Blocked, 0)
	})
}

func TestAsk_OCRFailureBlocksUntilOverride(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.setOCRResult(resultWithSecret, ocr.ErrTesseractFailed) // a code was decoded before the failure
		f.selectWidth(50)
		f.Ask("")
		f.expectStage(session.Blocked, 0)
		f.EraseAndSend()
		if state := f.expectStage(session.Blocked, 0); state.HasFindings() || state.Selection.OCR.Error == nil {
			t.Errorf("blocked by %v and %v", state.Guard.Findings, state.Selection.OCR.Error)
		}
		f.Ask("")
		f.SendAnyway()
		f.OpenAgent("")
		f.expectStage(session.Blocked, 0)
		f.Ask("")
		f.SendUnchecked()
		if state := f.expectStage(session.Answered, 1); !state.SentUnchecked() || hasSecretPixels(f.sent[0]) {
			t.Error("the card does not say that it was unchecked, or the erased secret went")
		}
	})
}

func TestSendUnchecked_LaterFindingBlocksNextRequest(t *testing.T) {
	for name, next := range map[string]func(*fixture){
		"retry":     (*fixture).Retry,
		"follow-up": func(f *fixture) { f.Ask("And?") },
		"agent":     func(f *fixture) { f.OpenAgent("") },
	} {
		t.Run(name, func(t *testing.T) {
			runWithFixture(t, func(f *fixture) {
				release := f.blockOCR(resultWithSecret)
				f.search = func(context.Context, launcher.Request, func(codex.Progress)) (answer.Answer, error) {
					return answer.Answer{}, errors.New("offline")
				}
				f.selectWidth(50)
				f.Ask("")
				f.SendUnchecked()
				f.ReleaseFrame()
				f.expectStage(session.Failed, 1)
				release()
				f.expectStage(session.Failed, 1)
				next(f)
				f.expectStage(session.Blocked, 1)
			})
		})
	}
}

func TestEraseAndSend_RemovesSecretFromState(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.setOCRResult(resultWithSecret, nil)
		f.selectWidth(50)
		f.Ask(questionWithSecret)
		f.expectStage(session.Blocked, 0)
		f.EraseAndSend()
		state := f.expectStage(session.Answered, 1)
		if hasSecretPixels(f.sent[0]) || strings.Contains(f.sent[0].Question+state.Turn.Request.Question+state.Turn.History[0].Question, "swordfish") {
			t.Error("the secret was sent, or is in the history")
		}
		if len(state.Selection.Content.Codes) > 0 || len(state.Guard.Erased) != 2 || state.ContainsSecret() {
			t.Errorf("the state has %v, and says that %v were erased", state.Selection.Content.Codes, state.Guard.Erased)
		}
		f.Ask("And?")
		f.expectStage(session.Answered, 2)
	})
}

func TestSendAnyway_CoversOnlyShownFindings(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.setOCRResult(resultWithSecret, nil)
		f.selectWidth(50)
		f.Ask("")
		f.expectStage(session.Blocked, 0)
		f.SendAnyway()
		f.expectStage(session.Answered, 1)
		f.Ask("And?")
		f.expectStage(session.Answered, 2)
		f.Ask(questionWithSecret)
		if state := f.expectStage(session.Blocked, 2); len(state.Guard.Findings.Boxes) > 0 {
			t.Error("the image is blocked again")
		}
		f.selectWidth(60)
		f.Ask("")
		f.expectStage(session.Blocked, 2)
	})
}

func TestStop_ReturnsBlockedQuestion(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.selectWidth(50)
		f.Ask(questionWithSecret)
		f.expectStage(session.Blocked, 0)
		f.Stop()
		if state := f.expectStage(session.Asking, 0); state.Turn.Unanswered != questionWithSecret {
			t.Errorf("Unanswered = %q", state.Turn.Unanswered)
		}
		f.Ask("Is it strong?")
		f.expectStage(session.Answered, 1)
	})
}

func TestGuard_UnrecognizedTextNeedsEraseOrSendAnyway(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.setOCRResult(resultWithUnreadableLine, nil)
		f.selectWidth(50)
		f.Ask("")
		f.expectStage(session.Blocked, 0)
		f.Retry()
		f.SendUnchecked()
		f.Translate("Welsh")
		f.OpenAgent("")
		f.Ask("")
		f.expectStage(session.Blocked, 0)
		f.EraseAndSend()
		if state := f.expectStage(session.Answered, 1); hasSecretPixels(f.sent[0]) || state.SentUnchecked() {
			t.Error("the unrecognized line was sent, or the erased selection counts as unchecked")
		}
	})
}

func TestNewOCRError_UnknownErrorDoesNotBlameSandbox(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.setOCRResult(text.Result{}, errors.New("unexpected EOF"))
		f.selectWidth(50)
		f.Ask("")
		check := f.expectStage(session.Blocked, 0).Selection.OCR
		if message := check.Error.Error(); check.SandboxFailed || strings.Contains(message, "bubblewrap") || !strings.Contains(message, "unexpected EOF") {
			t.Errorf("problem = %q, SandboxFailed = %v", message, check.SandboxFailed)
		}
	})
}
