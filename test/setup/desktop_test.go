//go:build integration

package setup

import (
	"image"
	"strings"
	"testing"

	"scope/test/desktops"
	"scope/test/testenv"
)

var wallpaper = testenv.NewPatternImage(image.Pt(1024, 768))

// newSetupCommand returns an unstarted `scope setup` for the binary scope, and registers a cleanup that stops
// its detached standby process.
func newSetupCommand(env *testenv.Env, scope string, args ...string) *testenv.Process {
	env.T.Cleanup(func() { env.Command(scope, "setup", "--undo").WaitForExit() })
	return env.Command(scope, append([]string{"setup"}, args...)...)
}

// expectHotkeyOpens presses chord once. The desktop must already have grabbed it: sway does so
// as it reads its configuration, and KDE before it replies to `scope setup`.
func expectHotkeyOpens(d *testenv.Desktop, chord string) {
	d.T.Helper()
	d.Press(chord)
	d.WaitForOverlay()
	desktops.CloseWithEscape(d)
}

func TestSetup_StandbyStartsOnceAndStopsOnUndo(t *testing.T) {
	env := testenv.New(t)
	env.StartX11(wallpaper)
	for range 2 {
		newSetupCommand(env, testenv.Bin+"/scope").ExpectExit(0, "Scope can capture the screen", "Standby: Running")
		env.WaitUntil("one waiting overlay", func() bool { return len(testenv.FindProcesses("scope-overlay")) == 1 })
	}
	env.Scope("setup", "--undo").ExpectExit(0)
	env.ExpectNothingLeft()
	env.ExpectNoConnection()
}

func TestSetup_SwayAcceptsConfigLines(t *testing.T) {
	env := testenv.New(t)
	env.Setenv("XDG_CURRENT_DESKTOP=sway")
	output := newSetupCommand(env, copyScope(env, specialCharsDir)).ExpectExit(0)
	config := "set $HOME replaced\n" + strings.Join(desktops.ParseConfigLines(output), "")
	d := env.StartSway(config, testenv.Monitor{Image: wallpaper})
	env.WaitUntil("standby", func() bool { return len(testenv.FindProcesses("scope-overlay")) == 1 })
	expectHotkeyOpens(d, "super+shift+z")
}

func TestDesktopSetup_GNOMEHotkey(t *testing.T) {
	env := testenv.New(t)
	d := env.StartGNOME(wallpaper, 1)
	d.StartGNOMEMediaKeys()
	env.SetScreenPermission("yes")
	scope := copyScope(env, specialCharsDir)
	newSetupCommand(env, scope).ExpectExit(0, "Super+Shift+Z opens Scope", "Scope can capture the screen", "Standby: Running")
	d.WaitForHotkeyGrab()
	expectHotkeyOpens(d, "super+shift+z")

	env.Command(scope, "setup", "--undo").ExpectExit(0)
	env.ExpectNothingLeft()
}

func TestDesktopSetup_KDEHotkey(t *testing.T) {
	for name, dir := range map[string]string{"plain": "apps", "spaces": "Zoë's apps"} {
		t.Run(name, func(t *testing.T) {
			env := testenv.New(t)
			d := env.StartKDE(wallpaper) // with no portal, so only the desktop file lets the overlay capture
			scope := copyScope(env, dir)
			newSetupCommand(env, scope, "--hotkey", "Alt+F4").ExpectExit(1, "Alt+F4 is taken", "Close Window")
			newSetupCommand(env, scope).ExpectExit(0, "Super+Shift+Z opens Scope")
			expectHotkeyOpens(d, "super+shift+z")

			newSetupCommand(env, scope, "--hotkey", "Ctrl+Alt+F").ExpectExit(0, "Ctrl+Alt+F opens Scope")
			newSetupCommand(env, scope).ExpectExit(0, "Ctrl+Alt+F opens Scope")
			expectHotkeyOpens(d, "ctrl+alt+f")

			env.Command(scope, "setup", "--undo").ExpectExit(0)
			env.ExpectNothingLeft()
			var actions [][]string
			testenv.Check(env.ConnectBus().Object("org.kde.kglobalaccel", "/kglobalaccel").
				Call("org.kde.KGlobalAccel.allActionsForComponent", 0, []string{"scope-search.desktop", "", "", ""}).Store(&actions))
			if len(actions) > 0 {
				t.Errorf("KDE still has %v", actions)
			}
		})
	}
}
