package testenv

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/adrg/xdg"

	"scope/test/testenv/fakeopenai"
)

// CodexVersion is the Codex release that tests use by default.
const CodexVersion = "0.182.0"

// CodexPackage is the path of the npm package of [CodexVersion].
const CodexPackage = Tools + "/codex-" + CodexVersion + ".tgz"

// NextCodexVersion is a release newer than the tested one.
const NextCodexVersion = "0.183.0"

// An Env is one test user's isolated environment: a home directory, a session bus, a fake OpenAI server, and
// Codex installed through npm.
type Env struct {
	T          testing.TB
	Home       string
	RuntimeDir string
	OpenAI     *fakeopenai.Server
	Keyring    *Keyring

	// Dir is the parent of Home and Runtime, and is removed when the test ends.
	Dir       string
	variables []string
}

// New returns an Env whose keyring holds a valid login. It is removed when the test ends.
func New(t testing.TB) *Env {
	env := NewSignedOut(t)
	env.StartGnomeKeyring()
	env.Keyring.Store(env.UserCodexHome(), env.OpenAI.IssueLogin(time.Hour))
	return env
}

// NewSignedOut returns an Env with a session bus but no keyring.
func NewSignedOut(t testing.TB) *Env {
	dir := Must(os.MkdirTemp("/home", ""))
	t.Cleanup(func() { os.RemoveAll(dir) })
	env := &Env{T: t, Dir: dir, Home: filepath.Join(dir, "tester"), RuntimeDir: filepath.Join(dir, "run")}
	for _, path := range []string{env.RuntimeDir, env.Path("Pictures"), env.Path(".local/bin"), filepath.Join(dir, "tmp")} {
		Check(os.MkdirAll(path, 0o700))
	}
	Check(os.Symlink(CodexLauncher(CodexVersion), env.Path(".local/bin/codex")))
	env.Setenv("HOME="+env.Home, "USER=tester", "XDG_RUNTIME_DIR="+env.RuntimeDir, "TMPDIR="+filepath.Join(dir, "tmp"),
		"PATH=/usr/bin:/bin", "LANG=C.UTF-8",
		"XDG_CACHE_HOME=/tmp/cache") // shared between tests, so the font cache and the Codex audit are computed once
	env.startOpenAI()
	env.startSessionBus()
	return env
}

// CodexLauncher returns the path of npm's launcher script for the given Codex version.
func CodexLauncher(version string) string {
	return Tools + "/codex-" + version + "/node_modules/.bin/codex"
}

// CodexBinary returns the path of the native binary for the given Codex version.
func CodexBinary(version string) string {
	return Must(filepath.Glob(Tools + "/codex-" + version + "/node_modules/@openai/codex-linux-*/vendor/*/bin/codex"))[0]
}

// UserCodexHome returns the CODEX_HOME of the user's own Codex installation.
func (env *Env) UserCodexHome() string { return env.Path(".codex") }

// Path returns a path under the home directory.
func (env *Env) Path(name string) string { return filepath.Join(env.Home, name) }

// WriteFile writes content to path, which is absolute or relative to Home, and returns the absolute path. The
// file is executable if content is a script or an ELF binary.
func (env *Env) WriteFile(path, content string) string {
	if !filepath.IsAbs(path) {
		path = env.Path(path)
	}
	mode := os.FileMode(0o600)
	if strings.HasPrefix(content, "#!") || strings.HasPrefix(content, "\x7fELF") {
		mode = 0o700
	}
	Check(os.MkdirAll(filepath.Dir(path), 0o700))
	Check(os.WriteFile(path, []byte(content), mode))
	return path
}

// WriteConfig writes Scope's settings file.
func (env *Env) WriteConfig(settings string) { env.WriteFile(".config/scope/config.toml", settings) }

// Setenv sets "NAME=value", or unsets "NAME", for the programs started next.
func (env *Env) Setenv(variables ...string) {
	for _, variable := range variables {
		name, _, isSet := strings.Cut(variable, "=")
		env.variables = slices.DeleteFunc(env.variables, func(old string) bool { return strings.HasPrefix(old, name+"=") })
		if isSet {
			env.variables = append(env.variables, variable)
		}
	}
}

// Getenv returns the value that child processes receive for the variable name.
func (env *Env) Getenv(name string) string {
	for _, variable := range env.variables {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// ApplyToProcess sets the Env's variables in the test process itself, until the test ends.
func (env *Env) ApplyToProcess() {
	defer xdg.Reload()
	for _, variable := range env.variables {
		name, value, _ := strings.Cut(variable, "=")
		env.T.Setenv(name, value)
	}
}

// WaitUntil polls condition until it is true, and fails the test after 30 seconds. The timeout only ends a
// failed test; it is not a performance limit.
func (env *Env) WaitUntil(description string, condition func() bool) {
	env.T.Helper()
	for deadline := time.Now().Add(30 * time.Second); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			env.T.Fatalf("timed out waiting for %s", description)
		}
	}
}

// waitForFile waits until path exists.
func (env *Env) waitForFile(description, path string) {
	env.T.Helper()
	env.WaitUntil(description, func() bool {
		_, err := os.Stat(path)
		return err == nil
	})
}

// Check panics if err is not nil. It is for failures of the test setup, not of the product.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// Must is Check for a call that returns a value.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}
