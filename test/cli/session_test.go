//go:build integration

package cli

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"scope/lasso"
	"scope/launcher/usererror"
	"scope/mask/imagefile"
	"scope/session"
	"scope/session/services"
	"scope/session/settings"
	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

var searchCount = flag.Int("searches", 20, "how many searches TestSession_SearchesLeakNothing runs sequentially; a tenth as many run concurrently")

// A sessionDriver controls a session in this process, as the overlay does.
type sessionDriver struct {
	*session.Session
	backend *services.Services
	env     *testenv.Env
}

func newInProcessEnv(t *testing.T) *testenv.Env {
	env := testenv.New(t)
	env.ApplyToProcess()
	return env
}

// newSessionDriver returns a session with a selection. The caller must Close it.
func newSessionDriver(env *testenv.Env) sessionDriver {
	backend := services.New(testenv.Must(settings.Load()), testenv.Bin+"/scope")
	d := sessionDriver{backend.NewSession(env.T.Context(), session.Options{AllowSecrets: true}), backend, env}
	d.selectPattern(40)
	return d
}

func (d sessionDriver) Close() {
	d.Session.Close()
	d.backend.Close()
}

func (d sessionDriver) selectPattern(side int) {
	file := testenv.Must(imagefile.Open(d.env.SavePNG("pattern.png", testenv.NewPatternImage(image.Pt(side, side))), nil))
	testenv.Check(d.Select(file, lasso.FullCoverage(file.Bounds())))
}

func (d sessionDriver) waitForReady() {
	d.env.T.Helper()
	d.RunPreflight()
	d.env.WaitUntil("the preflight", func() bool { return d.State().Preflight != nil })
	if err := d.State().Preflight.Err(); err != nil {
		d.env.T.Fatal(err)
	}
}

// expectStage waits for the search to end, and fails the test unless the session is then at stage.
func (d sessionDriver) expectStage(stage session.Stage) session.State {
	d.env.T.Helper()
	d.env.WaitUntil("the search", func() bool { return d.State().Stage != session.Searching })
	state := d.State()
	if state.Stage != stage {
		d.env.T.Fatalf("the stage is %d, expected %d; the failure is %v", state.Stage, stage, state.Turn.Failure)
	}
	return state
}

func (d sessionDriver) expectNotReady(cause string) {
	d.env.T.Helper()
	if userError := usererror.From(d.expectStage(session.Failed).Turn.Failure); !userError.NotReady || !strings.Contains(userError.Cause, cause) {
		d.env.T.Errorf("the failure is %+v, expected %q", *userError, cause)
	}
}

func TestSession_PrestartedCodexMakesNoConnection(t *testing.T) {
	env := newInProcessEnv(t)
	env.Keyring.Store(env.UserCodexHome(), env.OpenAI.IssueWorkspaceLogin()) // with this login, Codex dials at startup
	d := newSessionDriver(env)
	defer d.Close()
	d.waitForReady()
	env.WaitUntil("Codex", func() bool { return len(testenv.FindProcesses("codex")) == 1 })
	prestartedPID := testenv.FindProcesses("codex")[0]
	env.WaitUntil("Codex's dial to block in the tunnel", hasBlockedDial)
	if env.ExpectNoConnection(); len(listImageFiles(env)) > 0 {
		t.Error("the image was written before the question was sent")
	}

	release := env.OpenAI.BlockAnswers()
	d.Ask("")
	env.WaitForBlockedAnswer(1)
	if pids := testenv.FindProcesses("codex"); len(pids) != 1 || pids[0] != prestartedPID {
		t.Errorf("the search ran in %v, expected the prestarted process %d", pids, prestartedPID)
	}
	release()
	if state := d.expectStage(session.Answered); state.Turn.History[0].Question != session.DefaultQuestion {
		t.Errorf("the question was %q", state.Turn.History[0].Question)
	}
}

// blockedDialStack matches the stack trace of a goroutine that waits for its tunnel to open.
var blockedDialStack = regexp.MustCompile(`\[select[^\]]*\]:\nscope/launcher/egress\.\(\*Tunnel\)\.dial\(`)

// hasBlockedDial reports whether a sandbox has requested a connection that its tunnel, in this process, is blocking.
func hasBlockedDial() bool {
	stacks := make([]byte, 1<<20)
	return blockedDialStack.Match(stacks[:runtime.Stack(stacks, true)])
}

func TestSession_DiscardsLateAnswer(t *testing.T) {
	for stage, interrupt := range map[session.Stage]func(sessionDriver){
		session.Ended:     func(d sessionDriver) { d.End() },
		session.Selecting: func(d sessionDriver) { d.Deselect() },
		session.Asking:    func(d sessionDriver) { d.selectPattern(50) },
	} {
		t.Run(fmt.Sprint("stage ", stage), func(t *testing.T) {
			env := newInProcessEnv(t)
			release := env.OpenAI.BlockAnswers()
			d := newSessionDriver(env)
			defer d.Close()
			d.Ask("First?")
			env.WaitForBlockedAnswer(1)
			interrupt(d)
			release()
			env.WaitUntil("Codex to exit and the image to be removed", func() bool { return len(testenv.FindProcesses("codex"))+len(listImageFiles(env)) == 0 })
			if state := d.expectStage(stage); state.Turn.History != nil || state.Turn.Failure != nil || state.Turn.Progress.Commentary != "" || state.Turn.Request.Question != "" {
				t.Errorf("the canceled search changed the state: %+v", state)
			}
			if stage == session.Asking {
				d.Ask("Second?")
				d.expectStage(session.Answered)
				if second := env.WaitForRequest(2); second.Image().Rect.Dx() != 50 || strings.Contains(second.Body, "First?") {
					t.Error("the new request has the image or the question of the canceled one")
				}
			}
		})
	}
}

func TestSession_FollowUpSendsImageAndBoundedHistory(t *testing.T) {
	env := newInProcessEnv(t)
	d := newSessionDriver(env)
	defer d.Close()
	const turnCount = 8
	for turn := 1; turn <= turnCount; turn++ {
		env.OpenAI.SetScript(func(s *fakeopenai.Script) {
			s.Answer = fmt.Sprintf("Answer %d. %s", turn, strings.Repeat("word ", 4000))
		})
		d.Ask(fmt.Sprintf("Question %d?", turn))
		d.expectStage(session.Answered)
	}
	first, last := env.WaitForRequest(1), env.WaitForRequest(turnCount)
	if !bytes.Equal(first.PNG(), last.PNG()) || len(last.Body) > len(first.Body)+50<<10 {
		t.Errorf("the last request has another image, or grew by %d bytes", len(last.Body)-len(first.Body))
	}
	for text, expected := range map[string]bool{"Question 8?": true, "Question 7?": true, "Answer 7.": true, "Question 1?": false} {
		if strings.Contains(last.Body, text) != expected {
			t.Errorf("the last request contains %q: %t", text, !expected)
		}
	}

	env.Keyring.Lock()
	d.Ask("One more?")
	if d.expectNotReady("locked"); len(env.OpenAI.Traffic().Requests) != turnCount || len(d.State().Turn.History) != turnCount {
		t.Error("a follow-up that failed its preflight was sent, or lost the conversation")
	}
}

func TestSession_RetrySendsSameRequest(t *testing.T) {
	env := newInProcessEnv(t)
	env.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Status, s.Body = 400, `{"error":{"message":"not now"}}` })
	d := newSessionDriver(env)
	defer d.Close()
	d.Ask("Again?")
	d.expectStage(session.Failed)
	env.OpenAI.SetScript(func(*fakeopenai.Script) {})
	d.Retry()
	state := d.expectStage(session.Answered)
	if second := env.WaitForRequest(2); state.Turn.Failure != nil || !strings.Contains(second.Body, "Again?") || !bytes.Equal(second.PNG(), env.WaitForRequest(1).PNG()) {
		t.Error("the retry differs from the first attempt")
	}
}

func TestSession_FinalPreflightStopsSearch(t *testing.T) {
	for cause, change := range map[string]func(*testenv.Env){
		"keyring is locked":      func(env *testenv.Env) { env.Keyring.Lock() },
		"Codex is not installed": uninstallCodex,
	} {
		t.Run(cause, func(t *testing.T) {
			env := newInProcessEnv(t)
			d := newSessionDriver(env)
			defer env.ExpectNothingLeft()
			defer d.Close()
			d.waitForReady()
			change(env)
			d.Ask("")
			d.expectNotReady(cause)
			env.ExpectNoConnection()
		})
	}
}

func TestSession_SearchesLeakNothing(t *testing.T) {
	env := newInProcessEnv(t)
	runConcurrentSearches := func(count int) {
		drivers := make([]sessionDriver, count)
		for i := range drivers {
			drivers[i] = newSessionDriver(env)
			defer drivers[i].Close()
		}
		for _, d := range drivers {
			d.Ask("")
		}
		for _, d := range drivers {
			d.expectStage(session.Answered)
		}
	}
	countDescriptors := func() int { return len(testenv.Must(os.ReadDir("/proc/self/fd"))) }
	measureHeap := func() int64 {
		env.OpenAI.ResetTraffic()
		runtime.GC()
		runtime.GC() // the second collection empties each sync.Pool
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	runConcurrentSearches(2) // connects to the bus, and runs one-time initialization
	env.ExpectNothingLeft()
	goroutines, descriptorsBefore, heapBefore := goleak.IgnoreCurrent(), countDescriptors(), measureHeap()
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a finalizer would close a leaked file
	expectNoLeak := func(phase string, maxGrowthBytes int64) {
		env.ExpectNothingLeft()
		env.WaitUntil("the descriptors to close", func() bool { return countDescriptors() <= descriptorsBefore })
		goleak.VerifyNone(t, goroutines)
		growthBytes := measureHeap() - heapBefore
		if t.Logf("%s, the heap has grown by %d KiB", phase, growthBytes>>10); growthBytes > maxGrowthBytes {
			t.Errorf("expected at most %d KiB", maxGrowthBytes>>10)
		}
	}

	for range *searchCount {
		runConcurrentSearches(1)
	}
	expectNoLeak("after the sequential searches", 256<<10)
	runConcurrentSearches(*searchCount / 10)
	expectNoLeak("after the concurrent searches", 1<<20) // the runtime keeps a record of each goroutine and thread for reuse
}
