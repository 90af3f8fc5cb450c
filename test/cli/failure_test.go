//go:build integration

package cli

import (
	"crypto/rand"
	"encoding/base64"
	"image"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

const cloudflarePage = `<!DOCTYPE html><html><title>Attention Required! | Cloudflare</title><body>Enable cookies.</body></html>`

func newReplyFault(path string, status int, body string) func(*testenv.Env) {
	return func(env *testenv.Env) {
		env.OpenAI.SetScript(func(s *fakeopenai.Script) {
			s.Replies = map[string]fakeopenai.Reply{path: {Status: status, Body: body}}
		})
	}
}

func newPolicyFault(status int, body string) func(*testenv.Env) {
	return func(env *testenv.Env) {
		env.Keyring.Store(env.UserCodexHome(), env.OpenAI.IssueWorkspaceLogin())
		newReplyFault(fakeopenai.PolicyPath, status, body)(env)
	}
}

func encodeManagedPolicy(kind, contents string) string {
	return encodeJSON(fakeopenai.Object{kind: fakeopenai.Object{"enterprise_managed": []fakeopenai.Object{{"id": "a", "name": "a", "contents": contents}}}})
}

func TestSearch_ReportsCauseAndFix(t *testing.T) {
	newScriptFault := func(change func(*fakeopenai.Script)) func(*testenv.Env) {
		return func(env *testenv.Env) { env.OpenAI.SetScript(change) }
	}
	newErrorFault := func(status int, details fakeopenai.Object) func(*testenv.Env) {
		return newScriptFault(func(s *fakeopenai.Script) { s.Status, s.Body = status, encodeJSON(fakeopenai.Object{"error": details}) })
	}
	newLimitFault := func(kind string) func(*testenv.Env) {
		return newScriptFault(func(s *fakeopenai.Script) {
			s.Status = http.StatusTooManyRequests
			s.Body = encodeJSON(fakeopenai.Object{"error": fakeopenai.Object{"type": "usage_limit_reached"}, "headers": fakeopenai.Object{"x-codex-rate-limit-reached-type": kind}})
		})
	}
	resetTime := time.Now().Add(2 * time.Hour).Truncate(time.Minute)
	for name, c := range map[string]struct {
		fault       func(*testenv.Env)
		cause, fix  string
		maxRequests int
	}{
		"offline":    {func(env *testenv.Env) { env.Setenv("HTTPS_PROXY") }, "You seem to be offline", "Check the connection", 0},
		"proxy down": {func(env *testenv.Env) { env.OpenAI.GoOffline() }, "your proxy is down", "scope preflight", 0},
		"proxy unresponsive": {func(env *testenv.Env) {
			listener := testenv.Must(net.Listen("tcp", "127.0.0.1:0"))
			env.T.Cleanup(func() { listener.Close() })
			env.Setenv("HTTPS_PROXY=" + listener.Addr().String())
		}, "your proxy is down", "did not answer within 10s", 0},
		"proxy exempted": {func(env *testenv.Env) { env.Setenv("NO_PROXY=chatgpt.com") }, "You seem to be offline.", "Check the connection", 0},
		"proxy password": {newScriptFault(func(s *fakeopenai.Script) { s.ProxyAuthorization = "Basic other" }), "wants a password", "HTTPS_PROXY", 0},
		"unknown CA":     {func(env *testenv.Env) { env.Setenv("CODEX_CA_CERTIFICATE") }, "not trusted", "CODEX_CA_CERTIFICATE", 0},
		"usage limit": {func(env *testenv.Env) {
			env.Setenv("TZ=Asia/Kolkata")
			newErrorFault(http.StatusTooManyRequests, fakeopenai.Object{"type": "usage_limit_reached", "plan_type": "plus", "resets_at": resetTime.Unix()})(env)
		}, "usage limit", resetTime.In(time.FixedZone("", 5*3600+1800)).Format("3:04 PM"), 1},
		"revoked login": {func(env *testenv.Env) {
			env.OpenAI.RevokeAccess()
			env.OpenAI.IssueLogin(time.Hour)
		}, "login has expired", "scope login", 0},
		"bad request": {newErrorFault(http.StatusBadRequest, fakeopenai.Object{"message": "No such \x1b[1mmodel"}), "failure: No such [1mmodel", "check those settings", 1},
		// Six times over a WebSocket, and three over HTTPS, where Codex retries each server error four more times.
		"server error":        {newErrorFault(http.StatusInternalServerError, fakeopenai.Object{"message": "broken"}), "server failed", "Retry", 21},
		"disconnected stream": {newScriptFault(func(s *fakeopenai.Script) { s.DropConnection = true }), "connection was cut", "retry", 9},
		"content filter":      {newScriptFault(func(s *fakeopenai.Script) { s.IncompleteReason = "content_filter" }), "content filter", "Change the question", 1},
		"content filter over HTTPS": {newScriptFault(func(s *fakeopenai.Script) {
			s.IncompleteReason, s.NoWebSocket = "content_filter", http.StatusUpgradeRequired
		}), "content filter", "Change the question", 1},
		"output token limit": {newScriptFault(func(s *fakeopenai.Script) { s.IncompleteReason = "max_output_tokens" }), "early (max_output_tokens)", "narrower question", 9},

		"account refused":   {newReplyFault(fakeopenai.AccountsPath, http.StatusUnauthorized, "{}"), "no longer belongs", "choose a workspace", 0},
		"account forbidden": {newReplyFault(fakeopenai.AccountsPath, http.StatusForbidden, "{}"), "would not confirm your account", "VPN", 0},
		"workspace missing": {newReplyFault(fakeopenai.AccountsPath, http.StatusOK, `{"accounts":[]}`), "no longer belongs", "choose a workspace", 0},
		"another region": {
			newReplyFault(fakeopenai.ResponsesPath, http.StatusUnauthorized, `{"error":{"message":"Workspace is not authorized in this region."}}`),
			"outside a workspace's region", "Connect from that region", 0,
		},
		"Cloudflare": {newReplyFault(fakeopenai.ResponsesPath, http.StatusForbidden, cloudflarePage), "Cloudflare", "another network", 0},
		"old Codex": {newScriptFault(func(s *fakeopenai.Script) {
			s.Status, s.Body = http.StatusBadRequest, `{"detail":"The 'x' model requires a newer version of Codex."}`
		}), "wants a newer Codex", "scope setup --codex", 1},
		"no credits":                {newErrorFault(http.StatusTooManyRequests, fakeopenai.Object{"type": "insufficient_quota"}), "out of credits", "Add credits", 1},
		"spend cap":                 {newLimitFault("workspace_member_usage_limit_reached"), "spend cap", "owner", 1},
		"workspace without credits": {newLimitFault("workspace_owner_credits_depleted"), "out of credits", "Add credits", 1},
		"no Codex in the plan":      {newErrorFault(http.StatusTooManyRequests, fakeopenai.Object{"type": "usage_not_included"}), "does not include Codex", "Change the plan", 1},
		"policy flag":               {newErrorFault(http.StatusBadRequest, fakeopenai.Object{"code": "cyber_policy"}), "usage policies", "Change the question", 1},
		"policies down":             {newPolicyFault(http.StatusInternalServerError, "{}"), "workspace's policies", "Retry", 0},
		"unknown policy":            {newPolicyFault(http.StatusOK, encodeManagedPolicy("config_toml", "novel = 1")), "workspace's policies", "newer Codex", 0},
		"login server down": {func(env *testenv.Env) {
			env.Keyring.Store(env.UserCodexHome(), env.OpenAI.IssueLogin(-time.Minute))
			newReplyFault(fakeopenai.TokenPath, http.StatusServiceUnavailable, "")(env)
		}, "login server did not renew", "Retry", 0},

		"no answer": {func(env *testenv.Env) {
			env.WriteConfig("timeout = 1")
			env.OpenAI.BlockAnswers()
		}, "timed out after 1 s", "raise timeout", 1},
	} {
		t.Run(name, func(t *testing.T) {
			env := testenv.New(t)
			c.fault(env)
			process := newSearchCommand(env, "-q", canaryWord)
			if output := process.ExpectExit(1, c.cause, c.fix); output != "" {
				t.Errorf("stdout contains %q", output)
			}
			for _, privateText := range []string{canaryWord, scriptedAnswer, "refresh-", "eyJ", "goroutine", "{", "<", "TRACE"} {
				if strings.Contains(process.Err.String(), privateText) {
					t.Errorf("the error contains %q", privateText)
				}
			}
			env.ExpectNothingLeft()
			if sentCount := len(env.OpenAI.Traffic().Requests); sentCount > c.maxRequests {
				t.Errorf("the question was sent %d times", sentCount)
			}
		})
	}
}

func TestSearch_ReportsBrokenCodex(t *testing.T) {
	env := useFakeCodex(testenv.New(t))
	for cause, o := range map[string]fakeCommand{
		"4 MiB a line":            {Print: strings.Repeat("x", 8000), Endless: true},
		"32 MiB a search":         {Print: strings.Repeat("x", 8000) + "\n", Endless: true},
		"ended without an answer": {Print: `{"type":"turn.started"}`},
	} {
		newSearchCommand(env, "-q", encodeJSON(o)).ExpectExit(1, cause)
		env.ExpectNothingLeft()
	}
	env.WriteConfig("timeout = 1")
	newSearchCommand(env, "-q", encodeJSON(fakeCommand{Hang: true})).ExpectExit(1, "timed out")
	env.ExpectNothingLeft()
}

func TestSearch_ThroughCorporateProxy(t *testing.T) {
	env := testenv.New(t)
	env.OpenAI.SetScript(func(s *fakeopenai.Script) {
		s.ProxyAuthorization = "Basic " + base64.StdEncoding.EncodeToString([]byte("name:made@up"))
		s.NoWebSocket = http.StatusUpgradeRequired
	})
	env.Setenv("HTTPS_PROXY=http://name:made%40up@"+env.OpenAI.Address, "SSL_CERT_FILE="+env.Getenv("CODEX_CA_CERTIFICATE"), "CODEX_CA_CERTIFICATE")
	newSearchCommand(env).ExpectExit(0, scriptedAnswer)
}

func TestSearch_ThroughProxyWithoutWebSockets(t *testing.T) {
	env := testenv.New(t)
	env.OpenAI.SetScript(func(s *fakeopenai.Script) { s.NoWebSocket = http.StatusForbidden })
	newSearchCommand(env).ExpectExit(0, scriptedAnswer)
}

func TestSearch_FullRuntimeDirectory(t *testing.T) {
	env := testenv.New(t)
	noise := image.NewNRGBA(image.Rect(0, 0, 300, 300))
	testenv.Must(rand.Read(noise.Pix))
	runtimeDir := filepath.Join(env.Dir, "small")
	env.Setenv("XDG_RUNTIME_DIR=" + runtimeDir)
	env.Command("bwrap", "--dev-bind", "/", "/", "--perms", "0700", "--size", "65536", "--tmpfs", runtimeDir,
		testenv.Bin+"/scope", "search", "--allow-secrets", env.SavePNG("noise.png", noise)).ExpectExit(3, "runtime directory is full", "Free some space")
	env.ExpectNoConnection()
	env.ExpectNothingLeft()
}
