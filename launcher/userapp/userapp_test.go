package userapp

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A fixture sets PATH to a directory of fake programs, each of which logs its arguments.
type fixture struct {
	*testing.T
	binDir, logPath string
}

func newFixture(t *testing.T, programs ...string) fixture {
	f := fixture{t, t.TempDir(), filepath.Join(t.TempDir(), "log")}
	t.Setenv("PATH", f.binDir)
	t.Setenv("TERMINAL", "")
	t.Setenv("XDG_CURRENT_DESKTOP", "")
	for _, name := range programs {
		f.installProgram(name, "0")
	}
	return f
}

func (f fixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) installProgram(name, exitStatus string) {
	script := "#!/bin/sh\nprintf '[%s]' " + name + ` "$@" >> '` + f.logPath + "'\nexit " + exitStatus + "\n"
	f.requireNoError(os.WriteFile(filepath.Join(f.binDir, name), []byte(script), 0o700))
}

func (f fixture) expectCalls(expected string) {
	f.Helper()
	actual, _ := os.ReadFile(f.logPath)
	if string(actual) != expected {
		f.Errorf("got calls %s, expected %s", actual, expected)
	}
}

func TestRunInTerminal_PrefersDesktopDefault(t *testing.T) {
	for desktop, expected := range map[string]string{
		"KDE":          "[konsole][-e][codex][a b]",
		"ubuntu:GNOME": "[kgx][--][codex][a b]",
		"X-Cinnamon":   "[gnome-terminal][--][codex][a b]",
		"XFCE":         "[xfce4-terminal][-x][codex][a b]",
		"LXQt:labwc":   "[qterminal][-e][env][--][codex][a b]",
		"LXDE":         "[lxterminal][-e]['codex' 'a b']",
		"sway":         "[foot][--][codex][a b]",
		"MATE":         "[x-terminal-emulator][-e][codex][a b]", // mate-terminal is not installed
		"":             "[x-terminal-emulator][-e][codex][a b]",
	} {
		t.Run(desktop, func(t *testing.T) {
			f := newFixture(t, "kgx", "gnome-terminal", "konsole", "xfce4-terminal", "qterminal", "lxterminal", "foot", "x-terminal-emulator")
			t.Setenv("XDG_CURRENT_DESKTOP", desktop)
			f.requireNoError(RunInTerminal("", "/", []string{"codex", "a b"}))
			f.expectCalls(expected)
		})
	}
}

func TestRunInTerminal_PrefersUserChoice(t *testing.T) {
	f := newFixture(t, "konsole")
	f.installProgram("xdg-terminal-exec", "1")
	f.installProgram("kitty", "1")
	t.Setenv("XDG_CURRENT_DESKTOP", "KDE")
	t.Setenv("TERMINAL", "kitty")
	f.requireNoError(RunInTerminal("", "/", []string{"codex"}))
	f.expectCalls("[xdg-terminal-exec][codex][kitty][--][codex][konsole][-e][codex]")
}

func TestRunInTerminal_Configured(t *testing.T) {
	for setting, expected := range map[string]string{
		"kitty":              "[kitty][--][$a]",
		"unheard-of":         "[unheard-of][-e][$a]",
		"kitty -T 'a b' --":  "[kitty][-T][a b][--][$a]",
		"konsole --hold -e":  "[konsole][--hold][-e][/bin/sh][-c][exec '$''a']",
		"linked-to-terminal": "[gnome-terminal][--][$a]",
	} {
		t.Run(setting, func(t *testing.T) {
			f := newFixture(t, "kitty", "unheard-of", "konsole", "gnome-terminal", "gnome-terminal.wrapper")
			f.requireNoError(os.Symlink("gnome-terminal.wrapper", filepath.Join(f.binDir, "linked-to-terminal")))
			f.requireNoError(RunInTerminal(setting, "/", []string{"$a"}))
			f.expectCalls(expected)
		})
	}
}

func TestRunInTerminal_Errors(t *testing.T) {
	f := newFixture(t)
	expectError := func(configured, expected string) {
		t.Helper()
		if err := RunInTerminal(configured, "/", []string{"codex"}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
	expectError("", "none is installed")
	f.installProgram("konsole", "3")
	expectError("kitty", "not found")
	f.expectCalls("")
	t.Setenv("XDG_CURRENT_DESKTOP", "KDE")
	expectError("", "konsole ended with exit status 3")
	f.expectCalls("[konsole][-e][codex]")
}

func TestWrapInShell_PreservesArguments(t *testing.T) {
	fragments := []string{" ", "'", `"`, `\`, "$", "HOME", "`", "(", ")", "*", ";", "\n", "~", "#", "é", "--"}
	variablePattern := regexp.MustCompile(`\$\w`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		args := make([]string, 1+random.IntN(4))
		for i := range args {
			for range random.IntN(8) {
				args[i] += fragments[random.IntN(len(fragments))]
			}
		}
		command := wrapInShell(append([]string{"printf", `%s\0`}, args...))
		output, err := exec.Command(command[0], command[1:]...).Output()
		actual := strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00")
		if err != nil || !slices.Equal(actual, args) || variablePattern.MatchString(command[2]) {
			t.Fatalf("%q became %q through %q (%v)", args, actual, command[2], err)
		}
	}
}

type fakeAddress string

func (a fakeAddress) URL() string { return string(a) }

func TestOpen_PassesURLAsOneArgument(t *testing.T) {
	for _, url := range []string{"https://example.org/?a=$b&c=;d", "mailto:ada@example.org", "tel:+15555550100"} {
		f := newFixture(t, "xdg-open")
		f.requireNoError(Open(fakeAddress(url)))
		f.expectCalls("[xdg-open][" + url + "]")
	}
}
