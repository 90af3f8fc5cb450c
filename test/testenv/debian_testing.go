package testenv

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"
)

// TestingRoot is a Debian testing root filesystem with current desktop releases. `make test-desktops` creates
// it.
const TestingRoot = Tools + "/debian-testing"

const testingRootVariable = "INSIDE_DEBIAN_TESTING"

func isInTestingRoot() bool { return os.Getenv(testingRootVariable) != "" }

// InTestingRoot re-executes the test binary with [TestingRoot] as its root filesystem, and runs body there. t
// must be a top-level test or benchmark.
func InTestingRoot(t testing.TB, body func()) {
	if isInTestingRoot() {
		body()
		return
	}
	if _, err := os.Stat(TestingRoot + "/.desktops"); err != nil {
		t.Fatal("there is no Debian testing root; run `make test-desktops`")
	}
	cmd := exec.Command("bwrap", slices.Concat(
		buildIsolationArgs(TestingRoot, Source), buildMountArgs(Source, Tools, Output, Self),
		[]string{"--setenv", testingRootVariable, "1", "--chdir", "/tmp", Self}, os.Args[1:], buildTestFilterFlags(t),
	)...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		t.Fatal("in Debian testing: ", err)
	}
}

// buildTestFilterFlags returns the flags that select only the test or benchmark t.
func buildTestFilterFlags(t testing.TB) []string {
	name := "^" + regexp.QuoteMeta(t.Name()) + "$"
	if _, isBenchmark := t.(*testing.B); isBenchmark {
		return []string{"-test.run=^$", "-test.bench=" + name}
	}
	return []string{"-test.run=" + name, "-test.bench="}
}
