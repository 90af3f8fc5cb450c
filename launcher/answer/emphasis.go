package answer

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// An emphasisParser differs from CommonMark's in two ways. A delimiter that may be
// an operator or part of a name is text, as in 2*3*4, x**2 and __init__. And in
// scripts without spaces a delimiter may touch punctuation, as in **注意：**価格:
// see https://github.com/commonmark/commonmark-spec/issues/650.
type emphasisParser struct{}

func (emphasisParser) Trigger() []byte { return []byte("*_") }

func (emphasisParser) IsDelimiter(b byte) bool { return b == '*' || b == '_' }

// CanOpenCloser does not pair * with **, so that **A* search** keeps its asterisk.
func (emphasisParser) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	return opener.Char == closer.Char && (opener.Length == closer.Length || max(opener.Length, closer.Length) == 3)
}

func (emphasisParser) OnMatch(level int) ast.Node { return ast.NewEmphasis(level) }

func (p emphasisParser) Parse(_ ast.Node, reader text.Reader, context parser.Context) ast.Node {
	before := reader.PrecendingCharacter()
	line, segment := reader.PeekLine()
	delimiter := parser.ScanDelimiter(line, before, 1, p)
	length := delimiter.OriginalLength
	after, _ := utf8.DecodeRune(line[length:])

	isSpacelessBold := delimiter.Char == '*' && length > 1 && (IsSpaceless(before) || IsSpaceless(after))
	switch {
	case length > 3, delimiter.Char == '_' && length > 1: // a masked number, a blank to fill in, or an identifier
		delimiter.CanOpen, delimiter.CanClose = false, false
	case isSpacelessBold:
		delimiter.CanOpen = delimiter.CanOpen || (isAlphanumeric(before) && isPunctuation(after))
		delimiter.CanClose = delimiter.CanClose || (isPunctuation(before) && isAlphanumeric(after))
	default:
		isGlob := after == '/' || (length == 1 && strings.ContainsRune(".,)_{", after)) // *.txt
		delimiter.CanOpen = delimiter.CanOpen && !endsOperand(before) && !isGlob
		delimiter.CanClose = delimiter.CanClose && before != '^' && !isInfixOperator(length, line[length:])
	}
	delimiter.Segment = segment.WithStop(segment.Start + length)
	reader.Advance(length)
	context.PushDelimiter(delimiter)
	return delimiter
}

func endsOperand(r rune) bool { return isAlphanumeric(r) || strings.ContainsRune(")]}%!°′^", r) }

var getNumberPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+−.~<>]?[\p{Sc}√]?\pN`) })

// isInfixOperator reports whether a delimiter of length bytes has a right operand at the start of rest.
func isInfixOperator(length int, rest []byte) bool {
	after, _ := utf8.DecodeRune(rest)
	switch {
	case getNumberPattern().Match(rest):
		return true
	case IsSpaceless(after) || (!isAlphanumeric(after) && after != '(' && after != '['):
		return false
	case length == 1:
		return true
	}
	// In **5**kg it closes the span. In **x**n** a later delimiter does.
	between, _, found := bytes.Cut(bytes.ReplaceAll(rest, []byte(" ** "), []byte(" ")), []byte("**"))
	last, _ := utf8.DecodeLastRune(between)
	return found && endsOperand(last) && !IsSpaceless(last)
}

// IsSpaceless reports whether r belongs to a script that puts no space around emphasis or between words.
func IsSpaceless(r rune) bool {
	isWidePunctuation := ('\u3000' <= r && r <= '\u30ff') || ('\uff00' <= r && r <= '\uff65')
	return isWidePunctuation || unicode.In(r, unicode.Han, unicode.Hangul, unicode.Thai)
}

func isPunctuation(r rune) bool { return r != utf8.RuneError && unicode.In(r, unicode.P, unicode.S) }

func isAlphanumeric(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.M) }
