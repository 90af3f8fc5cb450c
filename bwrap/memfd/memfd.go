// Package memfd creates anonymous files, which exist only in memory and can be passed to another process.
package memfd

import (
	"os"

	"golang.org/x/sys/unix"
)

// Create returns an empty file that is closed on exec. name appears only in /proc and in errors.
func Create(name string) (*os.File, error) {
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(fd), name), nil
}
