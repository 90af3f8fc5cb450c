package keyring

import (
	"bytes"
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"scope/launcher/keyring/broker"
	"scope/launcher/keyring/internal/protocol"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newSecret(account, refreshToken string) []byte {
	return NewFakeCredentials(account, refreshToken, time.Unix(2e9, 0))
}

func replaceOnce(secret []byte, old, replacement string) []byte {
	return bytes.Replace(secret, []byte(old), []byte(replacement), 1)
}

// A memoryStore is a CredentialStore that holds one entry in memory.
type memoryStore struct {
	mu     sync.Mutex
	secret []byte
	err    error
}

func (m *memoryStore) Load(context.Context, ...string) (Credentials, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.err != nil {
		return Credentials{}, m.err
	}
	return ParseCredentials(m.secret)
}

func (m *memoryStore) Store(_ context.Context, credentials Credentials) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.secret = credentials.secret
	return nil
}

func newRefresher(secret []byte) Refresher {
	return func(ctx context.Context, s broker.Secret) error { return s.Write(ctx, secret) }
}

func TestNewSearchSecret_OmitsLongLivedSecrets(t *testing.T) {
	credentials := must(ParseCredentials(replaceOnce(newSecret("mine", "long-lived"), "{", `{"OPENAI_API_KEY":"long-lived-key","novel":"long-lived",`)))
	visible := must(credentials.NewSearchSecret().Read(t.Context()))
	if bytes.Contains(visible, []byte("long-lived")) || must(ParseCredentials(visible)).tokens.Access != credentials.tokens.Access {
		t.Errorf("the search secret is %s", visible)
	}
	if credentials.NewSearchSecret().Write(t.Context(), newSecret("mine", "new")) == nil || bytes.Contains(credentials.encodeForRefresh(), []byte("long-lived-key")) {
		t.Error("the search secret is writable, or the refresh secret has the API key")
	}
}

func TestRefresh_RejectsInvalidWrites(t *testing.T) {
	valid := newSecret("mine", "new")
	otherToken := must(ParseCredentials(newSecret("other", "new"))).tokens.ID
	ownToken := must(ParseCredentials(valid)).tokens.ID
	for name, submitted := range map[string][]byte{
		"empty":                         nil,
		"not JSON":                      []byte("text"),
		"truncated":                     valid[:len(valid)-2],
		"too large":                     newSecret("mine", strings.Repeat("x", protocol.MaxSecretBytes)),
		"an API key":                    []byte(`{"auth_mode":"apikey","OPENAI_API_KEY":"made-up"}`),
		"no refresh token":              newSecret("mine", ""),
		"another account":               newSecret("other", "new"),
		"another's access token":        replaceOnce(valid, `"access_token":"`+ownToken, `"access_token":"`+otherToken),
		"another's ID token":            replaceOnce(valid, `"id_token":"`+ownToken, `"id_token":"`+otherToken),
		"an ID token that is not a JWT": replaceOnce(valid, `"id_token":"`+ownToken, `"id_token":"text`),
	} {
		if _, err := Refresh(t.Context(), must(ParseCredentials(newSecret("mine", "old"))), newRefresher(submitted)); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestRefreshJob_CanceledStoresOnlyTokens(t *testing.T) {
	store := &memoryStore{secret: replaceOnce(newSecret("mine", "old"), "{", `{"kept":1,`)}
	ctx, cancel := context.WithCancel(t.Context())
	job := RefreshJob{Store: store, LockDir: t.TempDir(), Refresher: func(ctx context.Context, s broker.Secret) error {
		cancel()
		return s.Write(ctx, replaceOnce(newSecret("mine", "new"), "{", `{"OPENAI_API_KEY":"planted",`))
	}}
	_, err := job.Run(ctx, must(store.Load(ctx)))
	if actual := string(store.secret); err != nil || !strings.Contains(actual, `"new"`) || !strings.Contains(actual, `"kept"`) || strings.Contains(actual, "planted") {
		t.Errorf("stored %s, with the error %v", actual, err)
	}
}

func TestRefreshJob_ConcurrentJobsRefreshOnce(t *testing.T) {
	store := &memoryStore{secret: newSecret("mine", "old")}
	stale := must(store.Load(t.Context()))
	var refreshCount atomic.Int32
	job := RefreshJob{Store: store, LockDir: t.TempDir(), Refresher: func(ctx context.Context, s broker.Secret) error {
		refreshCount.Add(1)
		time.Sleep(2 * lockPollInterval)
		return s.Write(ctx, newSecret("mine", "new"))
	}}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if fresh, err := job.Run(t.Context(), stale); err != nil || fresh.tokens.Refresh != "new" {
				t.Errorf("got %q and %v", fresh.tokens.Refresh, err)
			}
		})
	}
	group.Wait()
	if refreshCount.Load() != 1 {
		t.Errorf("got %d refreshes, expected 1", refreshCount.Load())
	}
}

func TestRefreshJob_StoreFailureYieldsPendingWrite(t *testing.T) {
	store := &memoryStore{secret: newSecret("mine", "old")}
	stale := must(store.Load(t.Context()))
	var pending PendingWrite
	job := RefreshJob{
		Store: store, LockDir: t.TempDir(),
		Refresher: func(ctx context.Context, s broker.Secret) error {
			store.err = ErrLocked
			return s.Write(ctx, newSecret("mine", "new"))
		},
		OnStoreFailure: func(write PendingWrite, _ *os.File) error {
			pending = write
			return nil
		},
	}
	if fresh := must(job.Run(t.Context(), stale)); fresh.tokens.Refresh != "new" || pending.tryStore(t.Context(), store) {
		t.Error("Run did not return the new tokens, or tryStore succeeded with a locked keyring")
	}
	if _, err := job.Run(t.Context(), stale); !errors.Is(err, ErrLocked) {
		t.Errorf("with a locked keyring: got %v, expected ErrLocked", err)
	}
	store.err = nil
	if !pending.tryStore(t.Context(), store) || must(store.Load(t.Context())).tokens.Refresh != "new" {
		t.Error("tryStore did not store the tokens in an unlocked keyring")
	}
	store.secret = newSecret("mine", "from a new sign-in")
	if !pending.tryStore(t.Context(), store) || must(store.Load(t.Context())).tokens.Refresh == "new" {
		t.Error("tryStore overwrote newer credentials")
	}
}
