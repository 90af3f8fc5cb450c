package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/net/proxy"
)

const (
	dialTimeout            = 10 * time.Second
	maxResponseHeaderBytes = 8 << 10
)

var (
	// ErrDial wraps a failure to connect through the proxy, as opposed to a failure of a direct connection.
	ErrDial = errors.New("the proxy failed")
	// ErrAuthRequired means that the proxy responded with status 407: the password is missing or wrong.
	ErrAuthRequired = errors.New("the proxy wants a password")
)

// dial connects to address within dialTimeout, through the HTTP, HTTPS or SOCKS5 proxy at
// proxyURL, or directly if proxyURL is nil.
func dial(ctx context.Context, proxyURL *url.URL, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, dialTimeout, fmt.Errorf("it did not answer within %v", dialTimeout))
	defer cancel()
	if proxyURL == nil {
		return new(net.Dialer).DialContext(ctx, "tcp", address)
	}
	conn, err := dialProxy(ctx, proxyURL, address)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDial, err)
	}
	return conn, nil
}

func dialProxy(ctx context.Context, proxyURL *url.URL, address string) (net.Conn, error) {
	var dialer proxy.ContextDialer = new(net.Dialer)
	defaultPort := "80"
	switch proxyURL.Scheme {
	case "http":
	case "https":
		dialer, defaultPort = new(tls.Dialer), "443"
	default:
		socksDialer, err := proxy.FromURL(proxyURL, proxy.Direct)
		if err != nil {
			return nil, err
		}
		return socksDialer.(proxy.ContextDialer).DialContext(ctx, "tcp", address)
	}
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(proxyURL.Hostname(), cmp.Or(proxyURL.Port(), defaultPort)))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := sendConnect(conn, address, proxyURL.User); err != nil {
		conn.Close()
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return conn, nil
}

// sendConnect sends an HTTP CONNECT request for address on conn, and reads the response header.
func sendConnect(conn net.Conn, address string, user *url.Userinfo) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	// In TLS the client sends first, so the buffer holds nothing after the response header. The
	// response body is the tunnel, and must not be closed.
	response, err := http.ReadResponse(bufio.NewReader(io.LimitReader(conn, maxResponseHeaderBytes)), request)
	switch {
	case err != nil:
		return err
	case response.StatusCode == http.StatusProxyAuthRequired:
		return ErrAuthRequired
	case response.StatusCode/100 != 2:
		return fmt.Errorf("it answered with status %d", response.StatusCode)
	}
	return nil
}
