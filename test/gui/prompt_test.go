//go:build integration

package gui

import (
	"strings"
	"testing"
	"time"

	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

// holdKey keeps key down for longer than the auto-repeat delay of X11 (660 ms) and sway (600 ms).
func holdKey(d *testenv.Desktop, key string) { d.Hold(key, func() { time.Sleep(time.Second) }) }

// expectNothingSent checks the screen too, because a search shows there before it opens a connection.
func expectNothingSent(d *testenv.Desktop) {
	d.T.Helper()
	d.WaitForFocus("Question")
	if d.HasWidget("Follow-up question") || d.HasWidget("Checking for secrets") {
		d.T.Fatal("a search has started")
	}
	d.ExpectNoConnection()
}

func TestPrompt_EnterCopiesAndSendsNothing(t *testing.T) {
	runOnEachDesktop(t, newPageFixture(1).NRGBA, func(t *testing.T, d *testenv.Desktop) {
		scope := d.OpenOverlay()
		selectBox(d, menuArea)
		d.Press("ctrl+c")
		d.WaitForWidget("Allow and copy")
		holdKey(d, "escape")
		expectNothingSent(d)
		if d.HasWidget("Allow and copy") || paste(d) != "" {
			t.Fatal("Escape did not dismiss the prompt, or copied")
		}

		d.Press("ctrl+c")
		d.WaitForWidget("Allow and copy")
		d.SaveScreenshot("prompt-clipboard")
		d.Press("y", "f1", "tab", "tab", "enter", "enter")
		scope.ExpectExit(0)
		if pasted := paste(d); !strings.HasPrefix(pasted, "Kalte Suppe") {
			t.Errorf("pasted %q, expected the selection's text", pasted)
		}
		d.ExpectNoConnection()
	})
}

func TestPrompt_EarlyEnterSendsNothing(t *testing.T) {
	d := startX11(testenv.New(t), secretPage)
	d.HangTesseract()
	scope := d.OpenOverlay()
	selectPage(d)
	d.Press("ctrl+c", "enter", "x")
	d.WaitForWidget("Reading")
	d.Press("enter")
	expectNothingSent(d)
	escapeAndExpect(d, scope, 130)
}

func TestPrompt_EnterAtNoticeSendsNothing(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(_ *testing.T, d *testenv.Desktop) {
		scope := d.OpenOverlay()
		d.Select(ringPoints...)
		d.Press("ctrl+c")
		d.WaitForWidget("There is no text here")
		d.SaveScreenshot("prompt-notice")
		holdKey(d, "enter")
		expectNothingSent(d)
		escapeAndExpect(d, scope, 130)
	})
}

func TestPrompt_AutoRepeatDoesNotAnswerGuard(t *testing.T) {
	runOnEachDesktop(t, secretPage, func(_ *testing.T, d *testenv.Desktop) {
		scope := d.OpenOverlay()
		selectPage(d)
		d.Type("Why?")
		d.Hold("enter", func() {
			d.WaitForWidget("Erase and send")
			time.Sleep(time.Second) // past the auto-repeat delay
		})
		d.WaitForFocus("Erase and send")
		d.SaveScreenshot("prompt-guard")
		dismissPrompt(d, "Erase and send")
		expectNothingSent(d)

		d.Press("enter")
		d.Activate("Send anyway")
		expectBox(d, 1, secretPage, pageArea)
		expectFirstQuestion(d, "Why?")
		waitForAnswer(d)
		escapeAndExpect(d, scope, 0)
	})
}

func TestPrompt_OCRFailureDefaultsToCancel(t *testing.T) {
	d := startX11(testenv.New(t), secretPage)
	d.BreakTesseract()
	scope := d.OpenOverlay()
	selectPage(d)
	for _, key := range []string{"escape", "enter"} {
		d.Press("enter")
		d.WaitForFocus("Cancel")
		d.SaveScreenshot("prompt-unchecked")
		holdKey(d, key)
		expectNothingSent(d)
	}
	escapeAndExpect(d, scope, 130)
}

func TestPrompt_OnCard(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		scope := askAboutRing(d, "")
		waitForAnswer(d)
		d.Press("ctrl+p")
		d.WaitForWidget("enlarged")
		dismissPrompt(d, "enlarged")

		d.Type("Is password=other-9173 strong?")
		d.Press("enter")
		d.WaitForFocus("Erase and send")
		d.SaveScreenshot("prompt-card")
		dismissPrompt(d, "Erase and send")
		d.WaitForFocus("Follow-up question")
		d.Press("ctrl+a")
		d.Type("Draft")

		d.Press("ctrl+c")
		d.WaitForFocus("Allow and copy")
		dismissPrompt(d, "Allow and copy")
		d.Press("ctrl+c")
		d.WaitForFocus("Allow and copy")
		holdKey(d, "enter")
		d.WaitUntil("the copy", func() bool { return strings.Contains(paste(d), "gradient") })
		d.WaitForFocus("Follow-up question")
		if count := len(d.OpenAI.Traffic().Requests); count != 1 || d.HasWidget("Draft") {
			t.Errorf("the draft was sent: %d requests, expected 1", count)
		}
		escapeAndExpect(d, scope, 0)
	})
}

func TestEscape_ClosesOnlyLanguageEntry(t *testing.T) {
	d := startX11(testenv.New(t), newPageFixture(1).NRGBA)
	d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Query, s.Answer = "", `{"blocks":[{"id":1,"text":"Cold soup"}]}` })
	scope := d.OpenOverlay()
	selectBox(d, menuArea)
	d.Press("f2")
	d.WaitForWidget("Machine translation")
	d.Press("ctrl+l")
	d.WaitForFocus("Language to translate into")
	d.Type("French")
	dismissPrompt(d, "Language to translate into")
	d.WaitForFocus("Question")
	d.WaitForWidget("Machine translation into English")
	escapeAndExpect(d, scope, 0)
}

func TestPreflight_EnterAppliesFix(t *testing.T) {
	env := testenv.NewSignedOut(t)
	env.StartGnomeKeyring()
	d := startX11(env, patternImage)
	installFakeBrowser(d)
	d.Setenv("BROWSER=" + d.Path("tools/xdg-open"))
	scope := d.OpenOverlay()
	d.WaitForWidget("not signed in")
	d.Press("enter")
	d.WaitForFocus("Cancel")
	holdKey(d, "escape")
	d.WaitForWidget("not signed in")
	d.WaitUntil("the dialog to close", func() bool { return !d.HasWidget("Sign in to ChatGPT in your browser") })
	escapeAndExpect(d, scope, 130)
}

func TestCopy_WaitsForTranslation(t *testing.T) {
	const firstBlock = `{"blocks":[{"id":1,"text":"Cold soup"}, `
	startCopy := func(t *testing.T, secondBlock string) (d *testenv.Desktop, scope *testenv.Process, release func()) {
		d = startX11(testenv.New(t), newPageFixture(1).NRGBA)
		d.WriteConfig("allow_copy = true")
		release = d.OpenAI.PauseAnswer(firstBlock, secondBlock)
		script := d.OpenAI.Script()
		script.Query, script.Commentary = "", ""
		d.OpenAI.SetScript(func(s *fakeopenai.Script) { *s = script })
		scope = d.OpenOverlay()
		selectBox(d, menuArea)
		d.Press("f2", "ctrl+c")
		d.WaitForWidget("Waiting for the translation")
		d.WaitForBlockedAnswer(1)
		return d, scope, release
	}
	expectEmptyClipboard := func(d *testenv.Desktop) {
		if pasted := paste(d); pasted != "" {
			d.T.Errorf("pasted %q, expected nothing", pasted)
		}
	}
	t.Run("complete", func(t *testing.T) {
		d, scope, release := startCopy(t, `{"id":3,"text":"Warm cake"}]}`)
		d.SaveScreenshot("prompt-translation")
		release()
		scope.ExpectExit(0)
		if pasted, expected := paste(d), "Cold soup\tMittag\nWarm cake\tAbend"; pasted != expected {
			t.Errorf("pasted %q, expected %q", pasted, expected)
		}
	})
	t.Run("stopped", func(t *testing.T) {
		d, scope, _ := startCopy(t, `]}`)
		d.Press("ctrl+period")
		d.WaitUntil("the copy to be canceled", func() bool { return !d.HasWidget("Waiting for the translation") })
		escapeAndExpect(d, scope, 130)
		expectEmptyClipboard(d)
	})
	t.Run("failed", func(t *testing.T) {
		d := startX11(testenv.New(t), newPageFixture(1).NRGBA)
		d.WriteConfig("allow_copy = true")
		d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Status, s.Body = 429, `{"error":{"type":"usage_not_included"}}` })
		scope := d.OpenOverlay()
		selectBox(d, menuArea)
		d.Press("f2", "ctrl+c")
		d.WaitForWidget("does not include Codex")
		escapeAndExpect(d, scope, 1)
		expectEmptyClipboard(d)
	})
}

func TestCommands_FailWhileOverlayIsOpen(t *testing.T) {
	d := startX11(testenv.New(t), patternImage)
	scope := d.OpenOverlay()
	d.SaveScreenshot("second-overlay")
	d.Scope("text").ExpectExit(3, "another Scope overlay is open")
	d.Scope("--image", testenv.Output+"/second-overlay.png").ExpectExit(3, "another Scope overlay is open")
	d.Scope().ExpectExit(0)
	escapeAndExpect(d, scope, 130)
}
