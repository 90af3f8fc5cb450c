//go:build integration

// Package cli tests the shipped binaries as a user runs them, in the isolated
// environment of package testenv. Some tests run the real services in process.
package cli

import (
	"encoding/json"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"scope/launcher/preflight"
	"scope/test/testenv"
)

func TestMain(m *testing.M) {
	switch name := filepath.Base(os.Args[0]); {
	case strings.Contains(name, "codex"):
		runFakeCodex()
	case name == oo7, name == ksecretd:
		runFakeKeyring(name)
	default:
		testenv.Main(m)
	}
}

// scriptedAnswer is part of the answer in [fakeopenai.DefaultScript].
const scriptedAnswer = "**scripted** gradient"

const secretsInterfacePrefix = "org.freedesktop.Secret."

func saveTinyImage(env *testenv.Env) string {
	return env.SavePNG("tiny.png", testenv.NewPatternImage(image.Pt(40, 30)))
}

// newSearchCommand returns an unstarted `scope search` of a small image. It passes
// --allow-secrets, because the guard has its own tests.
func newSearchCommand(env *testenv.Env, args ...string) *testenv.Process {
	return env.Scope(append([]string{"search", saveTinyImage(env), "--allow-secrets"}, args...)...)
}

// A searchOutput is the documented output of `scope search --json`.
type searchOutput struct {
	Answer   string
	Sources  []struct{ Title, URL string }
	Searched bool
	Notes    []string
}

func decodeJSON[T any](env *testenv.Env, text string) (value T) {
	env.T.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		env.T.Fatalf("%v in %.500q", err, text)
	}
	return value
}

func encodeJSON(value any) string { return string(testenv.Must(json.Marshal(value))) }

func runPreflight(env *testenv.Env) preflight.Report {
	env.T.Helper()
	return decodeJSON[preflight.Report](env, env.Scope("preflight", "--json").ExpectExit(0))
}

// usePrivateCache gives env an audit cache that no other test shares, and returns its path.
func usePrivateCache(env *testenv.Env) string {
	env.Setenv("XDG_CACHE_HOME")
	return env.Path(".cache/scope/audit.json")
}

func readFile(path string) string { return string(testenv.Must(os.ReadFile(path))) }

func createSymlink(target, path string) {
	testenv.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	testenv.Check(os.Symlink(target, path))
}

func uninstallCodex(env *testenv.Env) { testenv.Check(os.Remove(env.Path(".local/bin/codex"))) }

// replaceBubblewrap puts a shell script first on PATH.
func replaceBubblewrap(env *testenv.Env, script string) {
	env.Setenv("PATH=" + filepath.Dir(env.WriteFile("other/bwrap", "#!/bin/sh\n"+script+"\n")) + ":/usr/bin:/bin")
}
