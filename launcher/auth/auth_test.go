package auth

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"scope/launcher/codex"
	"scope/launcher/keyring"
	"scope/launcher/keyring/broker"
	"scope/launcher/usererror"
)

func TestClose_AbortsRefreshAfterTimeout(t *testing.T) {
	for duration, expected := range map[time.Duration]time.Duration{time.Second: time.Second, time.Hour: CloseTimeout} {
		synctest.Test(t, func(t *testing.T) {
			a := New("", "")
			refresher := a.makeAbortable(func(ctx context.Context, _ broker.Secret) error {
				select {
				case <-ctx.Done():
				case <-time.After(duration):
				}
				return nil
			})
			a.refreshGroup.Go(func() { _ = refresher(t.Context(), nil) })
			startedAt := time.Now()
			a.Close()
			if elapsed := time.Since(startedAt); elapsed != expected {
				t.Errorf("with a refresh of %v, Close took %v, expected %v", duration, elapsed, expected)
			}
		})
	}
}

func TestLoginStored_ClosedWithoutTokenWriter(t *testing.T) {
	select {
	case <-New("", "").LoginStored():
	default:
		t.Error("the channel is open")
	}
}

func TestNewRefreshError_NamesCause(t *testing.T) {
	for err, expected := range map[error]string{
		codex.ErrRefreshTokenRejected:              "has expired",
		keyring.ErrNoLogin:                         "has expired",
		codex.ErrNotRefreshed:                      "did not renew",
		context.DeadlineExceeded:                   "did not renew",
		keyring.ErrLocked:                          "is locked",
		errors.New("other"):                        "The keyring failed: other",
		&usererror.Error{Cause: "Already mapped."}: "Already mapped.",
	} {
		if cause := newRefreshError(err).Cause; !strings.Contains(cause, expected) {
			t.Errorf("%v: got %q, expected %q", err, cause, expected)
		}
	}
}
