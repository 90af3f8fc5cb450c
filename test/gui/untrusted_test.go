//go:build integration

package gui

import (
	"os"
	"strings"
	"testing"

	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

// installFakeBrowser puts a fake xdg-open on PATH, and returns a function that lists the URLs it was given.
func installFakeBrowser(d *testenv.Desktop) (getOpenedURLs func() string) {
	d.WriteFile("tools/xdg-open", "#!/bin/sh\nprintf '%s\\n' \"$@\" >>\"$HOME/opened\"\n")
	d.Setenv("PATH=" + d.Path("tools") + ":" + d.Getenv("PATH"))
	return func() string {
		log, _ := os.ReadFile(d.Path("opened"))
		return string(log)
	}
}

func TestCard_HostileAnswerStaysText(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		getOpenedURLs := installFakeBrowser(d)
		const markup = `<span size="99999">big</span> <a href="https://example.org/">x</a> $(touch ~/pwned)`
		d.OpenAI.SetScript(func(s *fakeopenai.Script) {
			s.Commentary, s.Query = "<b>sight\x1b[2J", "<i>query"
			s.Results = []fakeopenai.Object{fakeopenai.NewSearchResult(0, "<u>title\u202e", "https://example.org/a")}
			s.Answer = "Look " + markup + " \x1b]0;title\a \u202egnp.exe &#x202e; [js](javascript:alert(1)) [f](file:///etc/passwd) " +
				"![remote](https://example.org/pixel.png)\n\n" + strings.Repeat("W", 1<<20)
		})
		scope := askAboutRing(d, "")
		d.WaitForWidget(markup)
		d.WaitForFocus("Follow-up question")
		d.WaitUntil("the sources", func() bool {
			d.Press("pagedown", "pagedown", "pagedown", "pagedown")
			return d.HasWidget("<u>title, example.org")
		})
		for _, w := range d.Widgets() {
			if strings.ContainsAny(w.Name, "\x1b\a\u202e") || (w.Role == "push button" && strings.Contains(w.Name, "passwd")) {
				t.Errorf("the card shows %.100q", w.Name)
			}
		}
		escapeAndExpect(d, scope, 0)
		if _, err := os.Stat(d.Path("pwned")); err == nil || getOpenedURLs() != "" {
			t.Errorf("the answer ran a command or opened %q", getOpenedURLs())
		}
		for _, target := range d.OpenAI.Traffic().Connections {
			if target != "chatgpt.com:443" {
				t.Errorf("the answer made Scope connect to %s", target)
			}
		}
	})
}

// The time to wrap a label grows with the square of its length.
func TestCard_LongAnswerLabelsBounded(t *testing.T) {
	d := startX11(testenv.New(t), patternImage)
	for _, answer := range []string{strings.Repeat("[a", 8000), "```\n" + strings.Repeat("字", 8000), strings.Repeat("*a* ", 4000)} {
		announced := len(d.Announcements())
		d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Answer = answer })
		scope := askAboutRing(d, "")
		d.WaitUntil("the answer", func() bool { return strings.Contains(d.Announcements()[announced:], "Answer: ") })
		d.WaitForFocus("Follow-up question")
		for _, w := range d.Widgets() {
			if len(w.Name) > 2<<10 {
				t.Errorf("a label has %d bytes to wrap", len(w.Name))
			}
		}
		escapeAndExpect(d, scope, 0)
	}
}

func TestSource_OpensOnlyOnClick(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		getOpenedURLs := installFakeBrowser(d)
		d.OpenAI.SetScript(func(s *fakeopenai.Script) {
			s.Answer += " [Bank](https://ex\u0430mple.org/$(id)) [Trick](https://example.org@example.net/)"
		})
		scope := askAboutRing(d, "")
		waitForAnswer(d)
		source := findScreenBounds(d, "Bank, xn--exmple-4nf.org, not in the search results")
		if d.HasWidget("Trick, ") || getOpenedURLs() != "" {
			t.Errorf("a user-info URL is a source, or %q opened by itself", getOpenedURLs())
		}
		click(d, getCenter(source))
		d.WaitUntil("the browser", func() bool { return getOpenedURLs() != "" })
		d.Activate("Gradients, example.org")
		d.WaitUntil("both pages", func() bool {
			return getOpenedURLs() == "https://xn--exmple-4nf.org/$(id)\nhttps://example.org/gradients\n"
		})
		escapeAndExpect(d, scope, 0)
	})
}

func TestClipboard_UntouchedWithoutConsent(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		copyTo := map[string][]string{"clipboard": {"xclip", "-quiet", "-selection", "clipboard"}, "primary": {"xclip", "-quiet"}}
		pasteFrom := map[string][]string{"clipboard": {"xclip", "-o", "-selection", "clipboard"}, "primary": {"xclip", "-o"}}
		if d.Getenv("WAYLAND_DISPLAY") != "" {
			copyTo = map[string][]string{"clipboard": {"wl-copy", "-f"}, "primary": {"wl-copy", "-f", "-p"}}
			pasteFrom = map[string][]string{"clipboard": {"wl-paste", "-n"}, "primary": {"wl-paste", "-n", "-p"}}
		}
		getSelectionText := func(name string) string {
			p := d.Command(pasteFrom[name][0], pasteFrom[name][1:]...)
			p.WaitForExit()
			return p.Out.String()
		}
		for name, command := range copyTo {
			owner := d.Command(command[0], command[1:]...)
			owner.Stdin = strings.NewReader(name)
			owner.Launch()
			d.WaitUntil("the "+name, func() bool { return getSelectionText(name) == name })
		}

		scope := askAboutRing(d, "Question")
		waitForAnswer(d)
		text := findScreenBounds(d, "scripted gradient")
		d.Drag(text.Min, getCenter(text), text.Max)
		d.Type("typed")
		d.Press("shift+home", "ctrl+c", "ctrl+x", "ctrl+insert", "shift+delete", "tab", "shift+tab")
		d.WaitForWidget("Allow and copy")
		dismissPrompt(d, "Allow and copy")
		d.WaitForFocus("Follow-up question")
		if getSelectionText("clipboard") != "clipboard" || getSelectionText("primary") != "primary" {
			t.Errorf("the selections hold %q and %q", getSelectionText("clipboard"), getSelectionText("primary"))
		}
		escapeAndExpect(d, scope, 0)
	})
}

func TestClipboard_UntouchedByLanguageEntry(t *testing.T) {
	d := startSway(testenv.New(t), newPageFixture(1).NRGBA)
	d.Command("wl-copy", "-f", "mine").Launch()
	d.WaitUntil("the clipboard", func() bool { return paste(d) == "mine" })
	d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Query, s.Answer = "", `{"blocks":[{"id":1,"text":"Cold soup"}]}` })
	d.OpenOverlay()
	selectBox(d, menuArea)
	d.Press("f2")
	d.WaitForWidget("Machine translation")
	d.Press("ctrl+l")
	d.Type("French")
	d.Press("shift+home", "ctrl+x")
	d.WaitForWidget("Allow and copy")
	if got := paste(d); got != "mine" {
		t.Errorf("the clipboard holds %q", got)
	}
}
