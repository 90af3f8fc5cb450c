package text

import (
	"unicode"

	"golang.org/x/text/width"
)

// IsAlphanumeric reports whether r is a letter or a digit of any script.
func IsAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// IsWide reports whether r is an East Asian wide or fullwidth character.
func IsWide(r rune) bool {
	kind := width.LookupRune(r).Kind()
	return kind == width.EastAsianWide || kind == width.EastAsianFullwidth
}

// IsSpaceless reports whether the script of r is written without spaces between words.
func IsSpaceless(r rune) bool {
	return (IsWide(r) && !unicode.Is(unicode.Hangul, r)) || unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// IsAlphabetic reports whether r is a letter or a digit that is neither wide
// nor of a spaceless script. A word cannot be split between two such runes.
func IsAlphabetic(r rune) bool { return IsAlphanumeric(r) && !IsWide(r) && !IsSpaceless(r) }

// IsNonLatinLetter reports whether r is a letter of a script other than Latin.
func IsNonLatinLetter(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r) }

// IsRightToLeft reports whether most letters of s are of a right-to-left script.
func IsRightToLeft(s string) bool {
	balance := 0
	for _, r := range s {
		switch {
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana):
			balance++
		case unicode.IsLetter(r):
			balance--
		}
	}
	return balance > 0
}
