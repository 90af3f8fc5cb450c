//go:build integration

package cli

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"scope/launcher/preflight"
	"scope/test/testenv"
)

func TestPreflight_ReportsCauseAndFix(t *testing.T) {
	newBubblewrapFault := func(message string) func(*testenv.Env) {
		return func(env *testenv.Env) { replaceBubblewrap(env, "echo 'bwrap: "+message+"' >&2; exit 1") }
	}
	newEnvFault := func(variable string) func(*testenv.Env) { return func(env *testenv.Env) { env.Setenv(variable) } }
	for name, c := range map[string]struct {
		fault      func(*testenv.Env)
		cause, fix string
	}{
		"another agent":    {func(env *testenv.Env) { env.WriteConfig(`agent = "other"`) }, `"other" is not supported`, `agent = "codex"`},
		"no Codex":         {uninstallCodex, "Codex is not installed", "scope setup --codex"},
		"wrong codex_path": {func(env *testenv.Env) { env.WriteConfig(`codex_path = "~/Pictures"`) }, "No Codex binary is at", "Point codex_path"},

		"no bubblewrap":      {newEnvFault("PATH=/nowhere"), "no bwrap on PATH", "Install the bubblewrap package"},
		"broken bubblewrap":  {newBubblewrapFault("Unknown option"), "could not start the sandbox: bwrap: Unknown option", "0.6.1"},
		"idle bubblewrap":    {func(env *testenv.Env) { replaceBubblewrap(env, "exit 0") }, "could not start the sandbox", "0.6.1"},
		"hanging bubblewrap": {func(env *testenv.Env) { replaceBubblewrap(env, `[ "$1" = --help ] || exec /bin/sleep 600`) }, "within 5 s", "Try again"},
		"AppArmor, uid map":  {newBubblewrapFault("setting up uid map: Permission denied"), "AppArmor", `"` + testenv.Bin + `/scope{,-overlay}" flags=(unconfined) { userns, }`},
		"AppArmor, loopback": {newBubblewrapFault("loopback: Failed RTM_NEWADDR: Operation not permitted"), "AppArmor", `"` + testenv.Bin + `/scope{,-overlay}" flags=(unconfined) { userns, }`},
		"no user namespaces": {newBubblewrapFault("No permissions to create new namespace"), "user namespaces", "user.max_user_namespaces"},

		"no runtime directory":   {newEnvFault("XDG_RUNTIME_DIR"), "XDG_RUNTIME_DIR is not set", "mode 0700"},
		"open runtime directory": {func(env *testenv.Env) { testenv.Check(os.Chmod(env.RuntimeDir, 0o755)) }, "open to other users", "mode 0700"},
		"linked scope directory": {func(env *testenv.Env) { createSymlink(env.Path("Pictures"), filepath.Join(env.RuntimeDir, "scope")) }, "not a directory", "mode 0700"},
		"a directory for a CA":   {newEnvFault("CODEX_CA_CERTIFICATE=/home"), "/home is not a file", "PEM file"},

		"no bus": {func(env *testenv.Env) {
			env.Setenv("DBUS_SESSION_BUS_ADDRESS")
			testenv.Check(os.Remove(filepath.Join(env.RuntimeDir, "bus")))
		}, "no session bus", "DBUS_SESSION_BUS_ADDRESS"},
		"unreachable bus": {newEnvFault("DBUS_SESSION_BUS_ADDRESS=unix:path=/home/no-bus"), "no session bus", "DBUS_SESSION_BUS_ADDRESS"},
		"no keyring":      {func(env *testenv.Env) { env.Keyring.Daemon.Stop() }, "No keyring offers", "Install gnome-keyring"},
		"activatable keyring": {func(env *testenv.Env) {
			env.Keyring.Daemon.Stop()
			env.RegisterActivatable(testenv.SecretsName, "/usr/bin/touch "+env.Path("Pictures/started"))
		}, "installed but not running", "scope login"},
		"locked keyring":  {func(env *testenv.Env) { env.Keyring.Lock() }, "keyring is locked", "Unlock it"},
		"hanging keyring": {func(env *testenv.Env) { testenv.Check(env.Keyring.Daemon.Process.Signal(syscall.SIGSTOP)) }, "does not answer", "restart the keyring"},

		"no login": {newEnvFault("CODEX_HOME=/home/another"), "not signed in", "scope login"},
		"only auth.json": {func(env *testenv.Env) {
			env.Setenv("CODEX_HOME=" + filepath.Dir(env.WriteFile("other/auth.json", env.Keyring.Load(env.UserCodexHome()))))
		}, "only in auth.json", "scope login"},
		"API key": {func(env *testenv.Env) {
			env.Keyring.Store(env.UserCodexHome(), []byte(`{"auth_mode":"apikey","OPENAI_API_KEY":"made-up"}`))
		}, "does not use API keys", "scope login"},
	} {
		t.Run(name, func(t *testing.T) {
			env := testenv.New(t)
			c.fault(env)
			searchProcess, preflightProcess := newSearchCommand(env).Launch(), env.Scope("preflight").Launch()
			if output := searchProcess.ExpectExit(3, c.cause, c.fix); output != "" {
				t.Errorf("stdout contains %q", output)
			}
			preflightProcess.ExpectExit(3, c.cause, c.fix)
			env.ExpectNoConnection()
			env.ExpectNothingLeft()
		})
	}
}

func TestPreflight_ReportsEveryFailure(t *testing.T) {
	env := testenv.NewSignedOut(t)
	uninstallCodex(env)
	env.Setenv("PATH=/nowhere")
	var failedChecks []string
	for _, check := range decodeJSON[preflight.Report](env, env.Scope("preflight", "--json").ExpectExit(3)).Checks {
		if check.Error != nil && check.Fix != "" {
			failedChecks = append(failedChecks, check.Name)
		}
	}
	if expected := []string{"codex", "keyring", "sandbox", "text reader"}; !slices.Equal(failedChecks, expected) {
		t.Errorf("%q failed, expected %q", failedChecks, expected)
	}
}

func TestPreflight_AuditsWithoutNetwork(t *testing.T) {
	env := testenv.New(t)
	usePrivateCache(env)
	env.Setenv("DBUS_SESSION_BUS_ADDRESS") // it is then found in the runtime directory
	env.Scope("preflight").ExpectExit(0, "Codex "+testenv.CodexVersion, testenv.CodexBinary(testenv.CodexVersion), "chatgpt.com:443, us.chatgpt.com:443, gov.chatgpt.com:443\n", "web.run", " stream\n")
	env.ExpectNoConnection()
	env.ExpectNothingLeft()
}
