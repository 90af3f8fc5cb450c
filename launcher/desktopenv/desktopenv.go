// Package desktopenv identifies the running desktop environment, and builds commands to access its settings.
package desktopenv

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// ListDesktops returns the names in XDG_CURRENT_DESKTOP, the most specific first.
func ListDesktops() []string {
	return strings.FieldsFunc(os.Getenv("XDG_CURRENT_DESKTOP"), func(r rune) bool { return r == ':' })
}

// IsKDE reports whether XDG_CURRENT_DESKTOP includes KDE.
func IsKDE() bool { return slices.Contains(ListDesktops(), "KDE") }

// NewGSettingsCommand returns a gsettings command whose messages are in English. It prefers
// /usr/bin/gsettings to PATH, since Homebrew's and conda's builds do not read the desktop's
// settings.
func NewGSettingsCommand(ctx context.Context, args ...string) *exec.Cmd {
	program, err := exec.LookPath("/usr/bin/gsettings")
	if err != nil {
		program = "gsettings"
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8", "LANGUAGE=")
	return cmd
}

// ParseGVariantStrings returns the unescaped string literals in value, which is GVariant
// text as gsettings prints it.
func ParseGVariantStrings(value string) (values []string) {
	literals := regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`)
	escape := regexp.MustCompile(`\\(.)`)
	for _, literal := range literals.FindAllString(value, -1) {
		values = append(values, escape.ReplaceAllString(literal[1:len(literal)-1], "$1"))
	}
	return values
}
