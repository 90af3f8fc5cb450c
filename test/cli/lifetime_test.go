//go:build integration

package cli

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"scope/launcher/codex"
	"scope/session/runtimedir"
	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

var killCount = flag.Int("kills", 100, "how many searches TestSearch_KillLeavesNothing kills")

func listImageFiles(env *testenv.Env) []string {
	return testenv.Must(filepath.Glob(filepath.Join(env.RuntimeDir, "scope/*/*/selection.png")))
}

// startBlockedSearch starts a search whose answer is blocked, and returns the path of its image.
func startBlockedSearch(env *testenv.Env, search *testenv.Process) string {
	env.OpenAI.BlockAnswers()
	search.Launch()
	env.WaitForBlockedAnswer(1)
	return listImageFiles(env)[0]
}

func TestTempFiles_ArePrivate(t *testing.T) {
	env := testenv.New(t)
	startBlockedSearch(env, env.Command("sh", append([]string{"-c", `umask 0; exec "$@"`, "sh"}, newSearchCommand(env).Args...)...))
	for _, path := range append(env.ListTempFiles(), filepath.Join(env.RuntimeDir, "scope")) {
		if mode := testenv.Must(os.Lstat(path)).Mode(); mode != 0o600 && mode != fs.ModeDir|0o700 {
			t.Errorf("%s has mode %v", path, mode)
		}
	}
}

func TestTempFiles_ImageExpiresAfterTTL(t *testing.T) {
	env := testenv.New(t)
	process := newSearchCommand(env)
	expiredAt := time.Now().Add(-runtimedir.TTL)
	testenv.Check(os.Chtimes(filepath.Dir(startBlockedSearch(env, process)), expiredAt, expiredAt))
	env.WaitUntil("the image to be removed", func() bool { return len(listImageFiles(env)) == 0 })
	if !process.Running() {
		t.Error("the image was removed because the search ended, and not by the TTL")
	}
}

func TestTempFiles_RemovedByNextSessionIfReaperKilled(t *testing.T) {
	env := testenv.New(t)
	killed := newSearchCommand(env)
	imagePath := startBlockedSearch(env, killed)
	for _, pid := range testenv.FindProcesses("scope") {
		if pid != killed.Process.Pid {
			testenv.Check(syscall.Kill(pid, syscall.SIGKILL))
		}
	}
	killed.Stop()
	env.WaitUntil("the sandbox to exit", func() bool { return len(testenv.FindScopeProcesses()) == 0 })
	if _, err := os.Stat(imagePath); err != nil {
		t.Fatalf("the image was removed before the next session: %v", err)
	}
	runPreflight(env)
	env.ExpectNothingLeft()
}

func TestSearch_KillLeavesNothing(t *testing.T) {
	const batchSize = 100 // the other processes' answers cannot be blocked indefinitely
	for first := 0; first < *killCount; first += batchSize {
		t.Run(fmt.Sprint("seed ", first), func(t *testing.T) {
			killSearchesAtRandom(testenv.New(t), rand.New(rand.NewPCG(uint64(first), 0)), min(batchSize, *killCount-first))
		})
	}
}

func killSearchesAtRandom(env *testenv.Env, random *rand.Rand, count int) {
	cachePath := usePrivateCache(env)
	env.WriteConfig("timeout = 600")
	newSearch := func() *testenv.Process { return env.Scope("search", saveTinyImage(env)) }
	startedAt := time.Now()
	newSearch().ExpectExit(0, scriptedAnswer)
	searchDuration := time.Since(startedAt) // with an audit, so that the kills cover every stage

	release := env.OpenAI.BlockAnswers()
	testenv.Check(os.MkdirAll(env.UserCodexHome(), 0o700))
	otherProcesses := []*testenv.Process{
		newSearchCommand(env).Launch(),
		env.Command(testenv.CodexBinary(testenv.CodexVersion), "exec", "--skip-git-repo-check", "-c", codex.KeyringStoreSetting, "-c", "features.shell_snapshot=false", "Hello").Launch(),
	}
	env.WaitForBlockedAnswer(len(otherProcesses))
	env.OpenAI.SetScript(func(*fakeopenai.Script) {})
	processes, files := testenv.FindScopeProcesses(), env.ListTempFiles()

	killedCount := 0
	for i := range count {
		signal := []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL}[i%3]
		delay := time.Duration(random.Float64() * float64([]time.Duration{10 * time.Millisecond, searchDuration / 8, searchDuration / 2, searchDuration}[i%4]))
		if random.IntN(5) == 0 {
			os.Remove(cachePath)
		}
		killed := newSearch().Launch()
		time.Sleep(delay)                 // the random delay selects the stage that is interrupted
		_ = killed.Process.Signal(signal) // it may have exited
		if status := killed.WaitForExit(); status == 130 || status == -1 {
			killedCount++
		} else if status != 0 {
			env.T.Errorf("%v after %v gave status %d: %s", signal, delay, status, killed.Err.String())
		}
		env.WaitUntil(fmt.Sprintf("only the other processes to remain, with %v after %v", signal, delay), func() bool {
			return slices.Equal(testenv.FindScopeProcesses(), processes) && slices.Equal(env.ListTempFiles(), files)
		})
	}
	env.T.Logf("%d of %d signals came before the search had ended", killedCount, count)
	if killedCount == 0 {
		env.T.Error("no search was killed")
	}

	release()
	for _, process := range otherProcesses {
		process.ExpectExit(0, scriptedAnswer)
		if strings.Contains(process.Err.String(), "Reconnecting") {
			env.T.Errorf("%s lost its connection", process.Path)
		}
	}
	env.ExpectNothingLeft()
}
