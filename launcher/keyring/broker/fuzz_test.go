package broker_test

import (
	"bytes"
	"context"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	ss "github.com/zalando/go-keyring/secret_service"

	"scope/launcher/keyring"
	"scope/launcher/keyring/broker"
	"scope/launcher/keyring/internal/protocol"
)

const (
	refreshToken = "fake-refresh-token"
	apiKey       = "fake-api-key"
	authExchange = "\x00AUTH EXTERNAL 31303030\r\nNEGOTIATE_UNIX_FD\r\nBEGIN\r\n"
)

// A spySecret counts the writes that its Secret accepts.
type spySecret struct {
	broker.Secret
	writeCount int
}

func (s *spySecret) Write(ctx context.Context, value []byte) error {
	err := s.Secret.Write(ctx, value)
	if err == nil {
		s.writeCount++
	}
	return err
}

// newSearchSecret returns the search secret of an entry that holds refreshToken and apiKey, and its value.
func newSearchSecret(t *testing.T) (*spySecret, []byte) {
	t.Helper()
	entry := keyring.NewFakeCredentials("account", refreshToken, time.Unix(2e9, 0))
	credentials, err := keyring.ParseCredentials(bytes.Replace(entry, []byte("{"), []byte(`{"OPENAI_API_KEY":"`+apiKey+`",`), 1))
	if err != nil {
		t.Fatal(err)
	}
	secret := credentials.NewSearchSecret()
	value, err := secret.Read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return &spySecret{Secret: secret}, bytes.Clone(value)
}

func encodeOpenSession(algorithm string, clientKey any) string {
	return encodeCall(1, protocol.ServicePath, protocol.SecretPrefix+"Service.OpenSession", algorithm, dbus.MakeVariant(clientKey))
}

func encodeItemCall(method string, args ...any) string {
	return encodeCall(1, itemPath, protocol.SecretPrefix+"Item."+method, args...)
}

// A writableSecret accepts every write.
type writableSecret []byte

func (w *writableSecret) Read(context.Context) ([]byte, error) { return *w, nil }

func (w *writableSecret) Write(_ context.Context, value []byte) error {
	*w = value
	return nil
}

// This is the positive control for FuzzSecretService: a leak or a write would be observed.
func TestReplayInput_ObservesReadsAndWrites(t *testing.T) {
	secret := &spySecret{Secret: new(writableSecret("old"))}
	input := authExchange + encodeOpenSession(dhAlgorithm, []byte{7, 7}) + encodeItemCall("GetSecret", sessionPath)
	replies := replayInput(t, secret, input, []byte("new"))
	if actual := bytes.Join(replies.secrets, []byte(",")); string(actual) != "old,new" || !replies.writeConfirmed || secret.writeCount != 1 {
		t.Errorf("got secrets %q, writeConfirmed %t and %d writes, expected old,new and one confirmed write", actual, replies.writeConfirmed, secret.writeCount)
	}
}

// FuzzSecretService checks that no input from a search obtains the refresh token or the API key, or writes the item.
func FuzzSecretService(f *testing.F) {
	openSession := encodeOpenSession(dhAlgorithm, []byte{2})
	getSecret := encodeItemCall("GetSecret", sessionPath)
	for _, input := range []string{
		"\x00AUTH\r\nAUTH EXTERNAL\r\nDATA\r\nBEGIN\r\nl\x01\x00\x01\xff\xff\xff\xff\x01\x00\x00\x00\xff\xff\xff\xff",
		authExchange + encodeCall(1, "/", protocol.DBusPrefix+"Hello") +
			encodeCall(2, protocol.ServicePath, protocol.SecretPrefix+"Service.SearchItems", protocol.BuildAttributes("/codex")),
		authExchange + encodeCall(1, itemPath, protocol.DBusPrefix+"Properties.Get", protocol.SecretPrefix+"Item", "Locked"),
		authExchange + encodeOpenSession(dhAlgorithm, map[string]dbus.Variant{"a": dbus.MakeVariant(1)}),
		authExchange + encodeOpenSession("plain", "") + getSecret,
		authExchange + openSession + getSecret,
		authExchange + openSession + getSecret + encodeOpenSession(dhAlgorithm, []byte{0}) + getSecret,
		authExchange + openSession + encodeItemCall("SetSecret", ss.Secret{Session: sessionPath, Parameters: make([]byte, 16), Value: make([]byte, 32)}),
	} {
		f.Add(input, keyring.NewFakeCredentials("account", "replacement", time.Unix(2e9, 0)))
	}
	f.Fuzz(func(t *testing.T, input string, newValue []byte) {
		secret, expected := newSearchSecret(t)
		replies := replayInput(t, secret, input, newValue)
		for _, output := range append([][]byte{replies.raw}, replies.secrets...) {
			if bytes.Contains(output, []byte(refreshToken)) || bytes.Contains(output, []byte(apiKey)) {
				t.Errorf("the client received the refresh token or the API key: %q", output)
			}
		}
		if bytes.Contains(replies.raw, expected) {
			t.Error("the secret was sent unencrypted")
		}
		for _, actual := range replies.secrets {
			if !bytes.Equal(actual, expected) {
				t.Errorf("GetSecret returned %q, expected %q", actual, expected)
			}
		}
		if secret.writeCount > 0 || replies.writeConfirmed {
			t.Errorf("got %d writes and writeConfirmed %t, expected no write", secret.writeCount, replies.writeConfirmed)
		}
	})
}
