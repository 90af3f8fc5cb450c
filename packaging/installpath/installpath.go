// Package installpath defines the names of Scope's installed files, and locates the
// programs relative to the running executable, so that an installation can be moved.
package installpath

import (
	"fmt"
	"os"
	"path/filepath"
)

// AppID names the desktop file, the icon and the windows.
const AppID = "scope-search"

// The two programs, which are installed in the same directory.
const (
	Scope   = "scope"
	Overlay = "scope-overlay"
)

// Find returns the path of program, which is [Scope] or [Overlay].
func Find(program string) (string, error) {
	executable, err := os.Executable()
	if err != nil {
		return "", err
	}
	path := filepath.Join(filepath.Dir(executable), program)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%s is missing from %s; install Scope again", program, filepath.Dir(executable))
	}
	return path, nil
}
