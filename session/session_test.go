package session_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"scope/launcher"
	"scope/launcher/answer"
	"scope/launcher/auth"
	"scope/launcher/codex"
	"scope/launcher/usererror"
	"scope/session"
	"scope/session/ocr/text"
	"scope/session/runtimedir"
)

func TestStop_KeepsSelectionHistoryAndQuestion(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.selectWidth(50)
		f.Ask("First?")
		f.expectStage(session.Answered, 1)
		f.blockSearch()
		f.Ask("Second?")
		f.Ask("Typed meanwhile?")
		f.expectStage(session.Searching, 2)
		f.Stop()
		state := f.expectStage(session.Answered, 2)
		if state.Turn.Unanswered != "Second?" || len(state.Turn.History) != 1 || state.Turn.Failure != nil || state.Selection.Masked.Coverage().Bounds.Dx() != 50 {
			t.Errorf("after Stop state = %+v", state)
		}
	})
}

func TestOpenAgent_IncludesUnansweredQuestion(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.blockSearch()
		f.openAgent = func(launcher.Request) error { return errors.New("no terminal") }
		f.selectWidth(50)
		f.Ask("In flight?")
		f.expectStage(session.Searching, 1)
		f.OpenAgent("Typed?")
		state := f.expectStage(session.Asking, 2)
		if expected := "In flight? Typed?"; f.sent[1].Question != expected || state.Turn.Unanswered != expected || state.Notice == nil {
			t.Errorf("sent %q; Unanswered = %q, Notice = %v", f.sent[1].Question, state.Turn.Unanswered, state.Notice)
		}
		f.openAgent = func(launcher.Request) error { return nil }
		f.OpenAgent("")
		if !f.expectStage(session.Ended, 3).Finished {
			t.Error("the session counts as cancelled")
		}
	})
}

func TestOpenAgent_StaleResultIsDiscarded(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		started := make(chan struct{})
		f.openAgent = func(launcher.Request) error {
			<-started
			return nil
		}
		f.selectWidth(50)
		f.OpenAgent("")
		f.expectStage(session.Opening, 1)
		f.Deselect()
		close(started)
		f.expectStage(session.Selecting, 1)
	})
}

func TestSession_OnlyOverlayTimesOut(t *testing.T) {
	for stage, releaseFrame := range map[session.Stage]bool{session.Ended: false, session.Answered: true} {
		runWithFixture(t, func(f *fixture) {
			f.selectWidth(50)
			f.Ask("")
			f.expectStage(session.Answered, 1)
			if releaseFrame {
				f.ReleaseFrame()
			}
			time.Sleep(runtimedir.TTL + time.Second)
			f.expectStage(stage, 1)
		})
	}
}

func TestReleaseFrame_WaitsForOCR(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		release := f.blockOCR(text.Result{})
		f.selectWidth(50)
		f.ReleaseFrame()
		f.expectStage(session.Asking, 0)
		during := f.openPages
		release()
		f.expectStage(session.Asking, 0)
		if during != 1 || f.openPages != 0 {
			t.Errorf("%d pages were open during OCR, and %d after it", during, f.openPages)
		}
	})
}

func TestSession_RemovesLoginNoteWhenStored(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.loginStored = make(chan struct{})
		f.search = func(context.Context, launcher.Request, func(codex.Progress)) (answer.Answer, error) {
			return answer.Answer{Notes: []string{"Another.", auth.UnsavedLoginNote}}, nil
		}
		f.selectWidth(50)
		f.Ask("")
		before := f.expectStage(session.Answered, 1).Turn.History[0].Answer.Notes
		close(f.loginStored)
		after := f.expectStage(session.Answered, 1).Turn.History[0].Answer.Notes
		if len(before) != 2 || before[1] != auth.UnsavedLoginNote || len(after) != 1 {
			t.Errorf("the notes were %q, and then %q", before, after)
		}
	})
}

func TestApplyFix_InstallCodexReportsProgressAndSendsNothing(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.selectWidth(50)
		f.ApplyFix(usererror.InstallCodex)
		if state := f.expectStage(session.Asking, 0); !state.Fix.Running || state.Fix.NeedsDesktop() || state.Fix.InstallPercent != 25 {
			t.Errorf("fix = %+v at %d%%, expected it to run at 25%%", state.Fix, state.Fix.InstallPercent)
		}
		f.CancelFix()
		if state := f.expectStage(session.Asking, 0); state.Fix.Running || state.Fix.Succeeded || state.Notice != nil {
			t.Errorf("after cancelling, fix = %+v and notice = %v", state.Fix, state.Notice)
		}
		f.ApplyFix(usererror.InstallCodex)
		time.Sleep(time.Minute)
		if state := f.expectStage(session.Asking, 0); !state.Fix.Succeeded || state.Preflight == nil {
			t.Errorf("after installing, fix = %+v and preflight = %v", state.Fix, state.Preflight)
		}
	})
}
