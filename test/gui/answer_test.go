//go:build integration

package gui

import (
	"image"
	"os"
	"strings"
	"testing"

	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

// askAndAnswer sends a question, and waits until the card shows the scripted answer.
func askAndAnswer(d *testenv.Desktop, answer string) *testenv.Process {
	d.T.Helper()
	d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Answer = answer })
	scope := askAboutRing(d, "")
	d.WaitForWidget("Searched the web")
	d.WaitForFocus("Follow-up question")
	return scope
}

func waitForClipboard(d *testenv.Desktop, expected string) {
	d.T.Helper()
	d.WaitUntil("the clipboard to hold "+expected, func() bool { return paste(d) == expected })
}

func TestCard_Copy(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		const command = "python3 -m venv .venv && . .venv/bin/activate && python -m pip install --upgrade pip pandas"
		scope := askAndAnswer(d, "Run **this**:\n\nAnother line\n\n```sh\n"+strings.Replace(command, "venv", "ve\u200bnv", 1)+" \n\n```")
		d.Press("ctrl+c")
		d.WaitForWidget("Allow and copy")
		if got := paste(d); got != "" {
			t.Errorf("%q was copied before consent", got)
		}
		d.Activate("Allow and copy")
		d.WaitUntil("the word Copied", func() bool { return strings.Contains(d.Announcements(), "Copied") })
		waitForClipboard(d, "Run this:\n\nAnother line\n\n"+command)

		corner := findCardBounds(d, patternImage).Min
		for _, text := range []string{"Run this:", "Another line"} {
			line := d.WaitForWidget(text).Bounds.Add(corner)
			d.Drag(image.Pt(line.Max.X-5, getCenter(line).Y), getCenter(line), image.Pt(line.Min.X-5, getCenter(line).Y))
			// The window manager delays a click, so a key that is sent at once could arrive first.
			d.WaitUntil("the highlight", func() bool { return d.Screenshot().NRGBAAt(line.Min.X+1, line.Min.Y+1).R < 0x80 })
			d.Press("ctrl+c")
			waitForClipboard(d, text)
		}
		click(d, getCenter(d.WaitForWidget("Copy").Bounds.Add(corner)))
		waitForClipboard(d, command)
		d.Type("cut")
		d.Press("shift+home", "ctrl+x")
		waitForClipboard(d, "cut")
		d.WaitForWidget("Ask a follow-up")
		d.Press("escape")
		scope.ExpectExit(0)
	})
}

func TestCitation_ShowsHostAndOpens(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		getOpenedURLs := installFakeBrowser(d)
		scope := askAndAnswer(d, "[](https://ex\u0430mple.org/a) is a real number, and [2] is not.")
		line := findScreenBounds(d, "[1] is a real number")
		number := image.Pt(line.Min.X+6, getCenter(line).Y)
		d.Move(getCenter(line))
		d.Move(number)
		d.WaitForWidget("Opens xn--exmple-4nf.org · Unverified")
		click(d, getCenter(line))
		d.WaitUntil("the host to be hidden", func() bool { return !d.HasWidget("Opens xn--exmple-4nf.org") })
		if getOpenedURLs() != "" {
			t.Errorf("%q opened with no click on its number", getOpenedURLs())
		}
		click(d, number)
		d.WaitUntil("the browser", func() bool { return getOpenedURLs() == "https://xn--exmple-4nf.org/a\n" })
		d.Press("escape")
		scope.ExpectExit(0)
	})
}

func TestCard_TableSplitsNoWord(t *testing.T) {
	d := startX11(testenv.New(t), patternImage)
	scope := askAndAnswer(d, "|No|Price|Needs|"+strings.Repeat("Column|", 6)+"\n|-|-:|-|"+strings.Repeat("-|", 6)+"\n|1|$1,499.00|Internationalization|")
	bounds := findCardBounds(d, patternImage)
	price, word := d.WaitForWidget("$1,499.00").Bounds, d.WaitForWidget("Internationalization").Bounds
	if price.Dy() != d.WaitForWidget("Price").Bounds.Dy() || word.Dx() <= price.Dx() {
		t.Errorf("the cells are %v and %v", price, word)
	}
	if bounds.Dx() > 600 {
		t.Errorf("a wide table made the card %v", bounds)
	}
	escapeAndExpect(d, scope, 0)
}

func TestCard_ResizesAndZooms(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(_ *testing.T, d *testenv.Desktop) {
		scope := askAndAnswer(d, "A line.\n\n"+strings.Repeat("|a|b|\n|-|-|\n|c|d|\n\n", 8))
		size := func(text string) image.Point { return d.WaitForWidget(text).Bounds.Size() }
		card, line, thumbnail := findCardBounds(d, patternImage).Size(), size("A line."), size("The picture that was sent")

		d.Press("ctrl+equal", "ctrl+equal", "ctrl+equal")
		d.WaitUntil("larger text", func() bool { return size("A line.").Y > line.Y })
		d.Press("ctrl+0", "ctrl+e", "ctrl+p")
		d.WaitUntil("a wider card and a larger picture", func() bool {
			return size("A line.").Y == line.Y && size("Scope").X > card.X && size("The picture that was sent").Y > 2*thumbnail.Y
		})
		d.Press("ctrl+e", "ctrl+p")
		d.WaitUntil("the first size", func() bool { return size("Scope") == card })

		grip := getCenter(findScreenBounds(d, "Resize"))
		change := image.Pt(60, -150)
		d.Drag(grip, grip.Add(change.Div(2)), grip.Add(change))
		d.WaitUntil("the dragged size", func() bool { return size("Scope") == card.Add(change) })

		d.Move(getCenter(findScreenBounds(d, "A line.")).Add(image.Pt(0, 40)))
		d.WaitUntil("the wheel to scroll from over a table", func() bool { d.Scroll(1); return !d.HasWidget("A line.") })
		d.Press("escape")
		scope.ExpectExit(0)
	})
}

func TestCard_DoesNotCoverSelection(t *testing.T) {
	laptop := testenv.NewPatternImage(image.Pt(1366, 768))
	runOnEachDesktop(t, laptop, func(t *testing.T, d *testenv.Desktop) {
		d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Answer += strings.Repeat("\n\nA paragraph.", 30) })
		for _, selection := range []image.Rectangle{image.Rect(300, 200, 940, 520), image.Rect(100, 120, 1260, 330)} {
			scope := d.OpenOverlay()
			d.Hold("shift", func() { d.Select(selection.Min, getCenter(selection), selection.Max) })
			d.Press("enter")
			waitForAnswer(d)
			if bounds := findCardBounds(d, laptop); bounds.Overlaps(selection) {
				t.Errorf("the card at %v covers %v", bounds, selection)
			}
			escapeAndExpect(d, scope, 0)
		}
	})
}

func TestCard_OpensSettings(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		getOpenedURLs := installFakeBrowser(d)
		scope := askAndAnswer(d, "An answer.")
		d.Activate("Settings")
		path := d.Path(".config/scope/config.toml")
		d.WaitUntil("the editor", func() bool { return getOpenedURLs() == "file://"+path+"\n" })
		if content := string(testenv.Must(os.ReadFile(path))); !strings.Contains(content, "# timeout = 120") {
			t.Errorf("the new file holds %q", content)
		}
		escapeAndExpect(d, scope, 0)
	})
}
