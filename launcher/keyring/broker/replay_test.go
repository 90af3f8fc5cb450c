package broker_test

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	cryptorand "crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"
	ss "github.com/zalando/go-keyring/secret_service"

	"scope/launcher/keyring/broker"
	"scope/launcher/keyring/internal/protocol"
)

const (
	itemPath    = dbus.ObjectPath(protocol.ServicePath + "/collection/scope/1")
	sessionPath = dbus.ObjectPath(protocol.ServicePath + "/session/1")
	dhAlgorithm = "dh-ietf1024-sha256-aes128-cbc-pkcs7"
)

// encodeCall returns a method call in the D-Bus wire format.
func encodeCall(serial uint32, path dbus.ObjectPath, method string, args ...any) string {
	dot := strings.LastIndex(method, ".")
	call := dbus.Message{Type: dbus.TypeMethodCall, Body: args, Headers: map[dbus.HeaderField]dbus.Variant{
		dbus.FieldPath:      dbus.MakeVariant(path),
		dbus.FieldInterface: dbus.MakeVariant(method[:dot]),
		dbus.FieldMember:    dbus.MakeVariant(method[dot+1:]),
		dbus.FieldSignature: dbus.MakeVariant(dbus.SignatureOf(args...)),
	}}
	var encoded bytes.Buffer
	if err := call.EncodeTo(&encoded, binary.LittleEndian); err != nil {
		panic(err)
	}
	binary.LittleEndian.PutUint32(encoded.Bytes()[8:], serial)
	return encoded.String()
}

type zeroReader struct{}

func (zeroReader) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

// fixSessionKey replaces the random source with zeros until t ends, and returns the cipher of
// every session. The broker's private key is then 0, so the shared secret is 1 for any client key.
func fixSessionKey(t *testing.T) cipher.Block {
	t.Helper()
	original := cryptorand.Reader
	cryptorand.Reader = zeroReader{}
	t.Cleanup(func() { cryptorand.Reader = original })
	key, err := hkdf.Key(sha256.New, append(make([]byte, 127), 1), nil, "", 16)
	if err != nil {
		t.Fatal(err)
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		t.Fatal(err)
	}
	return block
}

func encryptSecret(block cipher.Block, plaintext []byte) ss.Secret {
	padding := aes.BlockSize - len(plaintext)%aes.BlockSize
	secret := ss.Secret{
		Session: sessionPath, Parameters: make([]byte, aes.BlockSize),
		Value: append(bytes.Clone(plaintext), bytes.Repeat([]byte{byte(padding)}, padding)...),
	}
	cipher.NewCBCEncrypter(block, secret.Parameters).CryptBlocks(secret.Value, secret.Value)
	return secret
}

// decryptSecret returns nil if secret is not encrypted with block.
func decryptSecret(block cipher.Block, secret ss.Secret) []byte {
	if len(secret.Parameters) != aes.BlockSize || len(secret.Value) == 0 || len(secret.Value)%aes.BlockSize != 0 {
		return nil
	}
	padded := make([]byte, len(secret.Value))
	cipher.NewCBCDecrypter(block, secret.Parameters).CryptBlocks(padded, secret.Value)
	if padding := int(padded[len(padded)-1]); padding <= aes.BlockSize {
		return padded[:len(padded)-padding]
	}
	return nil
}

// A recording holds the replies of a broker to one client.
type recording struct {
	raw            []byte   // every byte that the broker sent
	secrets        [][]byte // the result of decryptSecret for each secret in a reply
	writeConfirmed bool     // the call with writeSerial got a successful reply

	block       cipher.Block
	writeSerial uint32
}

// Write records one reply.
func (r *recording) Write(p []byte) (int, error) {
	r.raw = append(r.raw, p...)
	reply, err := dbus.DecodeMessage(bytes.NewReader(p))
	if err != nil || reply.Type != dbus.TypeMethodReply { // a SASL line, or an error reply
		return len(p), nil
	}
	if reply.Headers[dbus.FieldReplySerial].Value() == r.writeSerial {
		r.writeConfirmed = true
	}
	var secret ss.Secret
	if dbus.Store(reply.Body, &secret) == nil {
		r.secrets = append(r.secrets, decryptSecret(r.block, secret))
	}
	return len(p), nil
}

// replayInput sends a broker for secret the bytes of input, then a SetSecret call
// with newValue, correctly encrypted, and then a GetSecret call.
func replayInput(t *testing.T, secret broker.Secret, input string, newValue []byte) *recording {
	t.Helper()
	// The serial is random so that input cannot contain a call with the same one.
	r := &recording{block: fixSessionKey(t), writeSerial: rand.Uint32() | 1<<31}
	input += encodeCall(r.writeSerial, itemPath, protocol.SecretPrefix+"Item.SetSecret", encryptSecret(r.block, newValue)) +
		encodeItemCall("GetSecret", sessionPath)
	broker.Serve(t.Context(), struct {
		io.Reader
		io.Writer
	}{strings.NewReader(input), r}, "/codex", secret)
	return r
}
