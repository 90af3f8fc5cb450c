//go:build integration

// Package limits tests the resource limits of Scope's processes, and that a crash leaves no core dump.
package limits

import (
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"scope/bwrap"
	"scope/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// runInSandbox runs a Bash script in a real sandbox, and returns its output.
func runInSandbox(t *testing.T, policy bwrap.Policy, script string) string {
	t.Helper()
	policy.Program, policy.Args = "/bin/bash", []string{"-c", script}
	sandbox, err := bwrap.Runner{BubblewrapPath: "bwrap", InitPath: testenv.Bin + "/scope"}.Start(t.Context(), policy)
	if err != nil {
		t.Fatal(err)
	}
	defer sandbox.Close()
	return strings.TrimSpace(string(testenv.Must(io.ReadAll(sandbox.Stdout))))
}

func TestSandbox_CannotRaiseResourceLimits(t *testing.T) {
	got := runInSandbox(t, bwrap.Policy{}, `ulimit -c 8 || echo refused; ulimit -d unlimited || echo refused; ulimit -d`)
	kibibytes, err := strconv.Atoi(strings.TrimPrefix(got, "refused\nrefused\n"))
	if err != nil || kibibytes < 4<<20 {
		t.Errorf("got %q, expected two refusals and a cap of at least 4 GiB", got)
	}
}

func TestSandbox_AppliesNice(t *testing.T) {
	if got := runInSandbox(t, bwrap.Policy{Nice: 19}, `read -a stat < /proc/self/stat; echo ${stat[18]}`); got != "19" {
		t.Errorf("the niceness is %q, expected 19", got)
	}
}

func TestSandbox_SharedFileOnlyIfInPolicy(t *testing.T) {
	shared := os.NewFile(uintptr(testenv.Must(unix.MemfdCreate("shared", unix.MFD_CLOEXEC))), "shared")
	defer shared.Close()
	testenv.Must(shared.WriteString("page"))
	if got := runInSandbox(t, bwrap.Policy{SharedFile: shared}, `echo $(< `+bwrap.SharedPath+`)`); got != "page" {
		t.Errorf("the shared file holds %q", got)
	}
	if got := runInSandbox(t, bwrap.Policy{}, `test -e `+bwrap.SharedPath+` || echo absent`); got != "absent" {
		t.Errorf("with no shared file, got %q", got)
	}
}

func TestSandbox_LogReceivesStderr(t *testing.T) {
	var log testenv.Buffer
	runInSandbox(t, bwrap.Policy{Log: &log}, `echo progress >&2`)
	if log.String() != "progress\n" {
		t.Errorf("the log holds %q", log.String())
	}
}

// newDumpableProcess returns a process that runs command with core dumps enabled in its resource limits.
func newDumpableProcess(env *testenv.Env, command ...string) *testenv.Process {
	return env.Command("prlimit", append([]string{"--core=1000000000:"}, command...)...)
}

func expectNoDump(t *testing.T, name string, pid int) {
	t.Helper()
	var limit unix.Rlimit
	testenv.Check(unix.Prlimit(pid, unix.RLIMIT_CORE, nil, &limit))
	filter := string(testenv.Must(os.ReadFile(fmt.Sprintf("/proc/%d/coredump_filter", pid))))
	if limit.Cur != 1 || filter != "00000000\n" {
		t.Errorf("%s has the core limit %d and the filter %q", name, limit.Cur, filter)
	}
}

func TestCoreDump_NoneAfterCrash(t *testing.T) {
	env := testenv.NewSignedOut(t)
	env.Setenv("GOTRACEBACK=crash")
	pipe := filepath.Join(env.Dir, "picture")
	testenv.Check(unix.Mkfifo(pipe, 0o600))
	scope := newDumpableProcess(env, testenv.Bin+"/scope", "mask", pipe, "-o", "out.png").Launch()
	writer := testenv.Must(os.OpenFile(pipe, os.O_WRONLY, 0)) // returns once Scope reads
	defer writer.Close()
	testenv.Check(scope.Process.Signal(syscall.SIGABRT))
	scope.WaitForExit()
	if status := scope.ProcessState.Sys().(syscall.WaitStatus); !status.Signaled() || status.CoreDump() {
		t.Errorf("Scope ended with %v, expected a signal and no dump", scope.ProcessState)
	}
}

func TestCoreDump_EnabledOnlyInUserTerminal(t *testing.T) {
	env := testenv.New(t)
	d := env.StartX11(testenv.NewPatternImage(image.Pt(800, 600)))
	env.WriteFile(".codex/config.toml", `cli_auth_credentials_store = "keyring"`) // makes the user's own Codex use the keyring login
	report := env.Path("report")
	env.WriteConfig(fmt.Sprintf("terminal = %q\n", env.WriteFile("terminal", "#!/bin/sh\n"+
		"echo $(prlimit --core --output SOFT --noheadings) $(cat /proc/self/coredump_filter) $(env | grep SCOPE) > "+report+"\n")))
	overlay := newDumpableProcess(env, testenv.Bin+"/scope").Launch()
	d.WaitForOverlay()
	d.Select(image.Pt(100, 100), image.Pt(300, 100), image.Pt(300, 300), image.Pt(100, 300))

	for _, name := range []string{"codex", "scope-overlay", "scope", "bwrap"} { // until Codex runs, a bwrap may be a short-lived preflight probe
		env.WaitUntil(name, func() bool { return len(testenv.FindProcesses(name)) > 0 })
		expectNoDump(t, name, testenv.FindProcesses(name)[0])
	}
	if _, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", overlay.Process.Pid)); err != nil {
		t.Errorf("cannot read the overlay's /proc/PID/exe, by which KWin identifies it: %v", err)
	}

	d.Press("enter")
	d.WaitForWidget("Open Agent")
	d.Press("ctrl+o")
	var got []byte
	env.WaitUntil("the terminal", func() bool {
		got, _ = os.ReadFile(report)
		return len(got) > 0
	})
	if expected := "1000000000 " + string(testenv.Must(os.ReadFile("/proc/self/coredump_filter"))); string(got) != expected {
		t.Errorf("the terminal has %q, expected the user's own %q", got, expected)
	}
}
