// Package auth manages the ChatGPT login in the keyring: login, logout, unlock
// and token refresh. It never handles an image.
//
// A refresh token is valid once, so new tokens must not be lost: a refresh
// outlives the call that started it, and tokens that the keyring rejects are
// passed to a detached process, the token writer, which retries.
package auth

import (
	"sync"
	"time"
)

// CloseTimeout is how long [Authenticator.Close] waits for a running token refresh.
const CloseTimeout = 10 * time.Second

// An Authenticator manages the login for one session. The caller must Close it.
type Authenticator struct {
	codexPath string
	scopePath string

	refreshGroup sync.WaitGroup // the goroutine of every Refresh
	aborted      chan struct{}  // closed by abort, to cancel every refresh
	abort        func()

	mu              sync.Mutex    // guards tokenWriterDone
	tokenWriterDone chan struct{} // closed unless the latest token writer is running
}

// New starts no process. codexPath is the codex_path setting, and scopePath the path of the scope command.
func New(codexPath, scopePath string) *Authenticator {
	a := &Authenticator{codexPath: codexPath, scopePath: scopePath, aborted: make(chan struct{}), tokenWriterDone: make(chan struct{})}
	a.abort = sync.OnceFunc(func() { close(a.aborted) })
	close(a.tokenWriterDone)
	return a
}

// Close waits for running token refreshes, and aborts them after [CloseTimeout].
// Every other call must have returned. It does not stop the token writer.
func (a *Authenticator) Close() {
	timer := time.AfterFunc(CloseTimeout, a.abort)
	defer timer.Stop()
	a.refreshGroup.Wait()
}
