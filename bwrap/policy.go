// Package bwrap runs one program in a bubblewrap sandbox that contains only what a [Policy] lists.
//
// Every sandbox has its own user, mount, PID, network, IPC and UTS namespaces, a read-only
// root, no capabilities, no inherited environment or file descriptors, no core dumps, a memory
// limit and a seccomp filter. No field of a Policy weakens that. The program can communicate
// only through its standard streams, the policy's shared file and the policy's services, which
// listen inside the sandbox and are served by this process.
//
// It needs Linux 5.11 and bubblewrap 0.6.1. It does not defend against kernel bugs, does not
// limit CPU time, and does not hide the host paths of mounts, which appear in
// /proc/self/mountinfo. The memory limit applies to each process's private pages: it stops a
// leak, but not a program that deliberately exhausts memory.
package bwrap

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// The paths of the init program, and of the program's directory, inside the sandbox.
const (
	sandboxInitPath = "/scope/gate"
	programDir      = "/scope/bin"
)

// SharedPath is the path at which the program can open [Policy.SharedFile].
const SharedPath = "/proc/self/fd/7" // sharedFD

// procKeysPath lists the user's kernel keys in any namespace, so /dev/null is mounted over it.
const procKeysPath = "/proc/keys"

// maxScratchBytes is the size of each scratch directory's tmpfs. It needs bubblewrap 0.7 or later.
const maxScratchBytes = 64 << 20

// A Policy lists everything that a sandboxed program can access.
type Policy struct {
	// Program is the host path of the executable. The file and the libraries that it links are
	// mounted, but never its directory.
	Program string
	Args    []string
	// Env is the program's whole environment.
	Env []string
	// ReadOnly lists the host files and directories that the program can read.
	ReadOnly []Mount
	// ScratchDirs lists the writable directories. Each is an empty tmpfs.
	ScratchDirs []string
	// Services are the only addresses that the program can connect to.
	Services []Service
	// SharedFile, if set, is a memfd that the program can open at [SharedPath], for reading and writing.
	SharedFile *os.File
	// Log, if set, receives the standard error as it is written. Its Write must not block.
	Log io.Writer
	// Nice is the program's nice value, from 1 to 19, or 0 to inherit this process's.
	Nice int
}

// A Mount is a read-only bind mount of a host file or directory into the sandbox.
type Mount struct{ HostPath, SandboxPath string }

// A Service listens inside the sandbox and is served by this process.
type Service struct {
	// Network is "tcp", with a loopback Address, or "unix", with a path in a scratch directory.
	Network, Address string
	// Serve handles one connection from the untrusted program. The connection is closed when Serve
	// returns or the sandbox is closed.
	Serve func(context.Context, net.Conn)
}

// listMounts returns every mount of the sandbox. initPath is the host path of the init program.
func (p Policy) listMounts(ctx context.Context, initPath string) ([]Mount, error) {
	libraries, err := findLibraryMounts(ctx, p.ReadOnly, initPath, p.Program)
	return slices.Concat([]Mount{{initPath, sandboxInitPath}, {p.Program, p.getSandboxProgramPath()}}, p.ReadOnly, libraries), err
}

// buildOptions returns bubblewrap's options for p. helpText is the output of `bwrap --help`,
// which shows the options that this version supports.
func (p Policy) buildOptions(mounts []Mount, helpText string) ([]string, error) {
	options := []string{
		"--unshare-all", "--unshare-user", "--hostname", "scope",
		"--die-with-parent", "--new-session", "--cap-drop", "ALL",
		"--seccomp", strconv.Itoa(seccompFD), "--info-fd", strconv.Itoa(infoFD),
	}
	if strings.Contains(helpText, "--disable-userns") { // without it, only seccomp denies nested user namespaces
		options = append(options, "--disable-userns")
	}

	for _, m := range mounts {
		options = append(options, "--ro-bind", m.HostPath, m.SandboxPath)
	}
	for _, dir := range p.ScratchDirs {
		if strings.Contains(helpText, "--size") {
			options = append(options, "--size", strconv.Itoa(maxScratchBytes))
		}
		options = append(options, "--tmpfs", dir)
	}
	for _, variable := range append(buildLibraryPathEnv(mounts), p.Env...) {
		name, value, _ := strings.Cut(variable, "=")
		options = append(options, "--setenv", name, value)
	}
	options = append(options, "--proc", "/proc", "--remount-ro", "/", "--chdir", "/")
	if _, err := os.Stat(procKeysPath); err == nil {
		options = append(options, "--ro-bind", os.DevNull, procKeysPath)
	}

	for _, option := range options {
		if strings.ContainsRune(option, 0) { // --args separates options with NUL
			return nil, fmt.Errorf("sandbox option %q contains a NUL byte", option)
		}
	}
	return options, nil
}

// buildCommand returns the command that bubblewrap runs. See [RunInit] for its format.
func (p Policy) buildCommand() []string {
	command := []string{sandboxInitPath, InitCommand, strconv.Itoa(p.Nice), strconv.FormatBool(p.SharedFile != nil)}
	for _, service := range p.Services {
		command = append(command, service.Network+":"+service.Address)
	}
	return append(append(command, "--", p.getSandboxProgramPath()), p.Args...)
}

func (p Policy) getSandboxProgramPath() string {
	return filepath.Join(programDir, filepath.Base(p.Program))
}
