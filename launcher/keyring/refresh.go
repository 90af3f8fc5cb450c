package keyring

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"scope/launcher/keyring/broker"
)

const (
	// refreshTimeout is long because aborting a refresh can lose the only valid refresh token.
	refreshTimeout   = time.Minute
	storeTimeout     = 3 * time.Second
	lockPollInterval = 5 * time.Millisecond
)

// A CredentialStore loads and stores credentials. [Keyring] is the production implementation.
type CredentialStore interface {
	Load(ctx context.Context, codexHomes ...string) (Credentials, error)
	Store(context.Context, Credentials) error
}

// A Refresher runs a Codex process with access to secret. It returns when ctx is done, or with
// the reason why Codex wrote no new tokens.
type Refresher func(ctx context.Context, secret broker.Secret) error

// Refresh uses the refresh token of stale once, and returns the new credentials. It does not store them.
func Refresh(ctx context.Context, stale Credentials, refresher Refresher) (Credentials, error) {
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()
	s := refreshSecret{stale: stale, fresh: make(chan Credentials, 1), cancel: cancel}
	err := refresher(ctx, s)
	if len(s.fresh) > 0 {
		return <-s.fresh, nil
	}
	return Credentials{}, err
}

// A refreshSecret is the secret for a refreshing Codex. It sends the new credentials on fresh.
type refreshSecret struct {
	stale  Credentials
	fresh  chan Credentials
	cancel func()
}

func (s refreshSecret) Read(context.Context) ([]byte, error) { return s.stale.encodeForRefresh(), nil }

// Write cancels the refresh instead of confirming new tokens. After a confirmation Codex would
// refresh again, and be killed before it stored the second set of tokens.
func (s refreshSecret) Write(ctx context.Context, submitted []byte) error {
	fresh, err := s.stale.mergeTokens(submitted)
	if err != nil || fresh.HasSameTokens(s.stale) {
		return err
	}
	select {
	case s.fresh <- fresh:
	default:
	}
	s.cancel()
	<-ctx.Done()
	return ctx.Err()
}

// A RefreshJob refreshes credentials and makes sure that the new tokens are stored.
//
// A refresh token is single-use. Jobs with the same LockDir are therefore serialized, across
// processes, and each uses only the token that is currently stored.
type RefreshJob struct {
	Store     CredentialStore
	LockDir   string
	Refresher Refresher
	// OnStoreFailure receives new tokens that could not be stored, and the lock on LockDir, which
	// it must hold until they are.
	OnStoreFailure func(pending PendingWrite, lock *os.File) error
}

// Run returns the credentials that replace stale. Once the refresh token may have been used,
// it ignores the cancellation of ctx, and is bounded by refreshTimeout and storeTimeout.
func (r RefreshJob) Run(ctx context.Context, stale Credentials) (Credentials, error) {
	lockCtx, cancel := context.WithTimeout(ctx, refreshTimeout+storeTimeout)
	defer cancel()
	lock, err := lockDirectory(lockCtx, r.LockDir)
	if err != nil {
		return Credentials{}, err
	}
	defer lock.Close()
	stored, err := r.Store.Load(lockCtx, stale.Home)
	if err != nil || !stored.HasSameTokens(stale) {
		return stored, err
	}

	ctx = context.WithoutCancel(ctx)
	fresh, err := Refresh(ctx, stored, r.Refresher)
	if err != nil {
		return Credentials{}, err
	}
	pending := PendingWrite{Home: stored.Home, Spent: stored.secret, Fresh: fresh.secret}
	if pending.tryStore(ctx, r.Store) {
		return fresh, nil
	}
	return fresh, r.OnStoreFailure(pending, lock)
}

// A PendingWrite is a refreshed entry, Fresh, that must replace the entry Spent in the keyring.
type PendingWrite struct {
	Home         string
	Spent, Fresh []byte
}

// tryStore attempts the write once. It reports whether the write succeeded or is obsolete.
func (p PendingWrite) tryStore(ctx context.Context, store CredentialStore) bool {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	stored, err := store.Load(ctx, p.Home)
	switch {
	case errors.Is(err, errNoLoginVisible):
		return false
	case errors.Is(err, ErrNoLogin), errors.Is(err, ErrNotChatGPT):
		return true // the user has signed out
	case err != nil:
		return false
	case string(stored.secret) != string(p.Spent):
		return true // the user has signed in again
	}
	return store.Store(ctx, Credentials{Home: p.Home, secret: p.Fresh}) == nil
}

// RetryStore attempts the write once a second, until it succeeds or is obsolete, ctx is done,
// or the session bus disconnects.
func (k Keyring) RetryStore(ctx context.Context, p PendingWrite) error {
	for !p.tryStore(ctx, k) {
		select {
		case <-time.After(time.Second):
		case <-k.bus.Context().Done():
			return ErrNoBus
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// lockDirectory takes an exclusive flock on the directory at path, so that no lock file is
// needed. Closing the result releases the lock.
func lockDirectory(ctx context.Context, path string) (*os.File, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	for {
		err := unix.Flock(int(dir.Fd()), unix.LOCK_EX|unix.LOCK_NB)
		if err == nil {
			return dir, nil
		}
		if errors.Is(err, unix.EWOULDBLOCK) {
			time.Sleep(lockPollInterval)
			err = ctx.Err()
		}
		if err != nil {
			dir.Close()
			return nil, err
		}
	}
}
