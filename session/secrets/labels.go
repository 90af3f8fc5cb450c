package secrets

import (
	"slices"
	"strings"
	"sync"
)

// A labelClass says whether the value after a label is a secret.
type labelClass int

const (
	labelUnknown labelClass = iota
	labelPublic
	labelKey        // secret if it looks random
	labelPassword   // secret in any format
	labelPassphrase // a password that is likely to have spaces
)

// labelSuffixes lists the suffixes of each class. The longest match wins, and a short suffix must be a whole word.
var labelSuffixes = map[labelClass]string{
	labelPublic: `pagetoken nexttoken continuationtoken synctoken paginationtoken cursortoken startingtoken cursor continuation marker
		after before next publickey pubkey hostkey cachekey idempotencykey primarykey foreignkey partitionkey sortkey objectkey sitekey
		publishablekey gpgkey signingkeyid recvkey recvkeys peer checksum hash digest integrity etag sum sha sha1 sha256 sha512 md5 h1
		fingerprint thumbprint commit revision nonce id uuid guid address base64 certificate authoritydata certificatedata ed25519 rsa
		boundary signature txid bypass compass`,
	labelKey: `secret token key keys apikey authkey accesskey secretkey privatekey accountkey sharedkey masterkey appkey licensekey
		encryptionkey signingkey presharedkey keydata keybase auth authorization bearer basic credential credentials cookie
		session sessionid sessid sid sig seed salt pat jwt`,
	labelPassword: `password passwd passcode pass pwd psk pin requirepass passwort kennwort contraseña senha wachtwoord passord lösenord
		hasło motdepasse пароль Пароль 密码 密碼 パスワード 비밀번호 identifiedby`,
	labelPassphrase: `passphrase`,
}

// labelClasses maps each normalized suffix to its class.
var labelClasses = sync.OnceValue(func() map[string]labelClass {
	all := map[string]labelClass{}
	for class, suffixes := range labelSuffixes {
		for suffix := range strings.FieldsSeq(suffixes) {
			all[normalizeConfusables(suffix)] = class
		}
	}
	return all
})

// classifyLabel returns the class of the suffix of label, ignoring separators between its words.
func classifyLabel(label string) labelClass {
	const maxLabelBytes = 24
	label = label[max(len(label)-maxLabelBytes, 0):]
	normalized := normalizeConfusables(label)
	found := labelUnknown
	suffix := make([]byte, 0, maxLabelBytes)
	for i := len(label) - 1; i >= 0; i-- {
		if normalized[i] == '_' || normalized[i] == '.' {
			continue
		}
		suffix = slices.Insert(suffix, 0, normalized[i])
		startsWord := i == 0 || !isLetter(label[i-1]) || (isLower(label[i-1]) && isUpper(label[i]))
		class := labelClasses()[string(suffix)]
		if class != labelUnknown && (startsWord || len(suffix) > 4) {
			found = class
		}
	}
	return found
}

func (sc *scanner) findLabeledValues() {
	firstMatchIndex := len(sc.matches)
	isLabel := func(c byte) bool { return isAlphanumeric(c) || c >= 0x80 }
	for from, to := range findRuns(sc.raw, isLabel) {
		// The bytes of a fullwidth colon and of a typographic quote pass isLabel, so cut the run there.
		to = from + lengthUntil(sc.raw[from:to], "：”’")
		if from < sc.lastMatchEnd(firstMatchIndex) || to-from < 2 {
			continue
		}
		sep, length := parseSeparator(sc.textAfter(to))
		if sep == separatorNone {
			continue
		}
		class := classifyLabel(sc.lineBefore(to))
		switch class {
		case labelKey:
			sc.addKey(from, to+length, sep)
		case labelPassword, labelPassphrase:
			sc.addPassword(from, to, to+length, sep, class)
		}
	}
}

// A separator is the syntax between a label and its value.
type separator int

const (
	separatorNone         separator = iota
	separatorSpace                  // by white space, or by "is"
	separatorColon                  // with a space after it, as in prose and in YAML
	separatorSpacedEquals           // by " = ", as in code
	separatorTight                  // by "=" or ":" alone, or by an XML tag
)

// parseSeparator returns the separator that s starts with, and its length in bytes.
func parseSeparator(s string) (sep separator, length int) {
	rest := strings.TrimLeft(s, quotes+"]")
	wasQuoted := len(rest) < len(s)
	trimmed := strings.TrimLeft(rest, " \t")
	// The value may be a field of its own, as in name="password" value="…".
	field, isField := strings.CutPrefix(strings.TrimLeft(trimmed, ",\n \t0123456789\""), "value")
	if isField && strings.IndexAny(field, `=:"`) == 0 {
		trimmed = strings.TrimPrefix(field, `"`)
	}
	for _, sign := range []string{":=", "=>", "=", ":", "：", ">", ",", "is:", "is "} {
		value, found := strings.CutPrefix(trimmed, sign)
		if !found {
			continue
		}
		start := strings.TrimLeft(value, " \t")
		length = len(s) - len(start)
		switch {
		case strings.HasPrefix(value, "=") || strings.HasPrefix(value, ":"):
			return separatorNone, 0 // a comparison, or a name space
		case sign == ",":
			if !wasQuoted || strings.IndexAny(start, quotes) != 0 {
				return separatorNone, 0
			}
			return separatorSpace, length
		case strings.HasPrefix(start, "\n"):
			return separatorSpace, length + 1 + lengthWhile(start[1:], isBlank)
		case sign[0] == 'i':
			return separatorSpace, length
		case len(start) == len(value):
			return separatorTight, length
		case sign == ":" || sign == "：":
			return separatorColon, length
		}
		return separatorSpacedEquals, length
	}
	if strings.HasPrefix(trimmed, "\n") {
		return separatorSpace, len(s) - len(trimmed) + 1
	}
	if len(trimmed) < len(rest) {
		return separatorSpace, len(s) - len(trimmed)
	}
	return separatorNone, 0
}

// addKey adds a match for the value at offset if it looks random. label is the offset of its label.
func (sc *scanner) addKey(label, offset int, sep separator) {
	value := sc.textAfter(offset)
	unquoted := strings.TrimLeft(value, quotes)
	first := unquoted[:lengthWhile(unquoted, isVisible)]
	minLength := 16
	word := strings.ToLower(sc.raw[label : label+lengthWhile(sc.raw[label:], isLetter)])
	if sep != separatorSpace && strings.HasSuffix(word, "secret") {
		minLength = 8
	}
	// Without a qualifier, "key" is as often the key of a map or of a cache.
	before := strings.ToLower(sc.lineBefore(label))
	qualifier := strings.Trim(before[strings.LastIndexAny(strings.TrimRight(before, " _-"), " _-\"")+1:], " _-")
	isAmbiguousLabel := isOneOf(word, "key keys session seed salt basic") && !isOneOf(qualifier, "api secret private access auth license app")
	if isAmbiguousLabel && (isUUID(first) || (sep == separatorSpace && !containsByte(first, isLower)) || (sep == separatorSpace && !containsByte(first, isUpper))) {
		return
	}
	if sep == separatorSpace && (len(first) < 8 || !looksRandom(first)) {
		return
	}
	beforeBracket := first[:lengthUntil(first, "([<")]
	if isPlaceholder(first) || (len(beforeBracket) < len(first) && !looksRandom(beforeBracket)) || hasPublicPrefix(first) || !isRandomToken(unquoted, minLength) {
		return
	}
	kind := Token
	if word == "privatekey" || (word == "key" && qualifier == "private") {
		kind = PrivateKey
	}
	sc.addMatch(kind, offset, offset+tokenLength(sc.raw[offset:]))
	// A repetition of the value lacks the characters that follow it here.
	start := offset + len(value) - len(unquoted)
	if length := lengthWhile(sc.raw[start:], isBase64); length >= minLength {
		sc.values = append(sc.values, match{kind, start, start + length})
	}
}

func isUUID(s string) bool {
	return len(s) >= 36 && s[8] == '-' && s[13] == '-' && s[18] == '-' && s[23] == '-'
}
