package ocr

import (
	"context"
	"sync"
)

// A lazy is a value that is computed in a goroutine on first use. A failed
// computation is repeated on the next use. The zero value is ready for use.
type lazy[T any] struct {
	mu      sync.Mutex
	current *future[T]
}

// A future is one computation. Its value and err are set when done is closed.
type future[T any] struct {
	done  chan struct{}
	value T
	err   error
}

// start calls compute in a goroutine, unless a computation is running or has succeeded.
func (l *lazy[T]) start(compute func() (T, error)) *future[T] {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current != nil {
		return l.current
	}
	f := &future[T]{done: make(chan struct{})}
	l.current = f
	go func() {
		defer close(f.done)
		f.value, f.err = compute()
		if f.err != nil {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.current = nil
		}
	}()
	return f
}

// get waits for the value. If ctx is done first, get returns and the computation continues.
func (l *lazy[T]) get(ctx context.Context, compute func() (T, error)) (value T, err error) {
	if ctx.Err() != nil {
		return value, ctx.Err()
	}
	f := l.start(compute)
	select {
	case <-f.done:
		return f.value, f.err
	case <-ctx.Done():
		return value, ctx.Err()
	}
}

// isStarted reports whether a computation is running or has succeeded.
func (l *lazy[T]) isStarted() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.current != nil
}
