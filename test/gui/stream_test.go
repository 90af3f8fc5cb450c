//go:build integration

package gui

import (
	"image"
	"strings"
	"testing"
	"time"

	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

// findScreenBounds returns where the widget with the text is on the desktop.
func findScreenBounds(d *testenv.Desktop, text string) image.Rectangle {
	d.T.Helper()
	d.WaitForWidget(text)
	corner := findCardBounds(d, patternImage).Min
	return d.WaitForWidget(text).Bounds.Add(corner)
}

func TestCard_AnswerStreams(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		getOpenedURLs := installFakeBrowser(d)
		const hostile = `<a href="https://example.net/">x</a>`
		const start = "First [words](https://example.org/gradients)\x1b[2J\u202e.\n\nThen " + hostile + "\n\n```sh\nmake all\n```\n\nHalf **of a "
		hold, pause := make(chan struct{}), make(chan struct{})
		d.OpenAI.SetScript(func(s *fakeopenai.Script) {
			s.Stream = true
			s.Answer = start + "line** and the rest."
			s.Hold, s.Pause, s.PauseAfter = hold, pause, start
		})
		scope := askAboutRing(d, "")
		for _, progress := range []string{"not yet checked", "I see a colour gradient.", "example.org"} {
			d.WaitForWidget(progress)
		}
		close(hold)

		if got := d.WaitForWidget("Half of a").Name; got != "Half of a" {
			t.Errorf("the open end shows as %q", got)
		}
		first := findScreenBounds(d, "First words[2J.")
		for _, w := range d.Widgets() {
			if (w.Name == "Copy" && w.Role == "push button") || strings.Contains(w.Name, "not yet checked") || strings.Contains(w.Name, "Gradients") {
				t.Errorf("the preview shows %q", w.Name)
			}
		}
		for _, line := range []image.Rectangle{first, findScreenBounds(d, hostile)} {
			click(d, image.Pt(line.Min.X+50, getCenter(line).Y))
		}

		close(pause)
		d.WaitForWidget("Gradients, example.org")
		d.WaitForWidget("Half of a line and the rest.")
		if final := findScreenBounds(d, "First words[1]"); final != first || getOpenedURLs() != "" {
			t.Errorf("the first line went from %v to %v, and the preview opened %q", first, final, getOpenedURLs())
		}
		d.Press("escape")
		scope.ExpectExit(0)
	})
}

func TestCard_StreamKeepsScrollPosition(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		filler := strings.Repeat("A paragraph.\n\n", 26)
		release := d.OpenAI.PauseAnswer("The top.\n\n"+filler+"Read here.\n\n", filler+"The very end.")
		scope := askAboutRing(d, "")
		d.WaitForWidget("The top.")
		d.WaitForFocus("Follow-up question")
		d.WaitUntil("the end of the preview", func() bool { d.Press("pagedown"); return d.HasWidget("Read here.") })
		before := d.WaitForWidget("Read here.").Bounds
		release()
		d.WaitForWidget("Nothing else on your screen was sent")
		if after := d.WaitForWidget("Read here.").Bounds; after != before {
			t.Errorf("the line went from %v to %v", before, after)
		}
		escapeAndExpect(d, scope, 0)
	})
}

func TestStop_KeepsConversation(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		d.OpenAI.PauseAnswer("A false start ", "and more.")
		scope := askAboutRing(d, "Wrong")
		d.WaitForWidget("A false start")
		d.WaitForFocus("Follow-up question")
		d.Press("ctrl+period")
		d.WaitForWidget("Stopped")
		if d.HasWidget("A false start") {
			t.Error("a stopped preview passes for an answer")
		}

		t.Log("the question is back to edit, and one typed during the search waits")
		release := d.OpenAI.PauseAnswer("A scripted gradient ", "it is.")
		d.Press("ctrl+period", "ctrl+;") // GTK's keys for its emoji picker
		d.Type(" no more")
		d.Press("enter")
		d.WaitForWidget("A scripted gradient")
		d.WaitForWidget("Wrong no more")
		d.Type("Typed early")
		d.Press("enter")
		d.WaitForWidget("Not sent yet")
		release()
		d.WaitForWidget("Nothing else on your screen was sent")

		d.OpenAI.PauseAnswer("Another start ", "and more.")
		d.Press("enter")
		d.WaitForWidget("Another start")
		d.Activate("Stop")
		d.WaitForWidget("Nothing else on your screen was sent")
		d.WaitForWidget("A scripted gradient it is.")
		d.WaitForFocus("Follow-up question")
		d.Type(" again")
		d.Press("enter")
		expectRing(d, 4)
		for n, texts := range map[int][]string{2: {"Wrong no more"}, 3: {"Typed early"}, 4: {"gradient it is.", "Typed early again"}} {
			for _, text := range texts {
				if !strings.Contains(d.WaitForRequest(n).Body, text) {
					t.Errorf("request %d lacks %q", n, text)
				}
			}
		}
		escapeAndExpect(d, scope, 130)
		d.ExpectNothingLeft()
	})
}

func TestCard_ShowsSearchOutcome(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(_ *testing.T, d *testenv.Desktop) {
		d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Query, s.Answer = "", "From memory." })
		scope := askAboutRing(d, "")
		d.WaitForWidget("No web search is behind this answer")
		d.WaitForFocus("Follow-up question")

		d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Results, s.Answer = []fakeopenai.Object{}, "Nothing." })
		d.Press("f1")
		d.WaitForWidget("The web search found nothing")

		d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Answer = "With no link." })
		d.Press("f1")
		d.WaitForWidget("Found, but not cited")
		d.WaitForWidget("Gradients, example.org")
		escapeAndExpect(d, scope, 0)
	})
}

func TestCard_ShowsReconnecting(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(_ *testing.T, d *testenv.Desktop) {
		d.OpenAI.SetScript(func(s *fakeopenai.Script) {
			s.Commentary, s.Query = "", ""
			s.DropConnection = true
			s.Latency.Request = time.Second
		})
		scope := askAboutRing(d, "")
		d.WaitForWidget("Reconnecting")
		escapeAndExpect(d, scope, 130)
	})
}
