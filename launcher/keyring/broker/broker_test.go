package broker

import (
	"context"
	"crypto/aes"
	"crypto/hkdf"
	"crypto/sha256"
	"math/big"
	"net"
	"testing"

	"github.com/godbus/dbus/v5"
	ss "github.com/zalando/go-keyring/secret_service"

	"scope/launcher/keyring/internal/protocol"
)

// A memorySecret is an in-memory Secret.
type memorySecret struct {
	value []byte
	err   error
}

func (m *memorySecret) Read(context.Context) ([]byte, error) { return m.value, m.err }

func (m *memorySecret) Write(_ context.Context, value []byte) error {
	m.value = value
	return m.err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// connectToBroker opens a session with a new broker. It returns a function that calls a
// method, and the session's cipher.
func connectToBroker(t *testing.T, secret Secret) (func(dbus.ObjectPath, string, ...any) *dbus.Call, *sessionCipher) {
	client, server := net.Pipe()
	go Serve(t.Context(), server, "/codex", secret)
	conn := must(dbus.NewConn(client))
	t.Cleanup(func() { conn.Close() })
	if err := conn.Auth(nil); err != nil {
		t.Fatal(err)
	}
	call := func(path dbus.ObjectPath, method string, args ...any) *dbus.Call {
		return conn.Object(protocol.BusName, path).Call(protocol.SecretPrefix+method, 0, args...)
	}
	// With a private key of 1, the shared secret is the broker's public key.
	var serverKey []byte
	if err := call(protocol.ServicePath, "Service.OpenSession", dhAlgorithm, dbus.MakeVariant([]byte{2})).Store(&serverKey, new(dbus.ObjectPath)); err != nil {
		t.Fatal(err)
	}
	shared := new(big.Int).SetBytes(serverKey).FillBytes(make([]byte, dhKeyBytes))
	return call, &sessionCipher{must(aes.NewCipher(must(hkdf.Key(sha256.New, shared, nil, "", 16))))}
}

func TestServe_ServesOneItem(t *testing.T) {
	stored := &memorySecret{value: []byte("old")}
	call, cipher := connectToBroker(t, stored)
	for home, expectedCount := range map[string]int{"/codex": 1, "/another": 0} {
		var unlocked, locked []dbus.ObjectPath
		if err := call(protocol.ServicePath, "Service.SearchItems", protocol.BuildAttributes(home)).Store(&unlocked, &locked); err != nil || len(unlocked) != expectedCount {
			t.Errorf("SearchItems for %s returned %v, %v", home, unlocked, err)
		}
	}
	var secret ss.Secret
	if err := call(itemPath, "Item.GetSecret", sessionPath).Store(&secret); err != nil || string(must(cipher.decrypt(secret.Parameters, secret.Value))) != "old" {
		t.Errorf("GetSecret returned %v", err)
	}
	secret.Parameters, secret.Value = cipher.encrypt([]byte("new"))
	for name, refused := range map[string]*dbus.Call{
		"read another":     call(protocol.ServicePath+"/collection/login/1", "Item.GetSecret", sessionPath),
		"write another":    call(protocol.ServicePath+"/collection/login/1", "Item.SetSecret", secret),
		"delete":           call(itemPath, "Item.Delete"),
		"create":           call(protocol.ServicePath+"/aliases/default", "Collection.CreateItem", map[string]dbus.Variant{}, secret, true),
		"lock":             call(protocol.ServicePath, "Service.Lock", []dbus.ObjectPath{itemPath}),
		"write with no IV": call(itemPath, "Item.SetSecret", ss.NewSecret(sessionPath, "new")),
	} {
		if refused.Err == nil || string(stored.value) != "old" {
			t.Errorf("%s was not refused", name)
		}
	}
	if err := call(itemPath, "Item.SetSecret", secret).Err; err != nil || string(stored.value) != "new" {
		t.Errorf("SetSecret returned %v and stored %q", err, stored.value)
	}
}

func TestNegotiateCipher_PadsShortSharedSecret(t *testing.T) {
	// The shared secret of the public key 1 is 1, which needs all of the padding.
	cipher, _, err := negotiateCipher([]byte{1})
	if err != nil {
		t.Fatal(err)
	}
	key := must(hkdf.Key(sha256.New, append(make([]byte, dhKeyBytes-1), 1), nil, "", 16))
	if actual, _ := (&sessionCipher{must(aes.NewCipher(key))}).decrypt(cipher.encrypt([]byte("text"))); string(actual) != "text" {
		t.Errorf("got %q", actual)
	}
}
