// Package blocking makes a call that takes no context return when a context is done.
package blocking

import "context"

// Call returns the result of call, or ctx.Err() if ctx is done first. call then
// keeps running in its goroutine, and its result is discarded.
func Call[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var value, zero T
	if err := ctx.Err(); err != nil {
		return zero, err
	}
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}
