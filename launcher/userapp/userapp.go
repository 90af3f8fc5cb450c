// Package userapp starts the user's terminal emulator and browser. They run outside any
// sandbox, in a new session, and Scope never stops them.
package userapp

import (
	"fmt"
	"os/exec"
	"syscall"
	"time"

	"scope/bwrap/coredump"
)

// startTimeout is how long to wait for a program to fail before assuming that it has opened its window.
const startTimeout = 700 * time.Millisecond

// An Address is a validated destination whose URL Scope has built.
type Address interface{ URL() string }

// Open opens address with xdg-open: in the browser, or in the handler for mailto: or tel:.
func Open(address Address) error {
	return startDetached("/", []string{"xdg-open", address.URL()})
}

// startDetached starts argv in directory, in a new session. It returns an error if the program
// cannot start, or fails within startTimeout.
func startDetached(directory string, argv []string) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.SysProcAttr = directory, &syscall.SysProcAttr{Setsid: true}
	if err := coredump.StartExempt(cmd); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	select {
	case err := <-exited:
		if err != nil {
			return fmt.Errorf("%s ended with %w", argv[0], err)
		}
	case <-time.After(startTimeout):
	}
	return nil
}
