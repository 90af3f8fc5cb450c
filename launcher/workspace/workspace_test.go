package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"scope/launcher/usererror"
)

func TestCreateDir_WritesPrivateFiles(t *testing.T) {
	dir, err := CreateDir(func() (string, error) { return t.TempDir(), nil }, Files{"file": []byte("text")})
	if err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(filepath.Join(dir, "file")); err != nil || info.Mode() != 0o600 || info.Size() != 4 {
		t.Errorf("got %v and %v, expected 4 bytes with mode 0600", info, err)
	}
}

func TestCreateDir_RemovesDirOnFailure(t *testing.T) {
	dir := t.TempDir()
	_, err := CreateDir(func() (string, error) { return dir, nil }, Files{"missing/file": nil})
	if _, statErr := os.Stat(dir); err == nil || !usererror.From(err).NotReady || !errors.Is(statErr, fs.ErrNotExist) {
		t.Errorf("got %v, and from Stat %v", err, statErr)
	}
}

func TestNewError_NamesFullDirectory(t *testing.T) {
	for _, errno := range []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT} {
		if cause := NewError(&fs.PathError{Err: errno}).Cause; !strings.Contains(cause, "is full") {
			t.Errorf("%v: got %q", errno, cause)
		}
	}
}
