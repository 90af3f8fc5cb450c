package controller

import (
	"context"
	"image"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"scope/lasso"
	"scope/mask"
)

// A fakeImage has bounds and no pixels.
type fakeImage struct {
	mask.Source
	bounds image.Rectangle
}

func (i *fakeImage) Bounds() image.Rectangle { return i.bounds }

type fakeSession struct {
	img         mask.Source
	coverage    lasso.Coverage
	selectCount int
	askCount    int
	selectError error
	shownErrors []error
}

func (s *fakeSession) Select(img mask.Source, coverage lasso.Coverage) error {
	s.selectCount++
	if s.selectError != nil {
		s.Deselect()
		return s.selectError
	}
	s.img, s.coverage = img, coverage
	return nil
}

func (s *fakeSession) Deselect()           { s.img, s.coverage = nil, lasso.Coverage{} }
func (s *fakeSession) Ask(string)          { s.askCount++ }
func (s *fakeSession) ShowError(err error) { s.shownErrors = append(s.shownErrors, err) }

// A fakeMainLoop holds its callbacks until runUntilIdle is called.
type fakeMainLoop struct {
	mu        sync.Mutex
	callbacks []func()
}

func (l *fakeMainLoop) RunOnMain(callback func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.callbacks = append(l.callbacks, callback)
}

func (l *fakeMainLoop) RunAfterInput(callback func()) { l.RunOnMain(callback) }

// runUntilIdle returns when no callback is pending, and every other goroutine has exited or is blocked.
func (l *fakeMainLoop) runUntilIdle() {
	for {
		synctest.Wait()
		l.mu.Lock()
		callbacks := l.callbacks
		l.callbacks = nil
		l.mu.Unlock()
		if len(callbacks) == 0 {
			return
		}
		for _, callback := range callbacks {
			callback()
		}
	}
}

// A fakeWindow is also its monitor's Prefetcher.
type fakeWindow struct {
	scale       float64
	cursorName  string
	invalidated []image.Rectangle
	prefetched  []image.Rectangle
}

func (w *fakeWindow) Scale() float64                { return w.scale }
func (w *fakeWindow) Flush()                        {}
func (w *fakeWindow) SetCursor(name string)         { w.cursorName = name }
func (w *fakeWindow) Prefetch(area image.Rectangle) { w.prefetched = append(w.prefetched, area) }

func (w *fakeWindow) Invalidate(area image.Rectangle) {
	if !area.Empty() {
		w.invalidated = append(w.invalidated, area)
	}
}

// A hitTestCall records the method and the arguments of a call to a fakeHitTester.
type hitTestCall struct {
	method      string
	point       image.Point // the direction, for Step
	selected    image.Rectangle
	granularity lasso.Granularity
	extend      bool
}

// A fakeHitTester answers every call with the word in result, or with nothing if that is empty.
type fakeHitTester struct {
	mu     sync.Mutex
	result image.Rectangle
	calls  []hitTestCall
	// unblocked, if not nil, blocks each call until it is closed or the call's context is done.
	unblocked chan struct{}
}

func (h *fakeHitTester) handleCall(ctx context.Context, call hitTestCall) (lasso.Selection, bool) {
	h.mu.Lock()
	h.calls = append(h.calls, call)
	h.mu.Unlock()
	if h.unblocked != nil {
		select {
		case <-h.unblocked:
		case <-ctx.Done():
			return lasso.Selection{}, false
		}
	}
	return lasso.Selection{Shape: lasso.NewRectangleShape(h.result), Granularity: lasso.Words}, !h.result.Empty()
}

func (h *fakeHitTester) HoverBounds(ctx context.Context, point image.Point, selected image.Rectangle) image.Rectangle {
	if _, found := h.handleCall(ctx, hitTestCall{method: "HoverBounds", point: point, selected: selected}); found {
		return h.result
	}
	return image.Rectangle{}
}

func (h *fakeHitTester) Click(ctx context.Context, point image.Point, selected image.Rectangle) (lasso.Selection, bool) {
	return h.handleCall(ctx, hitTestCall{method: "Click", point: point, selected: selected})
}

func (h *fakeHitTester) Underline(ctx context.Context, _, _ lasso.Path) (lasso.Selection, bool) {
	return h.handleCall(ctx, hitTestCall{method: "Underline"})
}

func (h *fakeHitTester) Step(ctx context.Context, selected lasso.Coverage, granularity lasso.Granularity, direction image.Point, extend bool) (lasso.Selection, bool) {
	return h.handleCall(ctx, hitTestCall{"Step", direction, selected.Bounds, granularity, extend})
}

func (h *fakeHitTester) ExtendTo(ctx context.Context, selected lasso.Coverage, granularity lasso.Granularity, point image.Point) (lasso.Selection, bool) {
	return h.handleCall(ctx, hitTestCall{"ExtendTo", point, selected.Bounds, granularity, false})
}

var (
	wordBounds      = image.Rect(100, 100, 160, 120)
	otherWordBounds = image.Rect(200, 100, 280, 120)
	areaBounds      = image.Rect(300, 200, 500, 400)
)

// A fixture is a Controller with fakes, and three monitors of 800x600 pixels.
// left and right share an image at scale 1. hiDPI has its own, at scale 0.5.
type fixture struct {
	*Controller
	t                  *testing.T
	session            *fakeSession
	loop               *fakeMainLoop
	hitTester          *fakeHitTester
	left, right, hiDPI *Monitor
	activated          []*Monitor
	commitCount        int
}

// runWithFixture runs test under synctest, with an enabled Controller whose active monitor is left.
func runWithFixture(t *testing.T, test func(*fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{t: t, session: &fakeSession{}, loop: &fakeMainLoop{}, hitTester: &fakeHitTester{result: wordBounds}}
		newMonitor := func(img mask.Source, x int, scale float64) *Monitor {
			window := &fakeWindow{scale: scale}
			return &Monitor{Image: img, Tile: image.Rect(x, 0, x+800, 600), Window: window, HitTester: f.hitTester, Prefetcher: window}
		}
		sharedImage := &fakeImage{bounds: image.Rect(0, 0, 1600, 600)}
		f.left, f.right = newMonitor(sharedImage, 0, 1), newMonitor(sharedImage, 800, 1)
		f.hiDPI = newMonitor(&fakeImage{bounds: image.Rect(0, 0, 800, 600)}, 0, 0.5)
		f.Controller = New(Config{
			Session:    f.session,
			MainLoop:   f.loop,
			Monitors:   []*Monitor{f.left, f.right, f.hiDPI},
			OnActivate: func(monitor *Monitor) { f.activated = append(f.activated, monitor) },
			OnCommit:   func() { f.commitCount++ },
			OnChange:   f.render,
		}, f.left)
		defer f.Close()
		f.Enable()
		test(f)
	})
}

// render does what the overlay's render does to the Controller.
func (f *fixture) render() { f.SyncHighlight(f.session.coverage) }

func getWindow(monitor *Monitor) *fakeWindow { return monitor.Window.(*fakeWindow) }

func newEvent(monitor *Monitor, x, y int) PointerEvent {
	return PointerEvent{Monitor: monitor, Point: lasso.Point{X: float64(x), Y: float64(y)}}
}

// dragThrough presses at the first point, moves through the others, and releases at the last.
func (f *fixture) dragThrough(monitor *Monitor, tool lasso.Tool, points ...image.Point) {
	event := newEvent(monitor, points[0].X, points[0].Y)
	event.Tool = tool
	f.HandlePress(event)
	for _, point := range points[1:] {
		event = newEvent(monitor, point.X, point.Y)
		f.HandleMotion(event)
	}
	f.HandleRelease(event)
	f.loop.runUntilIdle()
}

func (f *fixture) drawRectangle(monitor *Monitor, bounds image.Rectangle) {
	f.dragThrough(monitor, lasso.Tool{Box: true}, bounds.Min, bounds.Max)
}

func (f *fixture) clickAt(x, y int) { f.dragThrough(f.left, lasso.Tool{}, image.Pt(x, y)) }

func (f *fixture) hoverAt(monitor *Monitor, x, y int) {
	f.HandleMotion(newEvent(monitor, x, y))
	f.loop.runUntilIdle()
}

func parseChord(chord string) KeyEvent {
	directions := map[string]image.Point{"left": {X: -1}, "right": {X: 1}, "up": {Y: -1}, "down": {Y: 1}}
	parts := strings.Split(chord, "+")
	return KeyEvent{Chord: chord, Direction: directions[parts[len(parts)-1]], Ctrl: slices.Contains(parts, "ctrl"), Shift: slices.Contains(parts, "shift")}
}

// pressKeys fails the test unless each chord is consumed.
func (f *fixture) pressKeys(chords ...string) {
	f.t.Helper()
	for _, chord := range chords {
		if !f.HandleKey(parseChord(chord)) {
			f.t.Fatalf("HandleKey(%q) = false, expected true", chord)
		}
		f.render()
		f.loop.runUntilIdle()
	}
}

// blockHitTests makes each hit test block until unblock is called.
func (f *fixture) blockHitTests() (unblock func()) {
	f.hitTester.unblocked = make(chan struct{})
	return func() {
		close(f.hitTester.unblocked)
		f.loop.runUntilIdle()
	}
}

func assertEqual[T comparable](f *fixture, name string, actual, expected T) {
	f.t.Helper()
	if actual != expected {
		f.t.Errorf("%s = %+v, expected %+v", name, actual, expected)
	}
}

func assertSlice[T comparable](f *fixture, name string, actual []T, expected ...T) {
	f.t.Helper()
	if !slices.Equal(actual, expected) {
		f.t.Errorf("%s = %+v, expected %+v", name, actual, expected)
	}
}

// assertSelection checks the session's selection, and that the highlight is the same coverage.
func (f *fixture) assertSelection(expected image.Rectangle) {
	f.t.Helper()
	assertEqual(f, "selection bounds", f.session.coverage.Bounds, expected)
	assertEqual(f, "highlight is the session's coverage", f.State().Highlight.Coverage.IsCopyOf(f.session.coverage), true)
}

func (f *fixture) assertHighlight(expected image.Rectangle) {
	f.t.Helper()
	assertEqual(f, "highlight bounds", f.State().Highlight.Coverage.Bounds, expected)
}

func (f *fixture) assertLastHitTest(expected hitTestCall) {
	f.t.Helper()
	calls := f.hitTester.calls
	assertSlice(f, "last hit test", calls[max(0, len(calls)-1):], expected)
}
