//go:build integration

package setup

import (
	"image"
	"os"
	"path/filepath"
	"testing"

	"scope/test/testenv"
)

func TestSetupCodex_OverridesRejectedCodex(t *testing.T) {
	env := testenv.New(t)
	userCodexPath := env.Path(".local/bin/codex")
	testenv.Check(os.Remove(userCodexPath))
	env.WriteFile(userCodexPath, string(testenv.Must(os.ReadFile("/usr/bin/false")))) // a release that exits on Scope's settings
	img := env.SavePNG("image.png", testenv.NewPatternImage(image.Pt(64, 64)))
	env.Scope("search", img).ExpectExit(3, "scope setup --codex")

	env.OpenAI.ServeCodexPackage(testenv.CodexPackage, nil)
	env.Scope("setup", "--codex").ExpectExit(0, testenv.CodexVersion)
	env.Scope("search", img).ExpectExit(0, "Gradients (example.org)")
	if written := listDesktopEntries(env); len(written) > 0 {
		t.Errorf("--codex also wrote %v", written)
	}

	env.OpenAI.ResetTraffic()
	env.Scope("setup", "--codex").ExpectExit(0, testenv.CodexVersion)
	env.ExpectNoConnection()

	env.Scope("setup", "--codex", "--undo").ExpectExit(0)
	env.Scope("search", img).ExpectExit(3, "scope setup --codex")
}

func TestSetupCodex_FailedDownloadInstallsNothing(t *testing.T) {
	env := testenv.NewSignedOut(t)
	expectFailure := func(reason string) {
		t.Helper()
		env.Scope("setup", "--codex").ExpectExit(1, "nothing was installed", reason)
		if remaining := testenv.Must(filepath.Glob(env.Path(".local/share/scope/*"))); len(remaining) > 0 {
			t.Errorf("files remain: %v", remaining)
		}
	}
	expectFailure("status 404")

	corrupt := testenv.Must(os.ReadFile(testenv.CodexPackage))
	corrupt[len(corrupt)/2] ^= 1
	env.OpenAI.ServeCodexPackage(env.WriteFile("corrupt.tgz", string(corrupt)), nil)
	expectFailure("checksum")

	env.OpenAI.GoOffline()
	expectFailure("connection refused")
}
