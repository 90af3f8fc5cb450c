// Package sanitize makes untrusted text safe to display: it limits the length, and removes the
// characters that a terminal or a toolkit would interpret. It does not escape markup.
//
// [Filter] is the only sanitizer. Labels, the clipboard and the terminal all use it, so copied
// text equals displayed text.
package sanitize

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text sanitizes the first maxBytes of text, and appends an ellipsis if text is longer. The
// result has no terminal escapes, bidirectional controls or invisible characters.
func Text(text string, maxBytes int) string {
	text, ellipsis := strings.ToValidUTF8(text, "\ufffd"), ""
	if len(text) > maxBytes {
		for maxBytes > 0 && !utf8.RuneStart(text[maxBytes]) {
			maxBytes--
		}
		text, ellipsis = text[:maxBytes], "…"
	}
	var filter Filter
	output := make([]byte, 0, len(text))
	for _, r := range text {
		output = filter.Append(output, r)
	}
	return string(output) + ellipsis
}

// Sanitize is Text without a limit, for text that is already bounded.
func Sanitize(text string) string { return Text(text, math.MaxInt) }

// Verbatim is Sanitize for text that may be pasted into a shell. It also removes leading and
// trailing blank lines, and replaces each space character but U+3000 with U+0020.
func Verbatim(text string) string {
	lines := strings.Split(strings.Map(normalizeSpace, Sanitize(text)), "\n")
	for len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	for len(lines) > 0 && strings.TrimSpace(lines[len(lines)-1]) == "" {
		lines = lines[:len(lines)-1]
	}
	return strings.Join(lines, "\n")
}

func normalizeSpace(r rune) rune {
	if unicode.Is(unicode.Zs, r) && r != '\u3000' { // the ideographic space is visibly wider
		return ' '
	}
	return r
}

// Line is Text with each run of white space, including newlines, collapsed to one space.
func Line(text string, maxBytes int) string {
	return strings.Join(strings.Fields(Text(text, maxBytes)), " ")
}

// ContainsAny reports whether text contains any of phrases, ignoring case.
func ContainsAny(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, strings.ToLower(phrase)) })
}
