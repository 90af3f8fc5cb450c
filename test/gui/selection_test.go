//go:build integration

package gui

import (
	"image"
	"image/color"
	"os"
	"strings"
	"testing"

	"scope/test/testenv"
)

func TestLasso_SendsExactPixels(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		scope := askAboutRing(d, "")
		expectRing(d, 1)
		if !strings.Contains(d.WaitForRequest(1).Body, "What is this?") {
			t.Error("an empty question was not sent as the default one")
		}
		waitForAnswer(d)
		escapeAndExpect(d, scope, 0)
		d.ExpectNothingLeft()
	})
}

func TestOverlay_SendsNothingBeforeEnter(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		scope := d.OpenOverlay()
		d.Press("enter") // with nothing selected
		d.Select(ringPoints...)
		d.Type("not sent")
		d.Press("ctrl+t")
		d.WaitForWidget("No text was found")
		d.WaitUntil("a Codex that waits, and could use its tunnel", func() bool { return len(testenv.FindProcesses("codex")) == 1 })
		for _, path := range d.ListTempFiles() {
			if strings.HasSuffix(path, ".png") {
				t.Errorf("%s was written before Enter", path)
			}
		}
		escapeAndExpect(d, scope, 130)
		d.ExpectNoConnection()
		d.ExpectNothingLeft()
	})
}

func TestSelection_Tools(t *testing.T) {
	first, second, hole := image.Rect(300, 200, 500, 300), image.Rect(700, 120, 760, 180), image.Rect(320, 220, 360, 260)
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		box := func(heldKeys string, r image.Rectangle) {
			d.Hold(heldKeys, func() { d.Select(r.Min, getCenter(r), r.Max) })
		}
		sent := 0
		send := func() *image.NRGBA {
			d.WaitForFocus("Question")
			d.Press("enter")
			sent++
			waitForAnswer(d)
			d.Move(image.Pt(1279, 799))
			d.Press("ctrl+n")
			d.WaitForOverlay()
			return d.WaitForRequest(sent).Image()
		}
		d.Move(image.Pt(1279, 799))
		scope := d.OpenOverlay()

		t.Log("drawing again replaces, and a stray click changes nothing")
		d.Select(image.Pt(900, 100), image.Pt(1000, 100), image.Pt(950, 200))
		box("shift", first)
		d.Drag(image.Pt(900, 700), image.Pt(902, 701))
		send()
		expectBox(d, sent, patternImage, first)

		t.Log("add, cut and undo; the bright area is what is sent")
		box("shift", first)
		box("ctrl+shift", second)
		box("alt+shift", hole)
		box("ctrl+shift", image.Rect(100, 100, 150, 150))
		d.Press("ctrl+z")
		d.Move(image.Pt(1279, 799))
		bounds := first.Union(second)
		selected := func(p image.Point) bool { return (p.In(first) || p.In(second)) && !p.In(hole) }
		matches := func(at func(image.Point) bool) bool {
			for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
				for x := bounds.Min.X; x < bounds.Max.X; x++ {
					if p := image.Pt(x, y); at(p) != selected(p) {
						return false
					}
				}
			}
			return true
		}
		d.WaitUntil("just the selection to be bright", func() bool {
			screenshot := d.Screenshot()
			return screenshot.At(120, 120) != patternImage.At(120, 120) && matches(func(p image.Point) bool { return screenshot.At(p.X, p.Y) == patternImage.At(p.X, p.Y) })
		})
		got := send()
		if got.Rect.Size() != bounds.Size() || !matches(func(p image.Point) bool {
			return got.NRGBAAt(p.X-bounds.Min.X, p.Y-bounds.Min.Y) != color.NRGBA{}
		}) {
			t.Errorf("the %v that was sent is not the bright area", got.Rect.Size())
		}

		t.Log("an underline takes the strip above it")
		d.Select(image.Pt(300, 400), image.Pt(400, 402), image.Pt(500, 400))
		send()
		expectBox(d, sent, patternImage, image.Rect(293, 378, 507, 409))

		t.Log("the keyboard alone")
		d.Press("right", "right", "up", "shift+down", "ctrl+shift+left", "enter")
		send()
		expectBox(d, sent, patternImage, image.Rect(500, 280, 819, 500))
		escapeAndExpect(d, scope, 130)
	})
}

func TestOverlay_SendOnRelease(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		d.WriteConfig("\ufeffsend_on_release = true\r\n")
		scope := d.OpenOverlay()
		click(d, image.Pt(50, 500))
		d.Drag(ringPoints...)
		waitForAnswer(d)
		expectRing(d, 1)
		if n := len(d.OpenAI.Traffic().Requests); n != 1 {
			t.Errorf("%d searches ran, so the stray click sent something", n)
		}
		escapeAndExpect(d, scope, 0)
	})
}

func TestOverlay_ImageFile(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(_ *testing.T, d *testenv.Desktop) {
		d.Scope("--image", d.WriteFile("broken.png", "\x89PNG\r\n\x1a\n")).ExpectExit(2, "cut short")
		d.Scope("--image", "").ExpectExit(2, "check the path")

		large := testenv.NewPatternImage(image.Pt(2560, 1200)) // shown at half its size, 100 from the top
		scope := d.OpenOverlay("--image", d.SavePNG("large.png", large))
		d.Select(ringPoints...)
		d.Press("enter")
		d.ExpectMasked(d.WaitForRequest(1).Image(), large, testenv.NewPath(ringPoints, image.Pt(0, 100), 2))
		waitForAnswer(d)
		escapeAndExpect(d, scope, 0)
	})
}

func TestHotkey_SecondPress(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		var presses []*testenv.Process
		for range 10 {
			presses = append(presses, d.Scope().Launch())
		}
		var first *testenv.Process
		d.WaitUntil("all but one to give way", func() bool {
			running := 0
			for _, p := range presses {
				if p.Running() {
					running, first = running+1, p
				}
			}
			return running == 1
		})
		d.WaitForOverlay()
		d.Select(ringPoints...)
		d.Press("enter")
		waitForAnswer(d)

		t.Log("a card stays through a later session")
		escapeAndExpect(d, d.OpenOverlay(), 130)
		if !first.Running() || !d.HasWidget("scripted gradient") {
			t.Error("the earlier card has gone")
		}
	})
}

func TestHotkey_OpensOverlay(t *testing.T) {
	run := func(d *testenv.Desktop) {
		d.Hold("super+a", d.WaitForOverlay) // still held when the overlay opens
		d.Select(ringPoints...)
		d.WaitForFocus("Question")
		d.Press("escape")
		d.ExpectNothingLeft()
	}
	t.Run("x11", func(t *testing.T) {
		env := testenv.New(t)
		env.Setenv("AT_SPI_BUS_ADDRESS=" + env.Getenv("DBUS_SESSION_BUS_ADDRESS"))
		env.WriteFile(".config/openbox/rc.xml", `<openbox_config xmlns="http://openbox.org/3.4/rc"><keyboard><keybind key="W-a">`+
			`<action name="Execute"><command>`+testenv.Bin+`/scope</command></action></keybind></keyboard></openbox_config>`)
		run(env.StartX11(patternImage))
	})
	t.Run("sway", func(t *testing.T) {
		run(testenv.New(t).StartSway("bindsym --no-repeat Mod4+a exec "+testenv.Bin+"/scope", testenv.Monitor{Image: patternImage}))
	})
}

func TestOverlay_InterruptWhileReadingStdin(t *testing.T) {
	d := startX11(testenv.New(t), patternImage)
	scope := d.Scope("--image", "-")
	pipe := testenv.Must(scope.StdinPipe())
	scope.Launch()
	testenv.Must(pipe.Write(make([]byte, 2<<20))) // more than a pipe holds, so Scope is reading
	testenv.Check(scope.Process.Signal(os.Interrupt))
	scope.ExpectExit(130)
}
