// Package mockapi is an in-process HTTPS server that impersonates OpenAI's hosts. Its
// certificate authority is generated for each server, and is trusted only by clients that are
// given [Server.CA].
//
// The tool audit uses it to read the request that Codex would send. It opens no socket,
// forwards nothing, and never receives real credentials, images or questions.
package mockapi

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/klauspost/compress/zstd"
)

// The URL paths of Codex's account check, model requests and web searches.
const (
	AccountsPath  = "/backend-api/wham/accounts/check"
	ResponsesPath = "/backend-api/codex/responses"
	SearchPath    = "/backend-api/codex/alpha/search"
)

const maxBodyBytes = 128 << 20

// A Server serves HTTPS on the connections from [Server.ServeConn] and [Server.Dial].
type Server struct {
	// CA is the certificate, in PEM form, that a client must trust.
	CA []byte

	listener   connListener
	httpServer *http.Server
}

// Start serves handler with a certificate for hosts, which must not be empty. The caller must
// Close the server.
func Start(handler http.Handler, hosts ...string) (*Server, error) {
	ca, certificate, err := generateCertificates(hosts)
	if err != nil {
		return nil, err
	}
	s := &Server{CA: ca, httpServer: &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}}
	s.listener.conns = make(chan net.Conn)
	s.listener.ctx, s.listener.cancel = context.WithCancel(context.Background())
	go func() {
		_ = s.httpServer.Serve(tls.NewListener(s.listener, &tls.Config{Certificates: []tls.Certificate{certificate}}))
	}()
	return s, nil
}

// ConfirmAccount is the handler for [AccountsPath]. It responds that the requested account
// exists and has no regional constraint.
func ConfirmAccount(w http.ResponseWriter, r *http.Request) {
	fmt.Fprintf(w, `{"accounts":[{"id":%q,"workspace_backend_origin":"NO_CONSTRAINT","account_routing_override":"NO_CONSTRAINT"}]}`,
		r.Header.Get("Chatgpt-Account-Id"))
}

// ServeConn serves conn, starting with the TLS handshake. If the server is closed, it closes conn.
func (s *Server) ServeConn(conn net.Conn) {
	select {
	case s.listener.conns <- conn:
	case <-s.listener.ctx.Done():
		conn.Close()
	}
}

// Dial returns an in-memory connection to the server. It ignores the address.
func (s *Server) Dial(context.Context, string) (net.Conn, error) {
	client, server := net.Pipe()
	s.ServeConn(server)
	return client, nil
}

// Close stops the server and closes its connections.
func (s *Server) Close() {
	s.listener.cancel()
	s.httpServer.Close()
}

// ReadBody returns at most maxBodyBytes of the body of r, decompressed if it is zstd-encoded.
func ReadBody(r *http.Request) ([]byte, error) {
	var body io.Reader = r.Body
	if r.Header.Get("Content-Encoding") == "zstd" {
		decoder, err := zstd.NewReader(body, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		defer decoder.Close()
		body = decoder
	}
	return io.ReadAll(io.LimitReader(body, maxBodyBytes))
}

// A connListener is a [net.Listener] that accepts the connections sent on conns.
type connListener struct {
	conns  chan net.Conn
	ctx    context.Context
	cancel context.CancelFunc
}

func (l connListener) Addr() net.Addr { return &net.UnixAddr{Net: "pipe"} }
func (l connListener) Close() error   { l.cancel(); return nil }

func (l connListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.ctx.Done():
		return nil, net.ErrClosed
	}
}

// generateCertificates returns a new CA certificate, and a server certificate for hosts that it has signed.
func generateCertificates(hosts []string) (caPEM []byte, certificate tls.Certificate, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, certificate, err
	}
	notBefore, notAfter := time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	ca := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Scope mock CA"}, NotBefore: notBefore, NotAfter: notAfter,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	leaf := &x509.Certificate{
		Subject: pkix.Name{CommonName: hosts[0]}, NotBefore: notBefore, NotAfter: notAfter,
		DNSNames: hosts, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	caDER, err := x509.CreateCertificate(rand.Reader, ca, ca, key.Public(), key)
	if err != nil {
		return nil, certificate, err
	}
	leafDER, err := x509.CreateCertificate(rand.Reader, leaf, ca, key.Public(), key)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: caDER}),
		tls.Certificate{Certificate: [][]byte{leafDER}, PrivateKey: key}, err
}
