package bwrap

import (
	"cmp"
	"context"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ListSystemLibraryMounts returns mounts for all of the system's shared libraries. It is for a
// program that uses dlopen, or that links so many libraries that one mount for each would be
// slow.
func ListSystemLibraryMounts() []Mount {
	var mounts []Mount
	for _, path := range []string{"/usr/lib", "/usr/lib64", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/nix/store"} {
		if _, err := os.Stat(path); err == nil {
			mounts = append(mounts, Mount{path, path})
		}
	}
	return mounts
}

// findLibraryMounts returns a mount for the loader and each shared library that programs link,
// except for those that an existing mount contains. A static program needs none.
func findLibraryMounts(ctx context.Context, existing []Mount, programs ...string) ([]Mount, error) {
	var mounts []Mount
	for _, program := range programs {
		paths, err := listLinkedLibraries(ctx, program)
		if err != nil {
			return nil, fmt.Errorf("find the libraries of %s: %w", program, err)
		}
		for _, path := range paths {
			containsPath := func(m Mount) bool { return m.SandboxPath == path || strings.HasPrefix(path, m.SandboxPath+"/") }
			if !slices.ContainsFunc(existing, containsPath) && !slices.ContainsFunc(mounts, containsPath) {
				mounts = append(mounts, Mount{path, path})
			}
		}
	}
	return mounts, nil
}

// listLinkedLibraries returns the paths of program's dynamic loader and shared libraries. It
// runs that loader with --list, because the loader has the search rules of the system that
// built program. The program itself does not run.
func listLinkedLibraries(ctx context.Context, program string) ([]string, error) {
	file, err := elf.Open(program)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	interpIndex := slices.IndexFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
	if interpIndex < 0 {
		return nil, nil
	}
	interp, err := io.ReadAll(file.Progs[interpIndex].Open())
	if err != nil {
		return nil, err
	}
	loader := strings.TrimRight(string(interp), "\x00")
	cmd := exec.CommandContext(ctx, loader, "--list", program)
	cmd.Env, cmd.WaitDelay = []string{}, pipeCloseTimeout
	listing, err := cmd.Output()
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	paths := []string{loader}
	for line := range strings.Lines(string(listing)) {
		_, resolved, _ := strings.Cut(line, " => ")
		if path, _, ok := strings.Cut(resolved, " (0x"); ok && filepath.IsAbs(path) {
			paths = append(paths, filepath.Clean(path))
		}
	}
	return paths, nil
}

// buildLibraryPathEnv returns an LD_LIBRARY_PATH entry for the shared libraries in mounts, or
// nil if there are none. It replaces the host's ld.so.cache, which is not mounted.
func buildLibraryPathEnv(mounts []Mount) []string {
	var dirs []string
	for _, mount := range mounts {
		if strings.Contains(filepath.Base(mount.SandboxPath), ".so.") || filepath.Ext(mount.SandboxPath) == ".so" {
			dirs = append(dirs, filepath.Dir(mount.SandboxPath))
		}
	}
	if dirs == nil {
		return nil
	}
	slices.Sort(dirs)
	return []string{"LD_LIBRARY_PATH=" + strings.Join(slices.Compact(dirs), ":")}
}
