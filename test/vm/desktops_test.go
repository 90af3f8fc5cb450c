//go:build integration

package vm

import (
	"image"
	"image/color"
	"strings"
	"testing"
	"time"

	"scope/test/desktops"
	"scope/test/testenv"
)

var pattern = testenv.NewPatternImage(image.Pt(1280, 800))

func TestScenario_CurrentKWin(t *testing.T) {
	runInVM(t, "vgem", func() {
		d := testenv.New(t).StartScaledKDE(pattern, 1, 1.25)
		desktops.NewSetupCommand(d.Env).ExpectExit(0, "Super+Shift+Z opens Scope", "Scope can capture the screen")
		desktops.RunScenario(d)
		desktops.ExpectNoKWinEffect(d, "scale", "fade", "fading")
	})
}

// getHyprlandConfigLines returns the lines that `scope setup` prints when Hyprland's configuration is in file.
func getHyprlandConfigLines(env *testenv.Env, file string) string {
	env.Setenv("XDG_CURRENT_DESKTOP=Hyprland")
	env.WriteFile(".config/hypr/"+file, "")
	return strings.Join(desktops.ParseConfigLines(desktops.NewSetupCommand(env).ExpectExit(0, file)), "")
}

func TestScenario_Hyprland(t *testing.T) {
	runInVM(t, "virtio-gpu", func() {
		env := testenv.New(t)
		lines := getHyprlandConfigLines(env, "hyprland.lua")
		d := env.StartHyprland(lines, pattern, 1, 1.25)
		desktops.RunScenario(d)
		expectNoFade(d)
	})
}

// expectNoFade sets a ten-second fade-in for layers, and fails the test if a corner pixel of the overlay fades
// in.
func expectNoFade(d *testenv.Desktop) {
	d.T.Helper()
	d.Command("hyprctl", "--instance", "0", "eval", `hl.animation({ leaf = "fadeLayersIn", enabled = true, speed = 100, bezier = "linear" })`).ExpectExit(0, "ok")
	readCornerPixel := func() color.NRGBA { return d.CaptureWithGrim(0).NRGBAAt(1200, 700) }
	detectFade := func(open func()) bool {
		desktops.WaitForWallpaper(d)
		before := readCornerPixel()
		open()
		var first color.NRGBA
		d.WaitUntil("the layer", func() bool {
			first = readCornerPixel()
			return first != before
		})
		time.Sleep(2 * time.Second) // no signal marks the absence of a fade, so sample a fifth of its duration
		return readCornerPixel() != first
	}
	if detectFade(func() { d.Press("super+shift+z") }) {
		d.T.Error("the frozen frame fades in")
	}
	desktops.CloseWithEscape(d)
	if !detectFade(func() { d.Command("swaybg", "--color", "#ffffff").Launch() }) {
		d.T.Error("the control case failed: another layer does not fade in")
	}
}

func TestSetup_HyprlandAcceptsConfigLines(t *testing.T) {
	testenv.InTestingRoot(t, func() {
		for _, file := range []string{"hyprland.lua", "hyprland.conf"} {
			env := testenv.NewSignedOut(t)
			config := env.WriteFile(file, getHyprlandConfigLines(env, file))
			env.Command("Hyprland", "--verify-config", "--config", config).ExpectExit(0, "config ok")
		}
	})
}
