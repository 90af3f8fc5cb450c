//go:build integration

package cli

import (
	"net/http"
	"strings"
	"testing"
	"unicode"

	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

// wrapInTerminal returns command with a pseudoterminal for stdin, stdout and stderr.
func wrapInTerminal(env *testenv.Env, command *testenv.Process) *testenv.Process {
	terminal := env.Command("script", "--quiet", "--return", "--command", strings.Join(command.Args, " "), "/dev/null")
	stdin := testenv.Must(terminal.StdinPipe()) // it stays open, and Scope must not wait for it
	env.T.Cleanup(func() { stdin.Close() })
	return terminal
}

func waitForOutput(env *testenv.Env, p *testenv.Process, text string) {
	env.T.Helper()
	env.WaitUntil(text, func() bool { return strings.Contains(p.Out.String(), text) })
}

func TestSearch_StreamsOnTerminal(t *testing.T) {
	for name, webSocketStatus := range map[string]int{"WebSocket": 0, "HTTPS": http.StatusUpgradeRequired} {
		t.Run(name, func(t *testing.T) {
			env := testenv.New(t)
			pause := make(chan struct{})
			env.OpenAI.SetScript(func(s *fakeopenai.Script) {
				s.Stream, s.NoWebSocket = true, webSocketStatus
				s.Deltas = []string{"First words \ue200ci", "te\ue202turn0search0\ue201, and the last."}
				s.Answer = strings.Join(s.Deltas, "")
				s.Pause, s.PauseAfter = pause, "First words"
			})
			terminal := wrapInTerminal(env, newSearchCommand(env)).Launch()
			waitForOutput(env, terminal, "First words")
			waitForOutput(env, terminal, "· Found: example.org")
			close(pause)
			output := terminal.ExpectExit(0, "· Not yet checked: I see a colour gradient.", "· Searching: colour gradient", ", and the last.", "Gradients (example.org)")
			if strings.Count(output, "First words") != 1 || strings.Contains(output, "turn0") || strings.Contains(output, "ci\r") {
				t.Errorf("the terminal shows %q", output)
			}
		})
	}
}

func TestSearch_PipesOnlyFinalText(t *testing.T) {
	env := testenv.New(t)
	env.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Stream, s.Deltas = true, []string{"A preview ", "that differs."} })
	for _, command := range []*testenv.Process{newSearchCommand(env), newSearchCommand(env, "--json"), wrapInTerminal(env, newSearchCommand(env, "--json"))} {
		if output := command.ExpectExit(0, scriptedAnswer) + command.Err.String(); strings.Contains(output, "A preview") {
			t.Errorf("%q printed %q", command.Args, output)
		}
	}
	wrapInTerminal(env, newSearchCommand(env)).ExpectExit(0, fakeopenai.DefaultScript().Answer)
}

func TestSearch_SanitizesStreamedText(t *testing.T) {
	env := testenv.New(t)
	const controlSequences = "\x1b]52;c;aGk=\x07 \x1b[2J \u009b31m \b\u202eexe.gnp \u2066\U000e0041 End"
	release := env.OpenAI.PauseAnswer(controlSequences, ".")
	terminal := wrapInTerminal(env, newSearchCommand(env)).Launch()
	waitForOutput(env, terminal, "End")
	release()
	output := strings.ReplaceAll(terminal.ExpectExit(0), "\r\n", " ")
	if strings.ContainsFunc(output, func(r rune) bool { return !unicode.IsPrint(r) }) {
		t.Errorf("the terminal was sent %q", output)
	}
}
