package egress

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"scope/launcher/codex"
)

const testAddress = "example.org:443"

// dialPipe connects to an in-memory server that sends one byte, and then discards its input.
func dialPipe(context.Context, string) (net.Conn, error) {
	client, server := net.Pipe()
	go func() { _, _ = server.Write([]byte{0}) }()
	go func() { _, _ = io.Copy(io.Discard, server) }()
	return client, nil
}

func newOpenTunnel(t *testing.T) *Tunnel {
	tunnel := NewTunnel()
	t.Cleanup(tunnel.Close)
	tunnel.Open(dialPipe)
	return tunnel
}

// runConnection writes a long ClientHello, reads the response, writes byteCount bytes and closes.
func runConnection(t *testing.T, tunnel *Tunnel, byteCount int) {
	t.Helper()
	conn, err := tunnel.dial(t.Context(), testAddress)
	if err != nil {
		t.Fatal(err)
	}
	_, helloErr := conn.Write(make([]byte, 10*maxHandshakeBytes))
	_, readErr := conn.Read(make([]byte, 1))
	_, writeErr := conn.Write(make([]byte, byteCount))
	if err := errors.Join(helloErr, readErr, writeErr, conn.Close(), conn.Close()); err != nil { // the second Close must not count
		t.Fatal(err)
	}
}

func TestTunnel_DialBlocksUntilOpen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tunnel := NewTunnel()
		errOffline := errors.New("offline")
		dialResult := make(chan error, 1)
		go func() {
			_, err := tunnel.dial(t.Context(), testAddress)
			dialResult <- err
		}()
		time.Sleep(time.Minute)
		if len(dialResult) > 0 || tunnel.TimeSinceFirstDial() != time.Minute {
			t.Errorf("dial returned, or TimeSinceFirstDial = %v", tunnel.TimeSinceFirstDial())
		}
		tunnel.Open(func(context.Context, string) (net.Conn, error) { return nil, errOffline })
		if !errors.Is(<-dialResult, errOffline) || !errors.Is(<-tunnel.Failed(), errOffline) {
			t.Error("the dial error was not reported")
		}
		tunnel.hasSentRequest.Store(true)
		if _, err := tunnel.dial(t.Context(), testAddress); err == nil || len(tunnel.Failed()) > 0 {
			t.Error("a dial error after the first request was reported, so Codex cannot retry")
		}
		tunnel.Close()
		if _, err := tunnel.dial(t.Context(), testAddress); !errors.Is(err, context.Canceled) {
			t.Errorf("after Close: got %v", err)
		}
	})
}

func TestTunnel_BlockedDialIsCancelable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tunnel := NewTunnel()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := tunnel.dial(ctx, testAddress); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("after the timeout: got %v", err)
		}
		time.AfterFunc(time.Second, tunnel.Close)
		if _, err := tunnel.dial(t.Context(), testAddress); !errors.Is(err, context.Canceled) {
			t.Errorf("after Close: got %v", err)
		}
	})
}

func TestTunnel_CloseClosesConnections(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tunnel := newOpenTunnel(t)
		conn, err := tunnel.dial(t.Context(), testAddress)
		if err != nil {
			t.Fatal(err)
		}
		tunnel.Close()
		synctest.Wait()
		if _, err := conn.Write([]byte{0}); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v, expected a closed connection", err)
		}
	})
}

func TestTunnel_ReportsRepeatedHandshakeFailures(t *testing.T) {
	tunnel := newOpenTunnel(t)
	for count := range maxFailedHandshakes {
		if len(tunnel.Failed()) > 0 {
			t.Fatalf("failed after %d handshakes, expected %d", count, maxFailedHandshakes)
		}
		runConnection(t, tunnel, maxHandshakeBytes)
	}
	if len(tunnel.Failed()) == 0 {
		t.Fatal("no failure was reported")
	}
	if userError := NewError(<-tunnel.Failed()); !strings.Contains(userError.Cause, "certificate is not trusted") {
		t.Errorf("got %v", userError)
	}
}

func TestTunnel_IgnoresClosedConnectionsAfterRequest(t *testing.T) {
	tunnel := newOpenTunnel(t)
	runConnection(t, tunnel, maxHandshakeBytes+1)
	for range maxFailedHandshakes {
		runConnection(t, tunnel, 1)
	}
	if len(tunnel.Failed()) > 0 {
		t.Errorf("got %v, expected no failure", <-tunnel.Failed())
	}
}

func TestTunnel_RecordsRefusedHosts(t *testing.T) {
	tunnel := newOpenTunnel(t)
	if host, ok := tunnel.LastRefusedHost(); ok || tunnel.HasRefusedLoginHost() {
		t.Errorf("a new tunnel has refused %q, or the login host", host)
	}
	for _, address := range []string{"a.example:443", "b.example:443", codex.LoginHost + ":443"} {
		tunnel.recordRefusal(address)
	}
	if host, _ := tunnel.LastRefusedHost(); host != "b.example" || !tunnel.HasRefusedLoginHost() {
		t.Errorf("LastRefusedHost = %q, HasRefusedLoginHost = %t", host, tunnel.HasRefusedLoginHost())
	}
}
