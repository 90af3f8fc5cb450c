package userapp

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"scope/launcher/desktopenv"

	"github.com/kballard/go-shellquote"
)

// A terminal describes how to run a command in one terminal emulator.
type terminal struct {
	// argv is the program, and the options that precede the command.
	argv []string
	// escapeCommand rewrites a command so that the terminal passes its arguments on unchanged.
	escapeCommand func(command []string) []string
}

// listKnownTerminals returns the supported terminals, in the order in which they are tried.
func listKnownTerminals() []terminal {
	newTerminal := func(argv string, escapeCommand func([]string) []string) terminal {
		return terminal{strings.Fields(argv), escapeCommand}
	}
	return []terminal{
		newTerminal("xdg-terminal-exec", escapeDollars), // it may choose Konsole
		newTerminal("ptyxis --new-window --", keepUnchanged),
		newTerminal("kgx --", keepUnchanged),
		newTerminal("gnome-terminal --", keepUnchanged),
		newTerminal("konsole -e", escapeDollars),
		newTerminal("cosmic-term -e", keepUnchanged),
		newTerminal("xfce4-terminal -x", keepUnchanged),
		newTerminal("mate-terminal -x", keepUnchanged),
		newTerminal("ghostty -e", keepUnchanged),
		newTerminal("kitty --", keepUnchanged),
		newTerminal("alacritty -e", keepUnchanged),
		newTerminal("wezterm start --", keepUnchanged),
		newTerminal("foot --", keepUnchanged),
		newTerminal("terminator -x", wrapInShell), // it parses a "--" in the command as its own option
		newTerminal("tilix -e", joinIntoOneArg),
		newTerminal("qterminal -e env --", escapeDollars), // it splits the argument after -e, and parses the rest up to "--"
		newTerminal("lxterminal -e", joinIntoOneArg),
		newTerminal("deepin-terminal -C", joinIntoOneArg),
		newTerminal("terminology -e", joinIntoOneArg),
		newTerminal("sakura -x", joinIntoOneArg),
		newTerminal("xterm -e", keepUnchanged),
	}
}

// listDesktopTerminals returns the default terminals of desktop, an element of XDG_CURRENT_DESKTOP.
func listDesktopTerminals(desktop string) []string {
	switch strings.ToLower(strings.TrimPrefix(desktop, "X-")) {
	case "gnome":
		return []string{"ptyxis", "kgx", "gnome-terminal"}
	case "cinnamon", "unity":
		return []string{"gnome-terminal"}
	case "budgie":
		return []string{"tilix", "gnome-terminal"}
	case "kde":
		return []string{"konsole"}
	case "cosmic":
		return []string{"cosmic-term"}
	case "xfce":
		return []string{"xfce4-terminal"}
	case "mate":
		return []string{"mate-terminal"}
	case "lxqt":
		return []string{"qterminal"}
	case "lxde":
		return []string{"lxterminal"}
	case "deepin", "dde":
		return []string{"deepin-terminal"}
	case "enlightenment":
		return []string{"terminology"}
	case "sway":
		return []string{"foot"}
	case "hyprland":
		return []string{"kitty"}
	case "niri":
		return []string{"alacritty"}
	}
	return nil
}

// RunInTerminal runs command in directory, in the configured terminal. If configured is empty,
// it uses the first of these that starts: xdg-terminal-exec, $TERMINAL, the desktop's default,
// x-terminal-emulator, and the other known terminals.
func RunInTerminal(configured, directory string, command []string) error {
	candidates := []string{configured}
	if configured == "" {
		candidates = listCandidates()
	}
	lastErr := errors.New("none is installed")
	var tried []string
	for _, candidate := range candidates {
		t, ok := parseTerminal(candidate)
		if !ok || slices.Contains(tried, shellquote.Join(t.argv...)) {
			continue
		}
		tried = append(tried, shellquote.Join(t.argv...))
		err := startDetached(directory, slices.Concat(t.argv, t.escapeCommand(command)))
		if err == nil {
			return nil
		}
		if configured != "" || !errors.Is(err, exec.ErrNotFound) {
			lastErr = err
		}
	}
	return lastErr
}

func listCandidates() []string {
	settings := []string{"xdg-terminal-exec", os.Getenv("TERMINAL")}
	for _, desktop := range desktopenv.ListDesktops() {
		settings = append(settings, listDesktopTerminals(desktop)...)
	}
	settings = append(settings, "x-terminal-emulator")
	for _, known := range listKnownTerminals() {
		settings = append(settings, known.argv[0])
	}
	return settings
}

// parseTerminal parses the command line in setting. It adds the required options to a program
// name that has none, and otherwise keeps the user's options unchanged.
func parseTerminal(setting string) (terminal, bool) {
	argv, err := shellquote.Split(setting)
	if err != nil || len(argv) == 0 {
		return terminal{}, false
	}
	if len(argv) > 1 {
		known, ok := findKnownTerminal(argv[0])
		if ok && argv[len(argv)-1] == known.argv[len(known.argv)-1] {
			return terminal{argv, known.escapeCommand}, true
		}
		return terminal{argv, keepUnchanged}, true
	}
	for _, program := range []string{argv[0], resolveSymlink(argv[0])} {
		if known, ok := findKnownTerminal(program); ok {
			known.argv[0] = program
			return known, true
		}
	}
	return terminal{append(argv, "-e"), keepUnchanged}, true
}

func findKnownTerminal(program string) (terminal, bool) {
	for _, known := range listKnownTerminals() {
		if known.argv[0] == filepath.Base(program) {
			return known, true
		}
	}
	return terminal{}, false
}

// resolveSymlink returns the target of a symlink such as x-terminal-emulator, without the
// suffix of Debian's xterm-compatible wrapper scripts. On failure it returns program.
func resolveSymlink(program string) string {
	path, err := exec.LookPath(program)
	if err != nil {
		return program
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return program
	}
	return strings.TrimSuffix(target, ".wrapper")
}

func keepUnchanged(command []string) []string { return command }

// escapeDollars wraps a command that contains "$" in a shell. Konsole and terminals derived
// from it expand $NAME in any argument, and have no escape syntax.
func escapeDollars(command []string) []string {
	if strings.Contains(strings.Join(command, ""), "$") {
		return wrapInShell(command)
	}
	return command
}

func wrapInShell(command []string) []string {
	return []string{"/bin/sh", "-c", "exec " + quoteArgs(command)}
}

func joinIntoOneArg(command []string) []string { return []string{quoteArgs(command)} }

// quoteArgs returns a command line that sh, fish and GLib all split into argv. No "$" in it is
// followed by a variable name.
func quoteArgs(argv []string) string {
	escape := strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`, `$`, `$''`)
	var quoted []string
	for _, arg := range argv {
		quoted = append(quoted, "'"+escape.Replace(arg)+"'")
	}
	return strings.Join(quoted, " ")
}
