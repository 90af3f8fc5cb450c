//go:build integration

package bench

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"scope/test/testenv"
	"scope/ui/wayland"
)

const (
	metricFirstFrame = "ms to the dimmed frame"
	metricPeakMemory = "MB at the peak"
	// settleDelay separates measurements, so that none includes the cleanup of the previous one.
	settleDelay = 400 * time.Millisecond
)

// A pixelWatcher polls a small area of the screen.
type pixelWatcher struct {
	desktop    *testenv.Desktop
	readPixels func() []byte
}

func newPixelRect(p image.Point) image.Rectangle { return image.Rect(p.X, p.Y, p.X+1, p.Y+1) }

func watchX11(d *testenv.Desktop, area image.Rectangle) pixelWatcher {
	x := d.ConnectX11()
	return pixelWatcher{d, func() []byte {
		time.Sleep(time.Millisecond)
		return x.Pixels(area)
	}}
}

// watchSway reads watchedPixel once per frame, so its resolution is 16 ms.
func watchSway(d *testenv.Desktop) pixelWatcher {
	const captureRegion, copyTo, destroy, offer, ready = 1, 0, 1, 0, 2
	conn := testenv.Must(wayland.Dial(context.Background(), filepath.Join(d.RuntimeDir, d.Getenv("WAYLAND_DISPLAY"))))
	d.T.Cleanup(conn.Close)
	output, manager, shm := conn.BindInterface("wl_output", 1), conn.BindInterface("zwlr_screencopy_manager_v1", 1), conn.BindInterface("wl_shm", 1)
	memory := testenv.Must(os.OpenFile(d.WriteFile("pixel", "rgba"), os.O_RDWR, 0))
	pool := conn.NewObject(nil)
	conn.Send(shm, 0, pool, memory, 4)
	var buffer wayland.Object
	return pixelWatcher{d, func() []byte {
		var frame wayland.Object
		done := false
		frame = conn.NewObject(func(e *wayland.Event) {
			done = e.Opcode >= ready
			if e.Opcode == offer {
				if buffer == 0 {
					buffer = conn.NewObject(nil)
					conn.Send(pool, 0, buffer, 0, 1, 1, 4, e.ReadInt())
				}
				conn.Send(frame, copyTo, buffer)
			}
		})
		conn.Send(manager, captureRegion, frame, 0, output, watchedPixel.X, watchedPixel.Y, 1, 1)
		testenv.Check(conn.DispatchUntil(func() bool { return done }))
		conn.Send(frame, destroy)
		return testenv.Must(os.ReadFile(memory.Name()))[:3]
	}}
}

// measureChange returns the milliseconds from the start of action until the watched pixels change. It does not
// use WaitUntil, whose polling interval would reduce the resolution.
func (w pixelWatcher) measureChange(action func()) float64 {
	before := w.readPixels()
	start := time.Now()
	for action(); bytes.Equal(w.readPixels(), before); {
		if time.Since(start) > 30*time.Second {
			w.desktop.SaveScreenshot("unchanged")
			w.desktop.T.Fatal("the screen did not change")
		}
	}
	return toMillis(time.Since(start))
}

func readMemoryMB(pid int, field string) float64 {
	_, rest, _ := strings.Cut(string(testenv.Must(os.ReadFile(fmt.Sprint("/proc/", pid, "/status")))), field+":")
	return testenv.Must(strconv.ParseFloat(strings.Fields(rest)[0], 64)) / 1024
}

// measureLaunch measures the time to p's first frame and the peak memory of pid, and then terminates p.
func measureLaunch(d *testenv.Desktop, watcher pixelWatcher, p *testenv.Process, pid func() int) sample {
	initialPixels := watcher.readPixels()
	s := sample{metricFirstFrame: watcher.measureChange(func() { p.Launch() })}
	time.Sleep(settleDelay)
	s[metricPeakMemory] = readMemoryMB(pid(), "VmHWM")
	testenv.Check(p.Process.Signal(syscall.SIGTERM))
	p.WaitForExit()
	d.WaitUntil("the overlay to close", func() bool { return bytes.Equal(watcher.readPixels(), initialPixels) })
	time.Sleep(settleDelay)
	return s
}

func newLaunchCandidate(d *testenv.Desktop, watcher pixelWatcher, name string, command ...string) candidate {
	return candidate{name, func() sample {
		p := d.Command(command[0], command[1:]...)
		return measureLaunch(d, watcher, p, func() int { return p.Process.Pid })
	}}
}

// newStandbyCandidate runs Scope in standby. display sets an alias of the display, so that cold starts do not
// find the standby overlay.
func newStandbyCandidate(d *testenv.Desktop, watcher pixelWatcher, display string) candidate {
	scope := func(args ...string) *testenv.Process {
		p := d.Scope(args...)
		p.Env = append(p.Env, display)
		return p
	}
	supervisor := scope("standby").Launch()
	return candidate{"scope, on standby", func() sample {
		d.WaitUntil("standby", func() bool { return len(testenv.Must(filepath.Glob(d.RuntimeDir+"/scope-standby-*"))) == 1 })
		time.Sleep(settleDelay)
		pid := testenv.FindProcesses("scope-overlay")[0]
		overlayMB, supervisorMB := readMemoryMB(pid, "VmRSS"), readMemoryMB(supervisor.Process.Pid, "VmRSS")
		s := measureLaunch(d, watcher, scope(), func() int { return pid })
		s["MB waiting"], s["MB in the supervisor"] = overlayMB, supervisorMB
		d.WaitUntil("standby", func() bool { return len(testenv.Must(filepath.Glob(d.RuntimeDir+"/scope-standby-*"))) == 1 })
		return s
	}}
}

const flameshotSettings = "[General]\nshowStartupLaunchMessage=false\ndisabledTrayIcon=true\nshowDesktopNotification=false\ncheckForUpdates=false\n"

func BenchmarkLaunchX11(b *testing.B) {
	for _, size := range []image.Point{fullHD, fourK} {
		b.Run(fmt.Sprint(size.Y), func(b *testing.B) {
			d := testenv.New(b).StartX11(drawDesktop(size))
			d.WriteFile(".config/flameshot/flameshot.ini", flameshotSettings)
			watcher := watchX11(d, newPixelRect(watchedPixel))
			runComparison(fmt.Sprintf("Hotkey, X11 %dx%d", size.X, size.Y), newLaunchCandidate(d, watcher, "flameshot", "flameshot", "gui"),
				newLaunchCandidate(d, watcher, "scope, cold", testenv.Bin+"/scope"), newStandbyCandidate(d, watcher, "DISPLAY="+d.Getenv("DISPLAY")+".0"))
		})
	}
}

func BenchmarkLaunchSway(b *testing.B) {
	for _, setup := range []struct {
		size     image.Point
		monitors int
	}{{fullHD, 1}, {fourK, 1}, {fourK, 3}} {
		b.Run(fmt.Sprint(setup.monitors, "x", setup.size.Y), func(b *testing.B) {
			outputs := make([]testenv.Monitor, setup.monitors)
			for i := range outputs {
				outputs[i] = testenv.Monitor{Image: drawDesktop(setup.size), Origin: image.Pt(i*setup.size.X, 0)}
			}
			d := testenv.New(b).StartSway("", outputs...)
			watcher := watchSway(d)
			candidates := []candidate{newLaunchCandidate(d, watcher, "slurp", "slurp"), newLaunchCandidate(d, watcher, "scope, cold", testenv.Bin+"/scope"),
				newStandbyCandidate(d, watcher, "WAYLAND_DISPLAY="+filepath.Join(d.RuntimeDir, d.Getenv("WAYLAND_DISPLAY")))}
			if setup.monitors == 1 { // flameshot covers only one
				d.WriteFile(".config/flameshot/flameshot.ini", flameshotSettings)
				d.Setenv("QT_QPA_PLATFORM=wayland")
				d.StartPipeWire()
				d.StartPortal("wlr", "gtk")
				candidates = append([]candidate{newLaunchCandidate(d, watcher, "flameshot", "flameshot", "gui")}, candidates...)
			}
			runComparison(fmt.Sprintf("Hotkey, sway %d x %dx%d", setup.monitors, setup.size.X, setup.size.Y), candidates...)
		})
	}
}

// KDE has no cheap way to poll a pixel, so BenchmarkLaunchKDE measures until the preflight panel is in the
// accessibility tree, which happens after the first frame.
func BenchmarkLaunchKDE(b *testing.B) {
	d := testenv.New(b).StartKDE(drawDesktop(fullHD), testenv.Bin+"/scope-overlay")
	runComparison("Hotkey, KDE 1920x1080", candidate{"scope, cold", func() sample {
		time.Sleep(settleDelay)
		start := time.Now()
		scope := d.Scope().Launch()
		d.WaitForWidget("Draw around")
		defer scope.WaitForExit()
		defer d.Press("escape")
		return sample{"ms to the readiness card": toMillis(time.Since(start))}
	}})
}
