package install

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// ErrNotFound means that no native Codex binary was found.
var ErrNotFound = errors.New("no Codex binary")

const (
	maxWrapperDepth = 3 // of wrapper scripts that call each other
	maxScriptBytes  = 64 << 10
)

// FindBinary returns the native binary for protected searches. It resolves the configured path
// if that is not empty, and otherwise prefers the managed binary to the user's.
func FindBinary(configured string) (string, error) {
	if managed := findManagedBinary(); configured == "" && managed != "" {
		return filepath.EvalSymlinks(managed)
	}
	_, native, err := findUserBinary(configured)
	return native, err
}

// FindUserCommand returns the command for an interactive session, and prefers the user's Codex
// to the managed binary. A wrapper script is not bypassed, since it may set approval or
// sandbox options.
func FindUserCommand(configured string) ([]string, error) {
	entryPoint, native, err := findUserBinary(configured)
	switch {
	case err != nil:
		return nil, err
	case isNativeBinary(entryPoint) || filepath.Ext(entryPoint) == ".js": // npm's launcher adds nothing, and needs node
		return []string{native}, nil
	}
	return []string{"env", "PATH=" + cmp.Or(getShellPath(), os.Getenv("PATH")), entryPoint}, nil
}

// findUserBinary returns the file that the user runs as Codex, and the native binary that it starts.
func findUserBinary(configured string) (entryPoint, native string, err error) {
	paths := listUserCandidates()
	if configured != "" {
		paths = slices.Values([]string{configured})
	}
	for path := range paths {
		path, _ = filepath.Abs(path) // on failure path is "", which does not resolve
		if native := resolveNativeBinary(path, maxWrapperDepth); native != "" {
			entryPoint, err = filepath.EvalSymlinks(path)
			return entryPoint, native, err
		}
	}
	if managed := findManagedBinary(); configured == "" && managed != "" {
		return managed, managed, nil
	}
	return "", "", ErrNotFound
}

// resolveNativeBinary follows symlinks, npm's launcher and up to remainingDepth wrapper
// scripts from entryPoint to an ELF binary, or returns "". The sandbox has no node or shell to
// run a script with.
func resolveNativeBinary(entryPoint string, remainingDepth int) string {
	path, err := filepath.EvalSymlinks(entryPoint)
	if err != nil {
		return ""
	}
	if name := filepath.Base(path); name != filepath.Base(entryPoint) && !strings.Contains(name, "codex") {
		return "" // a symlink to a multi-call binary, such as mise or snap
	}
	dir := filepath.Dir(path)
	candidates := []string{filepath.Join(dir, ".codex-wrapped"), path} // Nix renames a wrapped binary to .codex-wrapped
	platform := "codex-" + getNPMPlatform()
	for _, packageDir := range []string{"../node_modules/@openai/" + platform, "../../" + platform, ".."} {
		for _, binaryPath := range []string{"bin/codex", "codex/codex"} {
			candidates = append(candidates, filepath.Join(dir, packageDir, "vendor", getTargetTriple(), binaryPath))
		}
	}
	for _, candidate := range candidates {
		if native, err := filepath.EvalSymlinks(candidate); err == nil && isNativeBinary(native) {
			return native
		}
	}
	if remainingDepth == 0 {
		return ""
	}
	for _, wrapped := range parseWrapperScript(path) {
		if native := resolveNativeBinary(wrapped, remainingDepth-1); native != "" {
			return native
		}
	}
	return ""
}

// parseWrapperScript returns the absolute paths in a shell script whose base name starts with
// "codex". It does not run the script. A variable whose value is unknown, such as pnpm's
// $basedir, expands to the script's directory.
func parseWrapperScript(script string) (paths []string) {
	if info, err := os.Stat(script); err != nil || !info.Mode().IsRegular() || info.Size() > maxScriptBytes {
		return nil
	}
	content, _ := os.ReadFile(script)
	if !bytes.HasPrefix(content, []byte("#!")) {
		return nil
	}
	dir := filepath.Dir(script)
	values := map[string]string{}
	expand := func(token string) string {
		return os.Expand(token, func(name string) string { return cmp.Or(values[name], os.Getenv(name), dir) })
	}
	normalizer := strings.NewReplacer(`$(dirname "$0")`, "${0%/*}", `$(dirname $0)`, "${0%/*}", " ~/", " $HOME/", "=~/", "=$HOME/")
	for line := range strings.Lines(normalizer.Replace(string(content))) {
		tokens, _ := shellquote.Split(line) // a line with an unclosed quote yields only the tokens before it
		for _, token := range tokens {
			name, value, isAssignment := strings.Cut(token, "=")
			if !isAssignment {
				value = token
			}
			path := expand(value)
			if !filepath.IsAbs(path) {
				continue
			}
			if isAssignment {
				values[name] = path
			}
			if strings.HasPrefix(filepath.Base(path), "codex") && path != script && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// isNativeBinary reports whether path is an executable ELF file.
func isNativeBinary(path string) bool {
	if _, err := exec.LookPath(path); err != nil {
		return false
	}
	file, err := elf.Open(path)
	return err == nil && file.Close() == nil
}

func getNPMPlatform() string {
	return map[string]string{"amd64": "linux-x64", "arm64": "linux-arm64"}[runtime.GOARCH]
}

func getTargetTriple() string {
	return map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH] + "-unknown-linux-musl"
}
