//go:build integration

package gui

import (
	"image"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"scope/test/testenv"
)

// expectNoKeyLeaked checks that the background window received no key, and that it has the keyboard focus again.
func expectNoKeyLeaked(d *testenv.Desktop, received func() string) {
	d.T.Helper()
	before := received()
	d.WaitUntil("the other window to get the keyboard back", func() bool {
		d.Press("period")
		time.Sleep(20 * time.Millisecond)
		return received() != before
	})
	for _, key := range received() {
		if key != '.' {
			d.T.Fatalf("the window beneath received %q", received())
		}
	}
}

func TestKeyboard_NoLeakFromEntryMenu(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(_ *testing.T, d *testenv.Desktop) {
		received := d.OpenBackgroundWindow()
		scope := d.OpenOverlay()
		d.Select(ringPoints...)
		d.WaitForFocus("Question")
		d.Move(getCenter(d.WaitForWidget("Question").Bounds))
		d.Click(testenv.RightButton)
		d.Type("a")
		d.Press("menu", "b", "shift+f10", "c", "ctrl+period", "ctrl+;")
		d.Type(" ls")
		d.Press("enter")
		expectFirstQuestion(d, "abc ls")
		waitForAnswer(d)
		escapeAndExpect(d, scope, 0)
		expectNoKeyLeaked(d, received)
	})
}

func TestEscape_WhileWindowMaps(t *testing.T) {
	d := startX11(testenv.New(t), patternImage)
	received := d.OpenBackgroundWindow()
	for range 10 {
		watcher := d.ConnectX11()
		testenv.Check(xproto.ChangeWindowAttributesChecked(watcher.Conn, watcher.Root, xproto.CwEventMask, []uint32{xproto.EventMaskSubstructureNotify}).Check())
		scope := d.Scope().Launch()
		for mapped := false; !mapped; {
			event, _ := watcher.WaitForEvent()
			_, mapped = event.(xproto.MapNotifyEvent)
		}
		escapeAndExpect(d, scope, 130)
	}
	expectNoKeyLeaked(d, received)
}

func TestKeyboard_NoLeakBetweenOverlayAndCard(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		received := d.OpenBackgroundWindow()
		for _, pause := range []time.Duration{0, 20, 50, 100, 200} {
			pause *= time.Millisecond
			t.Log("after Ctrl+N, ", pause)
			scope := askAboutRing(d, "")
			waitForAnswer(d)
			d.Press("ctrl+n", "x")
			time.Sleep(pause)
			d.Press("y", "ctrl+z")
			escapeAndExpect(d, scope, 130)

			t.Log("after Enter, ", pause)
			release := d.OpenAI.BlockAnswers()
			scope = askAboutRing(d, "")
			time.Sleep(pause)
			d.Press("x")
			escapeAndExpect(d, scope, 130)
			release()
		}
		expectNoKeyLeaked(d, received)
	})
}

// GTK handles keys before it paints. They are few, as sway drops a client that falls far behind.
func TestKeyboard_NoLeakBeforeNextOverlayPaints(t *testing.T) {
	d := startSway(testenv.New(t), patternImage)
	received := d.OpenBackgroundWindow()
	for _, pause := range []time.Duration{60, 100, 140} {
		scope := askAboutRing(d, "")
		waitForAnswer(d)
		d.Press("ctrl+n")
		time.Sleep(pause * time.Millisecond)
		for range 20 {
			d.Press("ctrl+a", "f1", "x")
			time.Sleep(3 * time.Millisecond)
		}
		for range 30 {
			d.Press("x")
			time.Sleep(5 * time.Millisecond)
		}
		d.Press("escape")
		scope.WaitForExit()
	}
	expectNoKeyLeaked(d, received)
}

// pauseProcess stops a process for longer than Scope's timeout, while the user types.
func pauseProcess(d *testenv.Desktop, pid int) {
	testenv.Check(syscall.Kill(pid, syscall.SIGSTOP))
	for range 20 {
		time.Sleep(100 * time.Millisecond)
		d.Press("x")
	}
	testenv.Check(syscall.Kill(pid, syscall.SIGCONT))
	for range 50 {
		time.Sleep(time.Millisecond)
		d.Press("x")
	}
}

func TestKeyboard_NoLeakWithSlowWindowManager(t *testing.T) {
	d := startX11(testenv.New(t), patternImage)
	received := d.OpenBackgroundWindow()
	scope := d.OpenOverlay()
	d.Select(ringPoints...)
	d.WaitForFocus("Question")
	d.Move(patternImage.Rect.Max.Sub(image.Pt(20, 10))) // with no manager, keys go to the window under the pointer
	manager := testenv.FindProcesses("openbox")[0]
	testenv.Check(syscall.Kill(manager, syscall.SIGSTOP))
	d.Press("enter")
	d.WaitForRequest(1)
	d.Drag(image.Pt(700, 100), image.Pt(900, 100), image.Pt(800, 300), patternImage.Rect.Max.Sub(image.Pt(20, 10))) // too late to select
	pauseProcess(d, manager)
	waitForAnswer(d)
	escapeAndExpect(d, scope, 0)
	expectNoKeyLeaked(d, received)
}

func TestCard_OnOtherWorkspaceReleasesScreen(t *testing.T) {
	env := testenv.New(t)
	env.WriteFile(".config/openbox/rc.xml", `<openbox_config xmlns="http://openbox.org/3.4/rc"><applications>
		<application title="Scope"><desktop>2</desktop><focus>no</focus></application></applications></openbox_config>`)
	d := startX11(env, patternImage)
	askAboutRing(d, "")
	d.WaitForRequest(1)
	d.Move(image.Point{})
	d.WaitUntil("the bare wallpaper", func() bool { return testenv.DiffBounds(patternImage, d.Screenshot()).Empty() })
}

func TestKeyboard_NoLeakWhenCardPaintsLate(t *testing.T) {
	d := startSway(testenv.New(t), patternImage)
	received := d.OpenBackgroundWindow()
	d.Setenv("WAYLAND_DEBUG=client")
	scope := d.OpenOverlay()
	d.Select(ringPoints...)
	d.WaitForFocus("Question")
	surfaces := func() int { return strings.Count(scope.Err.String(), "create_surface") }
	before := surfaces()
	d.Press("enter")
	d.WaitUntil("the card's surface", func() bool { return surfaces() > before })
	pauseProcess(d, scope.Process.Pid)
	waitForAnswer(d)
	d.Press("escape")
	scope.ExpectExit(0)
	expectNoKeyLeaked(d, received)
}

func TestKeyboard_TypingAfterLargeSelection(t *testing.T) {
	large := testenv.NewPatternImage(image.Pt(3840, 2160))
	runOnEachDesktop(t, large, func(_ *testing.T, d *testenv.Desktop) {
		scope := d.OpenOverlay()
		d.Hold("shift", func() { d.Drag(image.Pt(10, 10), image.Pt(3830, 2150)) })
		d.Press("h", "i", "enter")
		expectFirstQuestion(d, "hi")
		waitForAnswer(d)
		escapeAndExpect(d, scope, 0)
	})
}

func TestEscape_AfterUndo(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(_ *testing.T, d *testenv.Desktop) {
		scope := d.OpenOverlay()
		d.Select(ringPoints...)
		d.Hold("ctrl", func() { d.Drag(image.Pt(700, 100), image.Pt(800, 100), image.Pt(750, 200)) })
		d.Press("ctrl+z")
		escapeAndExpect(d, scope, 130)
	})
}

// pressKeysWithoutSending presses random keys of which none is a send control. It
// presses Enter and Space only at a prompt, where it may hold them or press Enter twice.
func pressKeysWithoutSending(d *testenv.Desktop, random *rand.Rand) {
	d.T.Helper()
	keys := []string{"y", "n", "tab", "shift+tab", "menu", "backspace", "left", "down", "ctrl+t", "ctrl+r", "ctrl+period"}
	pressRandomKeys := func(keys []string) {
		for range random.IntN(6) {
			d.Press(keys[random.IntN(len(keys))])
		}
	}
	d.Select(ringPoints...)
	for range 4 {
		pressRandomKeys(keys)
		prompt := "Dismiss"
		if random.IntN(2) == 0 {
			d.Press("ctrl+c") // the pattern has no text, which a notice reports
			d.WaitForWidget(prompt)
		} else {
			prompt = "Not now"
			d.Press("ctrl+shift+c")
			d.WaitForWidget(prompt)
			d.Press("tab") // "Allow and copy" would end the session
			pressRandomKeys([]string{"y", "n", "backspace", "f1", "f2", "ctrl+r"})
		}
		switch key := []string{"enter", "space", "escape"}[random.IntN(3)]; {
		case random.IntN(3) == 0:
			holdKey(d, key)
		case key == "enter":
			d.Press(key, key)
		default:
			d.Press(key)
		}
		d.WaitUntil("the prompt to close", func() bool { return !d.HasWidget(prompt) })
		d.WaitForFocus("Question")
	}
}

// The keys exclude those that end a session by design: Escape, Open Agent and Copy.
func TestKeyboard_RandomInputLeaksNoKeyOrRequest(t *testing.T) {
	keys := []string{
		"a", "l", "s", "space", "enter", "enter", "tab", "shift+tab", "menu", "shift+f10", "backspace", "left", "shift+right", "up", "down",
		"ctrl+z", "ctrl+n", "ctrl+t", "ctrl+r", "ctrl+a", "ctrl+period", "ctrl+;", "f1", "f2", "pagedown",
	}
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		d.WriteConfig(`terminal = "false --"`)
		installFakeBrowser(d)
		received := d.OpenBackgroundWindow()
		for seed := range uint64(3) {
			t.Log("with no send control, seed ", seed)
			scope := d.OpenOverlay()
			pressKeysWithoutSending(d, rand.New(rand.NewPCG(seed, 1)))
			expectNothingSent(d)
			escapeAndExpect(d, scope, 130)
		}
		for seed := range uint64(6) {
			t.Log("seed ", seed)
			random := rand.New(rand.NewPCG(seed, 16))
			point := func() image.Point { return image.Pt(random.IntN(1000), random.IntN(700)) }
			scope := d.OpenOverlay()
			// A click outside the card moves the focus to another window, so the pointer stays still once a key may have sent.
			for range 12 {
				switch random.IntN(4) {
				case 0:
					d.Move(point())
					d.Click(testenv.RightButton)
				case 1:
					d.Move(point())
					d.Click(testenv.MiddleButton)
				default:
					d.Drag(point(), point(), point())
				}
				d.Press([]string{"a", "menu", "shift+f10", "ctrl+z", "ctrl+period"}[random.IntN(5)])
			}
			for range 60 {
				key := keys[random.IntN(len(keys))]
				if key == "enter" || key == "space" {
					d.Press("x") // returns to the question box, as a focused button may be Close
				}
				d.Press(key)
				time.Sleep(time.Duration(random.IntN(30)) * time.Millisecond)
			}
			if !scope.Running() {
				t.Fatal("the session ended before Escape: ", scope.Err.String())
			}
			if d.HasWidget("Dismiss") {
				dismissPrompt(d, "Dismiss")
			}
			d.Press("escape")
			d.WaitUntil("Escape to end the session", func() bool { return !scope.Running() || received() != "" })
			if received() != "" {
				t.Fatalf("the window beneath received %q", received())
			}
			if status := scope.WaitForExit(); (status != 0 && status != 130) || scope.Err.String() != "" {
				t.Fatalf("the overlay ended with %d: %s", status, scope.Err.String())
			}
		}
		expectNoKeyLeaked(d, received)
	})
}
