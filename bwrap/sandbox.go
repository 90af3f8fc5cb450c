package bwrap

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	maxConnections = 32 // concurrent connections per service
	// pidReadTimeout is how long a canceled Start waits for bubblewrap to report the PID to kill.
	pidReadTimeout = time.Second
	// pipeCloseTimeout is how long to wait for a process's output pipes to close after it has exited.
	pipeCloseTimeout = time.Second
	// exitTimeout is how long Close waits for bubblewrap to exit before it kills it.
	exitTimeout = 100 * time.Millisecond
)

// A Runner starts sandboxes.
type Runner struct {
	// BubblewrapPath is the path of bwrap.
	BubblewrapPath string
	// InitPath is the path of a program that calls [RunInit] when its first argument is [InitCommand].
	InitPath string
	// ProcessGroup is the process group that bubblewrap joins, or 0 for a new one. If this process
	// is killed just as bubblewrap forks, an idle bwrap can remain in that group, and the group's
	// leader must kill it.
	ProcessGroup int
}

// A Sandbox is a running program. The caller must Close it.
type Sandbox struct {
	Stdin  io.WriteCloser
	Stdout io.Reader

	mounts      []Mount
	descriptors *descriptors
	stderr      tailBuffer
	cmd         *exec.Cmd
	exited      chan struct{} // closed when cmd.Wait has returned
	exitErr     error
	initPidfd   int // refers to PID 1 of the sandbox, or is -1

	stopServing context.CancelFunc
	handlers    sync.WaitGroup
	closeOnce   sync.Once
}

// Start returns when the sandbox is set up and its program is about to run. Canceling ctx
// aborts the start, and has no effect afterwards.
func (r Runner) Start(ctx context.Context, policy Policy) (*Sandbox, error) {
	// The environment is empty because bubblewrap's PID 1 exposes it in /proc, even with --clearenv.
	configureCmd := func(cmd *exec.Cmd) *exec.Cmd {
		cmd.Env, cmd.Dir, cmd.WaitDelay = []string{}, "/", pipeCloseTimeout
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: r.ProcessGroup}
		return cmd
	}
	helpText, _ := configureCmd(exec.CommandContext(ctx, r.BubblewrapPath, "--help")).Output() // a broken bwrap fails in startProcess or handshake
	mounts, err := policy.listMounts(ctx, r.InitPath)
	if err != nil {
		return nil, err
	}
	options, err := policy.buildOptions(mounts, string(helpText))
	if err != nil {
		return nil, err
	}
	filter, err := assembleSeccompFilter()
	if err != nil {
		return nil, err
	}
	files, err := openDescriptors(filter, []byte(strings.Join(options, "\x00")+"\x00"))
	if err != nil {
		return nil, err
	}

	s := &Sandbox{Stdin: files.stdin, Stdout: files.stdout, mounts: mounts, descriptors: files, exited: make(chan struct{}), initPidfd: -1}
	s.cmd = configureCmd(exec.Command(r.BubblewrapPath, append([]string{"--args", strconv.Itoa(optionsFD)}, policy.buildCommand()...)...))
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = files.childFiles[0], files.childFiles[1], &s.stderr
	s.cmd.ExtraFiles = slices.Concat(files.childFiles[2:], []*os.File{policy.SharedFile})
	if policy.Log != nil {
		s.cmd.Stderr = io.MultiWriter(&s.stderr, policy.Log)
	}
	err = s.startProcess()
	files.closeChildFiles()
	if err != nil {
		files.closeHostFiles()
		return nil, err
	}
	if err := s.handshake(ctx, policy.Services); err != nil {
		s.Close()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if stderr := s.Stderr(); stderr != "" {
			return nil, errors.New(stderr)
		}
		return nil, fmt.Errorf("bubblewrap did not start the init program: %w", err)
	}
	return s, nil
}

// startProcess starts bubblewrap from a thread that stays locked until it exits, because
// --die-with-parent tracks the parent thread and not the process. See
// https://github.com/containers/bubblewrap/issues/692.
func (s *Sandbox) startProcess() error {
	started := make(chan error)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := s.cmd.Start()
		started <- err
		if err == nil {
			s.exitErr = s.cmd.Wait()
			close(s.exited)
		}
	}()
	return <-started
}

// handshake opens a pidfd for the sandbox's PID 1, receives and serves the listeners from
// [RunInit], and sends the acknowledgment that lets it exec the program.
func (s *Sandbox) handshake(ctx context.Context, services []Service) error {
	defer context.AfterFunc(ctx, func() {
		_ = s.descriptors.info.SetReadDeadline(time.Now().Add(pidReadTimeout))
		_ = s.descriptors.control.SetReadDeadline(time.Now())
	})()
	var info struct {
		InitPID int `json:"child-pid"`
	}
	if err := json.NewDecoder(s.descriptors.info).Decode(&info); err != nil {
		return err
	}
	pidfd, err := unix.PidfdOpen(info.InitPID, 0)
	if err != nil {
		return fmt.Errorf("pidfd_open: %w", err)
	}
	s.initPidfd = pidfd
	listeners, err := receiveListeners(s.descriptors.control, len(services))
	if err != nil {
		return err
	}

	serveCtx, stop := context.WithCancel(context.WithoutCancel(ctx))
	s.stopServing = stop
	for i, listener := range listeners {
		s.handlers.Go(func() { s.acceptConnections(serveCtx, listener, services[i]) })
	}
	_, err = s.descriptors.control.Write([]byte{0})
	return err
}

func (s *Sandbox) acceptConnections(ctx context.Context, listener net.Listener, service Service) {
	defer listener.Close()
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	semaphore := make(chan struct{}, maxConnections)
	for {
		semaphore <- struct{}{}
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		s.handlers.Go(func() {
			defer func() { <-semaphore }()
			defer conn.Close()
			defer context.AfterFunc(ctx, func() { conn.Close() })()
			service.Serve(ctx, conn)
		})
	}
}

// MountedPaths returns the host path of each mount.
func (s *Sandbox) MountedPaths() (paths []string) {
	for _, mount := range s.mounts {
		paths = append(paths, mount.HostPath)
	}
	return paths
}

// Done returns a channel that is closed when the program has exited.
func (s *Sandbox) Done() <-chan struct{} { return s.exited }

// Wait waits for the program to exit, and returns the error of [exec.Cmd.Wait].
func (s *Sandbox) Wait() error {
	<-s.exited
	return s.exitErr
}

// Stderr returns the last 4 KiB of the standard error of bubblewrap and the program. It is
// untrusted, and complete only after Wait or Close.
func (s *Sandbox) Stderr() string { return strings.TrimSpace(s.stderr.String()) }

// Close kills every process in the sandbox and waits for them to exit. It may be called at any
// time and more than once.
func (s *Sandbox) Close() {
	s.closeOnce.Do(func() {
		if s.initPidfd >= 0 {
			// Killing PID 1 kills every process in the PID namespace, and the kernel reports its exit only
			// after all the others have exited.
			_ = unix.PidfdSendSignal(s.initPidfd, unix.SIGKILL, nil, 0)
			waitForExit(s.initPidfd)
			unix.Close(s.initPidfd)
		}
		select {
		case <-s.exited:
		case <-time.After(exitTimeout):
			_ = s.cmd.Process.Kill()
			<-s.exited
		}
		if s.stopServing != nil {
			s.stopServing()
		}
		s.descriptors.closeHostFiles()
		s.handlers.Wait()
	})
}

func waitForExit(pidfd int) {
	for {
		if _, err := unix.Poll([]unix.PollFd{{Fd: int32(pidfd), Events: unix.POLLIN}}, -1); !errors.Is(err, unix.EINTR) {
			return
		}
	}
}
