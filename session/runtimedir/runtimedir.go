// Package runtimedir creates a session's private directory,
// $XDG_RUNTIME_DIR/scope/<session>/, and guarantees its removal.
//
// A reaper process removes the files when the session ends for any reason, and
// when they are older than [TTL]. If the reaper is killed too, they stay until
// the next session starts or the user logs out. Memory that backs the runtime
// directory can be swapped to disk.
package runtimedir

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// TTL is the maximum age of a file.
const TTL = 10 * time.Minute

const handoverPrefix = "handover-"

// Path returns $XDG_RUNTIME_DIR, and an error unless only the current user can access it.
func Path() (string, error) {
	dir := os.Getenv("XDG_RUNTIME_DIR")
	if !filepath.IsAbs(dir) {
		return "", errors.New("XDG_RUNTIME_DIR is not set to an absolute path")
	}
	return dir, checkPrivate(os.Stat(dir))
}

func checkPrivate(info os.FileInfo, err error) error {
	switch {
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%q is not a directory", info.Name())
	case int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid():
		return fmt.Errorf("%q belongs to another user", info.Name())
	case info.Mode().Perm()&0o077 != 0:
		return fmt.Errorf("%q is open to other users", info.Name())
	}
	return nil
}

// A Dir is one session's directory. The caller must Close it.
type Dir struct {
	path       string
	lock       *os.File // held until the session ends
	reaper     *exec.Cmd
	parentPipe io.Closer // the reaper's stdin
}

// Create creates the directory, and removes those of sessions that have exited. scopePath is
// the path of a program that runs [RunReaper].
func Create(scopePath string) (*Dir, error) {
	runtime, err := Path()
	if err != nil {
		return nil, err
	}
	parentDir := filepath.Join(runtime, "scope")
	if err := os.Mkdir(parentDir, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	if err := checkPrivate(os.Lstat(parentDir)); err != nil {
		return nil, err
	}
	removeStaleSessions(parentDir)

	// The reaper starts first, so that the directory never exists without it.
	d := &Dir{path: filepath.Join(parentDir, rand.Text()[:12])}
	d.reaper = exec.Command(scopePath, ReaperCommand, d.path)
	d.reaper.Env, d.reaper.Dir, d.reaper.SysProcAttr = []string{}, "/", &syscall.SysProcAttr{Setpgid: true}
	if d.parentPipe, err = d.reaper.StdinPipe(); err != nil {
		return nil, err
	}
	if err := d.reaper.Start(); err != nil {
		return nil, err
	}
	if d.lock, err = createAndLock(d.path); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// createAndLock creates and locks a directory. It retries if another session's
// removeStaleSessions removes the directory between those steps.
func createAndLock(path string) (*os.File, error) {
	for {
		if err := os.Mkdir(path, 0o700); err != nil {
			return nil, err
		}
		if dir, err := lockDir(path, unix.LOCK_EX); !errors.Is(err, os.ErrNotExist) {
			return dir, err
		}
	}
}

// lockDir returns ErrNotExist if the directory was removed while it waited, even if another
// session has since created one at path.
func lockDir(path string, operation int) (*os.File, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err = unix.Flock(int(dir.Fd()), operation); err == nil && !isSameFile(dir, path) {
		err = os.ErrNotExist
	}
	if err != nil {
		dir.Close()
		return nil, err
	}
	return dir, nil
}

func isSameFile(file *os.File, path string) bool {
	opened, errOpened := file.Stat()
	named, errNamed := os.Lstat(path)
	return errOpened == nil && errNamed == nil && os.SameFile(opened, named)
}

func removeStaleSessions(parentDir string) {
	sessions, _ := os.ReadDir(parentDir)
	for _, session := range sessions {
		path := filepath.Join(parentDir, session.Name())
		if staleDir, err := lockDir(path, unix.LOCK_EX|unix.LOCK_NB); err == nil {
			removeExpired(path, true)
			staleDir.Close()
		}
	}
}

// removeExpired removes the entries of path that are older than TTL and, if sessionEnded, all
// but handovers. It reports whether it removed path itself.
func removeExpired(path string, sessionEnded bool) (removed bool) {
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		info, err := entry.Info()
		expired := err != nil || time.Since(info.ModTime()).Abs() > TTL-reaperInterval
		if expired || (sessionEnded && !strings.HasPrefix(entry.Name(), handoverPrefix)) {
			os.RemoveAll(filepath.Join(path, entry.Name()))
		}
	}
	if !sessionEnded {
		return false
	}
	err := os.Remove(path)
	return err == nil || errors.Is(err, os.ErrNotExist)
}

// NewDir creates a directory that is removed when the session ends.
func (d *Dir) NewDir() (string, error) { return os.MkdirTemp(d.path, "search-") }

// NewHandover creates a directory that outlives the session, until its TTL.
func (d *Dir) NewHandover() (string, error) { return os.MkdirTemp(d.path, handoverPrefix) }

// Shared returns the directory that holds all of the user's sessions.
func (d *Dir) Shared() string { return filepath.Dir(d.path) }

// Group returns a process group that the reaper kills when the session ends.
func (d *Dir) Group() int { return d.reaper.Process.Pid }

// Close removes the directory. The reaper keeps running only until any handover has expired.
func (d *Dir) Close() {
	removed := removeExpired(d.path, true)
	d.parentPipe.Close()
	d.lock.Close()
	if removed {
		_ = syscall.Kill(-d.Group(), syscall.SIGKILL)
		_ = d.reaper.Wait() // reports only that signal
	}
}
