package entities

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"scope/session/ocr/text"
)

func TestFind_InText(t *testing.T) {
	for line, expected := range map[string][]string{
		"Book at https://sonne.example.test/a?tag=fr.":     {"https://sonne.example.test/a?tag=fr"},
		"(see http://example.org/wiki/Go_(game)), then":    {"http://example.org/wiki/Go_(game)"},
		"Learn more at garden.example.test/bugs":           {"https://garden.example.test/bugs"},
		"www.example.test, or example.org!":                {"https://www.example.test", "https://example.org"},
		"https://ex\u0430mple.org/$(id)":                   {"https://xn--exmple-4nf.org/$(id)"},
		"Call +49 711 555 0142 or write to a.b@example.de": {"mailto:a.b@example.de", "tel:+497115550142"},
		"(212) 555-0142, 212-555-0143 or 0711 555 0142.":   {"tel:2125550142", "tel:2125550143", "tel:07115550142"},
		"See video.example.test/@name":                     {"https://video.example.test/@name"},
		"Tel:+44 (0)20 7946 0958":                          {"tel:+442079460958"},

		"python3 app.py main.go user.name System.Net src/a.out/b u@vm:~/work$":   nil,
		"https://bank.example@other.example/ git@example.org:me/repo":            nil,
		"javascript:alert(1) file:///etc/passwd a@example.org?bcc=b@example.org": nil,
		"2027-01-04 12:30:45 192.168.100.200 1,299.00 order 40123456789 +3.5":    nil,
	} {
		var got []string
		for _, entity := range findInLine(line) {
			got = append(got, entity.URL())
		}
		if !slices.Equal(got, expected) {
			t.Errorf("%q gives %q, expected %q", line, got, expected)
		}
	}
}

func TestFind_InBarcodes(t *testing.T) {
	for content, expected := range map[string]Entity{
		`WIFI:T:WPA;S:Caf\;e;P:a\:b\\;;`:       {Kind: WiFi, Title: "Caf;e", Detail: "Password ••••••••", Value: `a:b\`, Secret: true},
		"WIFI:S:Open;T:nopass;;":               {Kind: WiFi, Title: "Open", Detail: "No password", Value: "Open"},
		"mailto:a@example.org?bcc=b@other.org": {Kind: Mail, Title: "a@example.org", Value: "a@example.org", url: "mailto:a@example.org"},
		"tel:*21*0123456789#":                  {Kind: Code, Detail: "tel:*21*0123456789#", Value: "tel:*21*0123456789#"},
		"otpauth://totp/a?secret=ABC":          {Kind: Code, Title: "Two-factor setup code", Detail: "Hidden", Value: "otpauth://totp/a?secret=ABC", Secret: true},
		"l\u200bs\npwd\n":                      {Kind: Code, Detail: "ls\npwd", Value: "ls\npwd"},
		"WIFI:S:a;P:l\u200bs\npwd;;":           {Kind: WiFi, Title: "a", Detail: "Password ••••••••", Value: "ls pwd", Secret: true},
		"ssh://example.org":                    {Kind: Code, Detail: "ssh://example.org", Value: "ssh://example.org"},
	} {
		code := text.Code{Text: content}
		if got := Find(text.Result{Codes: []text.Code{code, code}}, 5); len(got) != 1 || got[0] != expected {
			t.Errorf("%q gives %+v, expected %+v", content, got, expected)
		}
	}
}

func FuzzEntities(f *testing.F) {
	for _, seed := range []string{"https://example.org/a", "a@example.org", "tel:+497115550142", "WIFI:S:a;P:b;;", "www.example.org?x", "+1 (212) 555-0142"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, entity := range append(findInLine(content), parseBarcode(content)) {
			if entity.URL() == "" {
				continue
			}
			parsed, err := url.Parse(entity.URL())
			if err != nil || strings.ContainsFunc(entity.URL(), func(r rune) bool { return r <= ' ' || r > '~' }) {
				t.Fatalf("%q gives the address %q", content, entity.URL())
			}
			switch parsed.Scheme {
			case "http", "https":
				if parsed.Host != entity.Title {
					t.Errorf("%q shows the host %q", entity.URL(), entity.Title)
				}
			case "mailto", "tel":
				if strings.ContainsAny(entity.URL(), "?&%#,;") {
					t.Errorf("%q holds more than an address", entity.URL())
				}
			default:
				t.Errorf("%q has another scheme", entity.URL())
			}
		}
	})
}
