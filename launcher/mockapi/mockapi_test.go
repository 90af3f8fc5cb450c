package mockapi

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
)

func startServer(t *testing.T, hosts ...string) *Server {
	t.Helper()
	server, err := Start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Host) }), hosts...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return server
}

// fetchHost requests host from server, in memory, with a client that trusts only its CA.
func fetchHost(server *Server, host string) (string, error) {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(server.CA)
	client := http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots},
		DialContext:     func(ctx context.Context, _, address string) (net.Conn, error) { return server.Dial(ctx, address) },
	}}
	response, err := client.Get("https://" + host)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func TestServer_ServesEachHost(t *testing.T) {
	hosts := []string{"a.example", "b.example"}
	server := startServer(t, hosts...)
	for _, host := range hosts {
		if body, err := fetchHost(server, host); err != nil || body != host {
			t.Errorf("%s: got %q and %v", host, body, err)
		}
	}
}

func TestServer_CertificateIsLimitedToHostsAndCA(t *testing.T) {
	server := startServer(t, "a.example")
	conn, _ := server.Dial(t.Context(), "")
	client := tls.Client(conn, &tls.Config{InsecureSkipVerify: true}) // the certificate is verified below
	if err := client.HandshakeContext(t.Context()); err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	verify := func(ca []byte, host string) error {
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(ca)
		_, err := client.ConnectionState().PeerCertificates[0].Verify(x509.VerifyOptions{Roots: roots, DNSName: host})
		return err
	}
	if err := verify(server.CA, "other.example"); !errors.As(err, new(x509.HostnameError)) {
		t.Errorf("with another host: got %v, expected a HostnameError", err)
	}
	if err := verify(startServer(t, "a.example").CA, "a.example"); !errors.As(err, new(x509.UnknownAuthorityError)) {
		t.Errorf("with another server's CA: got %v, expected an UnknownAuthorityError", err)
	}
}

func TestServer_ClosedServerRejectsConnections(t *testing.T) {
	server := startServer(t, "a.example")
	server.Close()
	if _, err := fetchHost(server, "a.example"); err == nil || os.IsTimeout(err) {
		t.Errorf("got %v, expected a closed connection", err)
	}
}

func TestConfirmAccount_EchoesAccountID(t *testing.T) {
	request, recorder := httptest.NewRequest(http.MethodGet, AccountsPath, nil), httptest.NewRecorder()
	request.Header.Set("ChatGPT-Account-ID", "account-1")
	ConfirmAccount(recorder, request)
	var response struct{ Accounts []struct{ ID string } }
	if err := json.Unmarshal(recorder.Body.Bytes(), &response); err != nil || len(response.Accounts) != 1 || response.Accounts[0].ID != "account-1" {
		t.Errorf("got %s and %v", recorder.Body, err)
	}
}

func TestReadBody_DecodesContentEncoding(t *testing.T) {
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		encoding string
		body     []byte
		expected string // empty if an error is expected
	}{
		"identity":     {"", []byte("request"), "request"},
		"zstd":         {"zstd", encoder.EncodeAll([]byte("request"), nil), "request"},
		"corrupt zstd": {"zstd", []byte("request"), ""},
	} {
		request := httptest.NewRequest(http.MethodPost, ResponsesPath, bytes.NewReader(c.body))
		request.Header.Set("Content-Encoding", c.encoding)
		if actual, err := ReadBody(request); string(actual) != c.expected || (err != nil) != (c.expected == "") {
			t.Errorf("%s: got %q and %v, expected %q", name, actual, err, c.expected)
		}
	}
}
