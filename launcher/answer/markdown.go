package answer

import (
	"html"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"scope/launcher/sanitize"
)

// A Document is the syntax tree of an answer's Markdown, with its source text.
type Document struct {
	Root   ast.Node
	Source []byte
}

// The parser may rescan the whole text for each of syntaxChars, so 64 KiB of "- - -" takes
// seconds. maxParseCost limits the count of those characters times the length in bytes, and
// allows about 30 KiB of ordinary Markdown.
const (
	syntaxChars  = "*_~[<>`-+|"
	maxParseCost = 32 << 20
)

// Parse parses the Markdown dialect that newParser describes. The text beyond maxParseCost
// becomes one final paragraph of plain text.
func Parse(markdown string) Document {
	source := []byte(markdown)
	end := computeMaxParseLength(source)
	root := newParser().Parse(text.NewReader(source[:end:end]))
	if end < len(source) {
		rest := ast.NewParagraph()
		rest.AppendChild(rest, ast.NewRawTextSegment(text.NewSegment(end, len(source))))
		root.AppendChild(root, rest)
	}
	return Document{root, source}
}

// computeMaxParseLength returns the length of the longest prefix of source that is within maxParseCost.
func computeMaxParseLength(source []byte) int {
	syntaxCharCount := 0
	for i, b := range source {
		if strings.IndexByte(syntaxChars, b) >= 0 {
			syntaxCharCount++
		}
		if syntaxCharCount*i > maxParseCost && utf8.RuneStart(b) {
			return i
		}
	}
	return len(source)
}

// GetDestination returns the unvalidated URL of node, and false if node is not a link.
func (d Document) GetDestination(node ast.Node) (string, bool) {
	switch node := node.(type) {
	case *ast.Link:
		return unescapeDestination(node.Destination), true
	case *ast.AutoLink:
		return string(node.URL(d.Source)), true
	}
	return "", false
}

// GetPlainText returns the sanitized text of an inline node and its children. HTML is returned
// as literal text.
func (d Document) GetPlainText(node ast.Node) string {
	var content string
	switch node := node.(type) {
	case *ast.Text:
		content = string(node.Value(d.Source))
		if !node.IsRaw() {
			content = decodeText(content)
		}
		if node.HardLineBreak() || node.SoftLineBreak() {
			content += "\n"
		}
	case *ast.String:
		content = string(node.Value)
	case *ast.AutoLink:
		content = string(node.Label(d.Source))
	case *ast.RawHTML:
		content = string(node.Segments.Value(d.Source))
	default:
		var children strings.Builder
		for child := node.FirstChild(); child != nil; child = child.NextSibling() {
			children.WriteString(d.GetPlainText(child))
		}
		return children.String()
	}
	return sanitize.Sanitize(content) // an entity such as &#x202e; can decode to an unsafe character
}

func unescapeDestination(b []byte) string {
	return string(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(b))))
}

// getEscapePattern matches an entity or a backslash escape. Backslashes that mean something in TeX or in
// a path are not escapes: those of 5\,000, of \{1\}, and the two that begin \\server.
var getEscapePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|\s)\\\\|\\[-"#$%&'()*+./<=>?@\[\\\]^_|~` + "`" + `]|&(?:#\d{1,7}|#[xX][[:xdigit:]]{1,6}|\w+);`)
})

// decodeText resolves escapes and entities in one pass, so that no result is decoded again.
func decodeText(source string) string {
	if !strings.ContainsAny(source, `\&`) {
		return source
	}
	return getEscapePattern().ReplaceAllStringFunc(source, func(match string) string {
		switch {
		case strings.HasPrefix(match, "&#"):
			return html.UnescapeString(match)
		case match[0] == '&':
			return string(util.ResolveEntityNames([]byte(match)))
		case match == `\\` && strings.HasPrefix(source, match):
			return match
		}
		return strings.TrimPrefix(match, `\`)
	})
}
