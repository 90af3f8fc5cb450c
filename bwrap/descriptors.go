package bwrap

import (
	"errors"
	"net"
	"os"

	"scope/bwrap/memfd"

	"golang.org/x/sys/unix"
)

// The file descriptors that bubblewrap inherits, in the order of descriptors.childFiles.
const (
	controlFD = 3 + iota
	infoFD
	seccompFD
	optionsFD
	sharedFD // Policy.SharedFile, if it is set
)

// descriptors holds the pipes and the control socket between this process and one bubblewrap process.
type descriptors struct {
	stdin, stdout, info *os.File
	control             *net.UnixConn
	// childFiles holds bubblewrap's stdin and stdout, then its descriptors from controlFD on.
	childFiles []*os.File
}

func openDescriptors(filter, options []byte) (*descriptors, error) {
	childStdin, stdin, errStdin := os.Pipe()
	stdout, childStdout, errStdout := os.Pipe()
	info, childInfo, errInfo := os.Pipe()
	control, childControl, errControl := newSocketPair()
	childFilter, errFilter := newMemoryFile(filter)
	childOptions, errOptions := newMemoryFile(options)

	d := &descriptors{stdin, stdout, info, control, []*os.File{childStdin, childStdout, childControl, childInfo, childFilter, childOptions}}
	if err := errors.Join(errStdin, errStdout, errInfo, errControl, errFilter, errOptions); err != nil {
		d.closeChildFiles()
		d.closeHostFiles()
		return nil, err
	}
	return d, nil
}

func (d *descriptors) closeChildFiles() {
	for _, file := range d.childFiles {
		file.Close()
	}
}

func (d *descriptors) closeHostFiles() {
	d.stdin.Close()
	d.stdout.Close()
	d.info.Close()
	if d.control != nil {
		d.control.Close()
	}
}

func newSocketPair() (*net.UnixConn, *os.File, error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	hostFile := os.NewFile(uintptr(fds[0]), "control")
	defer hostFile.Close()
	conn, err := net.FileConn(hostFile)
	control, _ := conn.(*net.UnixConn)
	return control, os.NewFile(uintptr(fds[1]), "control"), err
}

func newMemoryFile(content []byte) (*os.File, error) {
	file, err := memfd.Create("bwrap")
	if err != nil {
		return nil, err
	}
	_, err = file.WriteAt(content, 0) // leaves the offset at 0, where bubblewrap reads
	return file, err
}
