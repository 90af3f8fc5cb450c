package bwrap

import (
	"bytes"
	"context"
	"io"
	"net"
	"strings"
	"testing"
	"time"
)

const allowedAddress = "allowed.example:443"

// A fakeConn reads from input and writes to output.
type fakeConn struct {
	net.Conn
	input  io.Reader
	output bytes.Buffer
}

func (c *fakeConn) Read(p []byte) (int, error)      { return c.input.Read(p) }
func (c *fakeConn) Write(p []byte) (int, error)     { return c.output.Write(p) }
func (c *fakeConn) Close() error                    { return nil }
func (c *fakeConn) SetReadDeadline(time.Time) error { return nil }

// sendToTunnel serves one client that sends the bytes in sent, with an in-memory upstream.
func sendToTunnel(sent string) (reply, dialed, forwarded string) {
	client, upstream := &fakeConn{input: strings.NewReader(sent)}, &fakeConn{input: strings.NewReader("from outside")}
	NewTunnel(func(_ context.Context, address string) (net.Conn, error) {
		dialed = address
		return upstream, nil
	}, func(string) {}, allowedAddress).Serve(context.Background(), client)
	return client.output.String(), dialed, upstream.output.String()
}

func formatConnect(target string) string { return "CONNECT " + target + " HTTP/1.1\r\n\r\n" }

var deniedRequests = []string{
	formatConnect("other.example:443"),
	formatConnect("allowed.example:80"),
	formatConnect("allowed.example"),
	formatConnect("allowed.example.:443"),
	formatConnect("sub.allowed.example:443"),
	formatConnect("allowed.example:443@other.example:443"),
	formatConnect("allowed.example:443/path"),
	"CONNECT other.example:443 HTTP/1.1\r\nHost: allowed.example:443\r\n\r\n",
	"GET allowed.example:443 HTTP/1.1\r\n\r\n",
	"GET https://allowed.example:443/ HTTP/1.1\r\n\r\n",
	"CONNECT allowed.example:443 HTTP/1.1\r\nLong: " + strings.Repeat("x", maxHeaderBytes) + "\r\n\r\n",
	"CONNECT allowed.example:443",
	"",
}

func TestTunnel_DeniesOtherTargets(t *testing.T) {
	for _, request := range deniedRequests {
		if reply, dialed, _ := sendToTunnel(request); dialed != "" || !strings.HasPrefix(reply, "HTTP/1.1 40") {
			t.Errorf("%.80q: dialed %q and replied %q", request, dialed, reply)
		}
	}
}

func TestTunnel_RelaysBothDirections(t *testing.T) {
	earlyData := strings.Repeat("sent before the reply ", 1000)
	reply, dialed, forwarded := sendToTunnel(formatConnect("Allowed.Example:443") + earlyData)
	if dialed != allowedAddress || forwarded != earlyData || reply != "HTTP/1.1 200 Connection established\r\n\r\nfrom outside" {
		t.Errorf("dialed %q, forwarded %d of %d bytes and replied %q", dialed, len(forwarded), len(earlyData), reply)
	}
}

func FuzzTunnel(f *testing.F) {
	for _, request := range append(deniedRequests, formatConnect(allowedAddress)+"data") {
		f.Add(request)
	}
	f.Fuzz(func(t *testing.T, sent string) {
		reply, dialed, forwarded := sendToTunnel(sent)
		if opened := strings.HasPrefix(reply, "HTTP/1.1 200"); opened != (dialed != "") || (opened && dialed != allowedAddress) {
			t.Errorf("dialed %q and replied %q", dialed, reply)
		}
		if !strings.HasSuffix(sent, forwarded) {
			t.Errorf("forwarded %q, which was not sent", forwarded)
		}
	})
}
