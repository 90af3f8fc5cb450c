// Package desktops tests Scope on the desktops that are too large for every contributor to install: the host's
// releases, and current releases from Debian testing. It exports the common scenario for other suites.
package desktops

import (
	"image"
	"os"
	"strings"

	"scope/test/testenv"
)

// lassoPoints is concave, so that masking to its bounding box or convex hull fails the test. It avoids the
// screen's center, where most desktops put the background window.
var lassoPoints = []image.Point{{100, 140}, {320, 112}, {400, 252}, {252, 200}, {232, 300}, {80, 280}}

func translateLasso(m testenv.Monitor) (points []image.Point) {
	for _, p := range lassoPoints {
		points = append(points, p.Add(m.Origin))
	}
	return points
}

// NewSetupCommand returns an unstarted `scope setup`, and registers a cleanup that stops its standby process.
func NewSetupCommand(env *testenv.Env) *testenv.Process {
	env.T.Cleanup(func() { env.Scope("setup", "--undo").WaitForExit() })
	return env.Scope("setup")
}

// ParseConfigLines returns the configuration lines in the output of `scope setup`.
func ParseConfigLines(output string) (lines []string) {
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, "    ") {
			lines = append(lines, line)
		}
	}
	return lines
}

// RunScenario runs the main use case on each monitor, after `scope setup`: the hotkey, a search, two
// follow-ups and Escape. It then tests Ctrl+N once. A background window is open throughout, and must receive
// no key.
func RunScenario(d *testenv.Desktop) {
	d.T.Helper()
	for _, m := range d.Monitors {
		d.T.Log("on the monitor at ", m.Origin)
		d.Move(m.Origin.Add(image.Pt(40, 400))) // outside the lasso, because some desktops capture the pointer
		readLeakedKeys := d.OpenBackgroundWindow()

		PressHotkey(d)
		CloseWithEscape(d)
		WaitForWallpaper(d)

		PressHotkey(d)
		searchLasso(d, m)
		sendFollowUp(d, 2, "Why?")
		sendFollowUp(d, 3, "And then?")
		d.SaveScreenshot(strings.ReplaceAll(d.T.Name(), "/", "-"))
		CloseWithEscape(d)
		WaitForWallpaper(d)
		ExpectNoKey(d, readLeakedKeys)
	}
	ExpectCleanReselection(d)
}

// ExpectCleanReselection fails the test if the capture after Ctrl+N contains any part of the card.
func ExpectCleanReselection(d *testenv.Desktop) {
	d.T.Helper()
	m := d.Monitors[0]
	area := m.Bounds().Inset(panelMargin)
	corners := []image.Point{area.Min, {area.Max.X, area.Min.Y}, area.Max, {area.Min.X, area.Max.Y}}
	searchAndDiff := func(requestNumber int) image.Rectangle {
		d.Select(corners...)
		d.WaitForFocus("Question")
		sendQuestion(d, requestNumber, "Which?")
		d.WaitForFocus("Follow-up question")
		sent := d.WaitForRequest(requestNumber).Image()
		sent.Rect = sent.Rect.Add(area.Min)
		return testenv.DiffBounds(sent, m.Image)
	}
	outsideArea := image.Pt(20, 400)

	d.OpenAI.ResetTraffic()
	d.Move(outsideArea)
	readLeakedKeys := d.OpenBackgroundWindow()
	PressHotkey(d)
	backgroundWindowBounds := searchAndDiff(1)
	d.Move(outsideArea)
	waitForOpaqueCard(d)
	d.Press("ctrl+n")
	d.WaitForOverlay()
	const shadowMargin = 30 // the background window's shadow may change when it loses the focus
	if changed := searchAndDiff(2); !changed.In(backgroundWindowBounds.Inset(-shadowMargin)) {
		d.T.Errorf("the second image differs from the wallpaper in %v, and the first only in %v", changed, backgroundWindowBounds)
	}
	CloseWithEscape(d)
	ExpectNoKey(d, readLeakedKeys)
}

// PressHotkey presses the hotkey once, after the desktop has grabbed it, and waits for the overlay.
func PressHotkey(d *testenv.Desktop) {
	d.T.Helper()
	d.WaitForHotkeyGrab()
	d.Press("super+shift+z")
	d.WaitForOverlay()
	if !isOverlayLockHeld() {
		d.T.Error("the open overlay does not hold its single-instance lock")
	}
}

// CloseWithEscape closes Scope's windows, and waits until Scope accepts the hotkey again. The compositor may
// still be fading them out: see [WaitForWallpaper].
func CloseWithEscape(d *testenv.Desktop) {
	d.T.Helper()
	d.Press("escape")
	d.WaitUntil("Scope's windows to close", func() bool { return len(d.Widgets()) == 0 })
	d.WaitUntil("the overlay to release its single-instance lock", func() bool { return !isOverlayLockHeld() })
}

// isOverlayLockHeld reports whether an overlay holds the abstract socket that makes Scope ignore a repeated hotkey.
func isOverlayLockHeld() bool {
	return strings.Contains(string(testenv.Must(os.ReadFile("/proc/net/unix"))), "@scope-selecting-")
}

// ExpectNoKey fails the test if the background window has received a key.
func ExpectNoKey(d *testenv.Desktop, readLeakedKeys func() string) {
	d.T.Helper()
	if keys := readLeakedKeys(); keys != "" {
		d.T.Errorf("the background window received %q", keys)
	}
}

func searchLasso(d *testenv.Desktop, m testenv.Monitor) {
	d.T.Helper()
	d.OpenAI.ResetTraffic()
	d.Select(translateLasso(m)...)
	d.WaitForFocus("Question")
	sendQuestion(d, 1, "Which?")
	d.ExpectMasked(d.WaitForRequest(1).Image(), m.Image, testenv.NewPath(translateLasso(m), m.Origin, m.Scale))
}

func sendFollowUp(d *testenv.Desktop, requestNumber int, question string) {
	d.T.Helper()
	d.WaitForFocus("Follow-up question")
	sendQuestion(d, requestNumber, question)
}

// sendQuestion types a question, and waits for the card to show its answer.
func sendQuestion(d *testenv.Desktop, requestNumber int, question string) {
	d.T.Helper()
	countAnswers := func() int { return strings.Count(d.Announcements(), "Answer: ") }
	before := countAnswers()
	d.Type(question)
	d.Press("enter")
	if !strings.Contains(d.WaitForRequest(requestNumber).Body, question) {
		d.T.Errorf("the question %q was lost", question)
	}
	d.WaitUntil("the answer", func() bool { return countAnswers() > before && d.HasWidget("scripted gradient") })
}
