package answer

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
)

var searchResults = []SearchResult{
	{"r0", "https://example.org/a", "Page A"},
	{"r1", "https://example.org/b", "Page\nB\x1b"},
	{"r2", "file:///notes.txt", "Local"},
	{"r3", "https://www.example.com/c?LanguageId=1&id=7", "Page C"},
}

var sourceCases = map[string]struct {
	text    string
	sources []string
}{
	"a link":        {"See [it](https://example.org/a).", []string{"Page A https://example.org/a"}},
	"a bare link":   {"See https://example.org/b.", []string{"Page B https://example.org/b"}},
	"a reference":   {"So. \ue200cite\ue202r1\ue202r2\ue201", []string{"Page B https://example.org/b"}},
	"the same page": {"[1](https://example.org/a) [2](https://EXAMPLE.org/a/?utm_source=x#top)", []string{"Page A https://example.org/a"}},
	"an unlisted page": {
		"[**Bank** &#x202e;x](https://example.net/?a=1&amp;b=2)", []string{"Bank x https://example.net/?a=1&b=2 unlisted"},
	},
	"no valid link": {
		"[x](javascript:alert(1)) ![y](https://example.net/y.png) `https://example.net/code`",
		nil,
	},
	"an abbreviated URL": {"https://example.com/c?id=7", []string{"Page C https://www.example.com/c?LanguageId=1&id=7"}},
	"another parameter":  {"https://example.com/c?id=8", []string{"https://example.com/c?id=8 https://example.com/c?id=8 unlisted"}},
	"another subdomain":  {"[x](https://a.example.com/c)", []string{"x https://a.example.com/c unlisted"}},
	"a url marker":       {"\ue200url\ue202It\ue202https://example.org/a\ue201", []string{"Page A https://example.org/a"}},
}

func TestSanitize_CollectsSources(t *testing.T) {
	for name, c := range sourceCases {
		var actual []string
		for _, s := range (RawAnswer{Text: c.text, Results: searchResults}).Sanitize().Sources {
			actual = append(actual, s.Title+" "+s.URL()+map[bool]string{true: " unlisted"}[s.Unlisted])
		}
		if !slices.Equal(actual, c.sources) {
			t.Errorf("%s: got %q, expected %q", name, actual, c.sources)
		}
	}
}

func TestSanitize_SeparatesUncitedResults(t *testing.T) {
	if a := (RawAnswer{Text: "So.", Results: searchResults}).Sanitize(); len(a.Sources) != 0 || len(a.Uncited) != maxUncited || a.Uncited[1].Title != "Page B" {
		t.Errorf("with no citation: %+v", a)
	}
	if a := (RawAnswer{Text: sourceCases["a link"].text, Results: searchResults}).Sanitize(); a.Uncited != nil {
		t.Errorf("with a citation: %+v", a)
	}
}

func TestSanitize_WithoutSearchListsOnlyPreviousSources(t *testing.T) {
	previous := RawAnswer{Text: sourceCases["a link"].text, Results: searchResults}.Sanitize().Sources
	a := RawAnswer{Text: "https://example.org/a and https://example.org/b", PreviousSources: previous}.Sanitize()
	if len(a.Sources) != 2 || a.Sources[0].Unlisted || !a.Sources[1].Unlisted {
		t.Errorf("got %+v", a.Sources)
	}
}

func TestGetSourceNumber_AbbreviatedURL(t *testing.T) {
	a := RawAnswer{Text: "[a](https://example.org/a) [c](https://example.com/c)", Results: searchResults}.Sanitize()
	if a.GetSourceNumber("https://example.com/c") != 2 {
		t.Errorf("got %+v", a.Sources)
	}
}

func TestSanitize_LimitsAndNumbersSources(t *testing.T) {
	var text string
	for i := range 2 * maxSources {
		text += fmt.Sprintf("https://example.org/%d ", i+1)
	}
	a := RawAnswer{Text: text}.Sanitize()
	if len(a.Sources) != maxSources || a.GetSourceNumber("https://example.org/7") != 7 || a.GetSourceNumber("https://example.org/30") != 0 || a.GetSourceNumber("javascript:") != 0 {
		t.Errorf("got %v", a.Sources)
	}
}

// Each of pathologicalInputs, when repeated, causes slow parsing or deep nesting in some Markdown parser.
var pathologicalInputs = []string{
	">", "> - ", "- ", "1. ", "[", "![", "[a](", "[a](<", "[[a]](b) ", "![[]()", "*a ", "*a_ ", "**a*", "a*", "~a ", "a~ ",
	"`a``", "<", "<a ", "<!--", "<?", "&#", "|a", "a@", "www.", "http://a.", "[a]: b\n", "[a]\n", "\\",
}

func TestParse_DeepNestingBecomesText(t *testing.T) {
	document := Parse(strings.Repeat("- ", MaxBytes/2) + "[end](https://example.org/)")
	if rest := document.GetPlainText(document.Root.LastChild()); len(rest) < MaxBytes*3/4 || !strings.HasSuffix(rest, "[end](https://example.org/)") {
		t.Errorf("%d bytes are plain text", len(rest))
	}
	long := RawAnswer{Text: strings.Repeat("- A **long** answer has some marks in each line, but far more words than marks.\n", 200) + "[end](https://example.org/)"}
	if len(long.Sanitize().Sources) != 1 {
		t.Error("an ordinary answer was not parsed to its end")
	}
}

func BenchmarkSanitize_PathologicalInputs(b *testing.B) {
	for _, input := range pathologicalInputs {
		b.Run(input, func(b *testing.B) {
			for rawAnswer := (RawAnswer{Text: strings.Repeat(input, MaxBytes/len(input)) + "a"}); b.Loop(); {
				rawAnswer.Sanitize()
			}
		})
	}
}

func expectSanitized(t *testing.T, text string, limit int) {
	t.Helper()
	isUnsafe := func(r rune) bool {
		return (unicode.IsControl(r) && r != '\n' && r != '\t') || strings.ContainsRune("\u202a\u202b\u202d\u202e\u2066\u2067\u2068", r)
	}
	if strings.ContainsFunc(text, isUnsafe) || !utf8.ValidString(text) || len(text) > limit+len("…") {
		t.Errorf("%.200q, of %d bytes, is not safe to display", text, len(text))
	}
}

func FuzzAnswer(f *testing.F) {
	for _, c := range sourceCases {
		f.Add(c.text, "https://example.org/a", "Title")
	}
	f.Add(strings.Join(pathologicalInputs, ""), "https://example.org/\x1b", strings.Repeat("\xff", maxTitleBytes))
	f.Add("&#27;[2J &#x202e; <b>\x9b</b>\n\n|a|b|\n|-|-|\n|~~c~~|<https://example.org>|", "http://example.org", strings.Repeat("\xffa", maxTitleBytes))
	f.Fuzz(func(t *testing.T, text, address, title string) {
		a := RawAnswer{Text: text, Results: []SearchResult{{"r0", address, title}}}.Sanitize()
		expectSanitized(t, a.Text, MaxBytes)
		for _, source := range a.Sources {
			expectSanitized(t, source.Title, max(maxTitleBytes, len(source.Host())))
			expectSafeLink(t, source.Link)
		}
		document := Parse(a.Text)
		_ = ast.Walk(document.Root, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
			expectSanitized(t, document.GetPlainText(node), 2*MaxBytes)
			return ast.WalkContinue, nil
		})
	})
}
