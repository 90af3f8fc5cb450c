package session

import (
	"context"
	"image"
	"io"

	"scope/lasso"
	"scope/launcher"
	"scope/launcher/answer"
	"scope/launcher/codex"
	"scope/launcher/preflight"
	"scope/launcher/userapp"
	"scope/mask"
	"scope/session/ocr/text"
)

// Dependencies are all of a session's effects. Package services has the real ones.
type Dependencies struct {
	Searcher      Searcher
	Authenticator Authenticator
	Installer     Installer
	Opener        Opener
	OCR           OCREngine
}

// A Searcher runs protected searches. See [launcher.Launcher].
type Searcher interface {
	Preflight(context.Context) preflight.Report
	Prestart(context.Context)
	Search(context.Context, launcher.Request, func(codex.Progress)) (answer.Answer, error)
}

// An Authenticator manages the ChatGPT login in the keyring.
type Authenticator interface {
	// Unlock reports whether unlocking the keyring has made a login available.
	Unlock(context.Context) (foundLogin bool, err error)
	Login(ctx context.Context, deviceCode bool, output io.Writer) error
	// LoginStored returns a channel that is closed once the keyring has the latest tokens.
	LoginStored() <-chan struct{}
}

// An Installer installs the tested release of Codex.
type Installer interface {
	InstallCodex(ctx context.Context, progress func(doneBytes, totalBytes int64)) error
}

// An Opener starts the user's own programs, outside the sandbox.
type Opener interface {
	OpenAgent(context.Context, launcher.Request) error
	OpenAddress(userapp.Address) error
}

// An OCREngine opens images for OCR on this machine.
type OCREngine interface {
	Open(context.Context, mask.Source) Page
}

// A Page is an image whose lines are recognized on demand. See [ocr.Page].
type Page interface {
	Prefetch(area image.Rectangle)
	HitTest(context.Context, image.Point) (text.HitResult, error)
	Read(ctx context.Context, coverage lasso.Coverage, progress func(done, total int)) (text.Result, error)
	Close()
}
