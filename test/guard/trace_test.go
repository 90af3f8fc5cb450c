//go:build integration

package guard

import (
	"strings"
	"testing"

	"scope/test/testenv"
)

func TestTrace_HasStagesAndNoContent(t *testing.T) {
	env := testenv.New(t)
	env.Setenv("SCOPE_DEBUG=1")
	search := env.Scope("search", env.SavePNG("image.png", plainTerminal), "-q", "A private question")
	search.ExpectExit(0, "OCR ended", "from=Searching to=Answered duration=")
	trace := search.Err.String()
	t.Log(trace)
	for _, content := range []string{"private question", "starting the server", "scripted", "gradient", "eyJ", env.Home} {
		if strings.Contains(trace, content) {
			t.Errorf("the trace contains %q", content)
		}
	}
}
