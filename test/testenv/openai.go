package testenv

import (
	"path/filepath"

	"scope/test/testenv/fakeopenai"
)

// startOpenAI starts the fake OpenAI server and makes it the environment's HTTPS proxy.
func (env *Env) startOpenAI() {
	env.OpenAI = fakeopenai.Start(CodexVersion)
	env.T.Cleanup(env.OpenAI.Close)
	certificatePath := env.WriteFile(filepath.Join("certificates", "test-ca.pem"), string(env.OpenAI.CACertificate()))
	env.Setenv("HTTPS_PROXY=http://"+env.OpenAI.Address, "CODEX_CA_CERTIFICATE="+certificatePath)
}

// WaitForRequest waits for the n-th request that begins a turn, counted from 1, and returns it.
func (env *Env) WaitForRequest(n int) fakeopenai.Request {
	env.T.Helper()
	env.WaitUntil("a model request", func() bool { return len(env.OpenAI.Traffic().Requests) >= n })
	return env.OpenAI.Traffic().Requests[n-1]
}

// WaitForBlockedAnswer waits until the script has blocked count answers.
func (env *Env) WaitForBlockedAnswer(count int) {
	env.T.Helper()
	env.WaitUntil("an answer to be blocked", func() bool { return env.OpenAI.Traffic().BlockedCount >= count })
}

// ExpectNoConnection fails the test if the proxy has received any CONNECT request.
func (env *Env) ExpectNoConnection() {
	env.T.Helper()
	if targets := env.OpenAI.Traffic().Connections; len(targets) > 0 {
		env.T.Errorf("connections were made to %v", targets)
	}
}
