package hotkey

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"scope/launcher/desktopenv"
)

func TestDetect_FromEnvironment(t *testing.T) {
	for _, test := range []struct{ currentDesktop, variable, expected string }{
		{"ubuntu:GNOME", "", "GNOME"},
		{"X-Cinnamon", "", "Cinnamon"},
		{"hyprland", "", "Hyprland"},
		{"KDE", "I3SOCK", "KDE"},
		{"", "NIRI_SOCKET", "niri"},
		{"unknown", "", ""},
	} {
		t.Setenv("XDG_CURRENT_DESKTOP", test.currentDesktop)
		for _, desktop := range desktops {
			if desktop.detectionVariable != "" {
				t.Setenv(desktop.detectionVariable, "")
			}
		}
		if test.variable != "" {
			t.Setenv(test.variable, "set")
		}
		if actual := Detect().name; actual != test.expected {
			t.Errorf("%+v: detected %q", test, actual)
		}
	}
}

type fakeRegistry struct {
	key           Key
	conflict      string
	err           error
	discardWrites bool
}

func (r *fakeRegistry) getKey(context.Context) (Key, error)               { return r.key, r.err }
func (r *fakeRegistry) findConflict(context.Context, Key) (string, error) { return r.conflict, nil }
func (r *fakeRegistry) unbind(ctx context.Context) error                  { return r.bind(ctx, Key{}, "") }

func (r *fakeRegistry) bind(_ context.Context, key Key, _ string) error {
	if !r.discardWrites {
		r.key = key
	}
	return nil
}

func TestDesktopBind_KeyAndErrors(t *testing.T) {
	existing, requested := Key{super, "F1"}, Key{ctrl | alt, "S"}
	for name, test := range map[string]struct {
		registry         fakeRegistry
		key, expectedKey Key
		expectedError    string
	}{
		"default":        {expectedKey: Default},
		"keeps existing": {registry: fakeRegistry{key: existing}, expectedKey: existing},
		"replaces":       {registry: fakeRegistry{key: existing}, key: requested, expectedKey: requested},
		"conflict":       {fakeRegistry{key: existing, conflict: "Terminal"}, requested, existing, `taken by "Terminal"`},
		"not saved":      {registry: fakeRegistry{discardWrites: true}, expectedError: "not saved"},
		"no service":     {registry: fakeRegistry{err: errors.New("no bus")}, expectedError: "no bus"},
	} {
		_, err := Desktop{registry: &test.registry}.Bind(t.Context(), test.key, "/usr/bin/scope")
		if (err == nil) != (test.expectedError == "") || (err != nil && !strings.Contains(err.Error(), test.expectedError)) {
			t.Errorf("%s: got the error %v, expected %q", name, err, test.expectedError)
		}
		if test.registry.key != test.expectedKey {
			t.Errorf("%s: bound %v, expected %v", name, test.registry.key, test.expectedKey)
		}
	}
}

func TestParseGVariantStrings_QuotesAndEscapes(t *testing.T) {
	for value, expected := range map[string][]string{
		`@as []`:               nil,
		`'<Super>z'`:           {"<Super>z"},
		`['a, b', "it's"]`:     {"a, b", "it's"},
		`['a\\b', 'c\'d', '']`: {`a\b`, "c'd", ""},
	} {
		if actual := desktopenv.ParseGVariantStrings(value); !slices.Equal(actual, expected) {
			t.Errorf("%s: got %q, expected %q", value, actual, expected)
		}
	}
}

func TestKeyToKeySequence_QtCodes(t *testing.T) {
	for key, expected := range map[Key]int32{Default: 0x1200005a, {ctrl | alt, "F12"}: 0x0d00003b, {super, "0x1000010"}: 0x11000010} {
		if actual := key.toKeySequence().Codes; !slices.Equal(actual, []int32{expected, 0, 0, 0}) {
			t.Errorf("%v: got %#x, expected %#x first", key, actual, expected)
		}
	}
}

func TestXFCEBindingIsScope_OnlyWithoutArguments(t *testing.T) {
	for action, expected := range map[string]bool{
		"scope": true, `/opt/my\ apps/scope`: true, "scope text": false, "/usr/bin/telescope": false, "": false,
	} {
		if actual := (xfceBinding{action: action}).isScope(); actual != expected {
			t.Errorf("%q: got %t, expected %t", action, actual, expected)
		}
	}
}
