// Package protocol holds the names that the Secret Service client and the broker share.
// See https://specifications.freedesktop.org/secret-service/.
package protocol

import (
	"crypto/sha256"
	"encoding/hex"
)

// The service's well-known bus name and object path, and the prefixes of interface names.
const (
	BusName      = "org.freedesktop.secrets"
	ServicePath  = "/org/freedesktop/secrets"
	SecretPrefix = "org.freedesktop.Secret."
	DBusPrefix   = "org.freedesktop.DBus."
)

const (
	// ContentType is the content type of the item that holds Codex's credentials.
	ContentType = "text/plain"
	// MaxSecretBytes is the maximum size of a secret that a sandbox writes.
	MaxSecretBytes = 64 << 10
)

// BuildAttributes returns the item attributes by which Codex looks up the credentials of codexHome.
func BuildAttributes(codexHome string) map[string]string {
	sum := sha256.Sum256([]byte(codexHome))
	return map[string]string{"service": "Codex Auth", "username": "cli|" + hex.EncodeToString(sum[:8])}
}
