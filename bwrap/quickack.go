package bwrap

import (
	"net"

	"golang.org/x/sys/unix"
)

// A quickAckConn sets TCP_QUICKACK after each read. A client with Nagle's algorithm enabled
// does not send its request until the end of its TLS handshake is acknowledged, and Linux
// would otherwise delay that ACK by 40 ms. See tcp(7).
type quickAckConn struct{ net.Conn }

func (c quickAckConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if tcp, ok := c.Conn.(*net.TCPConn); ok && err == nil {
		if rawConn, err := tcp.SyscallConn(); err == nil { // the kernel resets the option, and a failure only adds latency
			_ = rawConn.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_QUICKACK, 1) })
		}
	}
	return n, err
}
