//go:build integration

package bench

import (
	"fmt"
	"image"
	"os"
	"strings"
	"testing"
	"time"

	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

const (
	metricRequest  = "ms to the model request"
	metricFollowUp = "ms to a follow-up's request"
)

// A workload is a screen size and the bounds of a lasso on that screen.
type workload struct {
	screen image.Point
	box    image.Rectangle
}

var (
	smallWorkload   = workload{fullHD, image.Rect(500, 200, 1300, 800)}
	small4KWorkload = workload{fourK, image.Rect(1500, 800, 2300, 1400)}
	largeWorkload   = workload{fourK, image.Rectangle{Max: fourK}}
	hugeWorkload    = workload{image.Pt(12000, 6912), image.Rect(0, 0, 12000, 6912)}
)

func (load workload) String() string {
	return fmt.Sprintf("%dx%d of %dx%d", load.box.Dx(), load.box.Dy(), load.screen.X, load.screen.Y)
}

func (load workload) formatLasso() string {
	return formatPoints(newOvalPoints(load.box, 500), image.Point{})
}

func (load workload) newBaselineCommand(env *testenv.Env, file string, output ...string) *testenv.Process {
	crop := fmt.Sprintf("%dx%d+%d+%d", load.box.Dx(), load.box.Dy(), load.box.Min.X, load.box.Min.Y)
	return env.Command(testenv.Source+"/test/bench/baseline.sh",
		append([]string{testenv.CodexLauncher(testenv.CodexVersion), file, crop, formatPoints(newOvalPoints(load.box, 500), load.box.Min)}, output...)...)
}

// measureRequest returns the milliseconds from the start of action until the server has received the whole
// request.
func measureRequest(env *testenv.Env, action func()) float64 {
	env.OpenAI.ResetTraffic()
	start := time.Now()
	action()
	return toMillis(env.WaitForRequest(1).Arrived.Sub(start))
}

func newRequestCandidate(env *testenv.Env, name string, command func() *testenv.Process) candidate {
	return candidate{name, func() sample { return sample{metricRequest: measureRequest(env, func() { command().ExpectExit(0) })} }}
}

func newRuntimeCandidate(name string, command func() *testenv.Process) candidate {
	return candidate{name, func() sample {
		start := time.Now()
		command().ExpectExit(0)
		return sample{"ms": toMillis(time.Since(start))}
	}}
}

func BenchmarkSend(b *testing.B) {
	for _, load := range []workload{smallWorkload, largeWorkload} {
		b.Run(load.String(), func(b *testing.B) {
			img := drawDesktop(load.screen)
			d := testenv.New(b).StartX11(img)
			file := saveScreenshot(d.Env, img)
			runComparison("Sending "+load.String(),
				newRequestCandidate(d.Env, "baseline", func() *testenv.Process { return load.newBaselineCommand(d.Env, file) }),
				newRequestCandidate(d.Env, "scope search --allow-secrets", func() *testenv.Process {
					return d.Scope("search", file, "--lasso", load.formatLasso(), "--allow-secrets")
				}),
				newRequestCandidate(d.Env, "scope search", func() *testenv.Process { return d.Scope("search", file, "--lasso", load.formatLasso()) }),
				candidate{"overlay, from Enter", func() sample { return measureOverlaySearch(d, load) }})
		})
	}
}

func measureOverlaySearch(d *testenv.Desktop, load workload) sample {
	hold := make(chan struct{})
	d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Hold, s.Answer = hold, strings.Repeat("A line of the answer.\n\n", 9) })
	defer d.OpenAI.SetScript(func(*fakeopenai.Script) {})
	scope := openWithSelection(d, load)
	s := sample{metricRequest: measureRequest(d.Env, func() { d.Press("enter") })}

	d.WaitForWidget("Searched for")
	time.Sleep(settleDelay)
	// The answer's first line replaces the commentary, so watch the commentary's bounds.
	watcher := watchOnCard(d, "I see a colour")
	s["ms to show the answer"] = watcher.measureChange(func() { close(hold) })

	d.Type("And?")
	time.Sleep(settleDelay)
	s[metricFollowUp] = measureRequest(d.Env, func() { d.Press("enter") })
	time.Sleep(settleDelay)
	s["ms from Escape to gone"] = watcher.measureChange(func() { d.Press("escape") })
	scope.WaitForExit()
	return s
}

func BenchmarkMask(b *testing.B) {
	for _, load := range []workload{smallWorkload, small4KWorkload, largeWorkload} {
		b.Run(load.String(), func(b *testing.B) {
			env := testenv.NewSignedOut(b)
			file := saveScreenshot(env, drawDesktop(load.screen))
			runComparison("Masking "+load.String(),
				newRuntimeCandidate("ImageMagick", func() *testenv.Process { return load.newBaselineCommand(env, file, "out.png") }),
				newRuntimeCandidate("scope mask", func() *testenv.Process {
					return env.Scope("mask", file, "--lasso", load.formatLasso(), "-o", "out.png")
				}))
		})
	}
}

func BenchmarkCommands(b *testing.B) {
	env := testenv.New(b)
	file := saveScreenshot(env, drawDesktop(smallWorkload.screen))
	runComparison("Commands",
		candidate{"", func() sample { return nil }},
		newRuntimeCandidate("scope --version", func() *testenv.Process { return env.Scope("--version") }),
		newRuntimeCandidate("scope preflight", func() *testenv.Process { return env.Scope("preflight") }),
		newRuntimeCandidate("scope text, "+smallWorkload.String()[:7], func() *testenv.Process { return env.Scope("text", file, "--lasso", smallWorkload.formatLasso()) }))
}

// Debian's ImageMagick rejects an image this large, so there is no baseline.
func BenchmarkTenTimes4K(b *testing.B) {
	env := testenv.New(b)
	file := saveScreenshot(env, drawDesktop(hugeWorkload.screen))
	runComparison("Sending "+hugeWorkload.String(), newRequestCandidate(env, "scope search --allow-secrets", func() *testenv.Process {
		return env.Scope("search", file, "--lasso", hugeWorkload.formatLasso(), "--allow-secrets")
	}))
}

// readCPUTime returns the total CPU time of the main threads of pids.
func readCPUTime(pids ...int) (total time.Duration) {
	for _, pid := range pids {
		var nanoseconds int64
		stat, _ := os.ReadFile(fmt.Sprint("/proc/", pid, "/schedstat")) // a process that has exited adds 0
		_, _ = fmt.Sscan(string(stat), &nanoseconds)
		total += time.Duration(nanoseconds)
	}
	return total
}

func BenchmarkDrawing(b *testing.B) {
	const frames = 60
	d := testenv.New(b).StartX11(drawDesktop(fourK))
	points := newOvalPoints(largeWorkload.box.Inset(100), 5000+10*frames)
	runComparison("Drawing at 4K, after 5,000 points", candidate{"overlay and X server", func() sample {
		scope := d.OpenOverlay()
		d.Move(points[0])
		d.SetLeftButton(true)
		for _, p := range points[:5000] {
			d.Move(p)
		}
		time.Sleep(settleDelay)
		before := readCPUTime(scope.Process.Pid, d.Server.Process.Pid)
		for frame := range frames {
			d.Move(points[5000+10*frame])
			time.Sleep(20 * time.Millisecond)
		}
		s := sample{"ms of CPU time per frame": toMillis(readCPUTime(scope.Process.Pid, d.Server.Process.Pid)-before) / frames}
		s["ms from release to bright"] = watchX11(d, newPixelRect(fourK.Div(2).Add(image.Pt(5, 5)))).measureChange(func() { d.SetLeftButton(false) })
		d.Press("escape")
		scope.WaitForExit()
		return s
	}})
}
