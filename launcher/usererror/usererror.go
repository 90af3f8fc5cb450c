// Package usererror defines the error that a user reads: a cause, and the next step.
//
// A cause is one sentence that states what failed. Text from another
// program goes through [Quote]. docs/troubleshooting.md lists every cause, and
// a test keeps that list complete.
package usererror

import (
	"errors"
	"fmt"

	"scope/launcher/sanitize"
)

// MaxDetailBytes bounds the text of another program that is quoted in a message.
const MaxDetailBytes = 300

// An Action is a fix that Scope can apply on the user's request.
type Action int

// The actions. Retry is the zero value, and suits any error.
const (
	Retry Action = iota
	SignIn
	Unlock
	InstallCodex
)

// An Error is a failure in the user's terms, with the next step.
type Error struct {
	Cause  string `json:"problem"`
	Fix    string `json:"fix"`
	Action Action `json:"-"`
	// NotReady is set if the preflight failed, in which case nothing was sent.
	NotReady bool `json:"-"`
}

func (e *Error) Error() string { return e.Cause + "\n  " + e.Fix }

// From returns the first [*Error] in err's tree, or a generic one that quotes err.
func From(err error) *Error {
	if userError, ok := errors.AsType[*Error](err); ok {
		return userError
	}
	return &Error{Cause: "Scope could not go on: " + Quote(err), Fix: "Try again."}
}

// NotReady sets e.NotReady, and returns e.
func NotReady(e *Error) *Error {
	e.NotReady = true
	return e
}

// Quote formats an untrusted value as one sanitized line of at most [MaxDetailBytes].
func Quote(value any) string { return sanitize.Line(fmt.Sprint(value), MaxDetailBytes) }
