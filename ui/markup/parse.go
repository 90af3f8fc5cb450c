package markup

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"scope/launcher/answer"
)

// formulaDelimiter encloses a display formula. Package sanitize removes this
// private-use rune from all text, so no answer contains it and no label displays it.
const formulaDelimiter = "\ue201"

// A TeXMode selects how formulas are displayed, and therefore copied.
type TeXMode int

// The modes.
const (
	// TypesetTeX converts simple formulas to Unicode.
	TypesetTeX TeXMode = iota
	// KeepTeX leaves every formula and backslash as it was written.
	KeepTeX
)

var texRequestPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)latex|\b(ka)?tex\b|mathjax|overleaf`) })

// ChooseTeXMode returns KeepTeX if question asks for LaTeX.
func ChooseTeXMode(question string) TeXMode {
	if texRequestPattern().MatchString(question) {
		return KeepTeX
	}
	return TypesetTeX
}

// parseMarkdown parses Markdown with embedded TeX formulas. Code spans and code blocks are left unchanged.
func parseMarkdown(markdown string, mode TeXMode) answer.Document {
	document := answer.Parse(markdown)
	var converted strings.Builder
	offset := 0
	for _, code := range append(findCodeSegments(document), text.NewSegment(len(markdown), len(markdown))) {
		if code.Start >= offset {
			converted.WriteString(convertFormulas(markdown[offset:code.Start], mode))
			converted.WriteString(markdown[code.Start:code.Stop])
			offset = code.Stop
		}
	}
	if converted.String() == markdown {
		return document
	}
	return answer.Parse(converted.String())
}

// findCodeSegments returns the raw segments of document, such as code spans and code blocks, in source order.
func findCodeSegments(document answer.Document) (segments []text.Segment) {
	_ = ast.Walk(document.Root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		textNode, isText := node.(*ast.Text)
		switch {
		case !entering:
		case isText && textNode.IsRaw():
			segments = append(segments, textNode.Segment)
		case node.Type() == ast.TypeBlock && node.IsRaw():
			segments = append(segments, node.Lines().Sliced(0, node.Lines().Len())...)
		}
		return ast.WalkContinue, nil
	})
	return segments
}

func isWordRune(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.M) }

// formulaPattern matches $$…$$, \[…\], \(…\) and $…$, each with a group for its TeX. The
// last has no space inside either delimiter and no digit after it, unlike "$5 or $10".
// It also matches bare environments, and the URLs and escapes in which no formula starts.
var formulaPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:https?://|www\.)[^\s)]+|\$\$([^$]+)\$\$|\\\[((?s).+?)\\\]|\\\(((?:.|\n.)+?)\\\)|\$([^\s$](?:[^$\n]*[^\s$\\])?)\$\w?` +
		`|\\begin\{(?s:.+?)\\end\{[\w*]+\}|\\[[:punct:]]`)
})

var quotePrefixPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\n(?: *>)+`) })

// convertFormulas replaces supported TeX with Unicode, and escapes other TeX so that the Markdown parser leaves it unchanged.
func convertFormulas(markdown string, mode TeXMode) string {
	if !strings.ContainsAny(markdown, `$\`) {
		return markdown
	}
	// Each unclosed delimiter causes a scan to the end of the text, so their count is bounded.
	if strings.Count(markdown, `\[`)+strings.Count(markdown, `\(`)+strings.Count(markdown, `\begin`) > maxLabels {
		return markdown
	}
	var result strings.Builder
	offset := 0
	for _, match := range formulaPattern().FindAllStringIndex(markdown, -1) {
		result.WriteString(markdown[offset:match[0]])
		result.WriteString(convertFormula(markdown[:match[0]], markdown[match[0]:match[1]], markdown[match[1]:], mode))
		offset = match[1]
	}
	return result.String() + markdown[offset:]
}

// convertFormula returns the Markdown for match, a match of formulaPattern between the texts before and after.
func convertFormula(before, match, after string, mode TeXMode) string {
	source := match
	if line := before[strings.LastIndexByte(before, '\n')+1:]; strings.HasPrefix(strings.TrimSpace(line), ">") {
		source = quotePrefixPattern().ReplaceAllString(match, "\n")
	}
	groups := formulaPattern().FindStringSubmatch(source)
	if groups == nil {
		return match
	}
	tex := strings.Join(groups[1:], "")
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	delimiter := ""
	if groups[1]+groups[2] != "" {
		delimiter = formulaDelimiter
	}
	switch {
	case strings.Contains(tex, "](") && strings.Contains(tex, "://"): // a citation
		return match
	case mode == KeepTeX && (tex != "" || match[0] == '\\'):
		return delimiter + escapeMarkdown(source) + delimiter
	case strings.HasPrefix(match, `\begin`):
		return escapeMarkdown(source)
	case tex == "" || !isMath(previous, source, tex):
		return match
	}
	converted, ok := convertTeX(tex)
	first, _ := utf8.DecodeRuneInString(converted)
	// Without its delimiters, 2$\frac12$ would read as 21/2.
	joinsNumber := unicode.IsNumber(next) || next == '$' || strings.HasPrefix(after, `\(`) || previous == '$' || strings.HasSuffix(before, `\)`) ||
		(unicode.IsDigit(previous) && (unicode.IsDigit(first) || first == '('))
	if !ok || joinsNumber {
		return escapeMarkdown(source)
	}
	return delimiter + escapeMarkdown(converted) + delimiter
}

// pricePattern matches what lies between two currency signs in prose: an amount, and later a word.
var pricePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d.*(\pL{3}|\p{Lu}{2})`) })

// isMath reports whether match is a formula, unlike $HOME/$USER, 5$+10$ or an escaped \[note\].
// previous is the rune before match, and tex is the text between its delimiters.
func isMath(previous rune, match, tex string) bool {
	hasOperator := strings.ContainsAny(tex, `\^_=<>+`)
	switch {
	case strings.Contains(tex, "://"):
		return false
	case strings.HasPrefix(match, `\(`):
		return true
	case strings.HasPrefix(match, `\[`), strings.HasPrefix(match, "$$"):
		return hasOperator || strings.HasPrefix(tex, "\n") || strings.HasPrefix(match, `\[ `)
	}
	hasTeXSyntax := strings.ContainsAny(tex, `\^{`)
	isIncomplete := strings.ContainsAny(tex[len(tex)-1:], "/:=+-*<>,;(~") // typical of the text between two prices or two shell variables
	isCurrency := unicode.IsDigit(previous) || unicode.IsUpper(previous) || strings.ContainsAny(tex[:1], "+=<>,;)/") || pricePattern().MatchString(tex)
	if !hasTeXSyntax && (isIncomplete || isCurrency) {
		return false
	}
	isVariable := len(tex) == 1 && unicode.IsLetter(rune(tex[0]))
	return strings.HasSuffix(match, "$") && (hasOperator || isVariable)
}

// escapeMarkdown writes line breaks and Markdown's punctuation as entities, so that none starts a block, a cell or a span.
func escapeMarkdown(literal string) string {
	var escaped strings.Builder
	for _, r := range literal {
		if r <= unicode.MaxASCII && !isWordRune(r) && !strings.ContainsRune(" {}^=,/", r) {
			fmt.Fprintf(&escaped, "&#%d;", r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

func isDisplayFormula(paragraph string) bool {
	paragraph = strings.TrimSpace(paragraph)
	return strings.Count(paragraph, formulaDelimiter) == 2 && strings.HasPrefix(paragraph, formulaDelimiter) && strings.HasSuffix(paragraph, formulaDelimiter)
}
