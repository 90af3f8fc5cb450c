package controller

import (
	"image"
	"slices"
	"testing"

	"scope/lasso"
)

func TestResizeDrag_MovesOrResizes(t *testing.T) {
	tests := []struct {
		name     string
		from, to image.Point
		expected image.Rectangle
	}{
		{"interior", image.Pt(400, 300), image.Pt(430, 280), image.Rect(330, 180, 530, 380)},
		{"interior, clamped to the image", image.Pt(400, 300), image.Pt(0, 0), image.Rect(0, 0, 200, 200)},
		{"bottom right", image.Pt(504, 404), image.Pt(554, 424), image.Rect(300, 200, 550, 420)},
		{"top left", image.Pt(296, 196), image.Pt(316, 146), image.Rect(320, 150, 500, 400)},
		{"past the opposite corner", image.Pt(504, 404), image.Pt(10, 10), image.Rect(300, 200, 308, 208)},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			runWithFixture(t, func(f *fixture) {
				f.drawRectangle(f.left, areaBounds)
				f.dragThrough(f.left, lasso.Tool{}, test.from, test.to)
				f.assertSelection(test.expected)
				f.pressKeys("ctrl+z")
				f.assertSelection(areaBounds)
			})
		})
	}
}

func TestResizeDrag_PreviewIsCoalescedAndNotCommitted(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.drawRectangle(f.left, areaBounds)
		f.HandlePress(newEvent(f.left, 400, 300))
		for _, x := range []int{410, 420, 430} {
			f.HandleMotion(newEvent(f.left, x, 300))
		}
		assertEqual(f, "scheduled previews", len(f.loop.callbacks), 1)
		f.loop.runUntilIdle()
		f.render()
		f.assertHighlight(areaBounds.Add(image.Pt(30, 0)))

		f.HandleMotion(newEvent(f.left, 440, 300))
		f.loop.runUntilIdle()
		f.assertHighlight(areaBounds.Add(image.Pt(40, 0)))
		assertEqual(f, "selection bounds", f.session.coverage.Bounds, areaBounds)
	})
}

func TestResizeDrag_BelowThresholdIsAClick(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.drawRectangle(f.left, areaBounds)
		f.dragThrough(f.left, lasso.Tool{}, image.Pt(400, 300), image.Pt(402, 302))
		f.assertLastHitTest(hitTestCall{method: "Click", point: image.Pt(400, 300), selected: areaBounds})
		f.assertSelection(wordBounds)
	})
}

func TestHandlePress_DrawsInsideWordsOrWholeMonitor(t *testing.T) {
	for _, chord := range []string{"space", "ctrl+a"} {
		t.Run(chord, func(t *testing.T) {
			runWithFixture(t, func(f *fixture) {
				f.pressKeys(chord)
				f.HandlePress(newEvent(f.left, 130, 110))
				assertEqual(f, "stroke length", len(f.State().Stroke.Path), 1)
			})
		})
	}
}

func TestWordRangeDrag_ExtendsFromEitherEnd(t *testing.T) {
	tests := []struct {
		name     string
		handle   image.Point
		expected hitTestCall
	}{
		{"end", image.Pt(164, 124), hitTestCall{"ExtendTo", image.Pt(239, 113), wordBounds, lasso.Words, false}},
		{"start", image.Pt(96, 96), hitTestCall{"ExtendTo", image.Pt(261, 135), wordBounds, lasso.WordsBackward, false}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			runWithFixture(t, func(f *fixture) {
				f.clickAt(110, 110)
				f.hitTester.result = wordBounds.Union(otherWordBounds)
				f.HandlePress(newEvent(f.left, test.handle.X, test.handle.Y))
				f.HandleMotion(newEvent(f.left, 250, 124))
				f.loop.runUntilIdle()
				f.assertHighlight(f.hitTester.result)
				assertEqual(f, "selection bounds before the release", f.session.coverage.Bounds, wordBounds)

				f.HandleRelease(newEvent(f.left, 250, 124))
				f.loop.runUntilIdle()
				f.assertLastHitTest(test.expected)
				f.assertSelection(f.hitTester.result)
			})
		})
	}
}

func TestWordRangeDrag_WithoutResultRestoresHighlight(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.clickAt(110, 110)
		f.hitTester.result = otherWordBounds
		f.HandlePress(newEvent(f.left, 164, 124))
		f.HandleMotion(newEvent(f.left, 250, 124))
		f.loop.runUntilIdle()

		f.hitTester.result = image.Rectangle{}
		f.HandleRelease(newEvent(f.left, 250, 124))
		f.assertHighlight(otherWordBounds) // the preview stays during the hit test
		f.loop.runUntilIdle()
		f.assertSelection(wordBounds)
	})
}

func TestWordRangeDrag_BelowThresholdIsAClick(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.clickAt(110, 110)
		f.hitTester.result = otherWordBounds
		f.HandlePress(newEvent(f.left, 164, 124))
		f.HandleRelease(newEvent(f.left, 164, 124))
		f.loop.runUntilIdle()
		assertEqual(f, "Click was called", slices.Contains(f.hitTester.calls, hitTestCall{method: "Click", point: image.Pt(164, 124), selected: wordBounds}), true)
		f.assertSelection(otherWordBounds)
	})
}
