package egress

import (
	"errors"

	"scope/launcher/proxy"
	"scope/launcher/usererror"
)

// NewError returns the user error for a failure to select a proxy or to connect.
func NewError(err error) *usererror.Error {
	if unusable, ok := errors.AsType[proxy.UnusableError](err); ok {
		return &usererror.Error{
			Cause: "Scope cannot use your proxy, and will not go around it: " + usererror.Quote(unusable) + ".",
			Fix:   "Set HTTPS_PROXY to an http, https or socks5 proxy, or NO_PROXY to * if you need none. Both can go in ~/.codex/.env.",
		}
	}
	switch {
	case errors.Is(err, proxy.ErrAuthRequired):
		return &usererror.Error{Cause: "Your proxy wants a password.", Fix: "Put it in HTTPS_PROXY, as in http://user:password@host:port."}
	case errors.Is(err, proxy.ErrDial):
		return &usererror.Error{Cause: "You seem to be offline, or your proxy is down.", Fix: "Check the connection, and the proxy that `scope preflight` names, then retry (" + usererror.Quote(err) + ")."}
	case errors.Is(err, errHandshake):
		return &usererror.Error{
			Cause: "No secure connection to ChatGPT could be made, probably because its certificate is not trusted.",
			Fix:   "Sign in to the network if it asks for that. Behind an inspecting proxy, set CODEX_CA_CERTIFICATE to its CA file.",
		}
	}
	return &usererror.Error{Cause: "You seem to be offline.", Fix: "Check the connection, then retry (" + usererror.Quote(err) + ")."}
}
