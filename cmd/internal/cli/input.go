// Package cli holds the command-line input and output that scope and scope-overlay share.
package cli

import (
	"context"

	"scope/cmd/internal/exitcode"
	"scope/launcher/blocking"
)

// ReadInput calls read, and returns its error with the status [exitcode.BadInput]. It
// returns as soon as ctx is done, even if read is blocked on standard input.
func ReadInput(ctx context.Context, read func() error) error {
	_, err := blocking.Call(ctx, func() (any, error) { return nil, read() })
	if err != nil && ctx.Err() == nil {
		return exitcode.Error{Status: exitcode.BadInput, Cause: err}
	}
	return ctx.Err()
}
