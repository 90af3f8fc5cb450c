package controller

import (
	"image"
	"testing"
)

func TestHover_ShowsTargetUntilDragOrCommit(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.hoverAt(f.left, 110, 110)
		assertEqual(f, "hover", f.State().Hover, Hover{f.left.Image, wordBounds})
		assertSlice(f, "prefetched", getWindow(f.left).prefetched, image.Rect(109, 109, 111, 111))
		f.hoverAt(f.left, 111, 110)
		assertSlice(f, "invalidated", getWindow(f.left).invalidated, wordBounds)
		assertEqual(f, "commit count", f.commitCount, 0)

		f.pressKeys("ctrl+a")
		assertEqual(f, "hover bounds after a commit", f.State().Hover.Bounds, image.Rectangle{})

		f.hoverAt(f.left, 110, 110)
		f.HandlePress(newEvent(f.left, 110, 110))
		assertEqual(f, "hover bounds after a press", f.State().Hover.Bounds, wordBounds)
		f.HandleMotion(newEvent(f.left, 200, 200))
		assertEqual(f, "hover bounds during a drag", f.State().Hover.Bounds, image.Rectangle{})
	})
}

func TestHover_SkipsIntermediatePositions(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		unblock := f.blockHitTests()
		for x := 1; x <= 5; x++ {
			f.hoverAt(f.left, x, 0)
		}
		assertEqual(f, "IsHitTesting", f.IsHitTesting(), false)
		unblock()
		assertSlice(f, "hit tests", f.hitTester.calls,
			hitTestCall{method: "HoverBounds", point: image.Pt(1, 0)}, hitTestCall{method: "HoverBounds", point: image.Pt(5, 0)})
	})
}

func TestHover_DiscardsStaleResult(t *testing.T) {
	for name, sendInput := range map[string]func(*fixture){
		"selection changed": func(f *fixture) { f.drawRectangle(f.left, areaBounds) },
		"drag began": func(f *fixture) {
			f.HandlePress(newEvent(f.left, 110, 110))
			f.HandleMotion(newEvent(f.left, 200, 200))
		},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFixture(t, func(f *fixture) {
				unblock := f.blockHitTests()
				f.hoverAt(f.left, 110, 110)
				sendInput(f)
				unblock()
				assertEqual(f, "hover bounds", f.State().Hover.Bounds, image.Rectangle{})
			})
		})
	}
}

func TestHover_SetsCursor(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.drawRectangle(f.left, areaBounds)
		for point, expected := range map[image.Point]string{
			{10, 10}:   "crosshair",
			{400, 300}: "move",
			{296, 196}: "nwse-resize",
			{504, 196}: "nesw-resize",
			{514, 404}: "nwse-resize",
			{516, 404}: "crosshair",
		} {
			f.hoverAt(f.left, point.X, point.Y)
			assertEqual(f, "cursor at "+point.String(), getWindow(f.left).cursorName, expected)
		}
		f.hoverAt(f.hiDPI, 400, 300)
		assertEqual(f, "cursor in another image", getWindow(f.hiDPI).cursorName, "crosshair")
	})
}

func TestEnterMonitor_ActivatesOnlyWithoutSelectionOrDrag(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.EnterMonitor(f.right)
		f.EnterMonitor(f.right)
		f.hoverAt(f.left, 10, 10)
		assertSlice(f, "activated", f.activated, f.right, f.left)

		f.HandlePress(newEvent(f.left, 110, 110))
		f.EnterMonitor(f.right)
		assertEqual(f, "active monitor during a drag", f.State().ActiveMonitor, f.left)

		f.HandleRelease(newEvent(f.left, 110, 110))
		f.loop.runUntilIdle()
		f.EnterMonitor(f.right)
		assertEqual(f, "active monitor with a selection", f.State().ActiveMonitor, f.left)
	})
}
