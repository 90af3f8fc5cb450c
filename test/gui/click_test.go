//go:build integration

package gui

import (
	"encoding/json"
	"image"
	"image/png"
	"strings"
	"testing"

	"scope/test/testenv"
)

func runAtEachScale(t *testing.T, test func(*testenv.Desktop, pageFixture)) {
	t.Run("x11", func(t *testing.T) {
		fixture := newPageFixture(1)
		test(testenv.New(t).StartX11(fixture.NRGBA), fixture)
	})
	t.Run("sway at 1.25", func(t *testing.T) {
		fixture := newPageFixture(1.25)
		test(testenv.New(t).StartSway("", testenv.Monitor{Image: fixture.NRGBA, Scale: fixture.scale}), fixture)
	})
}

func TestClick_SelectsAndCopies(t *testing.T) { runAtEachScale(t, clickAndCopy) }

func TestDesktopGNOME_ClickAndCopy(t *testing.T) {
	testenv.InTestingRoot(t, func() {
		fixture := newPageFixture(1.25)
		d := testenv.New(t).StartScaledGNOME(fixture.NRGBA, fixture.scale)
		d.SetScreenPermission("yes", "scope-search")
		clickAndCopy(d, fixture)
	})
}

func TestDesktopKDE_ClickAndCopy(t *testing.T) {
	env, fixture := testenv.New(t), newPageFixture(1.25)
	env.TrustInKWin(testenv.Bin + "/scope-overlay")
	clickAndCopy(env.StartScaledKDE(fixture.NRGBA, fixture.scale), fixture)
}

// No step waits for the previous one, so the input queues up as a fast user's does.
func clickAndCopy(d *testenv.Desktop, fixture pageFixture) {
	d.WriteConfig("allow_copy = true\nsend_on_release = true")
	wordCenter := fixture.getWordCenter("frost")
	for clicks, expected := range []string{"frost", prose[1], strings.Join(prose, "\n")} {
		expectCopy(d, expected, func() {
			for range clicks + 1 {
				click(d, wordCenter)
			}
		})
	}
	d.ExpectNoConnection()
}

func TestUnderline_SelectsAndAdjustsWords(t *testing.T) {
	runAtEachScale(t, func(d *testenv.Desktop, fixture pageFixture) {
		d.WriteConfig("allow_copy = true")
		under := func(word string) image.Point { return fixture.getWordCenter(word).Add(image.Pt(0, 11)) }
		expectCopy(d, "spend winter under", func() { d.Drag(under("spend"), under("winter"), under("under")) })
		expectCopy(d, "loose bark\nwhere frost", func() { d.Drag(under("loose"), under("bark"), under("where"), under("frost")) })
		expectCopy(d, "bark\nwhere", func() {
			click(d, fixture.getWordCenter("loose"))
			d.Press("right", "shift+right", "shift+right", "ctrl+z")
		})
		expectCopy(d, "frost cannot reach", func() {
			click(d, fixture.getWordCenter("frost"))
			d.WaitForWidget("Question")
			handle := fixture.words["frost"].Max.Add(image.Pt(6, 10))
			d.Drag(handle, handle.Add(image.Pt(30, 0)), image.Pt(fixture.words["reach"].Max.X, handle.Y))
		})

		d.T.Log("the keyboard alone: the arrows take the middle of a rectangle to a word")
		expectCopy(d, "Abend", func() {
			d.Press("left", "left", "left", "left", "left", "left", "left", "up", "space")
		})
	})
}

func TestHover_HighlightsAndClickSelectsImage(t *testing.T) {
	runAtEachScale(t, func(d *testenv.Desktop, fixture pageFixture) {
		scope := d.OpenOverlay()
		word := fixture.toPhysical(fixture.words["winter"])
		brightness := func() uint8 { return d.Screenshot().NRGBAAt(word.Min.X+2, word.Min.Y).R }
		dimmed := brightness()
		d.Move(fixture.getWordCenter("winter"))
		d.WaitUntil("the word to light up", func() bool { return brightness() > dimmed })

		d.T.Log("a click on nothing selects nothing, so Enter sends nothing")
		click(d, image.Pt(1100, 700))
		d.Press("enter")
		d.WaitUntil("the light to go", func() bool { return brightness() == dimmed })
		click(d, getCenter(codeArea))
		d.WaitForWidget("Garden")
		click(d, getCenter(imageArea))
		d.WaitUntil("the code's chip to go", func() bool { return d.HasWidget("Question") && !d.HasWidget("Garden") })
		d.ExpectNoConnection()
		d.Press("enter")
		// swaybg blurs an edge at a fractional scale.
		if got, expected := d.WaitForRequest(1).Image().Rect, fixture.toPhysical(imageArea); !got.Size().In(image.Rectangle{Min: expected.Size(), Max: expected.Size()}.Inset(-3)) {
			d.T.Errorf("it took %v, and the picture is %v", got.Size(), expected.Size())
		}
		waitForAnswer(d)
		escapeAndExpect(d, scope, 0)
	})
}

func TestClick_TimeoutDropsQueuedKeys(t *testing.T) {
	fixture := newPageFixture(1)
	d := startX11(testenv.New(t), fixture.NRGBA)
	d.WriteConfig("allow_copy = true")
	d.HangTesseract()
	scope := d.OpenOverlay()
	selectBox(d, imageArea)
	click(d, fixture.getWordCenter("frost"))
	d.Press("ctrl+shift+c")
	d.WaitForWidget("could not be read in time")
	dismissPrompt(d, "could not be read in time")
	escapeAndExpect(d, scope, 130)
	if paste(d, "-t", "image/png") != "" {
		t.Error("the selection from before the click was copied")
	}
}

func TestSelection_MoveAndResize(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		d.Move(image.Pt(1279, 799))
		scope := d.OpenOverlay()
		selectBox(d, image.Rect(300, 200, 500, 300))
		d.Drag(image.Pt(400, 250), image.Pt(410, 240), image.Pt(430, 220))
		d.Drag(image.Pt(327, 167), image.Pt(310, 160), image.Pt(287, 147)) // the top left handle
		d.Press("right", "right", "shift+down")
		d.Drag(image.Pt(400, 250), image.Pt(600, 260))
		d.Press("ctrl+z", "enter")
		expectBox(d, 1, patternImage, image.Rect(330, 150, 570, 290))
		waitForAnswer(d)

		t.Log("a lasso keeps its shape, and one undo reverts a run of arrow keys")
		d.Move(image.Pt(1279, 799))
		d.Press("ctrl+n")
		d.WaitForOverlay()
		d.Select(ringPoints...)
		d.Drag(image.Pt(250, 250), image.Pt(350, 300))
		d.Press("down", "down", "left", "ctrl+z", "enter")
		d.ExpectMasked(d.WaitForRequest(2).Image(), patternImage, testenv.NewPath(ringPoints, image.Pt(-100, -50), 1))
		waitForAnswer(d)
		escapeAndExpect(d, scope, 0)
	})
}

func TestCopy_AsksOnceAndPersistsAfterExit(t *testing.T) {
	runAtEachScale(t, func(d *testenv.Desktop, fixture pageFixture) {
		const settings = "# mine\nlanguage = \"en\"\n"
		d.WriteConfig(settings)
		scope := d.OpenOverlay()
		selectBox(d, menuArea)
		d.WaitForWidget("Copy")
		d.Press("ctrl+c")
		d.WaitForWidget("keeps off the clipboard")
		if paste(d) != "" {
			d.T.Error("it copied before it was allowed to")
		}
		d.Activate("Allow and copy")
		scope.ExpectExit(0)
		if got, expected := paste(d), "Kalte Suppe\tMittag\nWarmer Kuchen\tAbend"; got != expected {
			d.T.Errorf("pasted %q, expected %q", got, expected)
		}
		saved := d.Run("cat", d.Path(".config/scope/config.toml")) + "\n"
		if strings.Replace(saved, "allow_copy = true\n", "", 1) != settings {
			d.T.Errorf("the settings are now %q", saved)
		}

		d.T.Log("Ctrl+A takes the monitor, whose code is a secret")
		d.Move(image.Pt(20, 700))
		scope = d.OpenOverlay()
		d.Press("ctrl+a", "ctrl+shift+c")
		scope.ExpectExit(0)
		copied := testenv.Must(png.DecodeConfig(strings.NewReader(paste(d, "-t", "image/png"))))
		if copied.Width != fixture.Rect.Dx() || copied.Height != fixture.Rect.Dy() || paste(d, "-t", "x-kde-passwordManagerHint") != "secret" {
			d.T.Errorf("the picture is %dx%d, or is not marked", copied.Width, copied.Height)
		}

		shown := d.Screenshot()
		scope = d.OpenOverlay()
		d.Select(ringPoints...)
		d.Press("ctrl+shift+c")
		scope.ExpectExit(0)
		masked := testenv.Must(png.Decode(strings.NewReader(paste(d, "-t", "image/png"))))
		d.ExpectMasked(masked.(*image.NRGBA), shown, testenv.NewPath(ringPoints, image.Point{}, fixture.scale))
		d.ExpectNoConnection()
	})
}

func TestEntities_NeedNoAccount(t *testing.T) {
	fixture := newPageFixture(1)
	for name, start := range desktops {
		t.Run(name, func(t *testing.T) {
			d := start(testenv.NewSignedOut(t), fixture.NRGBA)
			d.WriteConfig("allow_copy = true")
			getOpenedURLs := installFakeBrowser(d)
			expected := ""
			for chip, address := range map[string]string{
				"Open example.org, https://example.org/table": "https://example.org/table",
				"Open info@example.org":                       "mailto:info@example.org",
				"Open +49 711":                                "tel:+497115550142",
			} {
				scope := d.OpenOverlay()
				selectBox(d, contactArea)
				if d.WaitForWidget(chip); getOpenedURLs() != expected {
					t.Errorf("%q opened by itself", getOpenedURLs())
				}
				d.Activate(chip)
				scope.ExpectExit(0) // which uncovers the browser
				expected += address + "\n"
				d.WaitUntil(address, func() bool { return getOpenedURLs() == expected })
			}

			scope := d.OpenOverlay()
			selectBox(d, codeArea)
			d.Press("ctrl+t")
			if d.WaitForWidget("Garden"); d.HasWidget("7731") || strings.Contains(d.Announcements(), "7731") {
				t.Error("the password shows")
			}
			d.Activate("Copy the password")
			d.WaitUntil("the copy", func() bool { return strings.Contains(d.Announcements(), "Copied") })
			escapeAndExpect(d, scope, 130)
			if paste(d) != "made-up-7731" || paste(d, "-t", "x-kde-passwordManagerHint") != "secret" {
				t.Errorf("pasted %q, or it is not marked", paste(d))
			}
			d.ExpectNoConnection()
		})
	}
}

func TestEntities_LinkWithSecretIsMarked(t *testing.T) {
	const link = "https://example.org/login?password=made-up-4821"
	d := startX11(testenv.New(t), newTextPage(link))
	d.WriteConfig("allow_copy = true")
	scope := d.OpenOverlay()
	selectPage(d)
	d.Activate("Copy the link")
	d.WaitUntil("the copy", func() bool { return strings.Contains(d.Announcements(), "Copied") })
	escapeAndExpect(d, scope, 130)
	if paste(d) != link || paste(d, "-t", "x-kde-passwordManagerHint") != "secret" {
		t.Errorf("pasted %q, or it is not marked", paste(d))
	}
}

func TestTextCommand_FromScreen(t *testing.T) {
	runAtEachScale(t, func(d *testenv.Desktop, fixture pageFixture) {
		read := func(selectRegion func(), args ...string) string {
			scope := d.Scope(append([]string{"text"}, args...)...).Launch()
			d.WaitForWidget("Draw around")
			if len(testenv.FindProcesses("codex")) > 0 {
				d.T.Error("Codex has been started")
			}
			selectRegion()
			return scope.ExpectExit(0)
		}
		if got := read(func() { d.Hold("shift", func() { d.Drag(proseArea.Min, proseArea.Max) }) }); got != strings.Join(prose, "\n")+"\n" {
			d.T.Errorf("printed %q", got)
		}
		d.Scope("standby").Launch()
		waitForStandby(d)
		if got := read(func() { click(d, fixture.getWordCenter("bark")) }, "--json"); !strings.Contains(got, `"text":"bark"`) {
			d.T.Errorf("on standby it printed %q", got)
		}
		scope := d.Scope("text").Launch()
		d.WaitForWidget("Draw around")
		escapeAndExpect(d, scope, 130)
		d.Scope("text", "--lasso", "0,0 9,0 9,9").ExpectExit(2, "needs an IMAGE")
		d.ExpectNoConnection()
	})
}

// The text is a real terminal's, in its own font.
func TestCopy_FromXterm(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(_ *testing.T, d *testenv.Desktop) {
		const code = "def total(items):\n    return sum(items)"
		d.WriteConfig("allow_copy = true")
		capture := []string{"-fa", "DejaVu Sans Mono", "-fs", "13", "-geometry", "50x10+100+200", "-e"}
		if getTerminalName(d) == "foot" {
			capture = []string{"--font", "DejaVu Sans Mono:size=13"}
		}
		d.Command(getTerminalName(d), append(capture, "sh", "-c", `printf '\033[?25l\n\n\n\n%s' "$0"; sleep 600`, code)...).Launch()
		var ocrResult struct {
			Words []struct {
				Text string
				Box  struct{ X, Y, Width, Height int }
			}
		}
		var getWordCenter image.Point
		d.WaitUntil("the terminal's text", func() bool {
			testenv.Check(json.Unmarshal([]byte(d.Scope("text", "--json", d.SavePNG("screen.png", d.Screenshot())).ExpectExit(0)), &ocrResult))
			for _, word := range ocrResult.Words {
				if word.Text == "return" {
					getWordCenter = image.Pt(word.Box.X+word.Box.Width/2, word.Box.Y+word.Box.Height/2)
				}
			}
			return getWordCenter != image.Point{}
		})
		expectCopy(d, code, func() {
			for range 3 {
				click(d, getWordCenter)
			}
		})
	})
}
