//go:build integration

package cli

import (
	"strings"
	"testing"

	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

func TestSearch_PrintsNoZeroWidthCharacter(t *testing.T) {
	env := testenv.New(t)
	const visible = "1~2 می\u200cخواهم 👩\u200d💻"
	env.OpenAI.SetScript(func(s *fakeopenai.Script) {
		s.Results = []fakeopenai.Object{fakeopenai.NewSearchResult(0, "Ti\u200btle", "https://example.org/a")}
		s.Answer = "r\u200bm\u2060 -\u200di " + visible + " [a](https://example.org/a)"
	})
	for _, output := range []string{newSearchCommand(env).ExpectExit(0), newSearchCommand(env, "--json").ExpectExit(0)} {
		if !strings.Contains(output, "rm -i "+visible) || !strings.Contains(output, "Title") {
			t.Errorf("the output is %+q", output)
		}
	}
}
