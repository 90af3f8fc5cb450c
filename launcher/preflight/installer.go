package preflight

import (
	"context"
	"errors"
	"io/fs"

	"scope/launcher/codex/install"
	"scope/launcher/usererror"
)

// InstallCodexFix is the next step for a Codex that is missing or has failed its audit.
const InstallCodexFix = "Run `scope setup --codex` to install the tested Codex " + install.TestedVersion + " for Scope's own use."

// An Installer applies the fix action [usererror.InstallCodex].
type Installer struct{}

// InstallCodex installs the tested release for Scope's own use. The next
// preflight prefers it to any Codex on PATH. progress is called on the calling
// goroutine for each block received, and must not block; totalBytes is 0 if the
// server does not report it. The error is ctx's, or a [*usererror.Error].
func (Installer) InstallCodex(ctx context.Context, progress func(doneBytes, totalBytes int64)) error {
	_, err := install.Install(ctx, progress)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return newInstallError(err)
}

func newInstallError(err error) *usererror.Error {
	fix := "Check the connection, then install again."
	if _, isFileError := errors.AsType[*fs.PathError](err); isFileError {
		fix = "Check that file's permissions and the free disk space, then install again."
	}
	return &usererror.Error{Cause: "Codex was not installed: " + usererror.Quote(err) + ".", Fix: fix, Action: usererror.InstallCodex}
}
