package secrets

import (
	"strings"
)

// findRandomValues finds long values with no label and no known prefix. They must mix
// lowercase and uppercase, which hashes and UUIDs do not.
func (sc *scanner) findRandomValues() {
	const minRunLength, minLength = 10, 28
	scannedEnd := 0
	for from, to := range findRuns(sc.raw, isBase64) {
		if from < scannedEnd || to-from < minRunLength {
			continue
		}
		if sc.startsPublicBlock(from) {
			scannedEnd = sc.blockEnd(to)
			continue
		}
		if !looksRandom(sc.raw[from:min(to, from+contextBytes)]) {
			continue
		}
		length := tokenLength(sc.raw[from:])
		value := sc.raw[from : from+length]
		scannedEnd = from + length
		if sc.isPublic(from, value) {
			continue
		}
		if !isMixedCaseToken(value, minLength) {
			scannedEnd = max(to, scannedEnd-contextBytes)
			continue
		}
		kind := Token
		if strings.Count(value, "\n") > 1 {
			kind = PrivateKey
		}
		sc.addMatch(kind, from, scannedEnd)
	}
}

// isMixedCaseToken reports whether value starts with at least minLength base64 characters that
// are neither words nor a hexadecimal number.
func isMixedCaseToken(value string, minLength int) bool {
	value = strings.Join(strings.Fields(value[:min(len(value), 2*contextBytes)]), "")
	value = value[:lengthWhile(value, func(c byte) bool { return isBase64(c) || c == '.' })]
	length := countBytes(value, isAlphanumeric)
	isHex := func(c byte) bool { return isDigit(c) || ('a' <= c|0x20 && c|0x20 <= 'f') }
	inWords := 0
	for from, to := range findRuns(value, isLower) {
		// A lowercase run with a vowel counts as a word, together with the capital before it.
		if to-from >= 3 && strings.ContainsAny(value[from:to], "aeiouy") {
			inWords += to - from + 1
		}
	}
	return length >= minLength && 7*countBytes(value, isUpper) >= length && 7*countBytes(value, isLower) >= length &&
		5*countBytes(value, isHex) < 4*length && 2*inWords < length && computeClassChangeRate(value) >= 0.27
}

// publicPrefixes are the prefixes of random values that are not secret.
const publicPrefixes = `sha1- sha256- sha384- sha512- pk_ AAAAC3Nz AAAAB3Nz AAAAE2Vj iVBORw0K /9j/ R0lGOD UklGR
	cus_ pi_ ch_ sub_ price_ prod_ evt_ cs_ req_ msg_ resp_ call_ toolu_ chatcmpl- run_ thread_ asst_ file- org- user_ ssh-`

func hasPublicPrefix(value string) bool {
	for prefix := range strings.FieldsSeq(publicPrefixes) {
		if strings.HasPrefix(value, prefix) {
			return true
		}
	}
	return false
}

// isPublic reports whether a random value is a checksum, a public key, an ID or a part of an address.
func (sc *scanner) isPublic(offset int, value string) bool {
	length := lengthWhile(value, isAlphanumeric)
	isCoinAddress := (value[0] == '1' || value[0] == '3') && (length == 33 || length == 34) && !strings.ContainsAny(value[:length], "0OIl")
	if hasPublicPrefix(value) || isCoinAddress || (strings.HasPrefix(value, "Qm") && length == 46) {
		return true
	}
	before := sc.lineBefore(offset)
	word := before[strings.LastIndexAny(before, " \t")+1:]
	isPath := strings.HasPrefix(value, "/") && (strings.HasSuffix(word, ":") || strings.HasSuffix(word, "~") || strings.Count(value, "/") > 3)
	if isPath || strings.Contains(word, "//") || strings.Contains(word, "www.") {
		return true // a secret in a URL has a label or a known host
	}
	label := strings.TrimRight(before, quotes+" \t:=>,(")
	if label == "" && offset > len(before) { // a long value may start on the line after its label
		label = strings.TrimRight(sc.lineBefore(offset-len(before)-1), quotes+" \t:=>,(")
	}
	return classifyLabel(label) == labelPublic || strings.Contains(sc.raw[offset+len(value):min(offset+len(value)+24, len(sc.raw))], "END CERT")
}

// startsPublicBlock reports whether a run is the start of a line such as -----BEGIN CERTIFICATE-----.
func (sc *scanner) startsPublicBlock(offset int) bool {
	line, _, _ := strings.Cut(sc.textAfter(offset), "\n")
	return strings.Contains(line, "BEGIN") && !strings.Contains(normalizeConfusables(line), normalizeConfusables("PRIVATE"))
}

// blockEnd returns the end of the PEM block whose first line contains offset.
func (sc *scanner) blockEnd(offset int) int {
	end := sc.lineEnd(offset)
	for missCount, next := 0, end; next < len(sc.raw) && missCount < 3; {
		line := sc.raw[next+1 : sc.lineEnd(next+1)]
		next += 1 + len(line)
		switch {
		case strings.Contains(line, "END "):
			return next
		case isKeyLine(line):
			end, missCount = next, 0
		default:
			missCount++
		}
	}
	return end
}
