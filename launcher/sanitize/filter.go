package sanitize

import (
	"strings"
	"unicode"
)

const (
	zeroWidthJoiner = '\u200d'
	textSelector    = '\ufe0e'
	emojiSelector   = '\ufe0f'
	keycap          = '\u20e3'
	blackFlag       = '\U0001f3f4'

	// maxMarks limits the combining marks on one letter. No script needs more, and more would
	// overlap adjacent lines.
	maxMarks = 6
)

// joiningScripts are the scripts whose spelling or shaping depends on ZWJ and ZWNJ.
var joiningScripts = []*unicode.RangeTable{
	unicode.Arabic, unicode.Syriac, unicode.Nko, unicode.Mandaic, unicode.Adlam, unicode.Hanifi_Rohingya, unicode.Mongolian, unicode.Hebrew,
	unicode.Devanagari, unicode.Bengali, unicode.Gurmukhi, unicode.Gujarati, unicode.Oriya, unicode.Tamil, unicode.Telugu, unicode.Kannada,
	unicode.Malayalam, unicode.Sinhala, unicode.Tibetan, unicode.Myanmar, unicode.Khmer, unicode.Balinese, unicode.Javanese, unicode.Tifinagh,
}

// flagTags are the tag sequences of England, Scotland and Wales, the only ones that fonts draw.
var flagTags = []string{
	"\U000e0067\U000e0062\U000e0065\U000e006e\U000e0067\U000e007f",
	"\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
	"\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
}

// A Filter sanitizes a stream of runes. It removes control and zero-width characters, except
// the joiners and selectors that change how adjacent characters are drawn. It is idempotent.
// The zero value is ready to use.
type Filter struct {
	base      rune // the last output rune that has a width
	previous  rune // the last output rune
	markCount int  // since base

	pending   rune   // a joiner or selector that the next visible rune may need
	tags      string // an incomplete member of flagTags
	separated bool   // a control character that separates fields was removed since previous
}

// Append appends to output what can be emitted once r has been read.
func (f *Filter) Append(output []byte, r rune) []byte {
	switch {
	case r == '\u2028', r == '\u2029':
		return f.appendVisible(output, '\n')
	case r == '\n', r == '\t':
		return f.appendVisible(output, r)
	case unicode.IsControl(r):
		f.separated = f.separated || unicode.IsSpace(r) || ('\x1c' <= r && r <= '\x1f')
	case r <= unicode.MaxASCII:
		return f.appendVisible(output, r)
	case unicode.Is(unicode.Join_Control, r):
		if unicode.Is(unicode.Join_Control, f.previous) {
			break
		}
		if unicode.In(f.base, joiningScripts...) {
			return f.emit(output, r)
		}
		f.pending = r
	case unicode.Is(unicode.Variation_Selector, r), r == '\u180e': // the Mongolian vowel separator
		if f.previous == f.base && hasVariant(f.base, r) {
			return f.emit(output, r)
		}
		f.pending = r
	case '\U000e0020' <= r && r <= '\U000e007f':
		return f.appendTag(output, r)
	case !isInvisible(r):
		return f.appendVisible(output, r)
	}
	return output
}

func (f *Filter) appendVisible(output []byte, r rune) []byte {
	isMark := r > unicode.MaxASCII && unicode.IsMark(r)
	switch {
	case isMark && f.markCount == maxMarks:
		return output
	case f.separated && unicode.IsDigit(f.previous) && unicode.IsDigit(r): // two numbers must not become one
		output = f.emit(output, ' ')
	case f.pending != 0 && f.needsPending(r):
		output = f.emit(output, f.pending)
	}
	f.markCount++
	if !isMark {
		f.base, f.markCount = r, 0
	}
	return f.emit(output, r)
}

func (f *Filter) needsPending(next rune) bool {
	if f.pending == emojiSelector {
		return next == keycap && strings.ContainsRune("0123456789#*", f.previous)
	}
	joinsEmoji := f.pending == zeroWidthJoiner && isSymbol(f.base) && isSymbol(next)
	return joinsEmoji || (unicode.Is(unicode.Join_Control, f.pending) && unicode.IsLetter(next) && unicode.In(next, joiningScripts...))
}

func (f *Filter) appendTag(output []byte, r rune) []byte {
	if f.previous != blackFlag || len(f.tags) >= len(flagTags[0]) {
		return output
	}
	f.tags += string(r)
	for _, tags := range flagTags {
		if f.tags == tags {
			return f.emit(append(output, strings.TrimSuffix(tags, string(r))...), r)
		}
	}
	return output
}

func (f *Filter) emit(output []byte, r rune) []byte {
	f.previous, f.pending, f.tags, f.separated = r, 0, "", false
	return append(output, string(r)...)
}

// hasVariant reports whether selector can choose a glyph of base.
func hasVariant(base, selector rune) bool {
	switch {
	case selector == textSelector, selector == emojiSelector:
		return isSymbol(base) || strings.ContainsRune("‼⁉ℹ〰〽", base)
	case unicode.Is(unicode.Mongolian, selector):
		return unicode.Is(unicode.Mongolian, base)
	case selector == '\ufe00':
		return isSymbol(base) || unicode.In(base, unicode.Han, unicode.Myanmar)
	}
	return unicode.Is(unicode.Han, base)
}

// isSymbol includes the emoji that are newer than Go's Unicode tables.
func isSymbol(r rune) bool {
	return ('\U0001f000' <= r && r <= '\U0001faff') || (r > unicode.MaxASCII && unicode.In(r, unicode.So, unicode.Sm))
}

func isInvisible(r rune) bool {
	if unicode.Is(unicode.Prepended_Concatenation_Mark, r) { // format characters that have a glyph
		return false
	}
	isModelMarkup := '\ue200' <= r && r <= '\ue206'
	return isModelMarkup || unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point, unicode.Noncharacter_Code_Point)
}
