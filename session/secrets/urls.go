package secrets

import (
	"regexp"
	"strings"
	"sync"
)

// The patterns tolerate spaces that OCR inserts. Each is matched only at a keyword, since
// matching over a full screen would be slow.
var patterns = sync.OnceValue(func() (p struct{ otp, wifi, url, command *regexp.Regexp }) {
	p.otp = regexp.MustCompile(`^.{7}(?:.migration)? ?: ?[/|lI]{1,2}[^\n]{12}`)
	p.wifi = regexp.MustCompile(`^.{4}[:-] ?(?:[^\n]*; ?)?P ?: ?([^;\n]+);`)
	p.url = regexp.MustCompile(`^/ ?/ ?[^\s/:@]* ?: ?([^\s/@]+(?: [^\s/@]+)?) ?@ ?[\pL\pN\[]`)
	p.command = regexp.MustCompile(`^(?:` +
		`(?:curl|wget)\b.*? (?:-u|--user|--proxy-user)[ =]?["']?[^\s:]+:|` +
		`(?:mysql\w*|mariadb)\b.*? -p|` +
		`(?:sshpass|docker login|podman login|mongo\w*)\b.*? -p ?|` +
		`redis-cli\b.*? -a )(\S{3,})`)
	return p
})

// lineAfter returns the line from offset, up to the length that a pattern examines.
func (sc *scanner) lineAfter(offset int) string {
	line, _, _ := strings.Cut(sc.raw[offset:min(offset+3*contextBytes, len(sc.raw))], "\n")
	return line
}

// findSetupCodes finds the payloads of QR codes for two-factor apps and for Wi-Fi.
func (sc *scanner) findSetupCodes() {
	firstMatchIndex := len(sc.matches)
	for offset := range findOccurrences(sc.normalized, "otpauth") {
		if offset >= sc.lastMatchEnd(firstMatchIndex) && patterns().otp.MatchString(sc.lineAfter(offset)) {
			end := sc.lineEnd(offset)
			sc.addMatch(OneTimeSeed, offset, end+sc.continuationLength(end))
		}
	}
	firstMatchIndex = len(sc.matches)
	for offset := range findOccurrences(sc.normalized, normalizeConfusables("WIFI")) {
		if offset < sc.lastMatchEnd(firstMatchIndex) {
			continue
		}
		found := patterns().wifi.FindStringSubmatchIndex(sc.lineAfter(offset))
		if found != nil {
			sc.addMatch(WiFi, offset, sc.lineEnd(offset))
			sc.values = append(sc.values, match{WiFi, offset + found[2], offset + found[3]})
		}
	}
}

// continuationLength returns the length of the line break at lineEnd plus the wrapped rest of
// a token, or 0 if no token continues.
func (sc *scanner) continuationLength(lineEnd int) int {
	if lineEnd == len(sc.raw) {
		return 0
	}
	length := wrappedSuffixLength(sc.raw[lineEnd+1:])
	return length + min(length, 1)
}

func (sc *scanner) findURLPasswords() {
	for offset := range findOccurrences(sc.raw, "/") {
		if !strings.HasSuffix(strings.TrimSuffix(sc.raw[:offset], " "), ":") {
			continue
		}
		found := patterns().url.FindStringSubmatchIndex(sc.lineAfter(offset))
		if found == nil {
			continue
		}
		from, to := offset+found[2], offset+found[3]
		// The zero in a port number may be read as @.
		isPort := to-from < 4 && strings.Trim(sc.raw[from:min(to+2, len(sc.raw))], "0123456789") == "@"
		if !isPort && !isPlaceholder(sc.raw[from:to]) {
			sc.addMatch(Credentials, from, to)
		}
	}
}

// findCommandPasswords finds passwords that are identified by position: in a command's
// arguments, .pgpass or a crypt(3) hash.
func (sc *scanner) findCommandPasswords() {
	for command := range strings.FieldsSeq("curl wget mysql mariadb sshpass docker podman mongo redis-cli") {
		for offset := range findOccurrences(sc.raw, command) {
			found := patterns().command.FindStringSubmatchIndex(sc.lineAfter(offset))
			if found != nil && !isPlaceholder(sc.raw[offset+found[2]:offset+found[3]]) {
				sc.addMatch(Password, offset+found[2], offset+found[2]+tokenLength(sc.lineAfter(offset+found[2])))
			}
		}
	}
	firstMatchIndex := len(sc.matches)
	for from, to := range findRuns(sc.raw, isVisible) {
		word := sc.raw[from:to]
		if from < sc.lastMatchEnd(firstMatchIndex) || len(word) < 16 || !strings.ContainsAny(word, ":$") {
			continue
		}
		// A line of .pgpass is host:port:database:user:password.
		fields := strings.SplitN(word, ":", 6)
		if len(fields) == 5 && isOneOf(fields[1], "5432 5433 6432 *") && !isPlaceholder(fields[4]) {
			sc.addMatch(Password, to-len(fields[4]), to)
		}
		// A hash in the format of crypt(3) can be cracked.
		_, salted, _ := strings.Cut(word, "$")
		method, hash, _ := strings.Cut(salted, "$")
		if isOneOf(method, "1 5 6 y 2a 2b 2y apr1 argon2i argon2id") && len(hash) >= 20 && looksRandom(hash) {
			sc.addMatch(Password, to-len(salted)-1, from+tokenLength(sc.raw[from:]))
		}
	}
}
