//go:build integration

package packages

import (
	"bytes"
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"scope/test/testenv"
)

//go:embed contents.txt
var expectedContents string

var credentialPattern = regexp.MustCompile(`PRIVATE KEY-----\s+[A-Za-z0-9+/]{40}|eyJ[\w-]{15,}\.eyJ[\w-]{15,}|\b(sk-proj-|ghp_|npm_)[A-Za-z0-9]{36}|_authToken=`)

func findFirstMatch(pattern string) string { return testenv.Must(filepath.Glob(pattern))[0] }

// listFiles returns the mode and name of each file under prefix, as in contents.txt.
func listFiles(prefix string) (files []string) {
	testenv.Check(fs.WalkDir(os.DirFS(prefix), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, fmt.Sprintf("%o %s", testenv.Must(entry.Info()).Mode().Perm(), path))
		}
		return err
	}))
	slices.Sort(files)
	return files
}

func expectContents(t *testing.T, prefix string, extras ...string) {
	t.Helper()
	expected := slices.Sorted(slices.Values(append(strings.Split(strings.TrimSpace(expectedContents), "\n"), extras...)))
	if got := strings.Replace(strings.Join(listFiles(prefix), "\n"), "scope.1.gz", "scope.1", 1); got != strings.Join(expected, "\n") {
		t.Errorf("the files are:\n%s\nexpected:\n%s", got, strings.Join(expected, "\n"))
	}
}

func TestPackages_ListedFilesWithoutBuildPathsOrCredentials(t *testing.T) {
	buildPaths := bytes.Split(bytes.TrimSpace(testenv.Must(os.ReadFile(installedDir+"/build-paths"))), []byte("\n"))
	for format, extras := range map[string][]string{".deb": {"644 share/scope-search/apparmor"}, ".rpm": nil, ".pkg.tar.zst": nil, ".tar.gz": nil} {
		t.Run(format, func(t *testing.T) {
			env := testenv.NewSignedOut(t)
			dir := t.TempDir()
			env.Run("bsdtar", "-xpf", findFirstMatch(distDir+"/*"+format), "-C", dir)
			if format == ".deb" {
				env.Run("bsdtar", "-xpf", findFirstMatch(dir+"/data.tar*"), "-C", dir)
			}
			prefix := filepath.Dir(findFirstMatch(dir + "/*/bin"))
			expectContents(t, prefix, extras...)
			env.Command(prefix+"/bin/scope", "--version").ExpectExit(0, "scope version "+regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(filepath.Base(findFirstMatch(distDir+"/*"+format))))

			for _, file := range listFiles(prefix) {
				content := testenv.Must(os.ReadFile(filepath.Join(prefix, strings.Fields(file)[1])))
				if i := slices.IndexFunc(buildPaths, func(path []byte) bool { return bytes.Contains(content, path) }); i >= 0 {
					t.Errorf("%s holds the path %s", file, buildPaths[i])
				}
				if match := credentialPattern.FindIndex(content); match != nil {
					t.Errorf("%s holds a credential at byte %d", file, match[0])
				}
			}
		})
	}
}

func TestPackages_DependOnTesseract(t *testing.T) {
	env := testenv.NewSignedOut(t)
	dir := t.TempDir()
	env.Run("bsdtar", "-xf", findFirstMatch(distDir+"/*.deb"), "-C", dir)
	control := env.Run("bsdtar", "-xOf", findFirstMatch(dir+"/control.tar*"), "control")
	if !regexp.MustCompile(`(?m)^Depends:.* tesseract-ocr, tesseract-ocr-eng\b`).MatchString(control) {
		t.Errorf("the deb's control file is:\n%s", control)
	}
	env.Command("rpm", "--query", "--requires", "--package", findFirstMatch(distDir+"/*.rpm")).ExpectExit(0, "tesseract\n", "tesseract-langpack-eng\n")
	env.Command("bsdtar", "-xOf", findFirstMatch(distDir+"/*.pkg.tar.zst"), ".PKGINFO").ExpectExit(0, "\ndepend = tesseract\n", "\ndepend = tesseract-data-eng\n")
}

func TestChecksums_CoverEveryPackage(t *testing.T) {
	check := testenv.NewSignedOut(t).Command("sha256sum", "--check", "--strict", "SHA256SUMS")
	check.Dir = distDir
	check.ExpectExit(0, ".deb: OK", ".rpm: OK", ".pkg.tar.zst: OK", ".tar.gz: OK")
}

func TestInstall_FilesAreValid(t *testing.T) {
	env := testenv.NewSignedOut(t)
	share := sourceInstallPrefix + "/share/"
	for _, command := range [][]string{
		{"desktop-file-validate", share + "applications/scope-search.desktop", share + "applications/scope-search-overlay.desktop"},
		{"groff", "-man", "-ww", "-z", share + "man/man1/scope.1"},
		{"bash", "-n", share + "bash-completion/completions/scope"},
	} {
		validator := env.Command(command[0], command[1:]...)
		if output := validator.ExpectExit(0) + validator.Err.String(); output != "" {
			t.Errorf("%s: %s", command[0], output)
		}
	}
	env.Run("appstreamcli", "validate", "--no-net", findFirstMatch(share+"metainfo/*"))
}

func TestAppArmorProfile_EnabledOnlyIfParsable(t *testing.T) {
	if _, err := os.Lstat(cleanRoot + "/etc/apparmor.d/scope-search"); err == nil {
		t.Error("the profile is enabled on a system with no AppArmor")
	}

	// Before version 4, AppArmor lacks the profile's ABI and its one rule. The rest must parse on any.
	env := testenv.NewSignedOut(t)
	profile := string(testenv.Must(os.ReadFile(cleanRoot + "/usr/share/scope-search/apparmor")))
	if _, err := os.Stat("/etc/apparmor.d/abi/4.0"); err != nil {
		env.Command("apparmor_parser", "--skip-kernel-load", "--skip-cache", env.WriteFile("whole", profile)).ExpectExit(1, "abi/4.0")
		profile = strings.NewReplacer("abi/4.0", "abi/3.0", "userns,", "").Replace(profile)
	}
	env.Run("apparmor_parser", "--skip-kernel-load", "--skip-cache", env.WriteFile("profile", profile))
}

func TestInstall_UsesPrefixAndUninstallKeepsOtherFiles(t *testing.T) {
	env := testenv.NewSignedOut(t)
	prefix := env.Path("Zoë's apps & more")
	env.Run("make", "-C", testenv.Source, "--assume-old=build", "install", "PREFIX="+prefix)
	expectContents(t, prefix)
	env.Setenv("XDG_DATA_DIRS=" + prefix + "/share")
	env.Command(prefix+"/bin/scope", "setup").ExpectExit(0, "Desktop files: In place.")

	env.WriteFile(prefix+"/bin/other", "not Scope's")
	env.Run("make", "-C", testenv.Source, "uninstall", "PREFIX="+prefix)
	if remaining := listFiles(prefix); !slices.Equal(remaining, []string{"600 bin/other"}) {
		t.Errorf("files remain after uninstall: %v", remaining)
	}
}
