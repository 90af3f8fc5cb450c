//go:build integration

package gui

import (
	"os"
	"testing"

	"scope/test/testenv"
)

func TestInstallCodex_FromTheOverlay(t *testing.T) {
	d := startX11(testenv.New(t), patternImage)
	testenv.Check(os.Remove(d.Path(".local/bin/codex")))
	scope := d.OpenOverlay()
	d.WaitForWidget("Codex is not installed")
	d.SaveScreenshot("install-offer")

	t.Log("a download that fails names its cause")
	d.Activate("Install Codex")
	d.WaitForWidget("status 404")

	t.Log("a download shows its progress, and can be canceled")
	resume := make(chan struct{})
	d.OpenAI.ServeCodexPackage(testenv.CodexPackage, resume)
	d.Activate("Install Codex")
	bar := d.WaitForWidget("Download progress").Bounds
	d.WaitUntil("the bar to be half filled", func() bool {
		screenshot, center := d.Screenshot(), getCenter(bar)
		return screenshot.At(center.X-bar.Dx()/8, center.Y) != screenshot.At(center.X+bar.Dx()/8, center.Y)
	})
	d.SaveScreenshot("install-progress")
	d.Activate("Cancel")
	d.WaitForWidget("Codex is not installed")

	close(resume)
	d.Activate("Install Codex")
	d.WaitForWidget("Ready")
	d.Select(ringPoints...)
	d.Press("enter")
	waitForAnswer(d)
	expectRing(d, 1)
	escapeAndExpect(d, scope, 0)
}

func TestInstallCodex_FromTheCardReplacesARefusedRelease(t *testing.T) {
	d := startSway(testenv.New(t), patternImage)
	testenv.Check(os.Remove(d.Path(".local/bin/codex")))
	d.WriteFile(".local/bin/codex", string(testenv.Must(os.ReadFile("/usr/bin/false")))) // exits on Scope's settings
	d.OpenAI.ServeCodexPackage(testenv.CodexPackage, nil)
	scope := askAboutRing(d, "")
	d.WaitForFocus("Follow-up question")
	d.Activate("Install Codex")
	d.WaitForWidget("The search has not run yet")
	d.Press("ctrl+r")
	waitForAnswer(d)
	escapeAndExpect(d, scope, 0)
}
