package controller

import (
	"errors"
	"image"
	"testing"

	"scope/lasso"
)

var (
	trianglePoints  = []image.Point{{100, 100}, {300, 100}, {100, 300}, {100, 102}}
	underlinePoints = []image.Point{{100, 122}, {130, 122}, {160, 122}}
)

func (f *fixture) isPixelSelected(x, y int) bool {
	return f.session.coverage.Intersects(image.Rect(x, y, x+1, y+1))
}

func TestStroke_LoopSelectsItsInterior(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.dragThrough(f.left, lasso.Tool{}, trianglePoints...)
		assertEqual(f, "selected inside", f.isPixelSelected(150, 150), true)
		assertEqual(f, "selected outside", f.isPixelSelected(290, 290), false)
		assertEqual(f, "image", f.session.img, f.left.Image)
		assertEqual(f, "commit count", f.commitCount, 1)
		assertSlice(f, "hit tests", f.hitTester.calls)
	})
}

func TestStroke_CommitsOnlyOnRelease(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.HandlePress(newEvent(f.left, 100, 100))
		f.HandleMotion(newEvent(f.left, 300, 100))
		f.HandleMotion(newEvent(f.left, 100, 300))
		assertEqual(f, "stroke image", f.State().Stroke.Image, f.left.Image)
		assertEqual(f, "stroke length", len(f.State().Stroke.Path), 3)
		assertSlice(f, "prefetched", getWindow(f.left).prefetched, image.Rect(100, 100, 301, 101), image.Rect(100, 100, 301, 301))
		assertEqual(f, "select count", f.session.selectCount, 0)

		f.HandleRelease(newEvent(f.left, 100, 102))
		assertEqual(f, "select count", f.session.selectCount, 1)
		assertEqual(f, "stroke length", len(f.State().Stroke.Path), 0)
		assertEqual(f, "IsPressed", f.IsPressed(), false)
	})
}

func TestStroke_InvalidatesOnlyTheNewSegment(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.HandlePress(newEvent(f.left, 100, 100))
		f.HandleMotion(newEvent(f.left, 300, 200))
		getWindow(f.left).invalidated = nil
		f.HandleMotion(newEvent(f.left, 310, 220))
		assertSlice(f, "invalidated", getWindow(f.left).invalidated, image.Rect(300, 200, 310, 220))
		assertSlice(f, "invalidated in another image", getWindow(f.hiDPI).invalidated)
	})
}

func TestStroke_AddAndSubtract(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.drawRectangle(f.left, areaBounds)
		f.dragThrough(f.left, lasso.Tool{Box: true, Add: true}, wordBounds.Min, wordBounds.Max)
		f.assertSelection(areaBounds.Union(wordBounds))
		assertEqual(f, "selected between the regions", f.isPixelSelected(200, 150), false)

		// A modifier draws, although the press is inside the selection.
		f.dragThrough(f.left, lasso.Tool{Box: true, Subtract: true}, image.Pt(350, 250), image.Pt(400, 300))
		assertEqual(f, "selected in the hole", f.isPixelSelected(375, 275), false)
		assertEqual(f, "selected beside the hole", f.isPixelSelected(450, 275), true)
	})
}

func TestStroke_EmptyResultKeepsSelectionAndDoesNotSend(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.drawRectangle(f.left, areaBounds)
		f.config.SendOnRelease = true
		f.dragThrough(f.left, lasso.Tool{Box: true, Subtract: true}, image.Pt(10, 10), image.Pt(700, 500))
		f.assertSelection(areaBounds)
		assertEqual(f, "ask count", f.session.askCount, 0)
	})
}

func TestStroke_Underline(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.dragThrough(f.left, lasso.Tool{}, underlinePoints...)
		f.assertSelection(wordBounds)
		assertEqual(f, "granularity", f.Granularity(), lasso.Words)
	})
}

func TestStroke_UnderlineWithoutWordsSelectsTheStrip(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.hitTester.result = image.Rectangle{}
		f.dragThrough(f.left, lasso.Tool{}, underlinePoints...)
		f.assertSelection(image.Rect(93, 100, 167, 129))
		assertEqual(f, "granularity", f.Granularity(), lasso.Pixels)
	})
}

func TestStroke_SpansOnlyMonitorsThatShareAnImage(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		press := newEvent(f.left, 700, 100)
		press.Tool.Box = true
		f.HandlePress(press)
		f.HandleMotion(newEvent(f.right, 900, 200))
		f.HandleRelease(newEvent(f.hiDPI, 50, 500))
		f.assertSelection(image.Rect(700, 100, 900, 200))
	})
}

func TestStroke_InAnotherImageStartsANewHistory(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.drawRectangle(f.left, areaBounds)
		getWindow(f.left).invalidated = nil
		f.dragThrough(f.hiDPI, lasso.Tool{Box: true, Add: true}, wordBounds.Min, wordBounds.Max)
		f.assertSelection(wordBounds)
		assertEqual(f, "image", f.session.img, f.hiDPI.Image)
		assertSlice(f, "activated", f.activated, f.hiDPI)
		assertSlice(f, "invalidated in the previous image", getWindow(f.left).invalidated, areaBounds)
		f.pressKeys("ctrl+z")
		f.assertSelection(image.Rectangle{})
	})
}

func TestHandleMotion_DragThresholdIsInLogicalPixels(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.HandlePress(newEvent(f.hiDPI, 100, 100))
		f.HandleMotion(newEvent(f.hiDPI, 111, 100))
		assertEqual(f, "IsDragging after 11 image pixels", f.State().IsDragging, false)
		f.HandleMotion(newEvent(f.hiDPI, 112, 100))
		assertEqual(f, "IsDragging after 12 image pixels", f.State().IsDragging, true)
		f.HandleMotion(newEvent(f.hiDPI, 100, 100))
		assertEqual(f, "IsDragging after a return to the start", f.State().IsDragging, true)
	})
}

func TestHandleMotion_HeldButtonReplacesMissingPress(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		for _, point := range []image.Point{areaBounds.Min, areaBounds.Max} {
			event := newEvent(f.left, point.X, point.Y)
			event.Tool.Box, event.IsButtonDown = true, true
			f.HandleMotion(event)
		}
		f.HandleRelease(newEvent(f.left, areaBounds.Max.X, areaBounds.Max.Y))
		f.assertSelection(areaBounds)
	})
}

func TestHandleRelease_WithoutPressIsIgnored(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.HandleRelease(newEvent(f.left, 110, 110))
		f.loop.runUntilIdle()
		assertEqual(f, "commit count", f.commitCount, 0)
		assertSlice(f, "hit tests", f.hitTester.calls)
	})
}

func TestClick_SelectsTargetAtThePress(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.dragThrough(f.left, lasso.Tool{}, image.Pt(110, 110), image.Pt(113, 111))
		f.assertLastHitTest(hitTestCall{method: "Click", point: image.Pt(110, 110)})
		f.assertSelection(wordBounds)
	})
}

func TestClick_WithoutTargetKeepsSelection(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.drawRectangle(f.left, areaBounds)
		f.hitTester.result = image.Rectangle{}
		f.clickAt(10, 10)
		f.assertSelection(areaBounds)
		assertSlice(f, "shown errors", f.session.shownErrors)
	})
}

func TestClick_AddsTargetWithCtrl(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.drawRectangle(f.left, areaBounds)
		f.dragThrough(f.left, lasso.Tool{Add: true}, image.Pt(110, 110))
		f.assertSelection(areaBounds.Union(wordBounds))
	})
}

func TestSendOnRelease_OnlyDrawingSends(t *testing.T) {
	tests := []struct {
		name        string
		sendInput   func(*fixture)
		expectsSend bool
	}{
		{"loop", func(f *fixture) { f.dragThrough(f.left, lasso.Tool{}, trianglePoints...) }, true},
		{"underline", func(f *fixture) { f.dragThrough(f.left, lasso.Tool{}, underlinePoints...) }, true},
		{"keyboard rectangle", func(f *fixture) { f.pressKeys("ctrl+z", "right", "enter") }, true},
		{"click", func(f *fixture) { f.clickAt(110, 110) }, false},
		{"move", func(f *fixture) { f.dragThrough(f.left, lasso.Tool{}, image.Pt(400, 300), image.Pt(450, 300)) }, false},
		{"other keys", func(f *fixture) { f.pressKeys("right", "ctrl+a", "space", "ctrl+z") }, false},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			for _, sendOnRelease := range []bool{false, true} {
				runWithFixture(t, func(f *fixture) {
					f.drawRectangle(f.left, areaBounds)
					f.config.SendOnRelease = sendOnRelease
					test.sendInput(f)
					assertEqual(f, "selection changed", f.session.selectCount > 1, true)
					assertEqual(f, "sent", f.session.askCount > 0, sendOnRelease && test.expectsSend)
				})
			}
		})
	}
}

func TestCommit_SelectErrorIsShownAndClearsHighlight(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.session.selectError = errors.New("masking failed")
		f.drawRectangle(f.left, areaBounds)
		assertSlice(f, "shown errors", f.session.shownErrors, f.session.selectError)
		f.assertSelection(image.Rectangle{})
	})
}

func TestSyncHighlight_ShowsTheSessionCoverage(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.drawRectangle(f.left, areaBounds)
		getWindow(f.left).invalidated = nil
		f.render()
		assertSlice(f, "invalidated with no change", getWindow(f.left).invalidated)

		f.session.coverage = f.session.coverage.Without(image.Rect(350, 250, 400, 300)) // as after erasing a secret
		f.render()
		f.assertSelection(areaBounds)
		assertSlice(f, "invalidated", getWindow(f.left).invalidated, areaBounds, areaBounds)
	})
}
