package ocr

import (
	"errors"

	"scope/session/ocr/tesseract"
)

// The errors of an incomplete result, besides [SandboxError] and those of a context.
var (
	ErrNoTesseract     = tesseract.ErrNotInstalled
	ErrTesseractFailed = tesseract.ErrFailed
	ErrLimitExceeded   = errors.New("the selection holds too much to read")
)

// A SandboxError means that Tesseract's sandbox did not start.
type SandboxError = tesseract.SandboxError

// Exceeding these limits causes ErrLimitExceeded.
const (
	maxLineCount  = 10_000
	maxLineAspect = 1400 // width / height; a wider line does not fit in Tesseract's maximum image width
)

// maxCodeBytes exceeds the capacity of every barcode format.
const maxCodeBytes = 32 << 10
