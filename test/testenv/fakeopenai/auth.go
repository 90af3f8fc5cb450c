package fakeopenai

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"scope/launcher/keyring"
)

// loginState is the authentication server's state. As on the real server, a refresh token is valid only once.
type loginState struct {
	issuedCount  int
	refreshToken string // the only valid refresh token
	accessToken  string
	revokedToken string // an access token that is refused before it expires
}

type tokens struct {
	ID      string `json:"id_token"`
	Access  string `json:"access_token"`
	Refresh string `json:"refresh_token"`
}

func parseTokens(login []byte) tokens {
	var parsed struct{ Tokens tokens }
	if err := json.Unmarshal(login, &parsed); err != nil {
		panic(err)
	}
	return parsed.Tokens
}

// IssueLogin returns new credentials whose access token expires after lifetime, and invalidates the previous
// refresh token.
func (server *Server) IssueLogin(lifetime time.Duration) []byte {
	server.mu.Lock()
	defer server.mu.Unlock()
	return server.logins.issue(lifetime)
}

// IssueWorkspaceLogin is IssueLogin under a business plan. Codex then fetches
// the workspace's policies as soon as it starts.
func (server *Server) IssueWorkspaceLogin() []byte {
	login := server.IssueLogin(time.Hour)
	claims := strings.Split(parseTokens(login).Access, ".")[1]
	changed := bytes.Replace(must(base64.RawURLEncoding.DecodeString(claims)), []byte(`"plus"`), []byte(`"business"`), 1)
	return bytes.ReplaceAll(login, []byte(claims), base64.RawURLEncoding.AppendEncode(nil, changed))
}

func (l *loginState) issue(lifetime time.Duration) []byte {
	l.issuedCount++
	l.refreshToken = fmt.Sprintf("refresh-%d.", l.issuedCount)
	login := keyring.NewFakeCredentials("account-1", l.refreshToken, time.Now().Add(lifetime+time.Duration(l.issuedCount)*time.Second))
	l.accessToken = parseTokens(login).Access
	return login
}

// RefreshToken returns the only valid refresh token.
func (server *Server) RefreshToken() string {
	server.mu.Lock()
	defer server.mu.Unlock()
	return server.logins.refreshToken
}

// RevokeAccess makes model requests with the newest access token fail with status 401.
func (server *Server) RevokeAccess() {
	server.mu.Lock()
	defer server.mu.Unlock()
	server.logins.revokedToken = server.logins.accessToken
}

func (server *Server) isAuthorized(r *http.Request) bool {
	server.mu.Lock()
	defer server.mu.Unlock()
	token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	return ok && token != server.logins.revokedToken
}

func (server *Server) registerLoginRoutes(routes *http.ServeMux) {
	newFixedHandler := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
	}
	routes.HandleFunc("/oauth/token", server.handleToken)
	routes.Handle(PolicyPath, newFixedHandler(`{}`))
	routes.Handle("/oauth/revoke", newFixedHandler(`{}`))
	routes.Handle("/api/accounts/deviceauth/usercode", newFixedHandler(`{"device_auth_id":"device","user_code":"ABCD-1234","interval":"1"}`))
	routes.Handle("/api/accounts/deviceauth/token", newFixedHandler(`{"authorization_code":"code","code_challenge":"challenge","code_verifier":"verifier"}`))
}

func (server *Server) handleToken(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	isRefresh := strings.Contains(string(body), "refresh_token")
	var login []byte
	server.updateTraffic(func(t *Traffic) {
		if isRefresh {
			t.RefreshCount++
		}
		if isRefresh && !strings.Contains(string(body), server.logins.refreshToken) {
			t.TokenReuseCount++
		} else if isRefresh || strings.Contains(string(body), "authorization_code") {
			login = server.logins.issue(time.Hour)
		}
	})
	if login == nil {
		http.Error(w, `{"error":{"code":"refresh_token_reused"}}`, http.StatusUnauthorized)
		return
	}
	waitForRelease(r.Context(), server.Script().HoldRefresh)
	_ = json.NewEncoder(w).Encode(parseTokens(login))
}
