package bwrap

import (
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// InitCommand is the first argument of the sandbox's init program. A program that receives it
// must pass its remaining arguments to [RunInit].
const InitCommand = "__gate"

// RunInit is the first code to run inside a sandbox. It applies the resource limits, opens a
// listener for each service, sends the listeners to the host process, waits for an
// acknowledgment, and execs the program. It returns only on failure. args has the form
//
//	NICE HAS_SHARED_FILE [NETWORK:ADDRESS...] -- PROGRAM [ARG...]
//
// The acknowledgment is needed because bubblewrap enables --die-with-parent late: without it,
// a host process that died in the first milliseconds would leave the program running. See
// https://github.com/containers/bubblewrap/issues/633.
func RunInit(args []string) error {
	separatorIndex := slices.Index(args, "--")
	if separatorIndex < 2 || separatorIndex == len(args)-1 {
		return errors.New("invalid init arguments: this command runs only inside a sandbox")
	}
	nice, errNice := strconv.Atoi(args[0])
	hasSharedFile, errShared := strconv.ParseBool(args[1])
	if err := errors.Join(errNice, errShared); err != nil {
		return err
	}
	if err := applyResourceLimits(); err != nil {
		return err
	}
	var listenerFDs []int
	for _, service := range args[2:separatorIndex] {
		fd, err := openListener(service)
		if err != nil {
			return err
		}
		listenerFDs = append(listenerFDs, fd)
	}
	if err := unix.Sendmsg(controlFD, []byte{0}, unix.UnixRights(listenerFDs...), nil, 0); err != nil {
		return fmt.Errorf("send the listeners to the host process: %w", err)
	}
	if n, _ := syscall.Read(controlFD, make([]byte, 1)); n != 1 {
		return errors.New("the host process closed the control socket")
	}
	// Neither os/exec nor bubblewrap closes descriptors that the host inherited.
	if err := unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return fmt.Errorf("close inherited descriptors (needs Linux 5.11): %w", err)
	}
	if hasSharedFile {
		if _, err := unix.FcntlInt(sharedFD, unix.F_SETFD, 0); err != nil {
			return fmt.Errorf("clear FD_CLOEXEC on the shared file: %w", err)
		}
	}
	setNice(nice)
	return syscall.Exec(args[separatorIndex+1], args[separatorIndex+1:], os.Environ())
}

// openListener returns the descriptor of a socket that listens on service, which is "network:address".
func openListener(service string) (fd int, err error) {
	network, address, _ := strings.Cut(service, ":")
	listener, err := net.Listen(network, address)
	if err != nil {
		return 0, err
	}
	rawConn, err := listener.(syscall.Conn).SyscallConn()
	if err != nil {
		return 0, err
	}
	// The duplicate stays open if the garbage collector closes the listener.
	controlErr := rawConn.Control(func(original uintptr) { fd, err = unix.Dup(int(original)) })
	return fd, errors.Join(controlErr, err)
}

// receiveListeners reads the expectedCount listeners that [RunInit] sends over the control socket.
func receiveListeners(control *net.UnixConn, expectedCount int) ([]net.Listener, error) {
	rights := make([]byte, unix.CmsgSpace(4*expectedCount))
	_, rightsLength, _, _, err := control.ReadMsgUnix(make([]byte, 1), rights)
	if err != nil {
		return nil, err
	}
	messages, err := unix.ParseSocketControlMessage(rights[:rightsLength])
	if err != nil {
		return nil, err
	}
	var listeners []net.Listener
	for _, message := range messages {
		fds, _ := unix.ParseUnixRights(&message)
		for _, fd := range fds {
			file := os.NewFile(uintptr(fd), "listener")
			if listener, err := net.FileListener(file); err == nil {
				listeners = append(listeners, listener)
			}
			file.Close()
		}
	}
	if len(listeners) != expectedCount {
		for _, listener := range listeners {
			listener.Close()
		}
		return nil, fmt.Errorf("the sandbox init sent %d listeners, expected %d", len(listeners), expectedCount)
	}
	return listeners, nil
}
