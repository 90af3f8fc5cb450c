//go:build integration

package cli

import (
	"os"
	"strings"
	"testing"

	"scope/launcher"
	"scope/launcher/preflight"
	"scope/launcher/usererror"
	"scope/test/testenv"
)

func installRejectedCodex(env *testenv.Env, path string) string {
	return env.WriteFile(path, readFile("/usr/bin/false"))
}

func expectFixAction(env *testenv.Env, l *launcher.Launcher, expected usererror.Action) {
	env.T.Helper()
	if failures := l.Preflight(env.T.Context()).Errors(); len(failures) != 1 || failures[0].Action != expected {
		env.T.Fatalf("got %v, expected one error with action %d", failures, expected)
	}
}

func TestInstallCodex_ReplacesMissingOrRejectedCodex(t *testing.T) {
	env := testenv.New(t)
	env.Setenv("XDG_CACHE_HOME=" + env.Path(".cache"))
	uninstallCodex(env)
	l, request := newServices(env).Launcher, newRequest()
	expectFixAction(env, l, usererror.InstallCodex)
	installRejectedCodex(env, ".local/bin/codex")
	expectFixAction(env, l, usererror.InstallCodex)

	var doneBytes, totalBytes int64
	recordProgress := func(done, total int64) { doneBytes, totalBytes = done, total }
	if userError := usererror.From(preflight.Installer{}.InstallCodex(t.Context(), recordProgress)); !strings.Contains(userError.Cause, "status 404") || userError.Action != usererror.InstallCodex {
		t.Errorf("without a package: got %+v", userError)
	}
	env.OpenAI.ServeCodexPackage(testenv.CodexPackage, nil)
	err := preflight.Installer{}.InstallCodex(t.Context(), recordProgress)
	if size := testenv.Must(os.Stat(testenv.CodexPackage)).Size(); err != nil || doneBytes != size || totalBytes != size {
		t.Fatalf("got %v after %d of %d bytes, expected %d", err, doneBytes, totalBytes, size)
	}
	if result, _ := mustSearch(env, l, request); len(result.Sources) != 1 {
		t.Errorf("got %+v, expected one source", result)
	}
}

func TestInstallCodex_NotOfferedForConfiguredPath(t *testing.T) {
	env := testenv.New(t)
	env.WriteConfig("codex_path = " + encodeJSON(installRejectedCodex(env, "other/codex")))
	l := newServices(env).Launcher
	expectFixAction(env, l, usererror.Retry)
}

func TestSearch_UsesCodexInstalledByEarlierRelease(t *testing.T) {
	env := testenv.New(t)
	usePrivateCache(env)
	uninstallCodex(env)
	createSymlink(testenv.CodexBinary("0.177.4"), env.Path(".local/share/scope/codex-0.177.4/bin/codex"))
	newSearchCommand(env).ExpectExit(0, scriptedAnswer)
}
