package codex

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
)

// The errors of [RequestRefresh].
var (
	ErrRefreshTokenRejected = errors.New("the login server refused the refresh token")
	ErrNotRefreshed         = errors.New("the login server gave no new token")
)

const refreshRequestID = 2

const refreshRequests = `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"scope","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"account/read","params":{"refreshToken":true}}
`

// GetRefreshArgs returns the arguments of the Codex process for [RequestRefresh].
func GetRefreshArgs() []string { return []string{"app-server", "-c", KeyringStoreSetting} }

// RequestRefresh asks Codex to refresh its tokens, and waits for the reply. It always returns
// an error: the only sign of success is a keyring write, which precedes the reply, so the
// error is the reason to report if there was no write.
func RequestRefresh(stdin io.Writer, stdout io.Reader) error {
	_, _ = io.WriteString(stdin, refreshRequests) // if Codex has exited, the loop reads no reply
	for scanner := bufio.NewScanner(io.LimitReader(stdout, maxOutputBytes)); scanner.Scan(); {
		var reply struct {
			ID     int
			Result struct{ Account json.RawMessage }
		}
		if json.Unmarshal(scanner.Bytes(), &reply) != nil || reply.ID != refreshRequestID {
			continue
		}
		if string(reply.Result.Account) == "null" {
			return ErrRefreshTokenRejected
		}
		break
	}
	return ErrNotRefreshed
}
