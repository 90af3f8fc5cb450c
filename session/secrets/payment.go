package secrets

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var cardPatterns = sync.OnceValue(func() (p struct{ otherNumber, details *regexp.Regexp }) {
	// One long number in thirty passes the card checks, so a label for another kind of number overrides them.
	p.otherNumber = regexp.MustCompile(`(?i)(?:order|invoice|tracking|reference|serial|imei)(?: number| no\.?| id)?[ :#]*$`)
	p.details = regexp.MustCompile(`(?i)\b([01]?\d ?/ ?(?:20)?\d\d(?:[ \t,|]+\d{3,4})?)(?:[^\d/]|$)|` +
		`(?:cv[vcn]2?|cid|csc|code|exp\w*)\W{1,6}(\d{1,2}[-.]\d{2,4}|\d{3,4})\b`)
	return p
})

// findCards finds whole numbers that have an issuer's length and prefix, and pass the Luhn check.
func (sc *scanner) findCards() {
	continuesToken := func(i int) bool {
		return i >= 0 && i < len(sc.raw) && (isAlphanumeric(sc.raw[i]) || sc.raw[i] == '-' || sc.raw[i] == '_')
	}
	firstMatchIndex := len(sc.matches)
	for from, to := range findRuns(sc.raw, isAlphanumeric) {
		if to-from < 4 || !isDigit(sc.raw[from]) || continuesToken(from-1) || (continuesToken(from-2) && sc.raw[from-1] == '.' && isDigit(sc.raw[from-2])) || from < sc.lastMatchEnd(firstMatchIndex) {
			continue
		}
		var digits []byte
		for i := from; i < len(sc.raw) && len(digits) < 19; i++ { // an expiry date may follow, so each group's end is tried
			offset := strings.IndexByte("0123456789OolISB", sc.raw[i])
			if offset < 0 && (sc.raw[i] == ' ' || sc.raw[i] == '-') && isAlphanumeric(sc.raw[i-1]) {
				continue
			}
			if offset < 0 {
				break
			}
			digits = append(digits, "0123456789001158"[offset])
			if !continuesToken(i+1) && hasIssuerPrefix(string(digits)) && passesLuhn(digits) && !cardPatterns().otherNumber.MatchString(sc.lineBefore(from)) {
				sc.addCard(from, i+1)
				break
			}
		}
	}
}

// addCard adds a match for the number at from:to, and for an expiry date or a security code near it.
func (sc *scanner) addCard(from, to int) {
	for _, start := range []int{max(from-contextBytes, 0), to} {
		end := min(start+2*contextBytes, len(sc.raw))
		if start < from {
			end = from
		}
		for _, found := range cardPatterns().details.FindAllStringSubmatchIndex(sc.raw[start:end], -1) {
			sc.addMatch(Card, start+max(found[2], found[4]), start+max(found[3], found[5]))
		}
	}
	sc.addMatch(Card, from, to)
}

func hasIssuerPrefix(number string) bool {
	var prefixes []string
	switch len(number) {
	case 14:
		prefixes = []string{"30", "36", "38"}
	case 15:
		prefixes = []string{"34", "37"}
	case 16:
		prefixes = []string{"4", "51", "52", "53", "54", "55", "22", "23", "24", "25", "26", "27", "35", "6011", "62", "64", "65"}
	}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(number, prefix) })
}

func passesLuhn(digits []byte) bool {
	sum := 0
	for i, digit := range digits {
		value := int(digit - '0')
		if (len(digits)-i)%2 == 0 {
			value = value*2%10 + value/5
		}
		sum += value
	}
	return sum%10 == 0
}

// ibanLengths gives the length of each country's numbers, from the IBAN registry.
const ibanLengths = `AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BR29 BY28 CH21 CR22 CY28 CZ24 DE22 DK18 DO28 EE20 EG29 ES24 FI18 FO18
	FR27 GB22 GE22 GI23 GL18 GR27 GT28 HR21 HU28 IE22 IL23 IQ23 IS26 IT27 JO30 KW30 KZ20 LB28 LI21 LT20 LU20 LV21 MC27 MD24 ME22 MK19
	MT31 MU30 NL18 NO15 PK24 PL28 PS29 PT25 QA29 RO24 RS22 SA24 SE24 SI19 SK24 SM27 TN24 TR26 UA29 XK20`

// findIBANs finds an IBAN by its checksum, or by its label if a character was misread.
func (sc *scanner) findIBANs() {
	for from, to := range findRuns(sc.raw, isAlphanumeric) {
		if to-from < 4 || countBytes(sc.raw[from:from+2], isUpper) < 2 || !containsByte(sc.raw[from+2:from+4], isDigit) {
			continue
		}
		_, entry, known := strings.Cut(ibanLengths, sc.raw[from:from+2])
		if !known {
			continue
		}
		length, _ := strconv.Atoi(entry[:2])
		var number []byte
		end := from
		for ; end < len(sc.raw) && len(number) < length && (isAlphanumeric(sc.raw[end]) || sc.raw[end] == ' '); end++ {
			if sc.raw[end] != ' ' {
				number = append(number, sc.raw[end])
			}
		}
		if len(number) < length || lengthWhile(sc.textAfter(end), isAlphanumeric) > 0 {
			continue
		}
		isLabeled := strings.Contains(sc.lineBefore(from), "IBAN")
		if isLabeled || passesMod97(string(number)) || passesMod97(string(number[:2])+strings.ReplaceAll(string(number[2:]), "O", "0")) {
			sc.addMatch(Account, from, end)
		}
	}
}

func passesMod97(iban string) bool {
	remainder := 0
	for _, c := range []byte(strings.ToUpper(iban[4:] + iban[:4])) {
		if isDigit(c) {
			remainder = (10*remainder + int(c-'0')) % 97
		} else {
			remainder = (100*remainder + int(c-'A') + 10) % 97
		}
	}
	return remainder == 1
}
