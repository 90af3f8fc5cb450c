package testenv

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A Process is a child process that is killed when the test ends.
type Process struct {
	*exec.Cmd
	Out, Err Buffer

	env  *Env
	done chan struct{}
}

// Command returns an unstarted Process with the Env's variables, in its own process group.
func (env *Env) Command(name string, args ...string) *Process {
	p := &Process{Cmd: exec.Command(name, args...), env: env, done: make(chan struct{})}
	p.Env, p.Dir, p.Stdout, p.Stderr = slices.Clone(env.variables), env.Home, &p.Out, &p.Err
	p.SysProcAttr, p.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, 200*time.Millisecond
	return p
}

// Scope returns an unstarted Process for the scope command.
func (env *Env) Scope(args ...string) *Process { return env.Command(Bin+"/scope", args...) }

// Launch starts the process.
func (p *Process) Launch() *Process {
	t := p.env.T
	t.Helper()
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = p.Wait()
		close(p.done)
	}()
	t.Cleanup(func() {
		p.Stop()
		if stderr := p.Err.String(); t.Failed() && stderr != "" {
			t.Logf("stderr of %s: %s", filepath.Base(p.Path), truncateMiddle(stderr))
		}
	})
	return p
}

// Stop kills the process and its group.
func (p *Process) Stop() {
	if p.Running() {
		_ = syscall.Kill(-p.Process.Pid, syscall.SIGKILL)
	}
	<-p.done
}

// Running reports whether the process has not exited yet.
func (p *Process) Running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// WaitForExit starts the process if necessary, waits for it, and returns its exit status.
func (p *Process) WaitForExit() int {
	p.env.T.Helper()
	if p.Process == nil {
		p.Launch()
	}
	select {
	case <-p.done:
	case <-time.After(2 * time.Minute):
		p.env.T.Fatalf("%v did not exit", p.Args)
	}
	return p.ProcessState.ExitCode()
}

// ExpectExit fails the test unless the process exits with status, and its stdout or stderr contains each of texts.
// It returns stdout.
func (p *Process) ExpectExit(status int, texts ...string) string {
	t := p.env.T
	t.Helper()
	got := p.WaitForExit()
	output := p.Out.String() + p.Err.String()
	if got != status {
		t.Fatalf("%.200q exited with %d, expected %d:\n%.2000s", p.Args, got, status, output)
	}
	for _, text := range texts {
		if !strings.Contains(output, text) {
			t.Errorf("%.200q did not print %q:\n%.2000s", p.Args, text, output)
		}
	}
	return p.Out.String()
}

// Run runs a program that must succeed, and returns its output.
func (env *Env) Run(name string, args ...string) string {
	env.T.Helper()
	return strings.TrimSpace(env.Command(name, args...).ExpectExit(0))
}

// FindProcesses returns the PIDs of the processes, other than zombies and PID 1, whose command name is in
// names.
func FindProcesses(names ...string) (pids []int) {
	for _, path := range Must(filepath.Glob("/proc/[0-9]*/stat")) {
		stat, _ := os.ReadFile(path)
		id, rest, _ := strings.Cut(string(stat), " (")
		name, state, _ := strings.Cut(rest, ") ")
		if id != "1" && slices.Contains(names, name) && !strings.HasPrefix(state, "Z") {
			pids = append(pids, Must(strconv.Atoi(id)))
		}
	}
	return pids
}

// ListTempFiles returns the paths under Scope's runtime directory, ~/Pictures and TMPDIR.
func (env *Env) ListTempFiles() (paths []string) {
	for _, dir := range []string{filepath.Join(env.RuntimeDir, "scope"), env.Path("Pictures"), env.Getenv("TMPDIR")} {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if err == nil && path != dir {
				paths = append(paths, path)
			}
			return nil
		})
	}
	return paths
}

// FindScopeProcesses returns the PIDs of Scope and its child programs, across every Env in the namespace.
func FindScopeProcesses() []int {
	return FindProcesses("scope", "scope-overlay", "bwrap", "gate", "codex", "tesseract")
}

// ExpectNothingLeft fails the test if a process or file of Scope's remains.
func (env *Env) ExpectNothingLeft() {
	env.T.Helper()
	defer func() {
		if env.T.Failed() {
			env.T.Logf("processes: %v; files: %v", FindScopeProcesses(), env.ListTempFiles())
		}
	}()
	env.WaitUntil("Scope's processes and files to be removed", func() bool { return len(FindScopeProcesses())+len(env.ListTempFiles()) == 0 })
}

// A Buffer collects output, and is safe for concurrent use.
type Buffer struct {
	mu    sync.Mutex
	bytes bytes.Buffer
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.bytes.Write(p)
}

func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.bytes.String()
}

// truncateMiddle keeps the start and the end of log: a crash prints its cause first, and other failures print
// it last.
func truncateMiddle(log string) string {
	const keptLength = 1500
	if len(log) <= 2*keptLength {
		return log
	}
	return log[:keptLength] + "\n…\n" + log[len(log)-keptLength:]
}
