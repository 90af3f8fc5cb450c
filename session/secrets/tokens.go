package secrets

import (
	"strings"
	"sync"
)

// tokenPrefixes are those of well-known services. findRandomValues finds most such tokens too,
// but not the short or hexadecimal ones. Many are as gitleaks lists them.
const tokenPrefixes = `sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glptt- glrt- gldt-
	xoxb- xoxp- xoxa- xoxs- xoxe- xoxr- xapp- AIza ya29. GOCSPX- npm_ pypi- rubygems_ hf_ dop_v1_ doo_v1_ dckr_pat_ shpat_ shpss_
	shpca_ shppa_ SG. hvs. hvb. gsk_ xai- pplx- r8_ AGE-SECRET-KEY- PMAK- dp.pt. dp.st. glsa_ glc_ ntn_ lin_api_ tskey- sbp_ sntrys_
	sntryu_ pul- pscale_tkn_ pscale_pw_ xkeysib- NRAK- sq0atp- sq0csp- ATATT3 figd_ nfp_ fo1_ dapi key- eyJhb eyJ0e eyJra
	hooks.slack.com/services/ hooks.slack.com/workflows/ discord.com/api/webhooks/ discordapp.com/api/webhooks/`

// prefixes indexes tokenPrefixes by their first normalized byte.
var prefixes = sync.OnceValue(func() map[byte][]string {
	byFirst := map[byte][]string{}
	for prefix := range strings.FieldsSeq(tokenPrefixes) {
		first := normalizeConfusables(prefix)[0]
		byFirst[first] = append(byFirst[first], prefix)
	}
	return byFirst
})

func (sc *scanner) findPrefixedTokens() {
	const minSuffixLength = 18
	firstMatchIndex := len(sc.matches)
	for from := range findRuns(sc.raw, isAlphanumeric) {
		if from < sc.lastMatchEnd(firstMatchIndex) || from+minSuffixLength > len(sc.raw) {
			continue
		}
		for _, prefix := range prefixes()[sc.normalized[from]] {
			tail := from + len(prefix)
			if tail < len(sc.raw) && sc.startsWith(from, prefix) && isRandomToken(sc.textAfter(tail), minSuffixLength) {
				sc.addMatch(Token, from, tail+tokenLength(sc.raw[tail:]))
				break
			}
		}
	}
}

// startsWith reports whether prefix is at offset. It tolerates OCR errors, except in a prefix that is also a word.
func (sc *scanner) startsWith(offset int, prefix string) bool {
	if prefix == "key-" {
		return strings.HasPrefix(sc.raw[offset:], prefix)
	}
	return sc.normalized[offset+1] == normalizeConfusables(prefix[1:2])[0] && strings.HasPrefix(sc.normalized[offset:], normalizeConfusables(prefix))
}

// findAWSKeys finds an access key ID, and a secret access key near it.
func (sc *scanner) findAWSKeys() {
	const idLength, secretLength, maxSecretDistance = 20, 40, 300
	firstMatchIndex := len(sc.matches)
	for from := range findRuns(sc.raw, isAlphanumeric) {
		start := sc.normalized[from:min(from+4, len(sc.raw))]
		if sc.raw[from] != 'A' || (start != "akla" && start != "asla") || from < sc.lastMatchEnd(firstMatchIndex) {
			continue
		}
		id := sc.textAfter(from)
		length := lengthWhile(id, isAlphanumeric)
		if length < idLength-2 {
			length = tokenLength(id)
		}
		id = strings.ReplaceAll(id[:length], " ", "")
		id = id[:min(len(id), idLength)]
		if len(id) < idLength-2 || countBytes(id, isUpper)+countBytes(id, isDigit) < len(id)-4 {
			continue
		}
		windowStart := max(from-maxSecretDistance, 0)
		for first, end := range findRuns(sc.raw[windowStart:min(from+maxSecretDistance, len(sc.raw))], isBase64) {
			key := sc.raw[windowStart+first : windowStart+end]
			if len(key) >= secretLength-2 && len(key) <= secretLength+2 && countBytes(key, isUpper) > 4 && countBytes(key, isLower) > 4 {
				sc.addMatch(Token, windowStart+first, windowStart+end)
			}
		}
		sc.addMatch(Token, from, from+length)
	}
}

// isRandomToken reports whether s starts with a random token of at least length bytes.
func isRandomToken(s string, length int) bool {
	const minSerialLength = 16
	token := s[:tokenLength(s)]
	firstLine, _, _ := strings.Cut(token, "\n")
	return len(token) >= length && (looksRandom(firstLine) || serialLength(firstLine) >= minSerialLength)
}

// looksRandom distinguishes generated text from words and identifiers, by its rate of changes
// between lowercase, uppercase and digits.
func looksRandom(s string) bool { return computeClassChangeRate(s) >= 1.0/6 }

// computeClassChangeRate returns the changes of character class for each character: about 0.45
// for random letters and digits, and near 0 for words.
func computeClassChangeRate(s string) float64 {
	changes, length := 0, 0
	var last, beforeLast byte
	for i := range len(s) {
		var class byte
		switch {
		case isDigit(s[i]):
			class = '0'
		case isUpper(s[i]):
			class = 'A'
		case isLower(s[i]):
			class = 'a'
		}
		startsWord := beforeLast != 'A' && last == 'A' && class == 'a'
		if class != 0 && last != 0 && class != last && !startsWord {
			changes++
		}
		if class != 0 {
			length++
		}
		beforeLast, last = last, class
	}
	return float64(changes) / float64(max(length, 1))
}

// tokenLength returns the length of the token that s starts with, including parts that OCR
// split off with a space or that wrapped to the next line.
func tokenLength(s string) int {
	end := lengthWhile(s, isVisible)
	for end > 0 && end < len(s) {
		tailLength := splitSuffixLength
		if s[end] == '\n' {
			tailLength = wrappedSuffixLength
		}
		length := tailLength(s[end+1:])
		if length == 0 || (end > contextBytes/8 && strings.IndexByte(`"',;`, s[end-1]) >= 0) {
			break
		}
		end += 1 + length
	}
	return end
}

// A word of up to maxFragmentBytes may be a fragment of a token.
const maxFragmentBytes = 3

// splitSuffixLength returns the length of the token fragment that s, the text after a space, starts with, or 0.
func splitSuffixLength(s string) int {
	word := s[:lengthWhile(s, isVisible)]
	if looksRandom(word) || (len(word) <= maxFragmentBytes && !isWord(word)) || serialLength(word) >= 10 {
		return len(word)
	}
	return 0
}

// wrappedSuffixLength returns the end of the token fragment that s, a line, starts with, or 0.
// A line number or OCR noise may precede the fragment.
func wrappedSuffixLength(s string) int {
	skipped := 0
	for range 3 {
		end := skipped + lengthWhile(s[skipped:], isVisible)
		after, _, _ := strings.Cut(s[end:min(end+contextBytes, len(s))], "\n")
		word, isLast := s[skipped:end], strings.Trim(after, quotes+" ),;") == ""
		switch {
		case word == "" || strings.ContainsAny(strings.Trim(word, "="), "=:"):
			return 0
		case looksRandom(word) || (isLast && (skipped == 0 || !isWord(word)) && (containsByte(word, isBase64) || word[0] == '=')):
			return end
		case isLast || (len(word) > maxFragmentBytes && serialLength(word) < len(word)):
			return 0
		}
		skipped = end + 1
	}
	return 0
}

// serialLength returns the length of the digits and dashes that s starts with, as Slack's tokens do.
func serialLength(s string) int { return len(s) - len(strings.TrimLeft(s, "0123456789- ")) }

func isWord(s string) bool {
	return len(s) > 1 && !containsByte(s[1:], isUpper) && !containsByte(s[1:], isDigit) && containsByte(s, isLetter)
}
