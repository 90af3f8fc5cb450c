//go:build integration

package setup

import (
	"os"
	"strings"
	"testing"

	"scope/test/testenv"
)

func TestSetup_EntriesStartMovedScopeAndUndoRemovesThem(t *testing.T) {
	env := testenv.NewSignedOut(t)
	moved := copyScope(env, specialCharsDir)
	env.Command(moved, "setup").ExpectExit(0, "Desktop files: Wrote")
	env.Command(moved, "setup").ExpectExit(0, "Desktop files: In place.")

	// Replace the binaries with scripts that log their arguments: without a display, the real ones record nothing.
	for _, program := range []string{moved, moved + "-overlay"} {
		env.WriteFile(program, "#!/bin/sh\nprintf '%s\\n' \"$0 $*\" >> ~/started\n")
	}
	for _, entry := range listDesktopEntries(env) {
		env.Run("gio", "launch", entry)
	}
	for _, expected := range []string{moved + " \n", moved + "-overlay \n", moved + " standby\n"} {
		env.WaitUntil("the start of "+expected, func() bool {
			started, _ := os.ReadFile(env.Path("started"))
			return strings.Contains(string(started), expected)
		})
	}

	env.Scope("setup", "--undo").ExpectExit(0)
	if remaining := listDesktopEntries(env); len(remaining) > 0 {
		t.Errorf("entries remain: %v", remaining)
	}
}

func TestSetup_KeepsInstalledEntries(t *testing.T) {
	env := testenv.NewSignedOut(t)
	for _, name := range []string{"scope-search.desktop", "scope-search-overlay.desktop"} {
		entry := string(testenv.Must(os.ReadFile(testenv.Source + "/packaging/share/applications/" + name)))
		env.WriteFile(".local/share/applications/"+name, strings.Replace(entry, "/usr/bin", testenv.Bin, 1))
	}
	before := strings.Join(listDesktopEntries(env), "\n")
	env.Scope("setup").ExpectExit(0, "Desktop files: In place.")
	env.Scope("setup", "--undo").ExpectExit(0)
	expectEqual(env, "the entries", strings.Join(listDesktopEntries(env), "\n"), before)
}

func TestSetup_KeepsUserEntries(t *testing.T) {
	const marker = "# Written by `scope setup`, and removed by `scope setup --undo`.\n"
	env := testenv.NewSignedOut(t)
	env.WriteFile(".local/share/applications/scope-search.desktop", "[Desktop Entry]\nType=Application\nName=Mine\nExec=my-scope\n"+marker)
	env.WriteFile(".config/autostart/scope-search-standby.desktop", "[Desktop Entry]\nHidden=true\n")
	link := env.Path(".local/share/applications/scope-search-overlay.desktop")
	testenv.Check(os.Symlink(env.WriteFile("dotfiles/overlay.desktop", marker+"[Desktop Entry]\nExec=/opt/scope-overlay\n"), link))
	readState := func() string {
		return env.Run("stat", append([]string{"--format", "%N %i %y"}, listDesktopEntries(env)...)...) + env.Run("cat", listDesktopEntries(env)...)
	}
	before := readState()

	env.Scope("setup").ExpectExit(1, "scope-search.desktop does not start this Scope", "overlay.desktop does not start", "standby.desktop, which setup did not write")
	expectEqual(env, "after setup", readState(), before)
	env.Scope("setup", "--undo").ExpectExit(0)
	expectEqual(env, "after --undo", readState(), before)

	t.Log("setup accepts a user's entry that starts this Scope")
	testenv.Check(os.Remove(link))
	env.WriteFile(".local/share/applications/scope-search.desktop", "[Desktop Entry]\nExec=env GDK_SCALE=2 "+testenv.Bin+"/scope\n")
	env.Scope("setup").ExpectExit(0)
	env.Command("cat", listDesktopEntries(env)...).ExpectExit(0, "GDK_SCALE=2")
}

func TestSetup_UpdatesFirstReleaseEntries(t *testing.T) {
	const old = "# Written by `scope setup`, and removed by `scope setup --undo`.\n[Desktop Entry]\nType=Application\nExec=/old/bin/scope\n"
	env := testenv.NewSignedOut(t)
	env.WriteFile(".local/share/applications/scope-search.desktop", old)
	env.WriteFile(".config/autostart/scope-search-standby.desktop", old)
	env.Scope("setup").ExpectExit(0)
	if all := env.Run("cat", listDesktopEntries(env)...); strings.Contains(all, "/old/") {
		t.Errorf("an old entry was not updated:\n%s", all)
	}

	env.WriteFile(".config/autostart/scope-search-standby.desktop", old)
	env.Scope("setup", "--undo").ExpectExit(0)
	if remaining := listDesktopEntries(env); len(remaining) > 0 {
		t.Errorf("entries remain: %v", remaining)
	}
}
