package session

import (
	"errors"

	"scope/launcher/preflight"
	"scope/launcher/usererror"
	"scope/session/ocr"
)

// ShowError sets [State.Notice].
func (s *Session) ShowError(err error) {
	s.update(s.lifetime, func(state *State) { state.Notice = usererror.From(err) })
}

// DismissNotice clears [State.Notice].
func (s *Session) DismissNotice() { s.update(s.lifetime, func(state *State) { state.Notice = nil }) }

// NewOCRError converts an error of package ocr to a user error. It returns nil if err is nil.
func NewOCRError(err error) *usererror.Error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ocr.ErrNoTesseract):
		return &usererror.Error{Cause: "Tesseract is not installed.", Fix: "Install tesseract-ocr (Debian, Ubuntu), tesseract (Fedora) or tesseract-data-eng (Arch).", NotReady: true}
	case errors.Is(err, ocr.ErrTesseractFailed):
		return &usererror.Error{Cause: "Tesseract failed.", Fix: "Reinstall it and its language files."}
	case errors.Is(err, ocr.ErrLimitExceeded):
		return &usererror.Error{Cause: "The selection holds too much text or too many codes to read.", Fix: "Select less."}
	case isSandboxError(err):
		return usererror.NotReady(preflight.NewSandboxError(err))
	}
	return &usererror.Error{Cause: "OCR failed: " + usererror.Quote(err) + ".", Fix: "Try again, or select less."}
}

func isSandboxError(err error) bool {
	_, ok := errors.AsType[ocr.SandboxError](err)
	return ok
}
