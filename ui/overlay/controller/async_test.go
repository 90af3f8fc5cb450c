package controller

import (
	"image"
	"testing"
	"testing/synctest"
	"time"

	"scope/launcher/usererror"
)

// recordSelections enqueues one input that appends the session's selection bounds to selections.
func (f *fixture) recordSelections(selections *[]image.Rectangle) {
	f.EnqueueInput(func() { *selections = append(*selections, f.session.coverage.Bounds) })
}

func TestEnqueueInput_RunsInOrderAfterEachHitTest(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		var selections []image.Rectangle
		f.recordSelections(&selections)
		unblock := f.blockHitTests()
		f.clickAt(110, 110)
		f.recordSelections(&selections)
		f.drawRectangle(f.left, areaBounds)
		f.recordSelections(&selections)
		f.clickAt(110, 110) // starts a second hit test while the queue is drained
		f.recordSelections(&selections)
		assertEqual(f, "IsHitTesting", f.IsHitTesting(), true)
		assertEqual(f, "commit count", f.commitCount, 0)
		assertSlice(f, "selections", selections, image.Rectangle{})

		unblock()
		assertEqual(f, "IsHitTesting", f.IsHitTesting(), false)
		assertSlice(f, "selections", selections, image.Rectangle{}, wordBounds, areaBounds, wordBounds)
	})
}

func TestHitTest_WithoutResultRunsQueuedInput(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.hitTester.result = image.Rectangle{}
		unblock := f.blockHitTests()
		f.clickAt(10, 10)
		f.drawRectangle(f.left, areaBounds)
		unblock()
		f.assertSelection(areaBounds)
	})
}

func TestHitTest_TimeoutDropsQueuedInput(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		var selections []image.Rectangle
		f.drawRectangle(f.left, areaBounds)
		f.blockHitTests()
		f.clickAt(110, 110)
		f.recordSelections(&selections)
		time.Sleep(hitTestTimeout - time.Millisecond)
		f.loop.runUntilIdle()
		assertEqual(f, "IsHitTesting before the timeout", f.IsHitTesting(), true)

		time.Sleep(time.Millisecond)
		f.loop.runUntilIdle()
		f.assertSelection(areaBounds)
		if len(f.session.shownErrors) != 1 {
			f.t.Fatalf("shown errors = %v, expected one", f.session.shownErrors)
		}
		assertEqual(f, "cause", usererror.From(f.session.shownErrors[0]).Cause, "That could not be read in time.")

		f.drawRectangle(f.left, otherWordBounds)
		f.assertSelection(otherWordBounds)
		assertSlice(f, "selections seen by the dropped input", selections)
	})
}

func TestDisable_DiscardsHitTestAndIgnoresInput(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		var selections []image.Rectangle
		unblock := f.blockHitTests()
		f.clickAt(110, 110)
		f.recordSelections(&selections)
		f.Disable()
		unblock()
		f.drawRectangle(f.left, areaBounds)
		assertEqual(f, "consumed ctrl+a", f.HandleKey(parseChord("ctrl+a")), false)
		assertEqual(f, "commit count", f.commitCount, 0)
		assertSlice(f, "selections seen by the dropped input", selections)
	})
}

func TestClose_CancelsHitTestWithoutCallbacks(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.blockHitTests()
		f.clickAt(110, 110)
		f.config.OnChange = func() { f.t.Error("OnChange was called after Close") }
		f.Close()
		synctest.Wait()
		assertEqual(f, "ended hit tests", len(f.loop.callbacks), 1)
		f.loop.runUntilIdle()
		assertSlice(f, "shown errors", f.session.shownErrors)

		f.Enable()
		assertEqual(f, "IsEnabled", f.IsEnabled(), false)
	})
}

func TestClose_SkipsScheduledPreview(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.drawRectangle(f.left, areaBounds)
		f.HandlePress(newEvent(f.left, 400, 300))
		f.HandleMotion(newEvent(f.left, 450, 300))
		f.Close()
		f.loop.runUntilIdle()
		f.assertHighlight(areaBounds)
	})
}
