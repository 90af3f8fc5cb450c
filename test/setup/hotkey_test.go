//go:build integration

package setup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"scope/test/testenv"
)

const (
	mediaKeysSchema = "org.gnome.settings-daemon.plugins.media-keys"
	shortcutsPath   = "/org/gnome/settings-daemon/plugins/media-keys/custom-keybindings/"
)

func formatShortcutSchema(name string) string {
	return mediaKeysSchema + ".custom-keybinding:" + shortcutsPath + name + "/"
}

// registerSystemService makes the installed D-Bus service name activatable on the test's bus.
func registerSystemService(env *testenv.Env, name string) {
	_, rest, _ := strings.Cut(string(testenv.Must(os.ReadFile(filepath.Join("/usr/share/dbus-1/services", name+".service")))), "\nExec=")
	command, _, _ := strings.Cut(rest, "\n")
	env.RegisterActivatable(name, command)
}

func TestSetup_GNOMEKeepsShortcutsAndReportsConflict(t *testing.T) {
	env := testenv.NewSignedOut(t)
	env.Setenv("XDG_CURRENT_DESKTOP=ubuntu:GNOME")
	registerSystemService(env, "ca.desrt.dconf")
	env.Run("gsettings", "set", mediaKeysSchema, "custom-keybindings", "['"+shortcutsPath+"custom0/']")
	env.Run("gsettings", "set", formatShortcutSchema("custom0"), "name", "Zoë's notes")
	env.Run("gsettings", "set", formatShortcutSchema("custom0"), "binding", "<Shift><Mod4>z")
	readState := func() string {
		return env.Run("gsettings", "get", mediaKeysSchema, "custom-keybindings") +
			env.Run("gsettings", "list-recursively", formatShortcutSchema("custom0")) + env.Run("gsettings", "list-recursively", formatShortcutSchema("scope"))
	}
	before := readState()

	env.Scope("setup").ExpectExit(1, "Super+Shift+Z is taken", "Zoë's notes", "--hotkey", "Standby: Starts")
	env.Scope("setup", "--hotkey", "Super+L").ExpectExit(1, "Super+L is taken", "screensaver")
	expectEqual(env, "after a conflict", readState(), before)

	env.Scope("setup", "--hotkey", "ctrl+alt+k").ExpectExit(0, "Ctrl+Alt+K opens Scope")
	afterFirstRun := readState()
	for _, expected := range []string{"['" + shortcutsPath + "custom0/', '" + shortcutsPath + "scope/']", "'<Primary><Alt>k'", "command '" + testenv.Bin + "/scope'"} {
		if !strings.Contains(afterFirstRun, expected) {
			t.Errorf("the settings lack %s:\n%s", expected, afterFirstRun)
		}
	}
	env.Scope("setup").ExpectExit(0, "Ctrl+Alt+K opens Scope")
	expectEqual(env, "after a second run", readState(), afterFirstRun)

	for range 2 {
		env.Scope("setup", "--undo").ExpectExit(0)
		expectEqual(env, "after --undo", readState(), before)
	}
}

func TestSetup_GNOMEReportsUnwritableSettings(t *testing.T) {
	env := testenv.NewSignedOut(t)
	env.Setenv("XDG_CURRENT_DESKTOP=GNOME")
	env.Scope("setup").ExpectExit(1, "cannot change GNOME's shortcuts")
}

func TestSetup_XFCEKeepsShortcutsAndReportsConflict(t *testing.T) {
	env := testenv.NewSignedOut(t)
	env.Setenv("XDG_CURRENT_DESKTOP=XFCE")
	registerSystemService(env, "org.xfce.Xfconf")
	query := func(args ...string) string {
		return env.Run("xfconf-query", append([]string{"-c", "xfce4-keyboard-shortcuts"}, args...)...)
	}
	for property, action := range map[string]string{
		"/commands/custom/<Shift><Super>n": "mousepad --new", "/commands/custom/<Super>F2": "scope --delay 3", "/xfwm4/custom/<Super>d": "show_desktop_key",
	} {
		query("-p", property, "-n", "-t", "string", "-s", action)
	}
	before := query("-lv")

	env.Scope("setup", "--hotkey", "Super+Shift+N").ExpectExit(1, "taken", "mousepad --new")
	env.Scope("setup", "--hotkey", "Super+D").ExpectExit(1, "taken", "show_desktop_key")
	expectEqual(env, "after a conflict", query("-lv"), before)

	env.Scope("setup").ExpectExit(0, "Super+Shift+Z opens Scope")
	moved := copyScope(env, specialCharsDir)
	env.Command(moved, "setup", "--hotkey", "Super+K").ExpectExit(0, "Super+K opens Scope")
	env.Command(moved, "setup").ExpectExit(0, "Super+K opens Scope")
	expectEqual(env, "the command", env.Run("sh", "-c", "printf %s "+query("-p", "/commands/custom/<Super>k")), moved)
	if all := query("-lv"); strings.Count(all, "\n") != strings.Count(before, "\n")+1 {
		t.Errorf("expected one more shortcut, got:\n%s", all)
	}

	env.Scope("setup", "--undo").ExpectExit(0)
	expectEqual(env, "after --undo", query("-lv"), before)
}

func TestSetup_PrintsConfigLines(t *testing.T) {
	for desktop, lines := range map[string][]string{
		"sway": {`bindsym --to-code --no-repeat Mod4+Shift+z exec ~/my\ apps/bin/scope`, `exec ~/my\ apps/bin/scope standby`},
		"i3":   {`bindsym --release Mod4+Shift+z exec --no-startup-id "~/my\\ apps/bin/scope"`, `"~/my\\ apps/bin/scope standby"`},
		"Hyprland": {
			`hl.bind("SUPER + SHIFT + Z", hl.dsp.exec_cmd("~/my\\ apps/bin/scope"))`,
			`bind = SUPER SHIFT, Z, exec, ~/my\ apps/bin/scope`, `exec-once = ~/my\ apps/bin/scope standby`,
		},
		"niri":          {`Super+Shift+Z repeat=false { spawn "~/my apps/bin/scope"; }`, `spawn-at-startup "~/my apps/bin/scope" "standby"`},
		"COSMIC":        {`(modifiers: [Super, Shift], key: "z"): Spawn("~/my\\ apps/bin/scope"),`},
		"labwc:wlroots": {`<keybind key="W-S-z"><action name="Execute" command="~/my\ apps/bin/scope" /></keybind>`, "<default />"},
		"LXQt":          {"bind Super+Shift+Z to", `~/my\ apps/bin/scope standby`},
	} {
		t.Run(desktop, func(t *testing.T) {
			env := testenv.NewSignedOut(t)
			env.Setenv("XDG_CURRENT_DESKTOP=" + desktop)
			for i := range lines {
				lines[i] = strings.ReplaceAll(lines[i], "~", env.Home)
			}
			env.Command(copyScope(env, "my apps"), "setup").ExpectExit(0, lines...)
		})
	}
}

func TestSetup_NamesSwayAndI3ConfigFile(t *testing.T) {
	for _, manager := range []string{"sway", "i3"} {
		env := testenv.NewSignedOut(t)
		env.Setenv("XDG_CURRENT_DESKTOP=" + manager)
		env.Scope("setup").ExpectExit(0, "first copy /etc/"+manager+"/config")
		file := env.WriteFile("."+manager+"/config", "")
		env.Scope("setup").ExpectExit(0, "Add to "+file)
	}
}

func TestSetup_NamesHyprlandConfigFile(t *testing.T) {
	const omarchy = "../../.local/share/omarchy/version"
	for name, testCase := range map[string]struct {
		files      []string
		file, line string
	}{
		"conf":              {[]string{"hyprland.conf", "bindings.conf"}, "hyprland.conf", "bind = SUPER SHIFT, Z"},
		"Lua wins":          {[]string{"hyprland.conf", "hyprland.lua"}, "hyprland.lua", `hl.bind("SUPER + SHIFT + Z"`},
		"Omarchy 3":         {[]string{omarchy, "hyprland.conf", "bindings.conf"}, "bindings.conf", "bindd = SUPER SHIFT, Z, Scope, exec"},
		"Omarchy 4, from 3": {[]string{omarchy, "hyprland.lua", "bindings.lua", "bindings.conf"}, "bindings.lua", `o.bind("SUPER + SHIFT + Z", "Scope"`},
	} {
		t.Run(name, func(t *testing.T) {
			env := testenv.NewSignedOut(t)
			env.Setenv("XDG_CURRENT_DESKTOP=Hyprland")
			for _, file := range testCase.files {
				env.WriteFile(".config/hypr/"+file, "")
			}
			output := env.Scope("setup").ExpectExit(0, env.Path(".config/hypr/"+testCase.file), testCase.line, "no_anim", "screencopy")
			if strings.Count(output, "/hypr/") != 1 {
				t.Errorf("more than one file is named:\n%s", output)
			}
		})
	}
}

func TestSetup_PrintsHyprlandPermissionRule(t *testing.T) {
	env := testenv.NewSignedOut(t)
	env.Setenv("XDG_CURRENT_DESKTOP=Hyprland")
	env.Command(copyScope(env, "c++, #1"), "setup").ExpectExit(0, "enforce_permissions", `hl.permission("/`, "permission = /",
		`/c\\+\\+, #1/bin/scope-overlay", "screencopy", "allow")`,
		`/c\+\+\x2c ##1/bin/scope-overlay, screencopy, allow`)
}

func TestSetup_UsageErrorChangesNothing(t *testing.T) {
	env := testenv.NewSignedOut(t)
	env.Scope("setup", "--hotkey", "").ExpectExit(2, "is not a hotkey")
	env.Scope("setup", "--hotkey", "Shift+A").ExpectExit(2, "needed for typing")
	env.Scope("setup", "--hotkey", "Super+A", "--undo").ExpectExit(2)
	if written := listDesktopEntries(env); len(written) > 0 {
		t.Errorf("wrote %v", written)
	}
}
