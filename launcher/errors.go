package launcher

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"scope/launcher/codex"
	"scope/launcher/preflight"
	"scope/launcher/usererror"
)

// missingWorkspaceText is part of Codex's error when the account check does not list the login's ChatGPT workspace.
const missingWorkspaceText = "workspace missing"

func newTimeoutError(timeout time.Duration) *usererror.Error {
	return &usererror.Error{Cause: fmt.Sprintf("The search timed out after %.0f s.", timeout.Seconds()), Fix: "Retry, or raise timeout in the settings."}
}

// newNoAnswerError omits Codex's log, which could contain the question.
func newNoAnswerError(exitErr error) *usererror.Error {
	cause := "Codex ended without an answer"
	if exitErr != nil {
		cause += " (" + usererror.Quote(exitErr) + ")"
	}
	return &usererror.Error{Cause: cause + ".", Fix: "Retry. If it keeps happening, run `scope preflight`."}
}

func newSearchError(err error) *usererror.Error {
	if tool, ok := errors.AsType[codex.ToolError](err); ok {
		return &usererror.Error{
			Cause: "Scope stopped the search, because Codex used a tool other than web search (" + string(tool) + ").",
			Fix:   "Distrust what you selected, and please report this. " + preflight.InstallCodexFix,
		}
	}
	if errors.Is(err, codex.ErrTooMuchOutput) {
		return &usererror.Error{Cause: "Codex printed more than the limit of 4 MiB a line or 32 MiB a search.", Fix: "Retry with a narrower question."}
	}
	if turnError, ok := errors.AsType[codex.TurnError](err); ok {
		return cmp.Or(newAccountError(turnError), newServiceError(turnError))
	}
	return usererror.From(err)
}

// newAccountError returns nil if turnError does not concern the user's account.
func newAccountError(turnError codex.TurnError) *usererror.Error {
	switch {
	case turnError.GetLimitedModel() != "":
		return &usererror.Error{
			Cause: "You have reached the usage limit of the model " + usererror.Quote(turnError.GetLimitedModel()) + ".",
			Fix:   "Set model to another one in the settings, or wait. " + describeLimitReset(turnError),
		}
	case turnError.ContainsAny("usage limit"):
		return &usererror.Error{Cause: "You have reached your ChatGPT usage limit.", Fix: describeLimitReset(turnError)}
	case turnError.ContainsAny("out of credits", "quota exceeded"):
		return &usererror.Error{Cause: "Your ChatGPT account is out of credits.", Fix: "Add credits, or ask your workspace's owner to."}
	case turnError.ContainsAny("spend cap"):
		return &usererror.Error{Cause: "You have reached your workspace's spend cap.", Fix: "Raise it, or ask your workspace's owner to."}
	case turnError.ContainsAny("To use Codex with your ChatGPT plan"):
		return &usererror.Error{Cause: "Your ChatGPT plan does not include Codex.", Fix: "Change the plan, or run `scope login` with another account.", Action: usererror.SignIn}
	case turnError.ContainsAny(missingWorkspaceText, "discovery unauthorized"):
		return &usererror.Error{Cause: "Your login no longer belongs to its ChatGPT workspace.", Fix: "Run `scope login`, and choose a workspace.", Action: usererror.SignIn}
	case turnError.ContainsAny("workspace routing"):
		return &usererror.Error{Cause: "ChatGPT would not confirm your account.", Fix: "Retry in a moment. If it keeps happening, leave any VPN, or run `scope login`."}
	case turnError.IsUnauthorized(): // reached only after a token refresh
		return &usererror.Error{
			Cause: "ChatGPT refuses your login although it is valid, as it does outside a workspace's region.",
			Fix:   "Connect from that region, or ask your workspace's administrator.",
		}
	}
	return nil
}

func describeLimitReset(turnError codex.TurnError) string {
	if _, resetTime, ok := strings.Cut(string(turnError), "again at "); ok {
		return "It resets at " + resetTime
	}
	return "Retry when it has reset."
}

func newServiceError(turnError codex.TurnError) *usererror.Error {
	switch {
	case turnError.IsContentFiltered():
		return &usererror.Error{Cause: "OpenAI's content filter stopped the answer.", Fix: "Change the question or the selection."}
	case turnError.GetIncompleteReason() != "":
		return &usererror.Error{Cause: "ChatGPT ended the answer early (" + usererror.Quote(turnError.GetIncompleteReason()) + ").", Fix: "Retry with a narrower question."}
	case turnError.ContainsAny("newer version of Codex"):
		return &usererror.Error{Cause: "ChatGPT wants a newer Codex.", Fix: "Update Scope and run `scope setup --codex`, or point codex_path at a newer Codex."}
	case turnError.IsModelRejected():
		return &usererror.Error{Cause: "ChatGPT does not offer you this model: " + usererror.Quote(turnError), Fix: "Change model in the settings, or remove it."}
	case turnError.ContainsAny("flagged", "safety reasons", "usage polic"):
		return &usererror.Error{Cause: "OpenAI refused the request under its usage policies.", Fix: "Change the question or the selection."}
	case turnError.ContainsAny("Cloudflare"):
		return &usererror.Error{Cause: "Cloudflare, which guards ChatGPT, blocked the connection.", Fix: "Leave any VPN or proxy, or try another network."}
	case turnError.ContainsAny("status 403"):
		return &usererror.Error{Cause: "ChatGPT, or a filter on your network, forbids the request.", Fix: "Try another network, or ask its administrator to allow chatgpt.com."}
	case turnError.ContainsAny("high demand", "status 5", "overloaded", "at capacity", "server_error", "error occurred while processing"):
		return &usererror.Error{Cause: "OpenAI's server failed to answer.", Fix: "Retry in a moment."}
	case turnError.ContainsAny("stream disconnected", "Connection failed", "error sending request"):
		return &usererror.Error{Cause: "The connection was cut before the answer was complete.", Fix: "Check the connection, then retry."}
	}
	return &usererror.Error{Cause: "Codex reported a failure: " + string(turnError), Fix: "Retry. If you set a model or an effort, check those settings."}
}

func newRefusedHostError(host string) *usererror.Error {
	return &usererror.Error{
		Cause: "Your workspace is served from " + usererror.Quote(host) + ", which Scope's sandbox does not reach.",
		Fix:   "Please report that host's name. Until then, run `scope login` with another workspace.",
	}
}

func newWorkspacePolicyError() *usererror.Error {
	return &usererror.Error{
		Cause: "Codex could not load your workspace's policies.",
		Fix:   "Retry. If it keeps happening, they may need a newer Codex: ask your workspace's administrator.",
	}
}
