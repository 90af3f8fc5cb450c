//go:build integration

package desktops

import (
	"image"
	"testing"

	"scope/test/testenv"
)

func TestScenario_KDE(t *testing.T) {
	d := testenv.New(t).StartKDE(pattern)
	NewSetupCommand(d.Env).ExpectExit(0, "Super+Shift+Z opens Scope", "Scope can capture the screen")
	d.Scope("preflight").ExpectExit(0, "KWin ScreenShot2")
	RunScenario(d)
	ExpectNoKWinEffect(d, "scale")
}

func TestScenario_KDEOnX11(t *testing.T) {
	d := testenv.New(t).StartKDEOnX11(pattern)
	NewSetupCommand(d.Env).ExpectExit(0, "Super+Shift+Z opens Scope")
	RunScenario(d)
	ExpectNoKWinEffect(d, "scale", "fade", "fading")
}

func TestOverlay_NoFadeOutOnKWin5(t *testing.T) {
	env := testenv.New(t)
	env.WriteFile(".config/kdeglobals", "[KDE]\nAnimationDurationFactor=10\n") // a fade out of six seconds
	d := env.StartKDE(pattern, testenv.Bin+"/scope-overlay")
	d.Move(image.Pt(40, 400))
	scope := d.OpenOverlay()
	d.WaitUntil("the overlay to show", func() bool { return !testenv.DiffBounds(pattern, d.Screenshot()).Empty() })
	d.Press("escape")
	scope.ExpectExit(130)
	if residue := testenv.DiffBounds(pattern, d.Screenshot()); !residue.Empty() {
		t.Errorf("after Escape the screen differs in %v", residue)
	}

	t.Log("the capture after Ctrl+N is also clean when the card has just replaced the overlay")
	d.OpenOverlay()
	searchLasso(d, d.Monitors[0])
	d.Move(image.Pt(40, 400))
	d.WaitForFocus("Follow-up question")
	d.Press("ctrl+n")
	d.WaitForOverlay()
	searchLasso(d, d.Monitors[0])
	CloseWithEscape(d)
}

// With no graphics device KWin 6 cannot capture. test/vm gives it one.
func TestSetup_BindsHotkeyOnCurrentKWin(t *testing.T) {
	testenv.InTestingRoot(t, func() {
		d := testenv.New(t).StartKWinWithoutWallpaper(pattern, 1)
		d.OpenBackgroundWindow() // KWin reloads its desktop file cache when a client connects, and then throttles reloads
		NewSetupCommand(d.Env).ExpectExit(1, "Super+Shift+Z opens Scope", "KWin refused the capture")

		t.Log("--image needs no capture, and verifies that the overlay and the card get the keyboard focus")
		readLeakedKeys := d.OpenBackgroundWindow()
		d.OpenOverlay("--image", d.SavePNG("image.png", pattern))
		searchLasso(d, d.Monitors[0])
		sendFollowUp(d, 2, "Why?")
		CloseWithEscape(d)
		ExpectNoKey(d, readLeakedKeys)
	})
}
