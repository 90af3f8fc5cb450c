package controller

import (
	"image"
	"testing"

	"scope/lasso"
)

var initialKeyboardRect = image.Rect(300, 225, 500, 375)

func TestKeyboardRect_CommitsOnlyOnEnter(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.pressKeys("left")
		f.assertHighlight(initialKeyboardRect)
		f.assertLastHitTest(hitTestCall{method: "HoverBounds", point: image.Pt(400, 300)})

		f.pressKeys("right", "shift+down", "ctrl+up")
		expected := image.Rect(320, 224, 520, 394)
		f.assertHighlight(expected)
		assertEqual(f, "HasKeyboardRect", f.State().HasKeyboardRect, true)
		assertEqual(f, "select count", f.session.selectCount, 0)

		f.pressKeys("enter")
		f.assertSelection(expected)
		assertEqual(f, "HasKeyboardRect", f.State().HasKeyboardRect, false)
	})
}

func TestKeyboardRect_UndoDiscardsIt(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.pressKeys("left", "ctrl+z")
		f.assertSelection(image.Rectangle{})
		assertEqual(f, "HasKeyboardRect", f.State().HasKeyboardRect, false)
	})
}

func TestKeyboardRect_StartsOnTheActiveMonitor(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.EnterMonitor(f.right)
		f.pressKeys("left")
		f.assertHighlight(initialKeyboardRect.Add(f.right.Tile.Min))
	})
}

func TestSpace_ClicksAtKeyboardPosition(t *testing.T) {
	tests := []struct {
		name      string
		sendInput func(*fixture)
		expected  image.Point
	}{
		{"monitor center", func(*fixture) {}, image.Pt(400, 300)},
		{"pointer", func(f *fixture) { f.hoverAt(f.left, 30, 40) }, image.Pt(30, 40)},
		{"keyboard rectangle", func(f *fixture) {
			f.hoverAt(f.left, 30, 40)
			f.pressKeys("right", "right")
		}, image.Pt(420, 300)},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			runWithFixture(t, func(f *fixture) {
				test.sendInput(f)
				f.pressKeys("space")
				f.assertLastHitTest(hitTestCall{method: "Click", point: test.expected})
				f.assertSelection(wordBounds)

				f.pressKeys("space") // the same point, so that the hit tester widens the selection
				f.assertLastHitTest(hitTestCall{method: "Click", point: test.expected, selected: wordBounds})
			})
		})
	}
}

func TestCtrlA_SelectsTheMonitorUnderThePointer(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.drawRectangle(f.left, areaBounds)
		f.hoverAt(f.right, 900, 10)
		f.pressKeys("ctrl+a")
		f.assertSelection(f.right.Tile)
		assertSlice(f, "activated", f.activated, f.right)
	})
}

func TestArrowKey_StepIsInLogicalPixels(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.drawRectangle(f.hiDPI, areaBounds)
		f.pressKeys("right", "ctrl+down")
		f.assertSelection(areaBounds.Add(image.Pt(40, 2)))

		getWindow(f.hiDPI).scale = 2
		f.pressKeys("ctrl+shift+left") // at least one image pixel
		f.assertSelection(image.Rect(340, 202, 539, 402))
	})
}

func TestArrowKey_ActivatesTheMonitorAtTheSelectionCenter(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.drawRectangle(f.left, image.Rect(720, 100, 820, 200))
		f.pressKeys("right")
		assertSlice(f, "activated", f.activated)
		f.pressKeys("right")
		assertSlice(f, "activated", f.activated, f.right)
	})
}

func TestArrowKey_StepsThroughWordsWithSeparateUndoSteps(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.clickAt(110, 110)
		f.hitTester.result = otherWordBounds
		f.pressKeys("right")
		f.assertLastHitTest(hitTestCall{"Step", image.Pt(1, 0), wordBounds, lasso.Words, false})

		f.hitTester.result = areaBounds
		f.pressKeys("shift+down")
		f.assertLastHitTest(hitTestCall{"Step", image.Pt(0, 1), otherWordBounds, lasso.Words, true})
		f.assertSelection(areaBounds)

		f.pressKeys("ctrl+z")
		f.assertSelection(otherWordBounds)
	})
}

func TestUndo_MergesConsecutiveArrowKeys(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.drawRectangle(f.left, wordBounds)
		f.pressKeys("right")
		f.drawRectangle(f.left, areaBounds)
		f.pressKeys("right", "right", "down")
		f.assertSelection(areaBounds.Add(image.Pt(40, 20)))
		for _, expected := range []image.Rectangle{areaBounds, wordBounds.Add(image.Pt(20, 0)), wordBounds, {}, {}} {
			f.pressKeys("ctrl+z")
			f.assertSelection(expected)
		}
	})
}

func TestHandleKey_DoesNotConsumeOtherKeys(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.drawRectangle(f.left, areaBounds)
		for _, chord := range []string{"enter", "a", "z", "ctrl+c", "ctrl+shift+z", "shift+space"} {
			assertEqual(f, "consumed "+chord, f.HandleKey(parseChord(chord)), false)
		}
		assertEqual(f, "commit count", f.commitCount, 1)
	})
}

func TestHandleKey_ConsumesNothingDuringDrag(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.drawRectangle(f.left, areaBounds)
		f.HandlePress(newEvent(f.left, 400, 300))
		for _, chord := range []string{"left", "space", "ctrl+a", "ctrl+z"} {
			assertEqual(f, "consumed "+chord, f.HandleKey(parseChord(chord)), false)
		}
		f.assertSelection(areaBounds)
	})
}
