// Package fakeopenai is an HTTPS proxy on loopback that answers for OpenAI's hosts and the npm registry.
//
// A [Script] determines the responses, and [Traffic] records the requests. The proxy never forwards a
// connection. Like the rest of the test environment, it panics if it cannot be set up.
package fakeopenai

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"scope/launcher/mockapi"
)

// A Server is the proxy and the scripted HTTPS server behind it. Its methods are safe for concurrent use.
type Server struct {
	// Address is the proxy's host and port.
	Address string

	listener     net.Listener
	https        *mockapi.Server
	codexVersion string

	mu         sync.Mutex
	script     Script
	traffic    Traffic
	logins     loginState
	faultCount int // calls of shouldInjectFault since the script was set
}

// Traffic records what the proxy has received and streamed.
type Traffic struct {
	// Connections holds the target of each CONNECT.
	Connections []string
	// Paths holds the host and path of each HTTP request.
	Paths []string
	// Headers holds the headers of each HTTP request, as text.
	Headers []string
	// Requests holds each request that began a model turn.
	Requests []Request
	// Searches holds the body of each web search.
	Searches []string
	// ToolOutputs holds each request that gave the model the result of a tool.
	ToolOutputs []string
	// RefreshCount counts token refresh requests, and TokenReuseCount those with an already used refresh token.
	RefreshCount, TokenReuseCount int
	// BlockedCount counts the answers that Script.Hold or Script.Pause has blocked.
	BlockedCount int
	// Deltas holds the text deltas that the server has streamed.
	Deltas []Delta
}

// A Delta is a fragment of a streamed message, with the time at which it was sent.
type Delta struct {
	Sent time.Time
	Text string
}

// Hosts and paths, as Script.Replies and Traffic.Paths name them.
const (
	AccountsPath  = "chatgpt.com" + mockapi.AccountsPath
	PolicyPath    = "chatgpt.com/backend-api/wham/config/bundle"
	CatalogPath   = "chatgpt.com/backend-api/codex/models"
	ResponsesPath = "chatgpt.com" + mockapi.ResponsesPath
	SearchPath    = "chatgpt.com" + mockapi.SearchPath
	TokenPath     = "auth.openai.com/oauth/token"
)

// Start starts a Server with [DefaultScript]. codexVersion is the release that [Server.ServeCodexPackage] offers.
func Start(codexVersion string) *Server {
	server := &Server{listener: must(net.Listen("tcp", "127.0.0.1:0")), codexVersion: codexVersion, script: DefaultScript()}
	server.Address = server.listener.Addr().String()

	routes := http.NewServeMux()
	routes.HandleFunc(mockapi.ResponsesPath, server.handleResponses)
	routes.HandleFunc(mockapi.SearchPath, server.handleSearch)
	server.registerLoginRoutes(routes)
	routes.HandleFunc(mockapi.AccountsPath, mockapi.ConfirmAccount)
	server.https = must(mockapi.Start(server.wrapWithScript(routes),
		"chatgpt.com", "auth.openai.com", "ab.chatgpt.com", "us.chatgpt.com", "gov.chatgpt.com", "registry.npmjs.org"))
	go func() {
		for {
			conn, err := server.listener.Accept()
			if err != nil {
				return
			}
			go server.handleConnect(conn)
		}
	}()
	return server
}

// CACertificate returns the PEM certificate that a client must trust.
func (server *Server) CACertificate() []byte { return server.https.CA }

// Close stops the proxy and the HTTPS server behind it.
func (server *Server) Close() {
	server.GoOffline()
	server.https.Close()
}

// wrapWithScript returns a handler that records each request, applies the script's latency, and then serves
// the script's fixed reply or file, or else delegates to routes.
func (server *Server) wrapWithScript(routes http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		path := r.Host + r.URL.Path
		server.updateTraffic(func(t *Traffic) {
			t.Paths = append(t.Paths, path)
			t.Headers = append(t.Headers, fmt.Sprint(r.Header))
		})
		script := server.Script()
		if path == CatalogPath {
			time.Sleep(script.Latency.Catalog)
		} else {
			time.Sleep(script.Latency.Request)
		}
		reply, isFixed := script.Replies[path]
		switch {
		case isFixed:
			w.WriteHeader(reply.Status)
			_, _ = io.WriteString(w, reply.Body)
		case script.Files[path] != "":
			serveFile(w, r, script.Files[path], script.HoldFile)
		default:
			routes.ServeHTTP(w, r)
		}
	}
}

func (server *Server) handleConnect(conn net.Conn) {
	request, err := http.ReadRequest(bufio.NewReader(conn))
	if err != nil {
		conn.Close()
		return
	}
	server.updateTraffic(func(t *Traffic) { t.Connections = append(t.Connections, request.RequestURI) })
	if expected := server.Script().ProxyAuthorization; expected != request.Header.Get("Proxy-Authorization") {
		_, _ = io.WriteString(conn, "HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
		conn.Close()
		return
	}
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
	server.https.ServeConn(conn)
}

// GoOffline makes the proxy refuse connections.
func (server *Server) GoOffline() { server.listener.Close() }

// SetScript replaces the script with [DefaultScript] as modified by change.
func (server *Server) SetScript(change func(*Script)) {
	server.mu.Lock()
	defer server.mu.Unlock()
	server.script = DefaultScript()
	server.faultCount = 0
	change(&server.script)
}

// Script returns the current script.
func (server *Server) Script() Script {
	server.mu.Lock()
	defer server.mu.Unlock()
	return server.script
}

// Traffic returns the traffic so far.
func (server *Server) Traffic() Traffic {
	server.mu.Lock()
	defer server.mu.Unlock()
	traffic := server.traffic
	traffic.Requests = slices.Clone(traffic.Requests)
	return traffic
}

// ResetTraffic clears the recorded traffic.
func (server *Server) ResetTraffic() { server.updateTraffic(func(t *Traffic) { *t = Traffic{} }) }

func (server *Server) updateTraffic(change func(*Traffic)) {
	server.mu.Lock()
	defer server.mu.Unlock()
	change(&server.traffic)
}

// BlockAnswers sets a script that blocks every answer until release is called.
func (server *Server) BlockAnswers() (release func()) {
	hold := make(chan struct{})
	server.SetScript(func(s *Script) { s.Hold = hold })
	return func() { close(hold) }
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
