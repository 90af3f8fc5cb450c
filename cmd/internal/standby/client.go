package standby

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"scope/cmd/internal/exitcode"
	"scope/launcher/fileid"
)

const (
	// After acceptTimeout the overlay is assumed to hang, and a cold start is faster.
	acceptTimeout = 500 * time.Millisecond
	// A canceled session may wait 10 s for a token refresh to finish.
	shutdownTimeout = 15 * time.Second
)

// A requestMessage carries the state that a cold-started overlay would have inherited.
type requestMessage struct {
	Overlay string // the file ID of the executable that the client would have run
	Args    []string
	Env     []string
	Umask   int
}

// A replyMessage reports the overlay's progress. The first is empty, and acknowledges the request.
type replyMessage struct {
	Shown  bool
	Result *Result `json:"Outcome"`
}

// A Result is a session's exit status and output.
type Result struct {
	Status int
	// Output is for stdout, and Message for stderr.
	Output, Message string
}

// Report prints the result's output and message, and returns its exit status.
func (r Result) Report() int {
	fmt.Print(r.Output)
	exitcode.Warn(r.Message)
	return r.Status
}

// Dispatch runs a session with args in the standby overlay, and returns when it has ended.
// If handled is false, the overlay has shown nothing and never will, so the caller should
// start overlayPath itself.
func Dispatch(ctx context.Context, overlayPath string, args []string) (result Result, handled bool) {
	path, err := getSocketPath()
	if err != nil {
		return result, false
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path})
	if err != nil {
		return result, false
	}
	defer conn.Close()
	umask := syscall.Umask(0o077)
	syscall.Umask(umask)

	_ = conn.SetDeadline(time.Now().Add(acceptTimeout))
	replies := json.NewDecoder(conn)
	var lastReply replyMessage
	if json.NewEncoder(conn).Encode(requestMessage{getFileID(overlayPath), args, os.Environ(), umask}) != nil || replies.Decode(&lastReply) != nil {
		return result, false
	}
	_ = conn.SetDeadline(time.Time{})
	defer context.AfterFunc(ctx, func() { terminatePeer(conn) })()
	for lastReply.Result == nil && replies.Decode(&lastReply) == nil {
		handled = handled || lastReply.Shown
	}
	switch {
	case lastReply.Result != nil:
		return *lastReply.Result, true
	case ctx.Err() != nil:
		return Result{Status: exitcode.Canceled}, true
	}
	return Result{Status: exitcode.Failed, Message: "the overlay ended unexpectedly; try again"}, handled
}

// terminatePeer sends SIGTERM to the process at the other end of conn, and limits the wait
// for its reply to shutdownTimeout.
func terminatePeer(conn *net.UnixConn) {
	_ = conn.SetDeadline(time.Now().Add(shutdownTimeout))
	_ = withFD(conn, func(fd uintptr) error { // on error, the overlay is still killed when conn closes
		peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
		if err != nil || peer.Pid <= 0 {
			return err
		}
		return errors.Join(unix.Kill(int(peer.Pid), unix.SIGTERM), unix.Kill(int(peer.Pid), unix.SIGCONT))
	})
}

func withFD(conn *net.UnixConn, action func(fd uintptr) error) (err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	controlErr := raw.Control(func(fd uintptr) { err = action(fd) })
	return errors.Join(controlErr, err)
}

// getFileID returns a string that changes when the file at path is replaced or modified.
func getFileID(path string) string {
	id, err := fileid.Stat(path)
	return fmt.Sprint(id.Device, id.Inode, id.CtimeNanos, err)
}
