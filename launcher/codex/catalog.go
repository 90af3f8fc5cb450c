package codex

import (
	"encoding/json"
	"slices"
)

// DefaultModel is the model that Scope prefers: it is fast, accurate on images, and in every ChatGPT plan.
const DefaultModel = "gpt-6.1-terra"

// MaxCatalogBytes is the maximum size of a model catalog.
const MaxCatalogBytes = 16 << 20

// GetCatalogArgs returns the arguments that make Codex print its bundled model catalog.
// Passing that catalog to a search saves a download.
func GetCatalogArgs() []string { return []string{"debug", "models", "--bundled"} }

// SelectModel returns the model to request, or "" for Codex's default, and whether catalog can
// be used with it. requested is the user's setting, and may be empty.
func SelectModel(catalog []byte, requested string) (model string, isListed bool) {
	type entry struct{ Slug string }
	var parsed struct{ Models []entry }
	if json.Unmarshal(catalog, &parsed) != nil || len(parsed.Models) == 0 {
		return requested, false
	}
	switch {
	case requested != "":
		return requested, slices.Contains(parsed.Models, entry{requested})
	case slices.Contains(parsed.Models, entry{DefaultModel}):
		return DefaultModel, true
	}
	return "", true
}
