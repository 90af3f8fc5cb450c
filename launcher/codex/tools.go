package codex

import (
	"slices"
	"strings"
)

// The names of the web search tool. Codex runs SearchTool, and the server runs HostedSearchTool.
const (
	SearchTool       = "web.run"
	HostedSearchTool = "web_search"
)

// reviewedTools lists the tools that a protected search may offer and call.
var reviewedTools = []string{
	SearchTool,
	HostedSearchTool,
	"exec",                       // JavaScript, whose host program is not in the sandbox
	"wait",                       // waits for exec
	"send_message_to_user_async", // prints a message
	"update_plan",                // prints a list
}

// allowedItemTypes lists the item types that a protected search may emit, besides a tool_call
// of a reviewed tool. Any other type is treated as the use of an unreviewed tool.
var allowedItemTypes = []string{"agent_message", "reasoning", "web_search", "todo_list", "error"}

// toolCallItem is the type with which Codex 0.178 and later report a call that
// has no item type of its own. That includes a call that Codex refused.
const toolCallItem = "tool_call"

// IsReviewedTool reports whether a protected search may offer the tool, named as "namespace.name" or "name".
func IsReviewedTool(name string) bool { return slices.Contains(reviewedTools, name) }

// ListAllowedNames returns the tools and item types that [Turn.ReadEvents] accepts, for use in a cache key.
func ListAllowedNames() []string { return slices.Concat(reviewedTools, allowedItemTypes) }

// isAllowed reports whether a protected search may emit the item.
func (it item) isAllowed() bool {
	if it.Type != toolCallItem {
		return slices.Contains(allowedItemTypes, it.Type)
	}
	// Codex joins a namespace and a name with no separator, as in "webrun".
	return slices.ContainsFunc(reviewedTools, func(name string) bool {
		return it.Tool == name || it.Tool == strings.ReplaceAll(name, ".", "")
	})
}
