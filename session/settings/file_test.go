package settings

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/adrg/xdg"
	"golang.org/x/text/encoding/unicode"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func useTempConfigHome(t *testing.T) {
	t.Cleanup(xdg.Reload)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(t.TempDir(), "my config"))
	xdg.Reload()
}

func writeConfig(t *testing.T, path, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(content), 0o600))
}

func expectFile(t *testing.T, path, expected string) {
	t.Helper()
	got, err := os.ReadFile(path)
	if err != nil || string(got) != expected {
		t.Errorf("got %q and %v, expected %q", got, err, expected)
	}
}

func TestAllowCopy_KeepsOtherBytes(t *testing.T) {
	useTempConfigHome(t)
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		}
	}
	encodings := []func(string) string{strings.Clone, func(text string) string { return "\ufeff" + text }, utf16(unicode.LittleEndian), utf16(unicode.BigEndian)}
	const preset = "[[presets]]\nname = '😀'\nquestion = '''\nallow_copy = false\n'''\n# allow_copy = false"
	for before, after := range map[string]string{
		"timeout = 7":                                "allow_copy = true\ntimeout = 7",
		"# Mine\r\ntimeout = 7\r\n":                  "allow_copy = true\r\n# Mine\r\ntimeout = 7\r\n",
		"# é\n'allow_copy'\u00a0=\tfalse  # false\n": "# é\n'allow_copy'\u00a0=\ttrue  # false\n",
		"Allow_Copy=true":                            "Allow_Copy=true",
		"# Copy\n# allow_copy = false\n":             "# Copy\nallow_copy = true\n",
		"#allow_copy=false # Why\r\n":                "allow_copy = true # Why\r\n",
		"# allow_copy = false is safer":              "allow_copy = true\n# allow_copy = false is safer",
		"timeout = 7 # allow_copy = false":           "allow_copy = true\ntimeout = 7 # allow_copy = false",
		"allow_copy = true\nallow_copy = false":      "allow_copy = true\nallow_copy = true",
		"# allow_copy = true\nallow_copy = false":    "# allow_copy = true\nallow_copy = true",
		preset: "allow_copy = true\n" + preset,
	} {
		for _, encode := range encodings {
			writeConfig(t, Path(), encode(before))
			check(t, AllowCopy())
			expectFile(t, Path(), encode(after))
			if s, err := Load(); err != nil || !s.AllowCopy {
				t.Errorf("%q then loads as %+v and %v", before, s, err)
			}
		}
	}
}

func TestAllowCopy_KeepsSymlinkAndMode(t *testing.T) {
	useTempConfigHome(t)
	dotfile := filepath.Join(t.TempDir(), "scope.toml")
	writeConfig(t, dotfile, "allow_copy = false\n")
	check(t, os.Chmod(dotfile, 0o664))
	check(t, os.MkdirAll(filepath.Dir(Path()), 0o700))
	check(t, os.Symlink(dotfile, Path()))
	check(t, AllowCopy())
	expectFile(t, dotfile, "allow_copy = true\n")
	info, err := os.Stat(dotfile)
	check(t, err)
	if target, _ := os.Readlink(Path()); target != dotfile || info.Mode().Perm() != 0o664 {
		t.Errorf("the link leads to %q, with mode %v", target, info.Mode())
	}
}

func TestAllowCopy_KeepsInvalidFile(t *testing.T) {
	useTempConfigHome(t)
	writeConfig(t, Path(), "timeout = ")
	if err := AllowCopy(); err == nil || !strings.Contains(err.Error(), "line 1") {
		t.Errorf("got %v, expected the line of the mistake", err)
	}
	expectFile(t, Path(), "timeout = ")
}

func TestAllowCopy_CreatesFile(t *testing.T) {
	useTempConfigHome(t)
	expected, err := Load()
	check(t, err)
	expected.AllowCopy = true
	check(t, AllowCopy())
	if got, err := Load(); err != nil || !reflect.DeepEqual(got, expected) {
		t.Errorf("got %+v and %v, expected %+v", got, err, expected)
	}
}

func TestCreate_KeepsExistingFile(t *testing.T) {
	useTempConfigHome(t)
	file, err := Create()
	check(t, err)
	expectFile(t, Path(), string(defaults))
	if address := file.URL(); !strings.HasPrefix(address, "file:///") || !strings.HasSuffix(address, "/my%20config/scope/config.toml") {
		t.Errorf("its address is %q", address)
	}
	writeConfig(t, Path(), "# Mine")
	_, err = Create()
	check(t, err)
	expectFile(t, Path(), "# Mine")
}

func TestDefaults_ListEverySettingAndLoad(t *testing.T) {
	uncommented := uncommentSettings(defaults)
	_, err := parse(bytes.NewReader(uncommented))
	check(t, err)
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Settings]()) {
		key := field.Tag.Get("toml")
		if !regexp.MustCompile(`(?m)^\[*` + key + `\b`).Match(uncommented) {
			t.Errorf("the defaults lack %s", key)
		}
	}
}

func uncommentSettings(text []byte) []byte {
	return regexp.MustCompile(`(?m)^# (\w+ = |\[\[)`).ReplaceAll(text, []byte("$1"))
}

func TestAllowCopy_DefaultsCanBeUncommented(t *testing.T) {
	useTempConfigHome(t)
	check(t, AllowCopy())
	content, err := os.ReadFile(Path())
	check(t, err)
	if count := bytes.Count(content, []byte("allow_copy")); count != 1 {
		t.Errorf("the file has allow_copy %d times, expected once", count)
	}
	if s, err := parse(bytes.NewReader(uncommentSettings(content))); err != nil || !s.AllowCopy {
		t.Errorf("got %+v and %v, expected allow_copy to be true", s, err)
	}
}

// Release 0.2.0 inserted its line above the commented default.
func TestLoad_UncommentedDefaultOverridesInsertedLine(t *testing.T) {
	useTempConfigHome(t)
	for line, expected := range map[string]bool{
		"# allow_copy = false": true, "allow_copy = false": false, " allow_copy = false": false, "allow_copy = true": true,
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			content := strings.Replace(string(defaults), "# allow_copy = false", "allow_copy = true\n"+line, 1)
			writeConfig(t, Path(), strings.ReplaceAll(content, "\n", newline))
			if s, err := Load(); err != nil || s.AllowCopy != expected {
				t.Errorf("%q: got allow_copy %t and %v, expected %t", line, s.AllowCopy, err, expected)
			}
			check(t, AllowCopy())
			if s, err := Load(); err != nil || !s.AllowCopy {
				t.Errorf("%q: after AllowCopy, got allow_copy %t and %v", line, s.AllowCopy, err)
			}
		}
	}
}

func TestLoad_DuplicateKeyIsLocated(t *testing.T) {
	_, err := parse(strings.NewReader("allow_copy = true\nallow_copy = false\ntimeout = 7\ntimeout = 120"))
	if expected := "line 4: key timeout is already defined; remove one of the two lines"; err == nil || err.Error() != expected {
		t.Errorf("got %v, expected %q", err, expected)
	}
}
