package preflight

import (
	"context"
	"errors"

	"scope/launcher/sanitize"
	"scope/launcher/usererror"
)

// probeSandbox runs the scope command in the sandbox if Codex is missing, so
// that one report lists every missing requirement.
func (c *Checker) probeSandbox(ctx context.Context, config Config) (mountedPaths []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	if config.Codex.Path == "" {
		config.Codex.Path = c.scopePath
	}
	return c.policy.Probe(ctx, config)
}

// NewSandboxError returns the user error for a failure to start a sandbox, or nil if err is nil.
func NewSandboxError(err error) *usererror.Error {
	if userError, ok := errors.AsType[*usererror.Error](err); ok || err == nil {
		return userError
	}
	switch message := err.Error(); {
	case errors.Is(err, context.DeadlineExceeded):
		return &usererror.Error{Cause: "bubblewrap did not start the sandbox within 5 s.", Fix: "Try again when the machine is less busy."}
	case sanitize.ContainsAny(message, "setting up uid map: Permission denied", "RTM_NEWADDR"):
		return newAppArmorError()
	case sanitize.ContainsAny(message, "new namespace"):
		return &usererror.Error{
			Cause: "This system does not let bubblewrap create user namespaces.",
			Fix:   "Ask its administrator to allow them (user.max_user_namespaces, kernel.unprivileged_userns_clone).",
		}
	}
	return &usererror.Error{Cause: "bubblewrap could not start the sandbox: " + usererror.Quote(err), Fix: "Scope needs bubblewrap 0.6.1 and Linux 5.11, or later."}
}
