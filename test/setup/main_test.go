//go:build integration

// Package setup tests `scope setup` against the desktops' own settings
// services. Tests named TestDesktop need GNOME or KDE itself, and only
// `make test-desktops` runs them.
package setup

import (
	"os"
	"path/filepath"
	"testing"

	"scope/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// specialCharsDir is a directory name that every layer of quoting must preserve.
const specialCharsDir = `Zoë's "apps" $HOME; a\b #1`

// copyScope copies the binaries to dir/bin under the home directory, and returns the path of scope.
func copyScope(env *testenv.Env, dir string) string {
	testenv.Check(os.CopyFS(env.Path(dir+"/bin"), os.DirFS(testenv.Bin)))
	return env.Path(dir + "/bin/scope")
}

func expectEqual(env *testenv.Env, description, got, expected string) {
	env.T.Helper()
	if got != expected {
		env.T.Errorf("%s:\n%s\nexpected:\n%s", description, got, expected)
	}
}

// listDesktopEntries returns the user's own desktop files and autostart entries.
func listDesktopEntries(env *testenv.Env) []string {
	return append(testenv.Must(filepath.Glob(env.Path(".local/share/applications/scope*"))), testenv.Must(filepath.Glob(env.Path(".config/autostart/*")))...)
}
