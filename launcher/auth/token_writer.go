package auth

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"

	"scope/launcher/keyring"
)

// TokenWriterCommand is the subcommand of `scope login` that must call [RunTokenWriter].
const TokenWriterCommand = "keep"

// UnsavedLoginNote is shown with an answer until [Authenticator.LoginStored] is closed.
const UnsavedLoginNote = "Your login was renewed, but the keyring did not take it. Unlock the keyring before you log out, and Scope will store it."

// startTokenWriter passes pending and the refresh lock to a detached process,
// because the keyring may stay locked after the session has ended.
func (a *Authenticator) startTokenWriter(pending keyring.PendingWrite, lock *os.File) error {
	message, err := json.Marshal(pending)
	if err != nil {
		return err
	}
	cmd := exec.Command(a.scopePath, "login", TokenWriterCommand)
	cmd.Dir = "/"
	cmd.ExtraFiles = []*os.File{lock}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	_, err = stdin.Write(message)
	err = errors.Join(err, stdin.Close())
	done := make(chan struct{})
	a.mu.Lock()
	defer a.mu.Unlock()
	a.tokenWriterDone = done
	go func() {
		_ = cmd.Wait() // it fails only when the desktop session ends
		close(done)
	}()
	return err
}

// LoginStored returns a channel that is closed once the keyring has the latest tokens.
func (a *Authenticator) LoginStored() <-chan struct{} {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.tokenWriterDone
}

// RunTokenWriter reads refreshed tokens from input, and holds them in memory until the keyring has stored them.
func RunTokenWriter(ctx context.Context, input io.Reader) error {
	var pending keyring.PendingWrite
	if err := json.NewDecoder(input).Decode(&pending); err != nil {
		return err
	}
	client, err := keyring.Connect(ctx)
	if err != nil {
		return err
	}
	return client.RetryStore(ctx, pending)
}
