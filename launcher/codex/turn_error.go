package codex

import (
	"cmp"
	"encoding/json"
	"strings"

	"scope/launcher/sanitize"
)

// A TurnError is a failure that Codex reported, as one sanitized line without JSON or HTML.
// Codex provides no error codes, so the methods match the message text.
type TurnError string

func (e TurnError) Error() string { return string(e) }

// ContainsAny reports whether the message contains any of phrases, ignoring case.
func (e TurnError) ContainsAny(phrases ...string) bool {
	return sanitize.ContainsAny(string(e), phrases...)
}

// IsUnauthorized reports whether the service responded with status 401. Codex may report only
// its subsequent failure to reach LoginHost.
func (e TurnError) IsUnauthorized() bool {
	return e.ContainsAny(LoginHost, "401 Unauthorized", "unauthorized (401)", "could not be refreshed")
}

// IsModelRejected reports whether the model is unknown, discontinued or not in the user's plan.
func (e TurnError) IsModelRejected() bool {
	return e.ContainsAny("model") && e.ContainsAny("model is not supported", "not found", "model_not_found", "unknown model",
		"does not exist", "no longer", "retired", "deprecated", "not have access", "not available on your")
}

// Codex reports a response.incomplete event as a disconnected stream, followed by
// incompletePrefix and the reason.
const (
	incompletePrefix    = "Incomplete response returned, reason: "
	contentFilterReason = "content_filter"
)

// GetIncompleteReason returns why the service ended a response early, or "" for any other failure.
func (e TurnError) GetIncompleteReason() string {
	_, reason, _ := strings.Cut(string(e), incompletePrefix)
	return reason
}

// IsContentFiltered reports whether the service's content filter ended the response.
func (e TurnError) IsContentFiltered() bool {
	return strings.HasPrefix(e.GetIncompleteReason(), contentFilterReason)
}

// GetLimitedModel returns the name of the model whose own usage limit is
// reached, or "" for any other failure, the account's limit included.
func (e TurnError) GetLimitedModel() string {
	_, rest, _ := strings.Cut(string(e), "usage limit for ")
	if model, _, found := strings.Cut(rest, ". Switch to another model"); found {
		return model
	}
	return ""
}

// IsWebSocketFailure reports whether the failed request used a WebSocket, in which case HTTPS may still work.
func (e TurnError) IsWebSocketFailure() bool { return e.ContainsAny(webSocketSuffix) }

const webSocketSuffix = " (over a WebSocket)"

// parseTurnError converts a message such as "unexpected status 403: BODY, url: https://…".
func parseTurnError(message string) TurnError {
	text, address, _ := strings.Cut(message, ", url: ")
	if start := strings.IndexAny(text, "{<"); start >= 0 {
		text = text[:start] + summarizeBody(text[start:])
	}
	text = sanitize.Line(text, maxDetailBytes-len(webSocketSuffix))
	if strings.HasPrefix(address, "wss://") {
		text += webSocketSuffix
	}
	return TurnError(text)
}

// summarizeBody returns the error message in a JSON response body, or a short description of an HTML one.
func summarizeBody(body string) string {
	switch {
	case body[0] == '{':
		var decoded any
		_ = json.NewDecoder(strings.NewReader(body)).Decode(&decoded) // truncated JSON leaves decoded nil
		return cmp.Or(findErrorMessage(decoded), "no reason was given")
	case !strings.Contains(body, ">"):
		return body
	case sanitize.ContainsAny(body, "cloudflare", "cf_chl"):
		return "a page from Cloudflare"
	}
	return "a web page"
}

func findErrorMessage(decoded any) string {
	switch decoded := decoded.(type) {
	case string:
		return decoded
	case map[string]any:
		return cmp.Or(findErrorMessage(decoded["error"]), findErrorMessage(decoded["detail"]), findErrorMessage(decoded["message"]), findErrorMessage(decoded["code"]))
	}
	return ""
}
