//go:build integration

package cli

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"scope/launcher/audit"
	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

func TestAudit_RejectsCodex(t *testing.T) {
	for model, reason := range map[string]string{
		"gpt-5.5":          "has not reviewed: apply_patch",
		modelWithoutSearch: "would not offer the model web search",
		modelRejectsBase:   "features.shell_tool",
		modelSilent:        "did not finish the tool audit within 10 s",
		modelNovelItem:     "does not accept: an item of type novel",
	} {
		t.Run(model, func(t *testing.T) {
			env := testenv.New(t)
			usePrivateCache(env)
			if model != "gpt-5.5" {
				useFakeCodex(env)
			}
			env.WriteConfig("timeout = 10\nmodel = " + encodeJSON(model))
			newSearchCommand(env).ExpectExit(3, reason, "Remove the model setting", "scope setup --codex")
			env.ExpectNoConnection()
			env.ExpectNothingLeft()
		})
	}
}

func TestAudit_CachedUntilInputChanges(t *testing.T) {
	for name, change := range map[string]func(env *testenv.Env, cachePath string){
		"the settings": func(env *testenv.Env, _ string) { env.WriteConfig(`reasoning_effort = "high"`) },
		"the cache":    func(env *testenv.Env, cachePath string) { env.WriteFile(cachePath, readFile(cachePath)[:20]) },
		"the binary, at the same size and time": func(env *testenv.Env, _ string) {
			before := testenv.Must(os.Stat(env.Path("bin/codex")))
			testenv.Check(os.Chtimes(installFakeCodex(env, "bin/codex"), before.ModTime(), before.ModTime()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			env := useFakeCodex(testenv.New(t))
			cachePath := usePrivateCache(env)
			runPreflight(env)
			// Only a cached result can list this tool.
			env.WriteFile(cachePath, strings.Replace(readFile(cachePath), `"web_search"`, `"web_search","wait"`, 1))
			isFromCache := func() bool { return slices.Contains(runPreflight(env).Access.Tools, "wait") }
			if !isFromCache() {
				t.Error("the audit ran again with nothing changed")
			}
			change(env, cachePath)
			if isFromCache() {
				t.Error("the stale cached result was used")
			}
		})
	}
}

func TestSearch_SupportedCodexReleases(t *testing.T) {
	const statsig = "features.statsig_gates=false"
	for version, omittedFlags := range map[string][]string{
		"0.150.0": {"features.sleep_tool=false", statsig}, "0.165.0": {statsig}, "0.177.4": nil, testenv.CodexVersion: nil, testenv.NextCodexVersion: nil,
	} {
		t.Run(version, func(t *testing.T) {
			env := testenv.New(t)
			cachePath := usePrivateCache(env)
			env.WriteConfig("reasoning_effort = \"high\"\ncodex_path = " + encodeJSON(testenv.CodexBinary(version)))
			env.Keyring.Store(env.UserCodexHome(), env.OpenAI.IssueLogin(-time.Minute))
			got := decodeJSON[searchOutput](env, newSearchCommand(env, "--json").ExpectExit(0, scriptedAnswer))
			if !got.Searched || len(got.Sources) != 1 {
				t.Errorf("got %+v, expected a search and its source", got)
			}
			if hasUncheckedNote := strings.Contains(strings.Join(got.Notes, " "), "could not be checked"); hasUncheckedNote != (version == "0.150.0") {
				t.Errorf("the notes are %q, and only the oldest release reports no results", got.Notes)
			}
			expectOneRefresh(env)
			traffic := env.OpenAI.Traffic()
			if !strings.Contains(traffic.Requests[0].Body, `"effort":"high"`) || !strings.Contains(traffic.Searches[0], `"external_web_access":true`) {
				t.Errorf("expected the effort in the request and live access in the search %s", traffic.Searches[0])
			}
			if strings.Contains(strings.Join(traffic.Paths, " "), "statsig") {
				t.Errorf("expected no statsig request in %q", traffic.Paths)
			}
			result := decodeJSON[struct{ Result audit.Result }](env, readFile(cachePath)).Result
			if result.Version != version || !slices.Equal(result.Command.OmittedSettings, omittedFlags) || !result.Streams || !result.Command.UseLocalCatalog {
				t.Errorf("the audit result is %+v, expected %q to be omitted", result, omittedFlags)
			}
			if usesFlags := len(result.Command.UnsupportedFlags) == 0; usesFlags != (version >= testenv.CodexVersion) {
				t.Errorf("UnsupportedFlags = %q", result.Command.UnsupportedFlags)
			}
			env.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Results = nil })
			if decodeJSON[searchOutput](env, newSearchCommand(env, "--json").ExpectExit(0)).Searched {
				t.Error("searched is true after a failed web search")
			}
			env.ExpectNothingLeft()
		})
	}
}

func TestSearch_StopsOnUnreviewedTool(t *testing.T) {
	env := useFakeCodex(testenv.New(t))
	for _, kind := range []string{"command_execution", "file_change", "mcp_tool_call", "collab_tool_call", "novel"} {
		event := encodeJSON(fakeopenai.Object{"type": "item.started", "item": fakeopenai.Object{"type": kind}})
		process := newSearchCommand(env, "-q", encodeJSON(fakeCommand{Print: event + "\n" + encodeAnswerEvents("Too late."), Hang: true}))
		if output := process.ExpectExit(1, "a tool other than web search ("+kind+")"); output != "" {
			t.Errorf("after %s, Scope printed %q", kind, output)
		}
		env.ExpectNothingLeft()
	}
}

// A model under prompt injection may call tools that it was not offered.
func TestSearch_RealCodexRunsNoOtherTool(t *testing.T) {
	newFunctionCall := func(name, arguments string) fakeopenai.Object {
		return fakeopenai.Object{"type": "function_call", "call_id": "c1", "name": name, "arguments": arguments}
	}
	newCustomCall := func(name, input string) fakeopenai.Object {
		return fakeopenai.Object{"type": "custom_tool_call", "call_id": "c1", "name": name, "input": input}
	}
	for _, c := range []struct {
		call    fakeopenai.Object
		refusal string
		// isReviewed is false for a call that ends the search if Codex reports it.
		isReviewed bool
	}{
		{newFunctionCall("exec_command", `{"cmd":"true"}`), "unsupported call: exec_command", false},
		{newFunctionCall("view_image", `{"path":"/in/selection.png"}`), "unsupported call: view_image", false},
		{newCustomCall("apply_patch", "*** Begin Patch\n*** Add File: /codex/new\n+text\n*** End Patch"), "read-only", false},
		{newCustomCall("exec", `text(6*7)`), "code-mode", true},
		{newFunctionCall("wait", `{"cell_id":"1"}`), "code-mode", true},
		{fakeopenai.NewWebCall(fakeopenai.Object{"search_query": 7}), "invalid type", true},
	} {
		name := c.call["name"].(string)
		for version, reportsCalls := range map[string]bool{"0.177.4": false, testenv.CodexVersion: true} {
			t.Run(name+" in "+version, func(t *testing.T) {
				env := testenv.New(t)
				usePrivateCache(env)
				env.WriteConfig("codex_path = " + encodeJSON(testenv.CodexBinary(version)))
				env.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Call = c.call })
				if reportsCalls && !c.isReviewed {
					newSearchCommand(env).ExpectExit(1, "a tool other than web search (tool_call "+name+")")
					return
				}
				newSearchCommand(env).ExpectExit(0, "No web search is behind this answer")
				if outputs := env.OpenAI.Traffic().ToolOutputs; len(outputs) != 1 || !strings.Contains(outputs[0], c.refusal) {
					t.Errorf("the tool outputs are %.1500q, expected %q", outputs, c.refusal)
				}
			})
		}
	}
}

func TestSearch_WorksWithoutCodexLog(t *testing.T) {
	env := useFakeCodex(testenv.New(t))
	env.Scope("preflight").ExpectExit(0, "will not stream")
	wrapInTerminal(env, newSearchCommand(env, "-q", "'"+encodeJSON(fakeCommand{Print: encodeAnswerEvents("Whole.")})+"'")).ExpectExit(0, "Whole.")
}

func TestAudit_RejectsCodexWithoutRefresh(t *testing.T) {
	env := testenv.New(t)
	usePrivateCache(env)
	env.WriteConfig("codex_path = " + encodeJSON(installFakeCodex(env, "bin/"+noRefreshCodexName)))
	newSearchCommand(env).ExpectExit(3, "cannot renew a login", "scope setup --codex")
}
