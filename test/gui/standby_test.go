//go:build integration

package gui

import (
	"fmt"
	"image"
	"image/draw"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"scope/test/fixtures"
	"scope/test/testenv"
)

// waitForStandby waits for an overlay process on standby, and returns its PID.
func waitForStandby(d *testenv.Desktop) (pid int) {
	d.T.Helper()
	d.WaitUntil("an overlay on standby", func() bool {
		sockets, overlays := testenv.Must(filepath.Glob(d.RuntimeDir+"/scope-standby-*")), testenv.FindProcesses("scope-overlay")
		if len(overlays) == 1 {
			pid = overlays[0]
		}
		return len(sockets) == 1 && len(overlays) == 1
	})
	return pid
}

func isCold(scope *testenv.Process) bool {
	return slices.Contains(testenv.FindProcesses("scope-overlay"), scope.Process.Pid)
}

func TestStandby_ServesAndRecovers(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		proxy := d.Getenv("HTTPS_PROXY")
		d.Setenv("HTTPS_PROXY=http://127.0.0.1:9")
		supervisor := d.Scope("standby").Launch()
		d.Setenv("HTTPS_PROXY=" + proxy) // the session must take the caller's
		first := waitForStandby(d)
		d.Scope("standby").ExpectExit(0)
		if maps := string(testenv.Must(os.ReadFile(fmt.Sprint("/proc/", first, "/maps")))); strings.Contains(maps, "memfd:frame") ||
			len(testenv.FindProcesses("codex", "tesseract")) > 0 || len(d.ListTempFiles()) > 0 {
			t.Error("the waiting overlay holds a frame, a sandbox or a file")
		}

		scope := askAboutRing(d, "")
		expectRing(d, 1)
		waitForAnswer(d)
		if isCold(scope) {
			t.Error("the overlay started cold")
		}
		escapeAndExpect(d, scope, 0)
		d.WaitUntil("the used overlay to exit", func() bool { return !slices.Contains(testenv.FindProcesses("scope-overlay"), first) })

		t.Log("a session ends with the scope command that started it, even if it hangs")
		for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
			dispatched := waitForStandby(d)
			scope = d.OpenOverlay()
			testenv.Check(syscall.Kill(dispatched, syscall.SIGSTOP))
			testenv.Check(scope.Process.Signal(signal))
			d.WaitUntil("its overlay to exit", func() bool { return !slices.Contains(testenv.FindProcesses("scope-overlay"), dispatched) })
		}

		t.Log("a hung standby is skipped")
		hung := waitForStandby(d)
		testenv.Check(syscall.Kill(hung, syscall.SIGSTOP))
		scope = d.Scope().Launch()
		d.WaitUntil("a cold start", func() bool { return isCold(scope) })
		testenv.Check(syscall.Kill(hung, syscall.SIGCONT))
		d.WaitForOverlay()
		escapeAndExpect(d, scope, 130)

		t.Log("so is a standby of another release")
		waitForStandby(d)
		for _, name := range []string{"scope", "scope-overlay"} {
			d.WriteFile("newer/"+name, string(testenv.Must(os.ReadFile(testenv.Bin+"/"+name))))
		}
		scope = d.Command(d.Path("newer/scope")).Launch()
		if d.WaitForOverlay(); !isCold(scope) {
			t.Error("an overlay from another release was woken")
		}
		escapeAndExpect(d, scope, 130)

		testenv.Check(supervisor.Process.Signal(syscall.SIGTERM))
		supervisor.ExpectExit(0)
		d.ExpectNothingLeft()
	})
}

func TestStandby_PrintsLongText(t *testing.T) {
	column := fixtures.NewPageScreen(image.Pt(960, 1080), 13).Image
	page := image.NewNRGBA(image.Rect(0, 0, 4*960, 1080))
	for x := 0; x < page.Rect.Dx(); x += 960 {
		draw.Draw(page, column.Rect.Add(image.Pt(x, 0)), column, image.Point{}, draw.Src)
	}
	d := startX11(testenv.New(t), page)
	d.Scope("standby").Launch()
	waitForStandby(d)
	scope := d.Scope("text", "--json").Launch()
	d.WaitForWidget("Esc")
	d.Press("ctrl+a")
	const socketBuffer = 256 << 10
	if printed := scope.ExpectExit(0); len(printed) < socketBuffer {
		t.Errorf("%d bytes are too few to show anything", len(printed))
	}
}

func TestStandby_ExitsWithDisplay(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(_ *testing.T, d *testenv.Desktop) {
		supervisor := d.Scope("standby").Launch()
		waitForStandby(d)
		escapeAndExpect(d, d.OpenOverlay(), 130)
		waitForStandby(d)
		d.Server.Stop()
		supervisor.ExpectExit(0)
		d.ExpectNothingLeft()
	})
}

// With a FIFO as its settings file, the overlay blocks after it accepts the request and before it shows a window.
func TestStandby_FailureFallsBackToColdStart(t *testing.T) {
	d := startX11(testenv.New(t), patternImage)
	d.Scope("standby").Launch()
	waiting := waitForStandby(d)
	testenv.Check(syscall.Mkfifo(d.WriteFile(".config/scope/config.toml", "")+".fifo", 0o600))
	settings := d.Path(".config/scope/config.toml")
	testenv.Check(os.Rename(settings+".fifo", settings))
	scope := d.Scope().Launch()
	pipe := testenv.Must(os.OpenFile(settings, os.O_WRONLY, 0)) // returns once the overlay opens its settings
	defer pipe.Close()
	testenv.Check(os.Remove(settings))
	testenv.Check(syscall.Kill(waiting, syscall.SIGKILL))
	d.WaitForOverlay()
	if !isCold(scope) {
		t.Error("the overlay did not start cold")
	}
	escapeAndExpect(d, scope, 130)
}
