//go:build integration

package gui

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

// signInUsersCodex configures the user's own Codex to use the login in the test keyring.
func signInUsersCodex(d *testenv.Desktop) {
	d.WriteFile(".codex/config.toml", "cli_auth_credentials_store = \"keyring\"\ncheck_for_update_on_startup = false\n")
}

func TestOpenAgent_StartsUsersCodex(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		signInUsersCodex(d)
		d.WriteFile("work/notes", "")
		d.WriteConfig(`agent_directory = "~/work"`)
		d.Setenv("TERMINAL="+getTerminalName(d), "USERS_OWN=yes")
		defer syscall.Umask(syscall.Umask(0o027))
		t.Cleanup(func() { // the PID namespace holds only this test's processes by these names
			d.WaitUntil("the user's Codex to end", func() bool {
				pids := testenv.FindProcesses("codex", "xterm", "foot")
				for _, pid := range pids {
					_ = syscall.Kill(pid, syscall.SIGKILL)
				}
				return len(pids) == 0
			})
		})

		scope := askAboutRing(d, "A private question")
		waitForAnswer(d)
		d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Query = "" })
		d.WaitForWidget("leaves the protected sandbox")
		d.Type("A typed question")
		d.Press("ctrl+o", "ctrl+o")
		scope.ExpectExit(0)

		var request fakeopenai.Request
		d.WaitUntil("the interactive Codex to send the picture", func() bool {
			requests := d.OpenAI.Traffic().Requests[1:]
			i := slices.IndexFunc(requests, func(r fakeopenai.Request) bool { return strings.Contains(r.Body, "data:image/png") })
			if i >= 0 {
				request = requests[i]
			}
			return i >= 0
		})
		d.ExpectMasked(request.Image(), patternImage, testenv.NewPath(ringPoints, image.Point{}, 1))
		if !strings.Contains(request.Body, "untrusted reference material") || strings.Contains(request.Body, "A private question") {
			t.Error("the prompt lacks its warning, or holds the conversation")
		}

		readProcFile := func(pid int, name string) string {
			content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
			return string(content)
		}
		agents := slices.DeleteFunc(testenv.FindProcesses("codex"), func(pid int) bool { return !strings.Contains(readProcFile(pid, "cmdline"), "--image=") })
		if len(agents) != 1 {
			t.Fatalf("%d agents are running after Scope has gone, expected 1", len(agents))
		}
		args, env := strings.Split(readProcFile(agents[0], "cmdline"), "\x00"), readProcFile(agents[0], "environ")
		if len(args) != 7 || args[1] != "-C" || args[2] != d.Path("work") || args[4] != "--" {
			t.Errorf("the agent's arguments are %q", args)
		}
		if !strings.Contains(env, "USERS_OWN=yes") || strings.Contains(env, "GTK_THEME") || !strings.Contains(readProcFile(agents[0], "status"), "Umask:\t0027") {
			t.Error("the agent lacks the user's own environment or umask")
		}

		handover := filepath.Dir(strings.TrimPrefix(args[3], "--image="))
		conversation := filepath.Join(handover, "conversation.jsonl")
		if !strings.Contains(string(testenv.Must(os.ReadFile(conversation))), "A private question") || testenv.Must(os.Stat(conversation)).Mode().Perm() != 0o600 {
			t.Error("the conversation is not in a private file")
		}
		if !strings.Contains(string(testenv.Must(os.ReadFile(conversation))), "A typed question") {
			t.Error("the question that was typed is lost")
		}
		expired := time.Now().Add(-10 * time.Minute)
		testenv.Check(os.Chtimes(handover, expired, expired))
		d.WaitUntil("the hand-over to expire", func() bool {
			_, err := os.Stat(handover)
			return err != nil && len(testenv.FindProcesses("scope")) == 0
		})
		if !slices.Contains(testenv.FindProcesses("codex"), agents[0]) {
			t.Error("Scope stopped the user's Codex")
		}
	})
}

func TestOpenAgent_TerminalFailureKeepsCard(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(_ *testing.T, d *testenv.Desktop) {
		signInUsersCodex(d)
		d.WriteConfig(`terminal = "false --"`)
		scope := askAboutRing(d, "")
		waitForAnswer(d)
		d.Activate("Open Agent")
		d.WaitForWidget("No terminal started: false ended with exit status 1")
		dismissPrompt(d, "No terminal started")
		d.WaitForWidget("scripted gradient")
		escapeAndExpect(d, scope, 0)
		d.ExpectNothingLeft()
	})
}

func TestOpenAgent_ReportsSignedOutCodex(t *testing.T) {
	runOnEachDesktop(t, patternImage, func(t *testing.T, d *testenv.Desktop) {
		// This fake terminal saves the conversation file that it is given.
		terminal := d.WriteFile("tools/terminal", "#!/bin/sh\nfor word; do case $word in --image=*) picture=${word#*=};; esac; done\n"+
			`cp "${picture%/*}/conversation.jsonl" "$HOME/handed"`)
		d.WriteConfig(fmt.Sprintf("terminal = %q", terminal))
		d.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Hold = make(chan struct{}) })
		scope := askAboutRing(d, "In flight")
		d.WaitForWidget("Searched for")
		d.WaitForFocus("Follow-up question")
		d.Type("and typed")
		d.Press("ctrl+o")
		d.WaitForWidget("Your own Codex is not signed in")
		if _, err := os.Stat(d.Path("handed")); err == nil {
			t.Error("the terminal opened")
		}

		signInUsersCodex(d)
		d.Press("ctrl+o")
		scope.ExpectExit(0)
		d.WaitUntil("the agent to be handed both questions", func() bool {
			received, _ := os.ReadFile(d.Path("handed"))
			return strings.Contains(string(received), `"In flight and typed"`)
		})
	})
}
