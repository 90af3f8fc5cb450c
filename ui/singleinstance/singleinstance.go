// Package singleinstance provides named locks, called roles, that one process at
// a time can hold for each user and display.
//
// A lock is an abstract Unix socket, so it leaves no file and is released when
// its process exits. A socket that another user has bound does not count as held.
package singleinstance

import (
	"crypto/sha256"
	"fmt"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// GetSocketName returns a name for role that is unique to this user and display.
func GetSocketName(role string) string {
	display := os.Getenv("WAYLAND_DISPLAY")
	if display == "" {
		display = os.Getenv("DISPLAY")
	}
	return fmt.Sprintf("scope-%s-%.6x", role, sha256.Sum256(fmt.Append(nil, os.Getuid(), os.Getenv("XDG_RUNTIME_DIR"), display)))
}

// Acquire locks role, and returns false if another process holds it. onQuery runs on another
// goroutine whenever a process calls [OwnerPID] for role. release may be called more than once.
func Acquire(role string, onQuery func()) (release func(), ok bool) {
	listener, err := net.Listen("unix", "@"+GetSocketName(role))
	if err != nil {
		_, isHeld := OwnerPID(role)
		return func() {}, !isHeld
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
			onQuery()
		}
	}()
	return func() { listener.Close() }, true
}

// OwnerPID returns the process that holds role, or false if none of this user's does.
func OwnerPID(role string) (pid int, ok bool) {
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return 0, false
	}
	defer unix.Close(fd)
	if unix.Connect(fd, &unix.SockaddrUnix{Name: "@" + GetSocketName(role)}) != nil {
		return 0, false
	}
	peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil || int(peer.Uid) != os.Getuid() {
		return 0, false
	}
	return int(peer.Pid), true
}
