//go:build integration

package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"scope/launcher/codex"
	"scope/launcher/usererror"
	"scope/test/testenv"
)

// installFakeTerminal configures a terminal that only records its arguments. waitForArgs returns and clears them.
func installFakeTerminal(env *testenv.Env) (waitForArgs func() []string) {
	argsPath := env.Path("arguments")
	env.WriteConfig("terminal = " + encodeJSON(env.WriteFile("terminal", "#!/bin/sh\nprintf '%s\\n' \"$@\" >"+argsPath+"\n")))
	return func() []string {
		defer os.Remove(argsPath)
		var content []byte
		env.WaitUntil("the terminal", func() bool {
			content, _ = os.ReadFile(argsPath)
			return len(content) > 0
		})
		return strings.Fields(string(content))
	}
}

func hasTerminalStarted(env *testenv.Env) bool {
	_, err := os.Stat(env.Path("arguments"))
	return err == nil
}

func TestOpenAgent_StartsInEmptyDirectoryWithQuestion(t *testing.T) {
	env := testenv.New(t)
	env.WriteFile(".codex/config.toml", codex.KeyringStoreSetting)
	waitForArgs := installFakeTerminal(env)
	opener, request := newServices(env).Agent, newRequest()
	request.Question = canaryWord
	for range 2 {
		testenv.Check(opener.OpenAgent(t.Context(), request))
		args := waitForArgs()
		dir, inputDir := args[3], filepath.Dir(strings.TrimPrefix(args[4], "--image="))
		if !strings.HasPrefix(dir, env.Path(".local/share/scope/agent/")) || len(testenv.Must(os.ReadDir(dir))) > 0 {
			t.Errorf("the agent starts in %s, which is not Scope's or not empty", dir)
		}
		if strings.Contains(strings.Join(args, " "), canaryWord) || !strings.Contains(readFile(filepath.Join(inputDir, "conversation.jsonl")), canaryWord) {
			t.Errorf("the question is on the command line %q, or not in the file", args)
		}
		env.WriteFile(filepath.Join(dir, "work"), "")
		testenv.Check(os.RemoveAll(inputDir))
	}
	if remainingFiles := testenv.Must(filepath.Glob(env.Path(".local/share/scope/agent/*/work"))); len(remainingFiles) != 2 {
		t.Errorf("the agents' remaining files are %q, expected 2", remainingFiles)
	}
}

func TestOpenAgent_WarnsOnceIfSignedOut(t *testing.T) {
	env := testenv.New(t) // its login is in the keyring, which the user's Codex is not configured to read
	waitForArgs := installFakeTerminal(env)
	opener, request := newServices(env).Agent, newRequest()
	err := opener.OpenAgent(t.Context(), request)
	if err == nil || !strings.Contains(usererror.From(err).Fix, "Open Agent again") || hasTerminalStarted(env) || len(env.ListTempFiles()) > 0 {
		t.Errorf("the first call returned %v, started the terminal or left files", err)
	}
	testenv.Check(opener.OpenAgent(t.Context(), request))
	testenv.Check(os.RemoveAll(filepath.Dir(strings.TrimPrefix(waitForArgs()[4], "--image="))))
}

func TestOpenAgent_CanceledStartsNothing(t *testing.T) {
	env := testenv.New(t)
	installFakeTerminal(env)
	opener, request := newServices(env).Agent, newRequest()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := opener.OpenAgent(ctx, request); !errors.Is(err, context.Canceled) || hasTerminalStarted(env) {
		t.Errorf("OpenAgent returned %v, or started the terminal", err)
	}
}

func TestOpenAgent_RunsUserWrapperScript(t *testing.T) {
	env := testenv.New(t)
	testenv.Check(os.Remove(env.Path(".local/bin/codex")))
	// This Codex finds its login only with the wrapper's -c option.
	wrapper := env.WriteFile(".local/bin/codex", "#!/bin/sh\nexec "+testenv.CodexBinary(testenv.CodexVersion)+" -c '"+codex.KeyringStoreSetting+"' \"$@\"\n")
	testenv.Check(os.MkdirAll(env.UserCodexHome(), 0o700))
	waitForArgs := installFakeTerminal(env)
	opener, request := newServices(env).Agent, newRequest()
	testenv.Check(opener.OpenAgent(t.Context(), request))
	args := waitForArgs()
	index := slices.Index(args, wrapper)
	if index < 0 {
		t.Fatalf("the terminal runs %q", args)
	}
	testenv.Check(os.RemoveAll(filepath.Dir(strings.TrimPrefix(args[index+3], "--image="))))
}
