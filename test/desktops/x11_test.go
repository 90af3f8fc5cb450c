//go:build integration

package desktops

import (
	"image"
	"os"
	"strings"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/jezek/xgb/xproto"

	"scope/test/testenv"
)

func TestScenario_CurrentCinnamon(t *testing.T) {
	testenv.InTestingRoot(t, func() {
		d := testenv.New(t).StartCinnamon(pattern)
		d.Scope("setup", "--hotkey", "Super+D").ExpectExit(1, "is taken", "show-desktop")
		NewSetupCommand(d.Env).ExpectExit(0, "Super+Shift+Z opens Scope")
		RunScenario(d)

		d.Scope("setup", "--undo").ExpectExit(0)
		d.Command("gsettings", "get", "org.cinnamon.desktop.keybindings", "custom-list").ExpectExit(0, "[]")
	})
}

// startI3 starts i3 with the lines that `scope setup` prints.
func startI3(t *testing.T) *testenv.Desktop {
	env := testenv.New(t)
	env.Setenv("XDG_CURRENT_DESKTOP=i3")
	lines := ParseConfigLines(NewSetupCommand(env).ExpectExit(0))
	const config = "# i3 config file (v4)\nfont pango:monospace 8\nfor_window [instance=background-window] floating enable\n"
	return env.StartX11With(pattern, "i3", "-c", env.WriteFile("i3.conf", config+strings.Join(lines, "")))
}

func TestScenario_I3(t *testing.T) { RunScenario(startI3(t)) }

func TestCard_AboveFullscreenWindowOnI3(t *testing.T) {
	d := startI3(t)
	readLeakedKeys := d.OpenBackgroundWindow()
	d.Run("i3-msg", "fullscreen", "enable")
	var fullscreenImage *image.NRGBA
	d.WaitUntil("the window to fill the screen", func() bool {
		fullscreenImage = d.Screenshot()
		background := imaging.Crop(fullscreenImage, fullscreenImage.Rect.Inset(1)) // within xterm's border
		cursor := testenv.DiffBounds(background, testenv.NewUniformImage(background))
		return !cursor.Empty() && cursor.In(image.Rect(0, 0, 30, 30))
	})

	PressHotkey(d)
	searchLasso(d, testenv.Monitor{Image: fullscreenImage, Scale: 1})
	sendFollowUp(d, 2, "Why?")
	d.WaitUntil("the card to show", func() bool { return testenv.DiffBounds(fullscreenImage, d.Screenshot()).Dx() > 300 })
	CloseWithEscape(d)
	ExpectNoKey(d, readLeakedKeys)
	d.WaitUntil("the window to be restored", func() bool { return testenv.DiffBounds(fullscreenImage, d.Screenshot()).Empty() })
}

func TestCard_NotCapturedWithPicomFading(t *testing.T) {
	d := testenv.New(t).StartX11(pattern)
	d.Command("picom", "--config", os.DevNull, "--backend", "xrender", "--shadow", "--fading", "--fade-in-step", "0.1", "--fade-out-step", "0.01").Launch() // fades out over one second
	x := d.ConnectX11()
	d.WaitUntil("picom", func() bool {
		return xproto.WindowNone != testenv.Must(xproto.GetSelectionOwner(x.Conn, x.Atom("_NET_WM_CM_S0")).Reply()).Owner
	})
	d.WriteFile(".config/openbox/rc.xml", `<openbox_config xmlns="http://openbox.org/3.4/rc"><keyboard>
		<keybind key="W-S-z"><action name="Execute"><command>`+testenv.Bin+`/scope</command></action></keybind></keyboard></openbox_config>`)
	d.Run("openbox", "--reconfigure")
	ExpectCleanReselection(d)
}
