//go:build integration

package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"scope/test/fixtures"
	"scope/test/testenv"
)

// The example in the manual of 0.1.0.
const firstReleaseSettings = `language = "de"
timeout = 60
allow_copy = true
terminal = "kitty --"
agent_directory = "~/src"

[[presets]]
name = "Price"
question = "Where can I buy this, and for how much?"
`

func TestCommands_CompatibleWithFirstRelease(t *testing.T) {
	env := testenv.New(t)
	env.WriteConfig(firstReleaseSettings)
	page, _ := fixtures.StackImages(fixtures.NewTerminalScreen("starting the server").Image, fixtures.NewQRCode("hello", 4))
	img := env.SavePNG("photo.png", page)
	const lasso = "0,0 610,0 580,440 0,420"

	env.Scope("search", img, "--lasso", lasso, "-q", "Which bird is this?").ExpectExit(0, "Sources:")
	env.Scope("search", "--allow-secrets", "--question", "Which?", img).ExpectExit(0, scriptedAnswer)
	env.Scope("mask", img, "--lasso", lasso, "--output", "-").ExpectExit(0, "PNG")
	env.Scope("text", img, "--lasso", lasso).ExpectExit(0, "starting the server\n", "hello\n")
	env.Scope("preflight").ExpectExit(0)
	env.Scope("completion", "fish").ExpectExit(0, "scope")
	env.Scope("--version").ExpectExit(0)
	for command, paths := range map[string][]string{
		"search":    {"answer", "searched", "sources.title", "sources.url", "sources.host", "sources.unlisted"},
		"text":      {"text", "words.text", "words.box.x", "words.box.y", "words.box.width", "words.box.height", "codes.format", "codes.text", "codes.box.x"},
		"preflight": {"ready", "checks.name", "checks.ok", "capture", "sandbox.sees", "sandbox.reaches", "sandbox.calls"},
	} {
		args := []string{command, "--json"}
		if command != "preflight" {
			args = append(args, img)
		}
		var output any
		testenv.Check(json.Unmarshal([]byte(env.Scope(args...).ExpectExit(0)), &output))
		for _, path := range paths {
			if getJSONValue(output, path) == nil {
				t.Errorf("scope %s --json lacks %s", command, path)
			}
		}
	}
	if env.Run("cat", env.Path(".config/scope/config.toml"))+"\n" != firstReleaseSettings {
		t.Error("the settings were changed")
	}
}

// getJSONValue returns the value at a dot-separated path. It descends into the first item of each list.
func getJSONValue(value any, path string) any {
	for key := range strings.SplitSeq(path, ".") {
		if list, ok := value.([]any); ok && len(list) > 0 {
			value = list[0]
		}
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}
