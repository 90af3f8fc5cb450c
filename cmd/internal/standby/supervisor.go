package standby

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"scope/session/runtimedir"
	"scope/ui/singleinstance"
)

const (
	lockName = "standby"
	// successorDelay postpones the next overlay's startup, so that it does not compete for CPU
	// with the one just shown.
	successorDelay = time.Second
	// An overlay that exits within minLifetime could not connect to a display.
	minLifetime = 2 * time.Second
)

// overlayFlag is the argument that makes scope-overlay call [Accept].
const overlayFlag = "--standby"

func getSocketPath() (string, error) {
	dir, err := runtimedir.Path()
	return filepath.Join(dir, singleinstance.GetSocketName(lockName)), err
}

// IsRunning reports whether this display has a supervisor.
func IsRunning() bool {
	_, running := singleinstance.OwnerPID(lockName)
	return running
}

// Stop terminates this display's supervisor, if there is one. Open sessions continue.
func Stop() error {
	pid, running := singleinstance.OwnerPID(lockName)
	if !running || pid <= 0 {
		return nil
	}
	if err := syscall.Kill(pid, syscall.SIGTERM); err != nil {
		return err
	}
	for deadline := time.Now().Add(minLifetime); IsRunning() && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	return nil
}

// Supervise keeps one overlay waiting until ctx is done or the display closes. It returns
// immediately if this display already has a supervisor.
func Supervise(ctx context.Context, overlayPath string) error {
	socketPath, err := getSocketPath()
	if err != nil {
		return fmt.Errorf("there is no private runtime directory: %w", err)
	}
	release, ok := singleinstance.Acquire(lockName, func() {})
	if !ok {
		return nil
	}
	defer release()
	defer os.Remove(socketPath) // an overlay that lost its display exits without removing it
	for isFirst := true; ; isFirst = false {
		startTime := time.Now()
		shouldRestart, err := runOverlay(ctx, overlayPath)
		switch {
		case ctx.Err() != nil:
			return nil
		case err != nil:
			return err
		case !shouldRestart && time.Since(startTime) < minLifetime && isFirst:
			return errors.New("the overlay cannot wait here; run `scope standby` inside a desktop session")
		case !shouldRestart:
			return nil
		}
		select {
		case <-ctx.Done():
		case <-time.After(successorDelay):
		}
	}
}

// runOverlay starts an overlay, and returns when it has accepted a connection or exited.
// The overlay stops waiting at EOF on its stdin, and writes one byte to its stdout when it
// has accepted. shouldRestart is true if it accepted or was killed by a signal; one that
// exits by itself has lost its display.
func runOverlay(ctx context.Context, overlayPath string) (shouldRestart bool, err error) {
	cmd := exec.Command(overlayPath, overlayFlag)
	cmd.Stderr, cmd.SysProcAttr = os.Stderr, &syscall.SysProcAttr{Setsid: true}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return false, err
	}
	defer stdin.Close()
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return false, err
	}
	if err := cmd.Start(); err != nil {
		return false, err
	}
	defer context.AfterFunc(ctx, func() { stdin.Close() })()
	n, _ := stdout.Read(make([]byte, 1))
	if n == 1 {
		go func() { _ = cmd.Wait() }()
		return true, nil
	}
	_ = cmd.Wait() // ProcessState has the exit reason
	return !cmd.ProcessState.Exited(), nil
}
