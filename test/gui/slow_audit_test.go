//go:build integration

package gui

import (
	"path/filepath"
	"testing"

	"scope/test/testenv"
)

// blockingBubblewrap keeps the audit's first sandbox from ending until the file "$0.release" exists.
const blockingBubblewrap = `#!/bin/sh
case "$*" in *" debug models "*) ;; *) exec /usr/bin/bwrap "$@" ;; esac
/usr/bin/bwrap "$@"
until [ -e "$0.release" ]; do /bin/sleep 0.1; done
`

func TestCard_ShowsSlowAuditThenAnswer(t *testing.T) {
	env := testenv.New(t)
	wrapper := env.WriteFile("slow/bwrap", blockingBubblewrap)
	env.Setenv("XDG_CACHE_HOME="+env.Path(".cache"), "PATH="+filepath.Dir(wrapper)+":"+env.Getenv("PATH"))
	d := startX11(env, patternImage)
	scope := d.Scope().Launch()
	d.WaitForWidget("Checking")
	d.Select(ringPoints...)
	d.WaitForFocus("Question")
	d.Press("enter")
	d.WaitForWidget("Checking Codex")
	d.SaveScreenshot("slow-audit")
	if requestCount := len(d.OpenAI.Traffic().Requests); requestCount != 0 {
		t.Errorf("got %d requests during the audit, expected 0", requestCount)
	}
	env.WriteFile(wrapper+".release", "")
	waitForAnswer(d)
	d.WaitForWidget("Gradients, example.org")
	escapeAndExpect(d, scope, 0)
}
