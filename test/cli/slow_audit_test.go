//go:build integration

package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"scope/launcher/codex"
	"scope/test/testenv"
)

const auditNote = "Checking the tools of this Codex"

func newSlowAuditEnv(t *testing.T) *testenv.Env {
	env := useFakeCodex(testenv.New(t))
	env.WriteConfig("model = " + encodeJSON(modelSlow))
	return env
}

func TestAudit_SlowAuditShowsProgress(t *testing.T) {
	env := newSlowAuditEnv(t)
	question := "'" + encodeJSON(fakeCommand{Print: encodeAnswerEvents("Finished.")}) + "'"
	wrapInTerminal(env, newSearchCommand(env, "-q", question)).ExpectExit(0, auditNote, "Finished.")
	if output := wrapInTerminal(env, newSearchCommand(env, "-q", question)).ExpectExit(0, "Finished."); strings.Contains(output, auditNote) {
		t.Errorf("the second search ran an audit: %q", output)
	}
}

func TestAudit_CanceledByInterrupt(t *testing.T) {
	env := useFakeCodex(testenv.New(t))
	env.WriteConfig("timeout = 600\nmodel = " + encodeJSON(modelSilent))
	for _, command := range []*testenv.Process{newSearchCommand(env), env.Scope("preflight")} {
		terminal := env.Command("script", "--quiet", "--return", "--command", "exec "+strings.Join(command.Args, " "), os.DevNull)
		stdin := testenv.Must(terminal.StdinPipe())
		waitForOutput(env, terminal.Launch(), auditNote)
		testenv.Must(stdin.Write([]byte("\x03"))) // Ctrl+C
		terminal.ExpectExit(130)
		env.ExpectNothingLeft()
	}
}

func TestAudit_ResumedByRetry(t *testing.T) {
	env := newSlowAuditEnv(t)
	env.Setenv("XDG_CACHE_HOME=" + env.Path(".cache"))
	l, request := newServices(env).Launcher, newRequest()
	request.Question = encodeJSON(fakeCommand{Print: encodeAnswerEvents("Finished.")})
	cancelDuringAudit := func() (pids []int) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, err := l.Search(ctx, request, func(p codex.Progress) {
			if p.Auditing {
				pids = testenv.FindProcesses("codex")
				cancel()
			}
		})
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v, expected context.Canceled", err)
		}
		return pids
	}
	firstPIDs, retryPIDs := cancelDuringAudit(), cancelDuringAudit()
	if !slices.ContainsFunc(retryPIDs, func(pid int) bool { return slices.Contains(firstPIDs, pid) }) {
		t.Errorf("the retry audits processes %v, expected one of %v", retryPIDs, firstPIDs)
	}
	if result, updates := mustSearch(env, l, request); result.Text != "Finished." || updates[len(updates)-1].Auditing {
		t.Errorf("got %q, after %+v", result.Text, updates)
	}
}
