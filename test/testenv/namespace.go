// Package testenv runs the built Scope binaries against real dependencies, in namespaces that isolate them
// from the developer's machine.
//
//	go test ── bwrap: unprivileged user, loopback only, private /tmp and PID namespace
//	            └─ the test binary again, and for each test:
//	                ├─ dbus-daemon ── gnome-keyring, holding fake credentials
//	                ├─ fakeopenai: a proxy that answers for OpenAI's hosts
//	                ├─ a desktop, if the test starts one
//	                └─ scope ── bwrap ── codex
//
// Only OpenAI's servers are faked. Scope reaches them through HTTPS_PROXY
// and CODEX_CA_CERTIFICATE, as it would reach a user's own proxy.
package testenv

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"scope/launcher/codex/install"
)

// Paths inside the test namespace.
const (
	mountRoot = "/tmp/testenv"
	// Source is the checkout, read-only.
	Source = mountRoot + "/source"
	// Tools holds the programs that `make test` downloads, such as Codex.
	Tools = mountRoot + "/tools"
	// Output is build/out in the checkout, for screenshots.
	Output = mountRoot + "/out"
	// Bin holds the binaries under test.
	Bin = Source + "/build/bin"
	// Self is the running test binary.
	Self = mountRoot + "/test"
)

const insideEnvVariable = "INSIDE_TEST_NAMESPACE"

// Main re-executes the test binary inside the test namespace and runs the tests there. Call it from TestMain.
func Main(m *testing.M) {
	if os.Getenv(insideEnvVariable) != "" {
		os.Exit(m.Run())
	}
	cmd, err := newNamespaceCommand()
	if err == nil {
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		err = cmd.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "testenv:", err, "(`make test` installs and builds what it needs)")
		os.Exit(1)
	}
}

func newNamespaceCommand() (*exec.Cmd, error) {
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return nil, err
	}
	source := strings.TrimSpace(string(module))
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cache, _ := os.UserCacheDir()
	tools := cmp.Or(os.Getenv("TOOLS"), filepath.Join(cache, "scope-dev"))
	out := filepath.Join(source, "build", "out")
	if err := os.MkdirAll(out, 0o777); err != nil {
		return nil, err
	}

	var command []string
	if os.Geteuid() == 0 {
		// Other users cannot read root's directories, so they are bind-mounted under mountRoot before privileges are
		// dropped. The nested bwrap needs a /proc that matches its PID namespace and has none of bwrap's read-only
		// mounts over it.
		if err := os.Chmod(out, 0o777); err != nil {
			return nil, err
		}
		command = slices.Concat([]string{"unshare", "--pid", "--kill-child", "--mount-proc", "bwrap", "--dev-bind", "/", "/", "--cap-add", "ALL"},
			buildMountArgs(source, tools, out, self), []string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--inh-caps=-all"})
		source, tools, out, self = Source, Tools, Output, Self
	}
	command = slices.Concat(command, []string{"bwrap"}, buildIsolationArgs("/", source),
		buildResolverArgs(source), buildHideCodexArgs(), buildMountArgs(source, tools, out, self), []string{"--chdir", "/tmp", Self})
	for _, arg := range os.Args[1:] {
		if !strings.HasPrefix(arg, "-test.testlogfile") { // names a path outside the namespace
			command = append(command, arg)
		}
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	cmd.Env = []string{insideEnvVariable + "=1", "PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin", "LANG=C.UTF-8", "HOME=/tmp"}
	return cmd, nil
}

// buildIsolationArgs returns bwrap's options for an unprivileged user on a read-only system.
func buildIsolationArgs(system, source string) []string {
	return []string{
		"--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000", "--die-with-parent",
		"--ro-bind", system, "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/run", "--tmpfs", "/home", "--tmpfs", "/var/tmp",
		"--ro-bind", filepath.Join(source, "test/testenv/passwd"), "/etc/passwd",
	}
}

// buildResolverArgs returns bwrap's options that restrict DNS queries to loopback. If resolv.conf is a symlink
// into /run, the tmpfs on /run already hides it.
func buildResolverArgs(source string) []string {
	const path = "/etc/resolv.conf"
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return []string{"--ro-bind", filepath.Join(source, "test/testenv/resolv.conf"), path}
}

// buildHideCodexArgs returns bwrap's options that hide a system-wide Codex, which Scope would find before the
// test's.
func buildHideCodexArgs() (options []string) {
	for _, path := range []string{"/usr/bin/codex", "/usr/local/bin/codex"} {
		if native, err := install.FindBinary(path); err == nil {
			options = append(options, "--ro-bind", os.DevNull, native)
		}
	}
	return options
}

func buildMountArgs(source, tools, out, self string) []string {
	return []string{
		"--tmpfs", "/tmp", "--dir", mountRoot,
		"--ro-bind", source, Source, "--ro-bind", tools, Tools, "--bind", out, Output, "--ro-bind", self, Self,
	}
}
