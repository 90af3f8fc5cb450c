package hotkey

import (
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

func TestDesktopBind_SnippetSyntax(t *testing.T) {
	for name, expected := range map[string]string{
		"sway":   `bindsym --to-code --no-repeat Mod4+Shift+z exec /my\ apps/scope`,
		"i3":     `bindsym --release Mod4+Shift+z exec --no-startup-id "/my\\ apps/scope"`,
		"niri":   `Super+Shift+Z repeat=false { spawn "/my apps/scope"; }`,
		"labwc":  `<keybind key="W-S-z"><action name="Execute" command="/my\ apps/scope" /></keybind>`,
		"COSMIC": `(modifiers: [Super, Shift], key: "z"): Spawn("/my\\ apps/scope"),`,
	} {
		t.Setenv("XDG_CURRENT_DESKTOP", name)
		if snippet, err := Detect().Bind(t.Context(), Key{}, "/my apps/scope"); err != nil || !strings.Contains(snippet, expected) {
			t.Errorf("%s: got %q, %v; expected it to contain %q", name, snippet, err, expected)
		}
	}
}

func TestHyprlandFormatConf_EscapesCommentAndFieldSeparators(t *testing.T) {
	snippet := hyprland{Default, "/a#b/scope", "/a#b,c/scope-overlay"}.formatConf()
	for _, expected := range []string{"bind = SUPER SHIFT, Z, exec, /a##b/scope\n", `permission = /a##b\x2cc/scope-overlay, screencopy`} {
		if !strings.Contains(snippet, expected) {
			t.Errorf("got %q, expected it to contain %q", snippet, expected)
		}
	}
}

func TestKeyFormatBindcodeHint_USKeycodes(t *testing.T) {
	for name, expected := range map[string]string{"Q": "Mod4+24", "A": "Mod4+38", "Z": "Mod4+52", "M": "Mod4+58"} {
		if hint := (Key{super, name}).formatBindcodeHint("--release"); !strings.HasSuffix(hint, "bindcode --release "+expected) {
			t.Errorf("%s: got %q, expected %s", name, hint, expected)
		}
	}
	if hint := (Key{super, "F1"}).formatBindcodeHint("--release"); hint != "" {
		t.Errorf("F1: got %q, expected no hint", hint)
	}
}

func TestEscapeShellArgument_RoundTrips(t *testing.T) {
	for _, path := range []string{"/usr/bin/scope", "/my apps/scope", `/it's "$HOME"/a\b;c`, "/équipe/scope"} {
		if args, err := shellquote.Split(escapeShellArgument(path)); err != nil || !slices.Equal(args, []string{path}) {
			t.Errorf("%q: split into %q, %v", path, args, err)
		}
	}
}
