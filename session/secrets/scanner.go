package secrets

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"
)

// A scanner holds a text and the matches in it. Each rule makes one pass over the text, and
// examines a bounded context around each candidate.
type scanner struct {
	raw string
	// normalized is raw after normalizeConfusables, and has the same offsets.
	normalized string
	matches    []match
	// values are the parts of matches whose repetitions are secrets too.
	values []match
}

// A match is a secret at raw[from:to].
type match struct {
	kind     Kind
	from, to int
}

// contextBytes is how many bytes a rule examines to classify a candidate. Only a match is scanned to its end.
const contextBytes = 96

func newScanner(raw string) *scanner {
	return &scanner{raw: raw, normalized: normalizeConfusables(raw)}
}

// scanAll sets the matches of each scanner, sorted and with overlapping ones merged.
func scanAll(scanners []*scanner) {
	const minRepeatLength = 6 // a shorter value can recur by chance
	var values []string
	kinds := map[string]Kind{}
	for _, sc := range scanners {
		// Of two matches that start together, the earlier rule names the kind.
		for _, rule := range []func(){
			sc.findKeyBlocks, sc.findSetupCodes, sc.findURLPasswords, sc.findPrefixedTokens, sc.findAWSKeys, sc.findCards, sc.findIBANs,
			sc.findRecoveryPhrases, sc.findBackupCodes, sc.findLabeledValues, sc.findCommandPasswords, sc.findRandomValues,
		} {
			rule()
		}
		sc.mergeMatches()
		for _, m := range slices.Concat(sc.matches, sc.values) {
			value := strings.Trim(sc.raw[m.from:m.to], quotes+",;) ")
			if len(value) >= minRepeatLength && kinds[normalizeConfusables(value)] == "" {
				kinds[normalizeConfusables(value)] = m.kind
				values = append(values, normalizeConfusables(value))
			}
		}
	}
	for _, sc := range scanners {
		for _, value := range values {
			for offset := range findOccurrences(sc.normalized, value) {
				sc.addMatch(kinds[value], offset, offset+len(value))
			}
		}
		sc.mergeMatches()
	}
}

func (sc *scanner) addMatch(kind Kind, from, to int) {
	if from < to {
		sc.matches = append(sc.matches, match{kind, from, to})
	}
}

func (sc *scanner) mergeMatches() {
	slices.SortStableFunc(sc.matches, func(a, b match) int { return cmp.Compare(a.from, b.from) })
	var merged []match
	for _, m := range sc.matches {
		last := len(merged) - 1
		if last >= 0 && m.from <= merged[last].to {
			merged[last].to = max(merged[last].to, m.to)
		} else {
			merged = append(merged, m)
		}
	}
	sc.matches = merged
}

// lastMatchEnd returns the end of the last match at or after firstMatchIndex, or 0, so that a rule can skip it.
func (sc *scanner) lastMatchEnd(firstMatchIndex int) int {
	if len(sc.matches) == firstMatchIndex {
		return 0
	}
	return sc.matches[len(sc.matches)-1].to
}

// textAfter returns up to contextBytes of text from offset.
func (sc *scanner) textAfter(offset int) string {
	return sc.raw[offset:min(offset+contextBytes, len(sc.raw))]
}

// lineBefore returns up to contextBytes of the line before offset.
func (sc *scanner) lineBefore(offset int) string {
	before := sc.raw[max(offset-contextBytes, 0):offset]
	return before[strings.LastIndexByte(before, '\n')+1:]
}

func (sc *scanner) lineEnd(offset int) int { return offset + lengthUntil(sc.raw[offset:], "\n") }

// lengthUntil returns the index in s of the first of stopChars, or len(s).
func lengthUntil(s, stopChars string) int {
	length := strings.IndexAny(s, stopChars)
	if length < 0 {
		return len(s)
	}
	return length
}

// lengthWhile returns the length of the longest prefix of s whose bytes satisfy predicate.
func lengthWhile(s string, predicate func(byte) bool) (length int) {
	for length < len(s) && predicate(s[length]) {
		length++
	}
	return length
}

// findRuns yields the start and the end of each maximal run of bytes that satisfy predicate.
func findRuns(s string, predicate func(byte) bool) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for offset := 0; offset < len(s); offset++ {
			length := lengthWhile(s[offset:], predicate)
			if length > 0 && !yield(offset, offset+length) {
				return
			}
			offset += length
		}
	}
}

func findOccurrences(s, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for offset := 0; ; offset += len(part) {
			skipped := strings.Index(s[offset:], part)
			offset += skipped
			if skipped < 0 || !yield(offset) {
				return
			}
		}
	}
}

// normalizeConfusables lowercases s, and maps characters that OCR confuses to one of them. Offsets do not change.
func normalizeConfusables(s string) string {
	normalized := []byte(s)
	for i, c := range normalized {
		switch c {
		case '0', '@':
			c = 'o'
		case 'I', 'i', '1', '|', '!':
			c = 'l'
		case '5', '$':
			c = 's'
		case 'q', '9':
			c = 'g'
		case '-', ' ':
			c = '_'
		}
		if isUpper(c) {
			c += 'a' - 'A'
		}
		normalized[i] = c
	}
	return string(normalized)
}

// toLatin replaces Cyrillic and Greek homoglyphs with Latin letters, if word also contains an ASCII letter or digit.
func toLatin(word string) string {
	const homoglyphs, latin = "АВЕКМНОРСТХУаеорсухΑΒΕΖΗΙΚΜΝΟΡΤΥΧο—", "ABEKMHOPCTXYaeopcyxABEZHIKMNOPTYXo-"
	if !strings.ContainsFunc(word, func(r rune) bool { return r <= unicode.MaxASCII && isAlphanumeric(byte(r)) }) {
		return word
	}
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII {
			return r
		}
		i := slices.Index([]rune(homoglyphs), r)
		if i < 0 {
			return r
		}
		return rune(latin[i])
	}, word)
}

// isOneOf reports whether word is in the space-separated list.
func isOneOf(word, list string) bool {
	for known := range strings.FieldsSeq(list) {
		if word == known {
			return true
		}
	}
	return false
}

const quotes = "\"'`“”‘’"

func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool       { return isUpper(c) || isLower(c) }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
func isBlank(c byte) bool        { return c == ' ' || c == '\t' }
func isVisible(c byte) bool      { return c > ' ' }
func isBase64(c byte) bool       { return isAlphanumeric(c) || c == '+' || c == '/' || c == '-' || c == '_' }

func containsByte(s string, predicate func(byte) bool) bool { return countBytes(s, predicate) > 0 }

func countBytes(s string, predicate func(byte) bool) (n int) {
	for i := range len(s) {
		if predicate(s[i]) {
			n++
		}
	}
	return n
}
