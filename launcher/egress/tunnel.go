// Package egress is the host end of a sandbox's CONNECT tunnel.
//
// A [Tunnel] makes no outbound connection until it is opened, so that Codex can
// be started before the user sends. It counts bytes to detect failed TLS
// handshakes, and never inspects or decrypts them. Package bwrap parses the
// CONNECT requests and enforces the list of allowed hosts.
package egress

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"scope/bwrap"
	"scope/launcher/codex"
)

const (
	// After the server's first response, a client that aborts the TLS handshake
	// writes at most maxHandshakeBytes, and one that sends a request writes more.
	maxHandshakeBytes   = 200
	maxFailedHandshakes = 3
)

var errHandshake = errors.New("the TLS handshake failed repeatedly")

// A Tunnel makes the outbound connections of one sandbox. The caller must Close it.
type Tunnel struct {
	dialer bwrap.Dialer // set before opened is closed
	opened chan struct{}
	failed chan error // buffers the first failure

	ctx    context.Context // canceled by Close; every connection ends with it
	cancel context.CancelFunc

	firstDialAt          atomic.Pointer[time.Time]
	hasSentRequest       atomic.Bool
	failedHandshakeCount atomic.Int32
	hasRefusedLoginHost  atomic.Bool
	lastRefusedHost      atomic.Pointer[string]
}

// NewTunnel returns a tunnel whose dials block until Open or Close is called.
func NewTunnel() *Tunnel {
	t := &Tunnel{opened: make(chan struct{}), failed: make(chan error, 1)}
	t.ctx, t.cancel = context.WithCancel(context.Background())
	return t
}

// NewService returns the sandbox service that connects to allowedAddresses, each a host:port, through t.
func (t *Tunnel) NewService(allowedAddresses []string) bwrap.Service {
	return bwrap.NewTunnel(t.dial, t.recordRefusal, allowedAddresses...)
}

// Open lets blocked and later dials connect with dialer. It may be called only once.
func (t *Tunnel) Open(dialer bwrap.Dialer) {
	t.dialer = dialer
	close(t.opened)
}

// Close closes every connection, and makes blocked and later dials fail.
func (t *Tunnel) Close() { t.cancel() }

// Failed returns a channel that receives the first network error, for [NewError].
// That detects an unreachable network at once, where Codex would retry for 21 s.
// After a request has been sent, errors are left to Codex's own retries.
func (t *Tunnel) Failed() <-chan error { return t.failed }

// TimeSinceFirstDial returns how long ago the sandbox first requested a connection, or 0 if it has not.
func (t *Tunnel) TimeSinceFirstDial() time.Duration {
	if firstDialAt := t.firstDialAt.Load(); firstDialAt != nil {
		return time.Since(*firstDialAt)
	}
	return 0
}

// HasRefusedLoginHost reports whether a connection to [codex.LoginHost] was refused.
func (t *Tunnel) HasRefusedLoginHost() bool { return t.hasRefusedLoginHost.Load() }

// LastRefusedHost returns the most recently refused host other than [codex.LoginHost].
// The name comes from the sandbox, and is untrusted.
func (t *Tunnel) LastRefusedHost() (host string, ok bool) {
	if host := t.lastRefusedHost.Load(); host != nil {
		return *host, true
	}
	return "", false
}

func (t *Tunnel) recordRefusal(address string) {
	host := strings.TrimSuffix(address, ":443")
	if host == codex.LoginHost {
		t.hasRefusedLoginHost.Store(true)
	} else {
		t.lastRefusedHost.Store(&host)
	}
}

func (t *Tunnel) reportFailure(err error) {
	if t.hasSentRequest.Load() {
		return
	}
	select {
	case t.failed <- err:
	default:
	}
}

func (t *Tunnel) dial(ctx context.Context, address string) (net.Conn, error) {
	t.firstDialAt.CompareAndSwap(nil, new(time.Now()))
	select {
	case <-t.opened:
	case <-t.ctx.Done():
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if t.ctx.Err() != nil {
		return nil, t.ctx.Err()
	}
	conn, err := t.dialer(t.ctx, address)
	if err != nil {
		t.reportFailure(err)
		return nil, err
	}
	stopAutoClose := context.AfterFunc(t.ctx, func() { conn.Close() })
	return &countingConn{Conn: conn, tunnel: t, onClose: sync.OnceFunc(func() {
		stopAutoClose()
		// Until a request has been sent, every closed connection is a failed handshake.
		if t.failedHandshakeCount.Add(1) == maxFailedHandshakes {
			t.reportFailure(errHandshake)
		}
	})}, nil
}

// A countingConn counts the bytes that are written after its first Read has returned.
type countingConn struct {
	net.Conn
	tunnel       *Tunnel
	onClose      func()
	hasRead      atomic.Bool
	writtenBytes int
}

func (c *countingConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.hasRead.Store(true)
	return n, err
}

func (c *countingConn) Write(p []byte) (int, error) {
	if c.hasRead.Load() {
		c.writtenBytes += len(p)
	}
	if c.writtenBytes > maxHandshakeBytes {
		c.tunnel.hasSentRequest.Store(true)
	}
	return c.Conn.Write(p)
}

func (c *countingConn) Close() error {
	c.onClose()
	return c.Conn.Close()
}
