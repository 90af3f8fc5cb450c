package agent

import (
	"os"
	"path/filepath"
	"testing"

	"scope/launcher"
	"scope/launcher/workspace"
)

func TestResolveWorkingDir_DefaultIsEmpty(t *testing.T) {
	parent := t.TempDir()
	expectDir := func(name string) {
		t.Helper()
		if dir, err := resolveWorkingDir("", parent); err != nil || dir != filepath.Join(parent, name) {
			t.Fatalf("got %q and %v, expected directory %s", dir, err, name)
		}
	}
	expectDir("1")
	expectDir("1")
	if err := os.WriteFile(filepath.Join(parent, "1", "work"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	expectDir("2")
}

func TestResolveWorkingDir_ConfiguredDirMustExist(t *testing.T) {
	configuredDir := t.TempDir()
	if dir, err := resolveWorkingDir(configuredDir, t.TempDir()); err != nil || dir != configuredDir {
		t.Errorf("got %q and %v, expected %q", dir, err, configuredDir)
	}
	if dir, err := resolveWorkingDir(filepath.Join(configuredDir, "missing"), t.TempDir()); err == nil {
		t.Errorf("got %q, expected an error", dir)
	}
}

func TestWriteInputFiles_RejectsUnapprovedImage(t *testing.T) {
	opener := NewOpener(Settings{}, func() (workspace.Workspace, error) {
		t.Error("the workspace was opened")
		return nil, os.ErrInvalid
	})
	if dir, err := opener.writeInputFiles(launcher.Request{}); err == nil {
		t.Errorf("got %q, expected an error", dir)
	}
}
