package keyring

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"strings"
	"time"

	"scope/launcher/keyring/broker"
	"scope/launcher/keyring/internal/protocol"
)

// ErrNotChatGPT means that a keyring entry holds an API key, or is malformed.
var ErrNotChatGPT = errors.New("the keyring entry is not a ChatGPT login")

// refreshPlaceholder replaces the refresh token, since Codex requires the field.
const refreshPlaceholder = "withheld"

// Credentials are the tokens of a ChatGPT login, with the keyring entry that holds them.
type Credentials struct {
	// Home is the CODEX_HOME that the entry belongs to.
	Home string

	secret []byte
	tokens tokens
}

type tokens struct {
	ID      string `json:"id_token"`
	Access  string `json:"access_token"`
	Refresh string `json:"refresh_token"`
	Account string `json:"account_id,omitempty"`
}

// ParseCredentials parses a keyring entry. It returns ErrNotChatGPT unless secret is a complete ChatGPT login.
func ParseCredentials(secret []byte) (Credentials, error) {
	var parsed struct {
		Mode   string `json:"auth_mode"`
		Tokens tokens `json:"tokens"`
	}
	err := json.Unmarshal(secret, &parsed)
	t := parsed.Tokens
	if err != nil || (parsed.Mode != "" && parsed.Mode != "chatgpt") || t.ID == "" || t.Access == "" || t.Refresh == "" {
		return Credentials{}, ErrNotChatGPT
	}
	return Credentials{secret: secret, tokens: t}, nil
}

// HasSameTokens reports whether c and other have equal tokens.
func (c Credentials) HasSameTokens(other Credentials) bool { return c.tokens == other.tokens }

// GetExpiry returns the expiry time of the access token, or the zero time if it has no exp claim.
func (c Credentials) GetExpiry() time.Time {
	parsed, _ := parseClaims(c.tokens.Access)
	if parsed.Expires == 0 {
		return time.Time{}
	}
	return time.Unix(int64(parsed.Expires), 0)
}

// NewSearchSecret returns the read-only secret for a search. It has the ID token, the access
// token and the account ID, and no other value from the entry.
func (c Credentials) NewSearchSecret() broker.Secret {
	redacted := c.tokens
	redacted.Refresh = refreshPlaceholder
	return readOnlySecret(marshalJSON(map[string]any{"auth_mode": "chatgpt", "tokens": redacted, "last_refresh": time.Now().UTC()}))
}

var errReadOnly = errors.New("the secret is read-only")

// A readOnlySecret is a [broker.Secret] that rejects every write.
type readOnlySecret []byte

func (r readOnlySecret) Read(context.Context) ([]byte, error) { return r, nil }
func (readOnlySecret) Write(context.Context, []byte) error    { return errReadOnly }

// encodeForRefresh returns the entry without the API key that a sign-in can store in it.
func (c Credentials) encodeForRefresh() []byte {
	fields := parseFields(c.secret)
	delete(fields, "OPENAI_API_KEY")
	return marshalJSON(fields)
}

// mergeTokens validates the untrusted entry submitted, and returns c with its tokens. Every
// other field of submitted is discarded.
func (c Credentials) mergeTokens(submitted []byte) (Credentials, error) {
	if len(submitted) > protocol.MaxSecretBytes {
		return Credentials{}, errors.New("the refreshed login is too large")
	}
	parsed, err := ParseCredentials(submitted)
	if err != nil {
		return Credentials{}, err
	}
	before, after := c.tokens, parsed.tokens
	if _, isJWT := parseClaims(after.ID); !isJWT {
		return Credentials{}, ErrNotChatGPT
	}
	if after.Account != before.Account || hasDifferentOwner(before.ID, after.ID) || hasDifferentOwner(before.Access, after.Access) {
		return Credentials{}, errors.New("the refreshed login belongs to another account")
	}
	fields := parseFields(c.secret)
	merged := parseFields(fields["tokens"])
	maps.Copy(merged, parseFields(marshalJSON(after)))
	fields["tokens"] = marshalJSON(merged)
	fields["last_refresh"] = marshalJSON(time.Now().UTC())
	return Credentials{Home: c.Home, secret: marshalJSON(fields), tokens: after}, nil
}

func parseFields(object []byte) map[string]json.RawMessage {
	fields := map[string]json.RawMessage{}
	_ = json.Unmarshal(object, &fields) // ParseCredentials has validated the JSON
	return fields
}

// marshalJSON encodes a value whose type cannot fail to marshal.
func marshalJSON(value any) []byte {
	encoded, _ := json.Marshal(value) // callers pass only strings, numbers, times, and maps and structs of them
	return encoded
}

const ownerClaim = "https://api.openai.com/auth"

type claims struct {
	Expires float64 `json:"exp"`
	Owner   struct {
		Account string `json:"chatgpt_account_id"`
		User    string `json:"chatgpt_user_id"`
	} `json:"https://api.openai.com/auth"`
}

// parseClaims decodes the payload of a JWT. It does not verify the signature, which only OpenAI can.
func parseClaims(token string) (parsed claims, isJWT bool) {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return parsed, false
	}
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || !json.Valid(payload) {
		return parsed, false
	}
	_ = json.Unmarshal(payload, &parsed) // each claim is optional
	return parsed, true
}

// hasDifferentOwner reports whether the JWTs before and after name different accounts or users.
func hasDifferentOwner(before, after string) bool {
	oldClaims, _ := parseClaims(before)
	newClaims, _ := parseClaims(after)
	differs := func(a, b string) bool { return a != "" && b != "" && a != b }
	return differs(oldClaims.Owner.Account, newClaims.Owner.Account) || differs(oldClaims.Owner.User, newClaims.Owner.User)
}

// NewFakeCredentials returns a keyring entry with unsigned tokens, which Codex accepts and a
// real server rejects.
func NewFakeCredentials(account, refreshToken string, expires time.Time) []byte {
	encodeSegment := func(v any) string { return base64.RawURLEncoding.EncodeToString(marshalJSON(v)) }
	token := encodeSegment(map[string]string{"alg": "none"}) + "." + encodeSegment(map[string]any{
		"exp":      expires.Unix(),
		ownerClaim: map[string]string{"chatgpt_plan_type": "plus", "chatgpt_account_id": account, "chatgpt_user_id": account},
	}) + ".unsigned"
	return marshalJSON(map[string]any{
		"auth_mode":    "chatgpt",
		"last_refresh": time.Now().UTC(),
		"tokens":       map[string]string{"id_token": token, "access_token": token, "refresh_token": refreshToken, "account_id": account},
	})
}
