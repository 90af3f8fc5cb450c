//go:build integration

package desktops

import (
	"image"
	"os"
	"strings"
	"testing"

	"scope/lasso"
	"scope/test/testenv"
)

func TestScenario_GNOME(t *testing.T) { runGNOMEScenario(testenv.New(t).StartGNOME(pattern, 2)) }

func TestScenario_CurrentGNOME(t *testing.T) {
	testenv.InTestingRoot(t, func() { runGNOMEScenario(testenv.New(t).StartScaledGNOME(pattern, 1, 1.25)) })
}

func runGNOMEScenario(d *testenv.Desktop) {
	d.StartGNOMEMediaKeys()
	d.Scope("preflight").ExpectExit(0, "Mutter ScreenCast")
	directoryInfo := testenv.Must(os.Stat(d.Path("Pictures")))

	setup := NewSetupCommand(d.Env).Launch()
	answerPermissionPrompt(d, "Allow")
	setup.ExpectExit(0, "Super+Shift+Z opens Scope", "Scope can capture the screen", "Standby: Running")
	expectPermissions(d, "map[scope-search:[yes]]")
	RunScenario(d)
	if !testenv.Must(os.Stat(d.Path("Pictures"))).ModTime().Equal(directoryInfo.ModTime()) {
		d.T.Error("the portal has written a screenshot")
	}

	d.Scope("setup", "--undo").ExpectExit(0)
	expectPermissions(d, "map[]")
}

func TestOverlay_NoZoomOnCurrentGNOME(t *testing.T) {
	testenv.InTestingRoot(t, func() {
		d := testenv.New(t).StartGNOME(pattern, 1)
		d.SetScreenPermission("yes")
		readLeakedKeys := d.OpenBackgroundWindow()
		d.WaitUntil("animations", d.AnimationsEnabled)
		d.OpenOverlay()
		if d.AnimationsEnabled() {
			t.Error("the Shell's animations are on under the overlay")
		}
		CloseWithEscape(d)
		d.WaitUntil("the animations to come back", d.AnimationsEnabled)
		ExpectNoKey(d, readLeakedKeys)
	})
}

// answerPermissionPrompt activates button in Scope's permission dialog, once the dialog has the focus.
func answerPermissionPrompt(d *testenv.Desktop, button string) {
	d.T.Helper()
	d.WaitForFocus("Allow")
	d.Activate(button)
}

func expectPermissions(d *testenv.Desktop, expected string) {
	d.T.Helper()
	if got := d.ScreenPermissions(); got != expected {
		d.T.Errorf("the stored permissions are %s, expected %s", got, expected)
	}
}

func TestPermission_PromptsOnceAndHonorsDenialOnCurrentGNOME(t *testing.T) {
	testenv.InTestingRoot(t, func() {
		d := testenv.New(t).StartGNOME(pattern, 1)
		d.SetScreenPermission("yes", "") // belongs to other programs, so Scope must neither use nor remove it
		readLeakedKeys := d.OpenBackgroundWindow()

		t.Log("Escape stores no permission")
		scope := d.Scope().Launch()
		d.WaitForFocus("Allow")
		d.Press("escape")
		scope.ExpectExit(130)
		expectPermissions(d, "map[:[yes]]")

		scope = d.Scope().Launch()
		answerPermissionPrompt(d, "Deny")
		scope.ExpectExit(3, "was denied", "scope setup")
		d.Scope().ExpectExit(3, "was denied")

		setup := NewSetupCommand(d.Env).Launch()
		answerPermissionPrompt(d, "Deny")
		setup.ExpectExit(1, "was denied")
		d.Scope("setup", "--undo").ExpectExit(0)
		expectPermissions(d, "map[:[yes]]")

		t.Log("the permission dialog is not in the capture")
		scope = d.Scope().Launch()
		answerPermissionPrompt(d, "Allow")
		d.WaitForOverlay()
		center := image.Rect(440, 440, 840, 480)
		d.Select(center.Min, image.Pt(center.Max.X, center.Min.Y), center.Max, image.Pt(center.Min.X, center.Max.Y))
		d.WaitForFocus("Question")
		sendQuestion(d, 1, "Which?")
		d.ExpectMasked(d.WaitForRequest(1).Image(), pattern, lasso.NewRectanglePath(center))
		CloseWithEscape(d)
		scope.ExpectExit(0)
		ExpectNoKey(d, readLeakedKeys)
	})
}

// hidePipeWire makes PipeWire unreachable for the programs started next.
func hidePipeWire(d *testenv.Desktop) { d.Setenv("PIPEWIRE_REMOTE=missing") }

func TestCapture_PortalFallbackOnCurrentGNOME(t *testing.T) {
	testenv.InTestingRoot(t, func() {
		d := testenv.New(t).StartGNOME(pattern, 2)
		hidePipeWire(d)
		d.SetScreenPermission("yes", "scope-search")
		d.Scope().ExpectExit(3, "would cover other programs", "scope setup")

		d.StartGNOMEMediaKeys()
		NewSetupCommand(d.Env).ExpectExit(0, "Scope can capture the screen")
		// The test's own screenshots must not use the portal, whose flash would be in Scope's next capture.
		d.Setenv("PIPEWIRE_REMOTE")
		RunScenario(d)
		expectPermissions(d, "map[scope-search:[yes]]")
		expectNoScreenshotLeft(d)
	})
}

// The host's portal has no app ID registry, and the test namespace has no systemd.
func TestCapture_PortalWithoutAppIDOnGNOME(t *testing.T) {
	d := testenv.New(t).StartGNOME(pattern, 1)
	hidePipeWire(d)
	readLeakedKeys := d.OpenBackgroundWindow()
	d.SetScreenPermission("no", "")
	d.Scope().ExpectExit(3, "was denied", "scope setup")

	t.Log("Scope's dialog is followed by GNOME Shell's prompt, in which Allow is the lower right button")
	permissionProcess := d.Command(testenv.Bin+"/scope-overlay", "--permission").Launch()
	answerPermissionPrompt(d, "Allow")
	d.WaitUntil("the permission", func() bool {
		for y := 440; y < 560 && permissionProcess.Running(); y += 30 {
			d.Drag(image.Pt(740, y))
		}
		return !permissionProcess.Running()
	})
	permissionProcess.ExpectExit(0)

	d.OpenOverlay()
	searchLasso(d, d.Monitors[0])
	CloseWithEscape(d)
	ExpectNoKey(d, readLeakedKeys)
	d.ExpectNothingLeft()
}

func expectNoScreenshotLeft(d *testenv.Desktop) {
	d.T.Helper()
	for _, file := range d.ListTempFiles() {
		if strings.HasSuffix(file, ".png") {
			d.T.Error("screenshot file was not removed: ", file)
		}
	}
}
