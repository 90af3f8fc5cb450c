package launcher

import "context"

// A contextMutex is a mutex whose lock can be canceled. A preflight holds one
// for as long as a tool audit takes, and Escape must not wait for that.
type contextMutex struct{ semaphore chan struct{} }

func newContextMutex() contextMutex { return contextMutex{make(chan struct{}, 1)} }

// lock acquires m, or returns ctx.Err() without acquiring it.
func (m contextMutex) lock(ctx context.Context) error {
	select {
	case m.semaphore <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (m contextMutex) unlock() { <-m.semaphore }
