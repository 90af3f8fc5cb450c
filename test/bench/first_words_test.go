//go:build integration

package bench

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

const (
	metricCommentary   = "ms to any words"
	metricFirstWord    = "ms to the answer's first word"
	metricDeltaLatency = "ms from a delta to the screen"

	firstWord = "Scripted" // of the answer in fakeopenai.UseLiveLatency
)

// BenchmarkFirstWords simulates the live service's latency: 100 ms per request, 1 s for the model catalog, one
// search, and 150 words at 25 per second.
func BenchmarkFirstWords(b *testing.B) {
	img := drawDesktop(smallWorkload.screen)
	d := testenv.New(b).StartX11(img)
	file := saveScreenshot(d.Env, img)
	terminal := func(args ...string) func() *testenv.Process {
		command := shellquote.Join(d.Scope(append([]string{"search", file, "--lasso", smallWorkload.formatLasso()}, args...)...).Args...)
		return func() *testenv.Process {
			return d.Command("script", "--quiet", "--return", "--command", command, "/dev/null")
		}
	}
	runComparison("First words, at a live pace (scripted)",
		newOutputCandidate(d.Env, "baseline", func() *testenv.Process { return smallWorkload.newBaselineCommand(d.Env, file) }),
		newOutputCandidate(d.Env, "scope search --allow-secrets", terminal("--allow-secrets")),
		newOutputCandidate(d.Env, "scope search", terminal()),
		candidate{"card, from Enter", func() sample { return measureFirstWordsOnCard(d) }})
}

func newOutputCandidate(env *testenv.Env, name string, command func() *testenv.Process) candidate {
	return candidate{name, func() sample {
		env.OpenAI.SetScript(fakeopenai.UseLiveLatency)
		env.OpenAI.ResetTraffic()
		p := command()
		defer testenv.Must(p.StdinPipe()).Close()
		start := time.Now()
		p.Launch()
		waitFor := func(text string) time.Time {
			env.WaitUntil(text, func() bool { return strings.Contains(p.Out.String(), text) })
			return time.Now()
		}
		s := sample{metricCommentary: toMillis(waitFor(" see").Sub(start))}
		shown := waitFor(firstWord)
		s[metricFirstWord] = toMillis(shown.Sub(start))
		deltas := env.OpenAI.Traffic().Deltas
		first := slices.IndexFunc(deltas, func(d fakeopenai.Delta) bool { return strings.HasPrefix(d.Text, firstWord) })
		s[metricDeltaLatency] = toMillis(shown.Sub(deltas[first].Sent))
		p.ExpectExit(0)
		return s
	}}
}

// measureFirstWordsOnCard detects the first word through the accessibility tree, which adds latency, and
// detects one delta through pixels.
func measureFirstWordsOnCard(d *testenv.Desktop) sample {
	pause := make(chan struct{})
	d.OpenAI.SetScript(func(s *fakeopenai.Script) {
		fakeopenai.UseLiveLatency(s)
		s.Pause, s.PauseAfter = pause, firstWord+" words"
	})
	scope := openWithSelection(d, smallWorkload)
	start := time.Now()
	d.Press("enter")
	d.WaitForWidget(firstWord)
	s := sample{metricFirstWord: toMillis(time.Since(start))}

	time.Sleep(settleDelay)
	s[metricDeltaLatency] = watchOnCard(d, firstWord+" words").measureChange(func() { close(pause) })
	d.WaitForFocus("Follow-up")
	d.WaitForWidget("Gradients")
	d.Type("And?")
	time.Sleep(settleDelay)
	s[metricFollowUp] = measureRequest(d.Env, func() { d.Press("enter") })
	d.Press("escape")
	scope.WaitForExit()
	return s
}

// openWithSelection opens the overlay, draws the workload's lasso, and waits until OCR is idle.
func openWithSelection(d *testenv.Desktop, load workload) *testenv.Process {
	scope := d.OpenOverlay()
	d.Select(newOvalPoints(load.box, 100)...)
	time.Sleep(settleDelay)
	d.WaitUntil("the guard", func() bool { return isIdle(testenv.FindProcesses("tesseract")) })
	time.Sleep(settleDelay)
	return scope
}

func isIdle(pids []int) bool {
	before := readCPUTime(pids...)
	time.Sleep(settleDelay)
	return readCPUTime(pids...) == before
}

// watchOnCard watches the current bounds of the card's widget that contains text.
func watchOnCard(d *testenv.Desktop, text string) pixelWatcher {
	var card image.Point
	geometry := d.Run("sh", "-c", `xdotool getactivewindow getwindowgeometry --shell | tr '\n' ' '`)
	testenv.Must(fmt.Sscanf(geometry, "WINDOW=%d X=%d Y=%d", new(int), &card.X, &card.Y))
	return watchX11(d, d.WaitForWidget(text).Bounds.Add(card))
}
