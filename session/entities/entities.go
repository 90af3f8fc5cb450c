// Package entities extracts web addresses, e-mail addresses, phone numbers and
// barcode payloads from an OCR result.
//
// The input is untrusted. An entity's URL is built here from a validated value,
// and its scheme is http, https, mailto or tel.
package entities

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"scope/launcher/answer"
	"scope/session/ocr/text"
)

// A Kind is a type of entity, as the label that the user sees.
type Kind string

// The kinds.
const (
	Web   Kind = "Link"
	Mail  Kind = "E-mail"
	Phone Kind = "Phone"
	WiFi  Kind = "Wi-Fi"
	Code  Kind = "Code"
)

// An Entity is a value that the user can open or copy.
type Entity struct {
	Kind Kind
	// Title, such as the real host, must be shown in full before a click. Detail may be
	// ellipsized, unless it is the content of a Code.
	Title, Detail string
	// Value is what is copied. If it is Secret, it is in neither of the above.
	Value  string
	Secret bool
	url    string
}

// URL returns the address to open, or "" if the entity can only be copied.
func (e Entity) URL() string { return e.url }

// Find returns at most limit entities, with those from barcodes first.
func Find(result text.Result, limit int) (found []Entity) {
	add := func(entity Entity) {
		if len(found) < limit && !slices.Contains(found, entity) {
			found = append(found, entity)
		}
	}
	for _, code := range result.Codes {
		add(parseBarcode(code.Text))
	}
	for _, block := range result.Blocks {
		for _, line := range block.Lines {
			for _, entity := range findInLine(line.Text()) {
				add(entity)
			}
		}
	}
	return found
}

func findInLine(line string) (found []Entity) {
	var otherWords []string
	for _, word := range strings.Fields(line) {
		entity, ok := parseWord(word)
		if ok {
			found = append(found, entity)
			word = "|" // its digits are no phone number
		}
		otherWords = append(otherWords, word)
	}
	for _, match := range patterns().phone.FindAllStringSubmatch(strings.Join(otherWords, " "), -1) {
		if entity, ok := parsePhoneNumber(match[1]); ok {
			found = append(found, entity)
		}
	}
	return found
}

func parseWord(word string) (Entity, bool) {
	if match := patterns().scheme.FindStringIndex(word); match != nil {
		return parseWebAddress(trimPunctuation(word[match[0]:]))
	}
	word = trimPunctuation(strings.TrimLeft(word, `([{<"'“‘«`))
	switch {
	case patterns().bareAddress.MatchString(word):
		entity, ok := parseWebAddress("https://" + word)
		entity.Value = word
		return entity, ok
	case strings.Contains(word, "@"):
		return parseMailAddress(strings.TrimPrefix(word, "mailto:"))
	}
	return Entity{}, false
}

// trimPunctuation removes sentence punctuation from the end of word. It keeps a parenthesis that word opens.
func trimPunctuation(word string) string {
	for {
		word = strings.TrimRight(word, `.,;:!?"'”’»>]}。、`)
		if !strings.HasSuffix(word, ")") || strings.Count(word, "(") >= strings.Count(word, ")") {
			return word
		}
		word = word[:len(word)-1]
	}
}

func parseWebAddress(address string) (Entity, bool) {
	link, ok := answer.ParseLink(address)
	return Entity{Kind: Web, Title: link.Host(), Detail: link.URL(), Value: link.URL(), url: link.URL()}, ok
}

// parseMailAddress accepts no character that is reserved in a mailto URL, so that no header can be injected.
func parseMailAddress(address string) (Entity, bool) {
	return Entity{Kind: Mail, Title: address, Value: address, url: "mailto:" + address}, patterns().mail.MatchString(address)
}

func parsePhoneNumber(number string) (Entity, bool) {
	const minDigits, maxDigits = 8, 15
	dialed := strings.Replace(number, "(0)", "", 1) // the trunk prefix is omitted in international calls
	digits := strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, dialed)
	url := "tel:" + digits
	if strings.HasPrefix(number, "+") {
		url = "tel:+" + digits
	}
	return Entity{Kind: Phone, Title: number, Value: number, url: url}, len(digits) >= minDigits && len(digits) <= maxDigits
}

var patterns = sync.OnceValue(func() (p struct{ scheme, bareAddress, mail, phone, dialString *regexp.Regexp }) {
	const (
		host = `(?:[a-z0-9-]+\.)+`
		// With no path, most other TLDs are more often a file extension or a field: main.py, user.name.
		commonTLD = `(?:com|org|net|edu|gov|io|dev|info|eu|de|fr|nl|ch|it|es|jp|ru|co\.uk|org\.uk|com\.[a-z]{2})`
		path      = `(?::\d+)?[/?#]\S*`
	)
	p.scheme = regexp.MustCompile(`(?i)https?://`)
	p.bareAddress = regexp.MustCompile(`^(?:(?i:www\.` + host + `[a-z]{2,})(?:` + path + `)?|` + host + commonTLD + `(?:` + path + `)?|` + host + `[a-z]{2,}/\S+)$`)
	p.mail = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._+-]{0,63}@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}$`)
	p.phone = regexp.MustCompile(`(?:^|[\s:(])(` +
		`\+[1-9](?:[ .-]?\(?\d+\)?){2,7}` + // +49 711 555 0142
		`|\(\d{2,5}\) ?\d{3,4}[ -]?\d{3,4}` + // (212) 555-0142
		`|\d{3}-\d{3}-\d{4}` + // 212-555-0142
		`|0[1-9]\d{1,3}[ /-]\d{3,4}[ -]?\d{3,4}` + // 0711 555 0142
		`|0[1-9](?: \d\d){4}` + // 01 23 45 67 89
		`)(?:$|[\s),;]|\.(?:\s|$))`)
	p.dialString = regexp.MustCompile(`^\+?[\d ().-]+$`)
	return p
})
