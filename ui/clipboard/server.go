package clipboard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"scope/ui/wayland"
)

// ServerCommand is the first argument of the server process. A program that receives
// it must pass the remaining arguments to [RunServer], and exit when that returns.
const ServerCommand = "__clipboard"

// An owner is a backend that owns the clipboard selection.
type owner interface {
	// servePastes handles paste requests until something else is copied or the display closes.
	servePastes()
}

// RunServer reads the content that [Copy] writes to stdin, and serves it. args must be empty.
func RunServer(args []string) error {
	closeInheritedFiles()
	content, err := readContent(os.Stdin)
	if err != nil || len(args) != 0 {
		return errors.New("the clipboard's holder is started only by Scope")
	}
	reply := json.NewEncoder(os.Stdout)
	clipboard, err := acquireClipboard(buildOffers(content))
	if err != nil {
		return reply.Encode(err.Error())
	}
	if err := reply.Encode(""); err != nil {
		return err
	}
	clipboard.servePastes()
	return nil
}

func acquireClipboard(offers offerList) (owner, error) {
	socket := wayland.GetSocketPath()
	if socket == "" {
		return acquireOnX11(offers)
	}
	conn, err := wayland.Dial(context.Background(), socket)
	if err != nil {
		return nil, fmt.Errorf("the compositor is out of reach: %w", err)
	}
	if manager, ok := findDataControl(conn); ok {
		return acquireWithDataControl(conn, manager, offers)
	}
	conn.Close()
	clipboard, err := acquireOnMutter(offers)
	if err != nil {
		return nil, fmt.Errorf("this compositor has no data-control protocol, and Mutter's clipboard is out of reach (%w)", err)
	}
	return clipboard, nil
}

// closeInheritedFiles closes the descriptors that Scope's parent left open, such as a pipe
// whose reader waits for EOF. Those that Go opens are close-on-exec, and stay open.
func closeInheritedFiles() {
	entries, _ := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		if err == nil && fd > unix.Stderr && flags&unix.FD_CLOEXEC == 0 {
			unix.Close(fd)
		}
	}
}
