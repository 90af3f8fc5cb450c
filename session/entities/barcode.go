package entities

import (
	"strings"

	"scope/launcher/sanitize"
)

const maxShownBytes = 300

// parseBarcode returns an entity for any payload. One that cannot be opened can still be copied.
func parseBarcode(text string) Entity {
	text = sanitize.Verbatim(text)
	scheme, rest, _ := strings.Cut(text, ":")
	var entity Entity
	var ok bool
	switch strings.ToLower(scheme) {
	case "http", "https":
		entity, ok = parseWebAddress(text)
	case "mailto":
		address, _, _ := strings.Cut(rest, "?")
		entity, ok = parseMailAddress(address)
	case "tel":
		entity, ok = parsePhoneNumber(rest)
		ok = ok && patterns().dialString.MatchString(rest)
	case "wifi":
		return parseWiFiPayload(rest)
	case "otpauth", "otpauth-migration":
		return Entity{Kind: Code, Title: "Two-factor setup code", Detail: "Hidden", Value: sanitize.Line(text, len(text)), Secret: true}
	}
	if ok {
		return entity
	}
	return Entity{Kind: Code, Detail: text, Value: text}
}

// parseWiFiPayload reads fields such as "S:Home;P:a\;b;;".
func parseWiFiPayload(text string) Entity {
	fields := map[string]string{}
	var field strings.Builder
	escaped := false
	for _, r := range strings.NewReplacer("\n", " ", "\t", " ").Replace(text) + ";" { // no field is shown on several lines
		switch {
		case !escaped && r == ';':
			name, value, _ := strings.Cut(field.String(), ":")
			fields[strings.ToUpper(name)] = value
			field.Reset()
		case escaped || r != '\\':
			field.WriteRune(r)
		}
		escaped = !escaped && r == '\\'
	}
	name := sanitize.Line(fields["S"], maxShownBytes)
	if fields["P"] == "" {
		return Entity{Kind: WiFi, Title: name, Detail: "No password", Value: name}
	}
	return Entity{Kind: WiFi, Title: name, Detail: "Password ••••••••", Value: fields["P"], Secret: true}
}
