package standby

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/adrg/xdg"
	"golang.org/x/sys/unix"
)

// A Request is a scope command's request that this overlay run its session.
type Request struct {
	requestMessage
	conn    *net.UnixConn
	replies *json.Encoder
}

// Accept waits for one request. It returns nil if ctx is done, if stdin reaches EOF, or if
// the client needs another executable or other startup variables than this process has.
func Accept(ctx context.Context) (*Request, error) {
	conn, err := acceptConnection(ctx)
	if conn == nil {
		return nil, err
	}
	_, _ = os.Stdout.Write([]byte{'\n'}) // tells the supervisor to start the next overlay

	r := &Request{conn: conn, replies: json.NewEncoder(conn)}
	_ = conn.SetReadDeadline(time.Now().Add(acceptTimeout))
	if err := json.NewDecoder(conn).Decode(&r.requestMessage); err != nil {
		return nil, err
	}
	if r.Overlay != getFileID("/proc/self/exe") || !slices.Equal(filterStartupVariables(r.Env), filterStartupVariables(os.Environ())) {
		return nil, nil
	}
	return r, nil
}

// Start applies the client's environment and umask, and acknowledges the request. From
// then on this process is killed when the client disconnects. replaceEnvironment must make
// its argument the process's environment.
func (r *Request) Start(replaceEnvironment func(env []string)) error {
	if err := withFD(r.conn, enableKillOnHangUp); err != nil {
		return err
	}
	replaceEnvironment(r.Env)
	xdg.Reload()
	syscall.Umask(r.Umask)
	return r.replies.Encode(replyMessage{})
}

// enableKillOnHangUp makes the kernel send SIGKILL to this process when the peer closes
// the socket fd. That releases the screen even if this process hangs.
func enableKillOnHangUp(fd uintptr) error {
	_, ownerErr := unix.FcntlInt(fd, unix.F_SETOWN, os.Getpid())
	_, signalErr := unix.FcntlInt(fd, unix.F_SETSIG, int(unix.SIGKILL))
	_, flagErr := unix.FcntlInt(fd, unix.F_SETFL, unix.O_NONBLOCK|unix.O_ASYNC)
	return errors.Join(ownerErr, signalErr, flagErr)
}

// NotifyShown tells the client that the overlay is visible, after which the client does
// not fall back to a cold start.
func (r *Request) NotifyShown() { _ = r.replies.Encode(replyMessage{Shown: true}) }

// Finish sends the session's result to the client. It must be the last call on r.
func (r *Request) Finish(result Result) {
	// Clear O_ASYNC, which would also raise the signal when a full socket becomes writable.
	_ = withFD(r.conn, func(fd uintptr) error {
		_, err := unix.FcntlInt(fd, unix.F_SETFL, unix.O_NONBLOCK)
		return err
	})
	_ = r.replies.Encode(replyMessage{Result: &result})
}

// acceptConnection listens for one connection. It returns nil if ctx is done or stdin reaches EOF.
func acceptConnection(ctx context.Context) (*net.UnixConn, error) {
	path, err := getSocketPath()
	if err != nil {
		return nil, err
	}
	os.Remove(path)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		listener.Close()
	}()
	conn, err := listener.AcceptUnix()
	if errors.Is(err, net.ErrClosed) {
		return nil, nil
	}
	return conn, err
}

// filterStartupVariables returns, sorted, the variables of env that GTK reads only at startup.
func filterStartupVariables(env []string) []string {
	return slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains([]string{"GDK_SCALE", "GDK_DPI_SCALE", "GTK_IM_MODULE", "LANG", "LC_ALL"}, name)
	})))
}
