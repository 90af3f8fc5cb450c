// Package fileid identifies one version of a file, without reading its content.
package fileid

import (
	"fmt"
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// An ID changes whenever a file is replaced or written to. It includes the
// ctime because that, unlike the mtime, cannot be set. Its fields, in this
// order, are part of the audit's cache key.
type ID struct {
	Path             string
	Device, Inode    uint64
	Size, CtimeNanos int64
}

// Stat returns the ID of the file at path, which must be a regular file: an ID
// may be mounted in a sandbox, and a directory would expose all of its files.
func Stat(path string) (ID, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return ID{}, err
	}
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return ID{}, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return ID{}, fmt.Errorf("%s is not a file", path)
	}
	return ID{path, stat.Dev, stat.Ino, stat.Size, stat.Ctim.Nano()}, nil
}
