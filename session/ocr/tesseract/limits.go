package tesseract

import (
	"errors"
	"runtime"
	"time"
)

// The errors of this package, besides [SandboxError] and those of a context.
var (
	ErrNotInstalled = errors.New("tesseract is not installed")
	ErrFailed       = errors.New("tesseract failed")
)

// A SandboxError means that Tesseract's sandbox did not start.
type SandboxError struct{ Err error }

func (e SandboxError) Error() string { return e.Err.Error() }
func (e SandboxError) Unwrap() error { return e.Err }

// Exceeding these limits causes ErrFailed.
const (
	maxResponseBytes = 4 << 20
	responseTimeout  = 30 * time.Second
)

const (
	// maxWordBytes is the length at which a word is truncated.
	maxWordBytes = 16 << 10
	// maxModelCount limits the models of one process. Tesseract retries every low-confidence word with each of them.
	maxModelCount = 4
	// niceness gives the UI priority, and still makes progress on a busy machine.
	niceness = 5
)

// GetMaxWorkers returns how many processes of a Pool can be busy at once. Each uses about 50 MB.
func GetMaxWorkers() int { return min(runtime.GOMAXPROCS(0), 8) }
