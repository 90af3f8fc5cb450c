//go:build integration

package widget

import (
	"context"
	"runtime"
	"testing"

	"github.com/gotk3/gotk3/glib"
)

func growStack(depth int) {
	if depth > 0 {
		growStack(depth - 1)
	}
}

// The garbage collector moves stacks to shrink them, and aborts if a pointer on a stack holds a small integer.
func TestRunOnMain_ConcurrentGC(t *testing.T) {
	gcCtx, stop := context.WithCancel(t.Context())
	defer stop()
	go func() {
		for gcCtx.Err() == nil {
			runtime.GC()
		}
	}()
	const roundCount, callsPerRound = 10_000, 100
	callCount := 0
	for range roundCount {
		growStack(500)
		for range callsPerRound {
			RunOnMain(func() { callCount++ })
		}
		for glib.MainContextDefault().Iteration(false) {
		}
	}
	if callCount != roundCount*callsPerRound {
		t.Errorf("%d of %d calls ran", callCount, roundCount*callsPerRound)
	}
}
