//go:build integration

package desktops

import (
	"image"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"scope/test/testenv"
)

// startSway starts sway with config and the lines that `scope setup` prints.
func startSway(t *testing.T, config string, monitors ...testenv.Monitor) *testenv.Desktop {
	env := testenv.New(t)
	env.Setenv("XDG_CURRENT_DESKTOP=sway")
	lines := ParseConfigLines(NewSetupCommand(env).ExpectExit(0))
	return env.StartSway(config+"\n"+strings.Join(lines, ""), monitors...)
}

func TestScenario_CurrentSway(t *testing.T) {
	testenv.InTestingRoot(t, func() {
		d := startSway(t, "output HEADLESS-1 render_bit_depth 10",
			testenv.Monitor{Image: pattern, Scale: 1},
			testenv.Monitor{Image: testenv.NewPatternImage(image.Pt(1200, 1500)), Scale: 1.5, Origin: image.Pt(1280, 0), Transform: "90"},
			testenv.Monitor{Image: testenv.NewPatternImage(image.Pt(1400, 1600)), Scale: 2, Origin: image.Pt(-700, -100), Transform: "flipped-270"},
		)
		d.Scope("preflight").ExpectExit(0, "ext-image-copy-capture")
		RunScenario(d)

		t.Log("a monitor is unplugged")
		scope := d.OpenOverlay()
		d.Run("swaymsg", "output", "HEADLESS-2", "unplug")
		scope.ExpectExit(130)
	})
}

func TestScenario_CurrentLabwc(t *testing.T) {
	testenv.InTestingRoot(t, func() {
		d := testenv.New(t).StartLabwc(pattern, 1, 1.25)
		keybind := ParseConfigLines(NewSetupCommand(d.Env).ExpectExit(0, "rc.xml"))[0]
		d.WriteFile(".config/labwc/rc.xml", "<labwc_config><keyboard><default />"+keybind+"</keyboard></labwc_config>")
		testenv.Check(d.Server.Process.Signal(syscall.SIGHUP)) // as --reconfigure does
		RunScenario(d)
	})
}

func TestCard_KeepsFocusUntilClickOutsideOnCurrentSway(t *testing.T) {
	testenv.InTestingRoot(t, func() {
		d := startSway(t, "", testenv.Monitor{Image: pattern, Scale: 1})
		received := d.OpenBackgroundWindow()
		PressHotkey(d)
		searchLasso(d, d.Monitors[0])

		t.Log("another layer surface opens and closes, as a notification does")
		layer := d.Command("swaynag", "--message", "Hello").Launch()
		d.WaitUntil("the layer", func() bool { return d.Screenshot().At(5, 5) != pattern.At(5, 5) })
		layer.Stop()
		d.WaitUntil("the layer to close", func() bool { return d.Screenshot().At(5, 5) == pattern.At(5, 5) })
		sendFollowUp(d, 2, "Why?")
		ExpectNoKey(d, received)

		t.Log("a click on the background window")
		d.Drag(image.Pt(1100, 740))
		d.WaitUntil("the background window to get a key", func() bool {
			d.Press("period")
			return received() != ""
		})

		t.Log("the pointer returns to the card")
		rest := image.Rect(0, 0, 1280, 700)
		card := testenv.DiffBounds(pattern.SubImage(rest).(*image.NRGBA), d.Screenshot())
		d.Move(card.Min.Add(card.Max).Div(2))
		sendFollowUp(d, 3, "And then?")
		CloseWithEscape(d)
	})
}

// A busy Hyprland can send a new surface's configure event after gtk-layer-shell's timeout.
func TestLayerSurface_ShownAfterConfigureTimeout(t *testing.T) {
	testenv.InTestingRoot(t, func() {
		d := testenv.New(t).StartLabwc(pattern, 1)
		readLeakedKeys := d.OpenBackgroundWindow()
		d.IgnoreEveryOtherLayer()
		scope := d.OpenOverlay()
		searchLasso(d, d.Monitors[0])
		sendFollowUp(d, 2, "Why?")
		CloseWithEscape(d)
		scope.ExpectExit(0, "Timed out waiting for initial .configure")
		ExpectNoKey(d, readLeakedKeys)
	})
}

// niri cannot run in the test environment. It gives the keyboard focus only to an exclusive surface on the
// active monitor (see update_keyboard_focus in its src/niri.rs), so this test checks Scope's requests on sway.
func TestOverlay_ExclusiveKeyboardOnEveryMonitor(t *testing.T) {
	d := testenv.New(t).StartSway("", testenv.Monitor{Image: pattern}, testenv.Monitor{Image: pattern, Origin: image.Pt(1280, 0)})
	readLeakedKeys := d.OpenBackgroundWindow()
	d.Setenv("WAYLAND_DEBUG=client")
	scope := d.OpenOverlay()
	for _, m := range d.Monitors {
		d.Move(translateLasso(m)[0])
	}
	CloseWithEscape(d)
	scope.ExpectExit(130)
	ExpectNoKey(d, readLeakedKeys)

	exclusive := map[string]bool{}
	for _, request := range regexp.MustCompile(`(\d+)\.set_keyboard_interactivity\((\d)\)`).FindAllStringSubmatch(scope.Err.String(), -1) {
		surface, mode := request[1], request[2]
		if mode != "1" {
			t.Errorf("surface %s took the keyboard in mode %s", surface, mode)
		}
		exclusive[surface] = true
	}
	if len(exclusive) != len(d.Monitors) {
		t.Errorf("%d surfaces asked for the keyboard, expected one for each monitor", len(exclusive))
	}
}
