package session_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"scope/lasso"
	"scope/launcher"
	"scope/launcher/answer"
	"scope/launcher/codex"
	"scope/launcher/usererror"
	"scope/session"
	"scope/session/ocr"
	"scope/session/ocr/text"
)

// A simulation calls a session's methods at random, and keeps its own log of what may be sent.
// Each selection has a unique width, which determines its OCR result.
type simulation struct {
	*fixture
	random *rand.Rand
	width  int
	logs   map[int]*selectionLog // by selection width; guarded by the fixture's mutex
}

type selectionLog struct{ ocrComplete, sentUnchecked, sentAnyway bool }

func hasSecret(width int) bool               { return width%3 == 0 }
func failsOCR(width int) bool                { return width%5 == 0 }
func getOCRDuration(width int) time.Duration { return time.Duration(width%4) * time.Second }

func getSelectionWidth(request launcher.Request) int {
	return request.Image.Selection().Coverage().Bounds.Dx()
}

func TestSession_NoUncheckedSendOrStaleResult(t *testing.T) {
	sent := 0
	for seed := range uint64(200) {
		runWithFixture(t, func(f *fixture) {
			sim := &simulation{fixture: f, random: rand.New(rand.NewPCG(seed, 1)), width: 10, logs: map[int]*selectionLog{10: {}}}
			f.runOCR, f.search, f.openAgent = sim.runSlowOCR, sim.runSlowSearch, sim.failToOpenAgent
			for range 150 {
				sim.step(seed%2 == 0)
				sim.expectNoStaleResult()
			}
			f.End()
			time.Sleep(time.Minute)
			sim.expectNoStaleResult()
			f.withLock(func() { sent += len(f.sent) })
		})
		if t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
	if sent < 500 {
		t.Errorf("only %d images were sent, expected at least 500", sent)
	}
}

func (sim *simulation) step(mayOverride bool) {
	choose := func(record func(*selectionLog), action func()) {
		if mayOverride {
			sim.withLock(func() { record(sim.logs[sim.width]) })
			action()
		}
	}
	steps := []func(){
		func() {
			sim.width++
			sim.withLock(func() { sim.logs[sim.width] = &selectionLog{} })
			sim.selectWidth(sim.width)
		},
		func() { sim.Ask("") },
		func() { sim.Ask("Why?") },
		func() { sim.Translate("Welsh") },
		func() { sim.Ask(questionWithSecret) },
		func() { sim.OpenAgent([]string{"", questionWithSecret}[sim.random.IntN(2)]) },
		func() { choose(func(log *selectionLog) { log.sentAnyway = true }, sim.SendAnyway) },
		func() { choose(func(log *selectionLog) { log.sentUnchecked = true }, sim.SendUnchecked) },
		func() { []func(){sim.Deselect, sim.ReleaseFrame, sim.Stop, sim.Stop}[sim.random.IntN(4)]() },
		func() { sim.ApplyFix(usererror.Action(sim.random.IntN(4))) },
		func() { time.Sleep(time.Duration(sim.random.IntN(3000)) * time.Millisecond) },
		func() { time.Sleep(time.Second) },
		sim.EraseAndSend, sim.Retry, synctest.Wait,
	}
	steps[sim.random.IntN(len(steps))]()
}

// runSlowOCR ignores cancellation, which is the worst case.
func (sim *simulation) runSlowOCR(_ context.Context, coverage lasso.Coverage) (result text.Result, err error) {
	width := coverage.Bounds.Dx()
	time.Sleep(getOCRDuration(width))
	if failsOCR(width) {
		return result, ocr.ErrTesseractFailed
	}
	sim.withLock(func() { sim.logs[width].ocrComplete = true })
	if hasSecret(width) && width%2 == 1 {
		return resultWithUnreadableLine, nil
	}
	if hasSecret(width) {
		return resultWithSecret, nil
	}
	return result, nil
}

func (sim *simulation) runSlowSearch(ctx context.Context, request launcher.Request, progress func(codex.Progress)) (answer.Answer, error) {
	sim.expectAllowed(request)
	text := fmt.Sprint("about ", getSelectionWidth(request))
	progress(codex.Progress{Text: text})
	select {
	case <-time.After(time.Second):
	case <-ctx.Done():
		text = "late"
	}
	progress(codex.Progress{Text: text})
	if len(request.Question)%2 == getSelectionWidth(request)%2 {
		return answer.Answer{}, errors.New(text)
	}
	return answer.Answer{Text: text}, nil
}

func (sim *simulation) failToOpenAgent(request launcher.Request) error {
	sim.expectAllowed(request)
	return errors.New("no terminal") // an error keeps the session open
}

func (sim *simulation) expectAllowed(request launcher.Request) {
	width := getSelectionWidth(request)
	var log selectionLog
	sim.withLock(func() { log = *sim.logs[width] })
	if !log.ocrComplete && !log.sentUnchecked {
		sim.t.Errorf("selection %d was sent with incomplete OCR", width)
	}
	if hasSecret(width) && hasSecretPixels(request) && !log.sentAnyway && !log.sentUnchecked {
		sim.t.Errorf("selection %d was sent with its secret", width)
	}
	if strings.Contains(request.Question, "swordfish") && !log.sentAnyway {
		sim.t.Errorf("%q was sent with selection %d", request.Question, width)
	}
}

func (sim *simulation) expectNoStaleResult() {
	state := sim.State()
	shown := []string{state.Turn.Progress.Text}
	for _, exchange := range state.Turn.History {
		shown = append(shown, exchange.Answer.Text)
	}
	if state.Turn.Failure != nil {
		shown = append(shown, state.Turn.Failure.Error())
	}
	width := state.Selection.Masked.Coverage().Bounds.Dx()
	for _, text := range shown {
		if text != "" && text != fmt.Sprint("about ", width) {
			sim.t.Errorf("stage %v of selection %d shows %q", state.Stage, width, text)
		}
	}
	if len(state.Selection.Content.Codes) > 0 && (!hasSecret(width) || state.Stage == session.Ended) {
		sim.t.Errorf("selection %d has another selection's OCR result", width)
	}
}
