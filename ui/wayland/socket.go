package wayland

import (
	"cmp"
	"io"
	"net"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// GetSocketPath returns the path of the compositor's socket, or "" outside a Wayland session.
func GetSocketPath() string {
	name := os.Getenv("WAYLAND_DISPLAY")
	if os.Getenv("XDG_SESSION_TYPE") == "wayland" {
		name = cmp.Or(name, "wayland-0")
	}
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), name)
}

// maxFilesPerMessage is Linux's SCM_MAX_FD.
const maxFilesPerMessage = 253

// A socketReader reads a Unix socket, and queues the file descriptors that it receives.
type socketReader struct {
	socket *net.UnixConn
	files  []*os.File
}

func (r *socketReader) Read(p []byte) (int, error) {
	rights := make([]byte, unix.CmsgSpace(4*maxFilesPerMessage))
	n, rightsLength, _, _, err := r.socket.ReadMsgUnix(p, rights)
	if err != nil {
		return 0, err
	}
	if n == 0 {
		return 0, io.EOF
	}
	messages, err := unix.ParseSocketControlMessage(rights[:rightsLength])
	for _, message := range messages {
		fds, _ := unix.ParseUnixRights(&message)
		for _, fd := range fds {
			r.files = append(r.files, os.NewFile(uintptr(fd), "wayland"))
		}
	}
	return n, err
}

// TakeFile dequeues the next received file, or returns nil. Files arrive in the order
// of their events, so the handler of each event with an fd argument must call it.
func (c *Conn) TakeFile() *os.File {
	if len(c.socketReader.files) == 0 {
		return nil
	}
	file := c.socketReader.files[0]
	c.socketReader.files = c.socketReader.files[1:]
	return file
}
