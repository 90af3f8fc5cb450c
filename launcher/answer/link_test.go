package answer

import (
	"regexp"
	"strings"
	"testing"
)

// linkCases maps a raw URL to its normalized form, or to "" if it must be rejected.
var linkCases = map[string]string{
	"https://example.org/a?b=c#d":       "https://example.org/a?b=c#d",
	"HTTP://Example.ORG:8080":           "http://example.org:8080",
	"https://bücher.example/ü?q=\u202e": "https://xn--bcher-kva.example/%C3%BC?q=%E2%80%AE",
	"https://[2001:DB8::1]/":            "https://[2001:db8::1]/",

	"javascript:alert(1)":               "",
	"file:///notes.txt":                 "",
	"data:text/html,x":                  "",
	"//example.org":                     "",
	"--option":                          "",
	"https:example.org":                 "",
	"https:///path":                     "",
	"https://example.org@example.net/":  "",
	`https://example.net\@example.org/`: "",
	"https://example.org/\n":            "",
	"https://example .org/":             "",
	"https://0xc0.0x00.0x02.0x01/":      "",
	"https://3221225985/":               "",
	"https://[2001:db8::1%25zone]/":     "",
	"https://example.org/" + strings.Repeat("x", maxURLBytes): "",
}

func TestParseLink(t *testing.T) {
	for raw, expected := range linkCases {
		if link, ok := ParseLink(raw); link.URL() != expected || ok != (expected != "") {
			t.Errorf("%.80q: got %q, expected %q", raw, link.URL(), expected)
		}
	}
}

// safeURLPattern captures the host as a browser does: up to the first "/", "?" or "#".
var safeURLPattern = regexp.MustCompile(`^https?://([a-z0-9.:\[\]-]+)([/?#][!-~]*)?$`)

func expectSafeLink(t *testing.T, link Link) {
	t.Helper()
	if match := safeURLPattern.FindStringSubmatch(link.URL()); match == nil || match[1] != link.Host() {
		t.Errorf("URL %q is unsafe, or its host is not %q", link.URL(), link.Host())
	}
}

func FuzzLink(f *testing.F) {
	for raw := range linkCases {
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		if link, ok := ParseLink(raw); ok {
			expectSafeLink(t, link)
		}
	})
}
