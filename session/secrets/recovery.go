package secrets

import (
	_ "embed"
	"strings"
	"sync"
)

// bip39.txt is the English word list of BIP-39, by Marek Palatinus, Pavol
// Rusnak, Aaron Voisine and Sean Bowe, from python-mnemonic (MIT licence).
//
//go:embed bip39.txt
var wordList string

var bip39Words = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for wordRange := range strings.FieldsSeq(normalizeConfusables(wordList)) {
		words[wordRange] = true
	}
	return words
})

// findRecoveryPhrases finds runs of BIP-39 words, numbered or not. The list has no articles or
// prepositions, so prose has no long run.
func (sc *scanner) findRecoveryPhrases() {
	const minWordCount, minWordLength = 11, 3
	var start, end, missCount int
	words := map[string]bool{}
	finish := func() {
		if len(words) >= minWordCount {
			sc.addMatch(RecoveryPhrase, start, end)
		}
		clear(words)
		missCount = 0
	}
	for from, to := range findRuns(sc.raw, isAlphanumeric) {
		from += lengthWhile(sc.raw[from:to], isDigit)
		word := sc.normalized[from:to]
		switch {
		case word == "" || (len(word) < minWordLength && strings.HasPrefix(sc.raw[to:], ".")): // a number, perhaps misread
		case bip39Words()[word] && !containsByte(sc.raw[from+1:to], isUpper):
			if len(words) == 0 {
				start = from
			}
			words[word] = true
			end = to
		case len(words) > 0 && len(word) >= minWordLength && !isCommonWord(sc.raw[from:to]) && missCount <= len(words)/8:
			missCount++ // a misread word
			if !strings.Contains(sc.raw[end:from], "\n") || len(words)%3 != 0 {
				end = to
			}
		default:
			finish()
		}
	}
	finish()
}

// findBackupCodes finds consecutive codes of one pattern: a few under a heading, or many without one.
func (sc *scanner) findBackupCodes() {
	const maxHeadingDistance, minCountWithoutHeading = 400, 6
	var start, end, codes int
	var pattern string
	finish := func() {
		if codes == 0 {
			return
		}
		hasHeading := isBackupHeading(sc.normalized[max(start-maxHeadingDistance, 0):start])
		isDashed := pattern == "xxxxx-xxxxx" && containsByte(sc.raw[start:end], isLetter)
		if (hasHeading && codes*len(pattern) >= 20) || (isDashed && codes >= minCountWithoutHeading) {
			sc.addMatch(BackupCodes, start, end)
		}
		codes = 0
	}
	for from, to := range findRuns(sc.raw, isVisible) {
		word := strings.Trim(sc.raw[from:to], quotes+",.)")
		isCode := len(word) >= 4 && countBytes(word, isAlphanumeric)+strings.Count(word, "-") == len(word) && containsByte(word, isAlphanumeric)
		hasSimilarLength := codes > 0 && max(len(word)-len(pattern), len(pattern)-len(word)) <= 1
		switch {
		case len(word) < 4 && !containsByte(word, isLetter): // a number or a bullet
		case isCode && hasSimilarLength && (containsByte(word, isDigit) || len(word) >= 8):
			codes++
			end = to
		default:
			finish()
			if isCode && (containsByte(word, isDigit) || (strings.Contains(word, "-") && len(word) == 11 && word[5] == '-')) {
				start, end, codes = from, to, 1
				pattern = getCodePattern(word)
			}
		}
	}
	finish()
}

func getCodePattern(code string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' {
			return r
		}
		return 'x'
	}, code)
}

func isBackupHeading(normalized string) bool {
	for _, heading := range []string{"backup code", "backup verification code", "recovery code", "recovery key", "scratch code", "emergency code", "one-time code"} {
		if strings.Contains(normalized, normalizeConfusables(heading)) {
			return true
		}
	}
	return false
}
