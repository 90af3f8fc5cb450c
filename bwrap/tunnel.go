package bwrap

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"
)

// TunnelURL is the proxy URL, inside the sandbox, of the service that [NewTunnel] returns.
const TunnelURL = "http://" + tunnelAddress

const (
	tunnelAddress  = "127.0.0.1:3128"
	maxHeaderBytes = 8 << 10
	headerTimeout  = 10 * time.Second
)

// A Dialer opens a connection to "host:port".
type Dialer func(ctx context.Context, address string) (net.Conn, error)

// NewTunnel returns an HTTP CONNECT proxy that connects only to the allowed "host:port"
// addresses. It does not inspect the bytes that it relays, so it cannot stop data from
// reaching an allowed host. onDenied is called with the target of any other request, which is
// untrusted text.
func NewTunnel(dial Dialer, onDenied func(address string), allowed ...string) Service {
	return Service{Network: "tcp", Address: tunnelAddress, Serve: func(ctx context.Context, client net.Conn) {
		writeStatus := func(status string) { _, _ = io.WriteString(client, "HTTP/1.1 "+status+"\r\n\r\n") }

		_ = client.SetReadDeadline(time.Now().Add(headerTimeout))
		headerReader := bufio.NewReader(io.LimitReader(client, maxHeaderBytes))
		request, err := http.ReadRequest(headerReader)
		if err != nil {
			writeStatus("400 Bad Request")
			return
		}
		_ = client.SetReadDeadline(time.Time{})

		address := strings.ToLower(request.RequestURI)
		if request.Method != http.MethodConnect || !slices.Contains(allowed, address) {
			onDenied(address)
			writeStatus("403 Forbidden")
			return
		}
		upstream, err := dial(ctx, address)
		if err != nil {
			writeStatus("502 Bad Gateway")
			return
		}
		writeStatus("200 Connection established")
		relayBytes(client, io.MultiReader(io.LimitReader(headerReader, int64(headerReader.Buffered())), quickAckConn{client}), upstream)
	}}
}

// relayBytes copies in both directions until either side closes. TLS needs no half-close.
func relayBytes(client net.Conn, clientReader io.Reader, upstream net.Conn) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = io.Copy(upstream, clientReader)
		upstream.Close()
	}()
	_, _ = io.Copy(client, upstream)
	client.Close()
	upstream.Close()
	<-done
}
