package preflight

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"scope/launcher/audit"
	"scope/launcher/fileid"
	"scope/launcher/usererror"
)

func TestReport_ListsOnlyFailedChecks(t *testing.T) {
	report := Report{Ready: true}
	report.runCheck("passes", true, func() (string, *usererror.Error) { return "two\nlines", nil })
	hasPassed := report.runCheck("fails", true, func() (string, *usererror.Error) { return "", CheckAgent("other") })
	report.runCheck("depends", hasPassed, nil)
	if report.Ready || len(report.Errors()) != 1 || !usererror.From(report.Err()).NotReady || report.Checks[0].Detail != "two lines" || report.Checks[2].OK {
		t.Errorf("got %+v", report)
	}
}

func TestBuildAppArmorCommand_MatchesOnlyScope(t *testing.T) {
	args, err := shellquote.Split(buildAppArmorCommand(`/home/a b/it's {*}`))
	expected := `"/home/a b/it's \{\*\}/scope{,-overlay}" flags=(unconfined) { userns, }`
	if err != nil || !strings.HasSuffix(args[2], expected) || args[6] != args[len(args)-1] {
		t.Errorf("got %q and %v", args, err)
	}
}

func TestNewSandboxError_NamesCause(t *testing.T) {
	if userError := NewSandboxError(nil); userError != nil {
		t.Errorf("for nil: got %v", userError)
	}
	for expected, err := range map[string]error{
		"within 5 s":             context.DeadlineExceeded,
		"AppArmor":               errors.New("bwrap: setting up uid map: Permission denied"),
		"create user namespaces": errors.New("bwrap: No permissions to create new namespace"),
		"sandbox: other":         errors.New("other"),
		"Already mapped.":        &usererror.Error{Cause: "Already mapped."},
	} {
		if cause := NewSandboxError(err).Cause; !strings.Contains(cause, expected) {
			t.Errorf("%v: got %q, expected %q", err, cause, expected)
		}
	}
}

func TestNewAuditError_OffersInstallOnlyIfItWouldHelp(t *testing.T) {
	for codexPath, expected := range map[string]usererror.Action{"": usererror.InstallCodex, "/opt/codex": usererror.Retry} {
		if userError := newAuditError(audit.Result{}, audit.ErrNoRefresh, Settings{CodexPath: codexPath}, "/opt/codex"); userError.Action != expected {
			t.Errorf("codex_path = %q: got action %d, expected %d", codexPath, userError.Action, expected)
		}
	}
	if userError := newAuditError(audit.Result{}, errors.New("bwrap failed"), Settings{}, ""); userError != nil {
		t.Errorf("a failure of the sandbox gave %v", userError)
	}
}

func TestNewFileID_ChangesWithFileAndRejectsDirectory(t *testing.T) {
	dir := t.TempDir()
	if _, err := fileid.Stat(dir); err == nil {
		t.Error("a directory was accepted")
	}
	path := filepath.Join(dir, "file")
	writeAndIdentify := func(content string) fileid.ID {
		writeErr := os.WriteFile(path, []byte(content), 0o600)
		id, err := fileid.Stat(path)
		if err := errors.Join(writeErr, err); err != nil {
			t.Fatal(err)
		}
		return id
	}
	if before, after := writeAndIdentify("a"), writeAndIdentify("bc"); before == after {
		t.Errorf("the ID is still %v", after)
	}
}
