// Package exitcode maps errors to the exit statuses of both programs, and prints their
// messages to stderr with control characters removed.
package exitcode

import (
	"context"
	"errors"
	"fmt"
	"os"

	"scope/launcher/sanitize"
	"scope/launcher/usererror"
)

const maxMessageBytes = 8 << 10

// The exit statuses.
const (
	OK       = 0
	Failed   = 1
	BadInput = 2
	NotReady = 3
	Blocked  = 4
	Canceled = 130
)

// An Error carries an explicit exit status. If Cause is nil, no message is printed.
type Error struct {
	Status int
	Cause  error
}

func (e Error) Error() string {
	if e.Cause == nil {
		return ""
	}
	return e.Cause.Error()
}

// Classify returns the exit status for err, and the message to print, which may be empty.
func Classify(err error) (status int, message string) {
	exitError, isExitError := errors.AsType[Error](err)
	userError, isUserError := errors.AsType[*usererror.Error](err)
	switch {
	case err == nil:
		return OK, ""
	case errors.Is(err, context.Canceled):
		return Canceled, ""
	case isExitError:
		return exitError.Status, exitError.Error()
	case isUserError && userError.NotReady:
		return NotReady, err.Error()
	}
	return Failed, err.Error()
}

// Report prints an error and returns the exit status for it.
func Report(err error) int {
	status, message := Classify(err)
	Warn(message)
	return status
}

// Warn prints a sanitized message to stderr, unless it is empty.
func Warn(message string) {
	if message != "" {
		fmt.Fprintln(os.Stderr, "scope:", sanitize.Text(message, maxMessageBytes))
	}
}
