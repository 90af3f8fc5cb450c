//go:build integration

package packages

import (
	"image"
	"testing"

	"scope/test/testenv"
)

// newCleanRootCommand returns a process that can read cleanRoot, the user's files and Codex, but neither the
// host's libraries nor the checkout.
func newCleanRootCommand(env *testenv.Env, command ...string) *testenv.Process {
	codex := testenv.Tools + "/codex-" + testenv.CodexVersion
	return env.Command("bwrap", append([]string{
		"--ro-bind", cleanRoot, "/", "--dev", "/dev", "--bind", "/proc", "/proc", "--bind", "/home", "/home", "--tmpfs", "/tmp",
		"--bind", "/tmp/.X11-unix", "/tmp/.X11-unix", "--ro-bind", codex, codex,
		"--ro-bind", sourceInstallPrefix, "/opt", // differs from its install prefix, to test relocation
	}, command...)...)
}

func TestInstall_SearchFromOverlay(t *testing.T) {
	for name, scope := range map[string]string{"deb": "/usr/bin/scope", "make install": "/opt/bin/scope"} {
		t.Run(name, func(t *testing.T) {
			env := testenv.New(t)
			wallpaper := testenv.NewPatternImage(image.Pt(1024, 768))
			d := env.StartX11(wallpaper)
			overlay := newCleanRootCommand(env, scope).Launch()
			d.WaitForWidget("Ready")

			lassoPoints := []image.Point{{200, 300}, {500, 280}, {460, 520}, {230, 480}}
			d.Select(lassoPoints...)
			d.WaitForFocus("Question")
			d.Press("enter")
			d.WaitForWidget("Gradients, example.org")
			env.ExpectMasked(env.WaitForRequest(1).Image(), wallpaper, testenv.NewPath(lassoPoints, image.Point{}, 1))
			d.SaveScreenshot("installed from " + name)

			d.Press("escape")
			overlay.WaitForExit()
			env.ExpectNothingLeft()
		})
	}
}
