package sanitize

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

var textCases = map[string]string{
	"a\x1b[2J\a\r\u009bb":         "a[2Jb",
	"a\u202eb\u2066c":             "abc",
	"a\U000e0041\u2028b\tc":       "a\nb\tc",
	"a\ue200b\ufffe":              "ab",
	"שלום\u200f 👩\u200d💻":         "שלום 👩\u200d💻",
	"a\xffb":                      "a\ufffdb",
	"x" + strings.Repeat("é", 20): "x" + strings.Repeat("é", 14) + "…",
}

func TestText(t *testing.T) {
	for text, expected := range textCases {
		if actual := Text(text, 30); actual != expected {
			t.Errorf("%q: got %q, expected %q", text, actual, expected)
		}
	}
}

func TestLine(t *testing.T) {
	if actual := Line(" one\r\n\ttwo\u2029three \x1b", 30); actual != "one two three" {
		t.Errorf("got %q", actual)
	}
}

func FuzzLine(f *testing.F) {
	for text := range textCases {
		f.Add(text, uint8(30))
	}
	f.Fuzz(func(t *testing.T, text string, maxBytes uint8) {
		actual := Line(text, int(maxBytes))
		if !utf8.ValidString(actual) || strings.ContainsFunc(actual, unicode.IsControl) || len(actual) > int(maxBytes)+len("…") {
			t.Errorf("%q is not safe to display", actual)
		}
	})
}
