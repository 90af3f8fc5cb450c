package runtimedir

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"
)

// ReaperCommand is the first argument of the reaper process. The program must pass the
// remaining arguments to [RunReaper].
const ReaperCommand = "__janitor"

const reaperInterval = 2 * time.Second

// RunReaper removes expired files from the directory args[0]. When stdin reaches EOF the
// session has ended: it then removes the directory, and kills its own process group.
func RunReaper(args []string) error {
	if len(args) != 1 || filepath.Base(filepath.Dir(args[0])) != "scope" || syscall.Getpgrp() != os.Getpid() {
		return errors.New("the janitor is started only by a session")
	}
	signal.Ignore(syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM)
	parentExited := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		close(parentExited)
	}()
	for sessionEnded := false; !removeExpired(args[0], sessionEnded); {
		select {
		case <-parentExited:
			sessionEnded, parentExited = true, nil
		case <-time.After(reaperInterval):
		}
	}
	return syscall.Kill(0, syscall.SIGKILL)
}
