//go:build integration

package gui

import (
	"image"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jezek/xgb/xfixes"

	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

func TestCard_AnswerMoveAndFollowUp(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		hold := make(chan struct{})
		d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Hold = hold })
		scope := askAboutRing(d, "First question")
		for _, progress := range []string{"The picture that was sent", "I see a colour gradient.", "Searched for “colour gradient”", "Searching ·"} {
			d.WaitForWidget(progress)
		}
		close(hold)
		waitForAnswer(d)
		d.WaitUntil("the answer to be announced", func() bool { return strings.Contains(d.Announcements(), "Answer: It is a") })
		for _, w := range d.Widgets() {
			if w.Name == "" && (w.Role == "push button" || w.Role == "text" || w.Role == "icon") {
				t.Errorf("a %s has no accessible name", w.Role)
			}
		}

		bounds := findCardBounds(d, patternImage)
		if expected := image.Pt(516, 170); bounds.Add(getShadowMargin(d)).Min != expected {
			t.Errorf("the card is at %v, expected it beside the selection at %v", bounds.Min, expected)
		}
		grip := bounds.Min.Add(image.Pt(250, 30))
		d.Move(grip)
		pressToMoveWindow(d)
		d.Move(grip.Add(image.Pt(90, 54)))
		d.Move(grip.Add(image.Pt(100, 60)))
		d.SetLeftButton(false)
		d.WaitUntil("the card to have moved", func() bool { return findCardBounds(d, patternImage).Min.X > bounds.Min.X+50 })

		t.Log("a follow-up has the history, and a long answer stays on the screen")
		click(d, getCenter(findScreenBounds(d, "Follow-up question")))
		d.WaitForFocus("Follow-up question")
		d.OpenAI.SetScript(func(s *fakeopenai.Script) {
			s.Query, s.Answer = "", "Long: 日本語 עברית\n\n"+strings.Repeat("A paragraph.\n\n", 30)+"The very end."
		})
		d.Type("Second question")
		d.Press("enter")
		expectRing(d, 2)
		for _, text := range []string{"First question", "**scripted** gradient", "Second question"} {
			if !strings.Contains(d.WaitForRequest(2).Body, text) {
				t.Errorf("the follow-up lacks %q", text)
			}
		}
		d.WaitForWidget("Long: 日本語 עברית")
		d.WaitForWidget("No new search")
		if bounds := findCardBounds(d, patternImage); !bounds.In(patternImage.Rect) || d.HasWidget("The very end") {
			t.Errorf("the card is %v, and does not scroll", bounds)
		}
		click(d, getCenter(findScreenBounds(d, "Follow-up question")))
		d.WaitUntil("the end to scroll into view", func() bool { d.Press("pagedown"); return d.HasWidget("The very end") })
		d.WaitUntil("the first answer to scroll into view", func() bool { d.Press("up", "up", "up"); return d.HasWidget("scripted gradient") })
		escapeAndExpect(d, scope, 0)
	})
}

func TestCard_OtherWindowsReceiveInput(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(_ *testing.T, d *testenv.Desktop) {
		typed := d.Path("typed")
		d.Command(getTerminalName(d), "-e", "sh", "-c", `: >"$0"; cat >"$0"`, typed).Launch()
		d.WaitUntil("the terminal", func() bool { return !testenv.DiffBounds(patternImage, d.Screenshot()).Inset(100).Empty() })
		window := testenv.DiffBounds(patternImage, d.Screenshot())
		askAboutRing(d, "")
		waitForAnswer(d)
		click(d, image.Pt(window.Min.X+20, window.Max.Y-40))
		d.WaitUntil("the card to lose the focus", func() bool {
			return !slices.ContainsFunc(d.Widgets(), func(w testenv.Widget) bool { return w.Focused })
		})
		d.Press("x", "enter")
		d.WaitUntil("the keys to reach the terminal", func() bool {
			content, _ := os.ReadFile(typed)
			return string(content) == "x\n"
		})
		d.WaitForWidget("scripted gradient")
	})
}

// pressToMoveWindow presses the pointer button on the card's header. On X11 it
// waits until the window manager has grabbed the pointer, which changes the cursor.
func pressToMoveWindow(d *testenv.Desktop) {
	if d.Getenv("WAYLAND_DISPLAY") != "" {
		d.SetLeftButton(true)
		return
	}
	conn := d.ConnectX11().Conn
	testenv.Check(xfixes.Init(conn))
	testenv.Must(xfixes.QueryVersion(conn, 2, 0).Reply())
	getCursorName := func() string { return testenv.Must(xfixes.GetCursorImageAndName(conn).Reply()).Name }
	d.SetLeftButton(true)
	d.WaitUntil("the window manager's move cursor", func() bool { return getCursorName() == "fleur" })
}

// getShadowMargin returns the window's margin around the card. The X11 test desktop has no
// compositor, and so no shadow.
func getShadowMargin(d *testenv.Desktop) image.Point {
	if d.Getenv("WAYLAND_DISPLAY") != "" {
		return image.Pt(12, 12)
	}
	return image.Point{}
}

func getTerminalName(d *testenv.Desktop) string {
	if d.Getenv("WAYLAND_DISPLAY") != "" {
		return "foot"
	}
	return "xterm"
}

func TestOverlay_PresetsAndSettings(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		d.WriteConfig("language = \"Welsh\"\nreasoning_effort = \"high\"\n[[presets]]\nname = \"<b>Price\"\nquestion = \"What does it cost?\"\n")
		scope := d.OpenOverlay()
		d.Select(ringPoints...)
		d.WaitForWidget("<b>Price")
		d.Press("f4")
		waitForAnswer(d)
		d.Press("f2")
		for n, texts := range map[int][]string{1: {"What does it cost?", "Welsh", `"effort":"high"`}, 2: {"Translate this"}} {
			for _, text := range texts {
				if !strings.Contains(d.WaitForRequest(n).Body, text) {
					t.Errorf("request %d lacks %q", n, text)
				}
			}
		}
		d.WaitForWidget("Translate this")
		d.Press("escape")
		scope.WaitForExit()

		d.WriteConfig("\nalow_copy = true")
		d.Scope().ExpectExit(2, "line 2", "alow_copy")
	})
}

// GTK's built-in input method composes a character from its code point.
func TestQuestionEntry_InputMethod(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		scope := d.OpenOverlay()
		d.Select(ringPoints...)
		d.WaitForFocus("Question")
		d.Press("ctrl+shift+u", "4", "1", "escape")
		d.Press("ctrl+shift+u", "6", "f", "2", "2", "enter")
		d.Type("?")
		d.WaitForFocus("Question")
		d.ExpectNoConnection()
		d.Press("enter")
		if !strings.Contains(d.WaitForRequest(1).Body, `"漢?"`) {
			t.Error("the composed question was not sent")
		}
		waitForAnswer(d)
		escapeAndExpect(d, scope, 0)
	})
}

func TestCard_FailuresAndRetry(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		d.OpenAI.SetScript(func(s *fakeopenai.Script) {
			s.Status, s.Body = 429, `{"error":{"type":"usage_limit_reached","plan_type":"plus","resets_at":4102444800}}`
		})
		scope := askAboutRing(d, "Kept question")
		d.WaitForWidget("usage limit")
		d.WaitForWidget("It resets at")

		d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Status, s.Body = 429, `{"error":{"type":"usage_not_included"}}` })
		d.Activate("Retry")
		d.WaitForWidget("does not include Codex")
		expectRing(d, 2)
		if !strings.Contains(d.WaitForRequest(2).Body, "Kept question") {
			t.Error("Retry lost the question")
		}

		d.OpenAI.RevokeAccess()
		d.OpenAI.IssueLogin(0)
		d.Press("ctrl+r")
		d.WaitForWidget("login has expired")
		d.WaitForWidget("Sign in")

		d.OpenAI.GoOffline()
		d.Press("ctrl+r")
		d.WaitForWidget("offline")
		escapeAndExpect(d, scope, 1)
		d.ExpectNothingLeft()
	})
}

func TestCard_TimeoutRemovesCommentary(t *testing.T) {
	d := startX11(testenv.New(t), patternImage)
	d.WriteConfig("timeout = 4")
	d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Hold = make(chan struct{}) })
	scope := askAboutRing(d, "")
	d.WaitForWidget("timed out after 4 s")
	if d.HasWidget("I see a colour gradient") {
		t.Error("the commentary is still shown after the timeout")
	}
	escapeAndExpect(d, scope, 1)
}

func TestEscape_CancelsSearch(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		hold := make(chan struct{})
		d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Hold, s.Answer = hold, "A late answer." })
		scope := askAboutRing(d, "")
		d.WaitForWidget("Searched for")
		d.WaitForFocus("Follow-up question")
		d.Press("ctrl+n")
		d.WaitForOverlay()
		close(hold)

		d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Hold = make(chan struct{}) })
		d.Select(ringPoints...)
		d.Press("enter")
		d.WaitForWidget("Searched for")
		d.WaitForFocus("Follow-up question")
		if d.HasWidget("A late answer") || strings.Contains(d.Announcements(), "A late answer") || strings.Contains(d.WaitForRequest(2).Body, "A late answer") {
			t.Error("the answer to an earlier selection appeared")
		}
		escapeAndExpect(d, scope, 130)
		d.ExpectNothingLeft()
	})
}

func TestOverlay_KillLeavesNoProcessOrFile(t *testing.T) {
	d := startX11(testenv.New(t), patternImage)
	d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Hold = make(chan struct{}) })
	scope := askAboutRing(d, "")
	d.WaitForWidget("Searched for")
	testenv.Check(scope.Process.Kill())
	d.ExpectNothingLeft()
}

func TestCard_FollowsDesktopSettings(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		measure := func() (width int, brightness uint8, pulses bool) {
			d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Hold = make(chan struct{}) })
			scope := askAboutRing(d, "")
			defer escapeAndExpect(d, scope, 130)
			d.WaitForFocus("Follow-up question")
			d.WaitForWidget("example.org") // the last update, which moves the status dot down
			label := findScreenBounds(d, "Reading the results")
			bounds := findCardBounds(d, patternImage)
			dot := image.Pt(label.Min.X-12, getCenter(label).Y)
			first := d.Screenshot()
			for range 30 {
				d.Widgets()
				pulses = pulses || d.Screenshot().At(dot.X, dot.Y) != first.At(dot.X, dot.Y)
			}
			return bounds.Dx(), first.NRGBAAt(bounds.Min.X+getShadowMargin(d).X+4, getCenter(bounds).Y).G, pulses
		}
		width, brightness, pulses := measure()
		d.WriteFile(".config/gtk-3.0/settings.ini", "[Settings]\ngtk-application-prefer-dark-theme=1\ngtk-font-name=Sans 15\ngtk-enable-animations=0\n")
		// On Wayland, GTK takes these from GSettings.
		d.Setenv("GSETTINGS_BACKEND=keyfile")
		d.WriteFile(".config/glib-2.0/settings/keyfile", "[org/gnome/desktop/interface]\nfont-name='Sans 15'\nenable-animations=false\n")
		largeWidth, darkness, stillPulses := measure()
		if largeWidth <= width || brightness < 200 || darkness > 60 || !pulses || stillPulses {
			t.Errorf("width %d then %d, brightness %d then %d, motion %t then %t", width, largeWidth, brightness, darkness, pulses, stillPulses)
		}
	})
}
