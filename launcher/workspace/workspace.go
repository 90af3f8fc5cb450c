// Package workspace writes the files that Codex reads into a session's private
// runtime directory. Files have mode 0600. Every error is a [*usererror.Error].
package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"scope/launcher/usererror"
)

// A Workspace is a session's private runtime directory, and the reaper that
// cleans up after the session. Package runtimedir has the implementation.
type Workspace interface {
	// NewDir creates a directory that is removed when the session ends.
	NewDir() (string, error)
	// NewHandover creates a directory that outlives the session, until its TTL expires.
	NewHandover() (string, error)
	// Shared returns the parent directory of all of the user's sessions.
	Shared() string
	// Group returns the ID of a process group that is killed when the session ends.
	Group() int
}

// An OpenFunc returns the session's workspace, and creates it on first use.
type OpenFunc func() (Workspace, error)

// Files maps a base name to the file's content.
type Files map[string][]byte

// CreateDir creates a directory with newDir, which is a method of a [Workspace],
// and writes files to it. It leaves no directory if it fails.
func CreateDir(newDir func() (string, error), files Files) (string, error) {
	dir, err := newDir()
	if err != nil {
		return "", NewError(err)
	}
	if err := WriteFiles(dir, files); err != nil {
		os.RemoveAll(dir)
		return "", err
	}
	return dir, nil
}

// WriteFiles writes files to dir.
func WriteFiles(dir string, files Files) error {
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return NewError(err)
		}
	}
	return nil
}

// NewError returns the user error for a failure to open or write to a workspace.
func NewError(err error) *usererror.Error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return &usererror.Error{Cause: "The runtime directory is full.", Fix: "Free some space in $XDG_RUNTIME_DIR.", NotReady: true}
	}
	return &usererror.Error{
		Cause:    "There is no private runtime directory: " + usererror.Quote(err) + ".",
		Fix:      "Set XDG_RUNTIME_DIR to a directory of your own with mode 0700, usually /run/user/$(id -u).",
		NotReady: true,
	}
}
