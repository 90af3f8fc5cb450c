package markup

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"golang.org/x/text/unicode/bidi"

	"scope/launcher/sanitize"
)

// A Text is the content of one label.
type Text struct {
	Markup string
	// Plain is the text without markup and without citation numbers.
	Plain string
	// Continues is set if the first line continues the last line of the previous part.
	Continues bool
	Citations []Citation
}

// A Citation is a source's 1-based Number, at the byte range [Start, End) of a label's displayed text.
type Citation struct{ Start, End, Number int }

// RenderVerbatim returns labels for untrusted text whose copy must equal what is displayed,
// such as a command. It removes invisible characters and trailing white space.
func RenderVerbatim(text string) []Text {
	return splitIntoLabels([]textRun{{text: strings.TrimRight(sanitize.Verbatim(sanitize.Text(text, maxInputBytes)), " \t")}})
}

// Escape escapes plain text for use in Pango markup.
func Escape(text string) string { return html.EscapeString(text) }

func (r *renderer) renderInlines(parent ast.Node) []Text {
	return splitIntoLabels(r.appendRuns(nil, parent, 0))
}

func (r *renderer) appendRuns(runs []textRun, parent ast.Node, style textStyle) []textRun {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Emphasis:
			runs = r.appendRuns(runs, node, style|[]textStyle{italic, bold}[node.Level-1])
		case *ast.CodeSpan:
			code := strings.ReplaceAll(r.document.GetPlainText(node), "\n", " ")
			runs = append(runs, textRun{text: cmp.Or(sanitize.Verbatim(code), code), style: style | monospace})
		case *ast.Link:
			runs = r.appendLink(runs, node, "", node.Destination, node.Title, style)
		case *ast.Image:
			runs = r.appendLink(runs, node, "!", node.Destination, node.Title, style)
		case *ast.RawHTML: // only <br> is parsed, since a table's cell has no other way to break a line
			runs = append(runs, textRun{text: "\n"})
		default:
			runs = append(runs, textRun{text: r.document.GetPlainText(node), style: style})
		}
		url, isLink := r.document.GetDestination(node)
		if isLink && r.answer.GetSourceNumber(url) > 0 {
			runs = append(runs, textRun{sourceNumber: r.answer.GetSourceNumber(url)})
		}
	}
	return runs
}

var schemePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]+:[^\d]`) })

// appendLink appends the text of a link, or of an image if prefix is "!". Without
// a URL as its destination it is notation, such as a[1](2), and stays as written.
func (r *renderer) appendLink(runs []textRun, link ast.Node, prefix string, destination, title []byte, style textStyle) []textRun {
	if !schemePattern().Match(destination) {
		runs = r.appendRuns(append(runs, textRun{text: prefix + "[", style: style}), link, style)
		target := string(destination)
		if len(title) > 0 {
			target += ` "` + string(title) + `"`
		}
		return append(runs, textRun{text: "](" + sanitize.Sanitize(html.UnescapeString(target)) + ")", style: style})
	}
	before := findLastRune(runs)
	if prefix != "" && !unicode.IsSpace(before) { // the factorial in 5![sourceNumber](…)
		runs = append(runs, textRun{text: prefix, style: style})
	}
	first, _ := utf8.DecodeRuneInString(r.document.GetPlainText(link))
	if unicode.IsNumber(first) && (unicode.IsNumber(before) || strings.ContainsRune(".,", before)) { // 5[1](…) is not 51
		runs = append(runs, textRun{text: " "})
	}
	runs = r.appendRuns(runs, link, style)
	if next := link.NextSibling(); next != nil && next.Kind() != ast.KindLink && unicode.IsNumber(findLastRune(runs)) {
		if after, _ := utf8.DecodeRuneInString(r.document.GetPlainText(next)); unicode.IsNumber(after) {
			runs = append(runs, textRun{text: " "})
		}
	}
	return runs
}

// findLastRune returns the last rune of the runs' text, or a space if there is none.
func findLastRune(runs []textRun) rune {
	for _, run := range slices.Backward(runs) {
		if last, size := utf8.DecodeLastRuneInString(run.text); size > 0 {
			return last
		}
	}
	return ' '
}

// IsRightToLeft reports whether the first strongly directional character of text is right-to-left.
func IsRightToLeft(text string) bool {
	for _, r := range text {
		properties, _ := bidi.LookupRune(r)
		switch properties.Class() {
		case bidi.L:
			return false
		case bidi.R, bidi.AL:
			return true
		}
	}
	return false
}
