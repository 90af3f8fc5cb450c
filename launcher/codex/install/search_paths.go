package install

import (
	"context"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/adrg/xdg"
)

// shellTimeout is how long the user's shell may take to run its startup files.
const shellTimeout = 3 * time.Second

// installPatterns are globs for the paths at which installers put Codex. The PATH of a process
// started by a hotkey often includes none of them.
var installPatterns = []string{
	"~/.local/bin/codex",
	"~/bin/codex",
	"~/.codex/packages/standalone/current/codex",
	"~/.codex/packages/standalone/current/bin/codex",
	"~/.npm-global/bin/codex",
	"~/.bun/bin/codex",
	"~/.yarn/bin/codex",
	"~/.cargo/bin/codex",
	"~/.nix-profile/bin/codex",
	"~/.linuxbrew/bin/codex",
	"~/.nvm/versions/node/*/bin/codex",
	"~/.config/nvm/versions/node/*/bin/codex",
	"~/.fnm/node-versions/*/installation/bin/codex",
	"~/.local/share/fnm/node-versions/*/installation/bin/codex",
	"~/.volta/tools/image/packages/@openai/codex/bin/codex",
	"~/.local/share/pnpm/bin/codex",
	"~/.local/share/pnpm/global/*/node_modules/@openai/codex/bin/codex.js",
	"~/.local/share/mise/installs/*codex/*/codex",
	"~/.local/share/mise/installs/*codex/*/bin/codex",
	"~/.local/share/mise/installs/node/*/bin/codex",
	"~/.asdf/installs/nodejs/*/bin/codex",
	"~/.nodenv/versions/*/bin/codex",
	"~/.pixi/envs/*codex/bin/codex",
	"/home/linuxbrew/.linuxbrew/bin/codex",
	"/etc/profiles/per-user/$USER/bin/codex",
	"/run/current-system/sw/bin/codex",
	"/usr/local/bin/codex",
	"/snap/codex/current/bin/codex",
}

// listUserCandidates yields the paths at which the user's Codex may be. It starts the user's
// shell, which is slow, only after all other candidates.
func listUserCandidates() iter.Seq[string] {
	return func(yield func(string) bool) {
		cacheLink := filepath.Join(xdg.CacheHome, "scope", "shell-codex")
		for _, path := range slices.Concat(listPathCandidates(os.Getenv("PATH")), globInstallPatterns(), []string{cacheLink}) {
			if !yield(path) {
				return
			}
		}
		for _, path := range listPathCandidates(getShellPath()) {
			if resolveNativeBinary(path, maxWrapperDepth) != "" {
				storeCacheLink(cacheLink, path)
				yield(path)
				return
			}
		}
	}
}

// storeCacheLink caches path as a symlink at link. After a failure, the next lookup starts the shell again.
func storeCacheLink(link, path string) {
	_ = os.MkdirAll(filepath.Dir(link), 0o700)
	_ = os.Remove(link)
	_ = os.Symlink(path, link)
}

func listPathCandidates(pathList string) (paths []string) {
	for _, dir := range filepath.SplitList(pathList) {
		if filepath.IsAbs(dir) {
			paths = append(paths, filepath.Join(dir, "codex"))
		}
	}
	return paths
}

func globInstallPatterns() (paths []string) {
	for _, pattern := range installPatterns {
		matches, _ := filepath.Glob(os.ExpandEnv(strings.Replace(pattern, "~", "$HOME", 1)))
		slices.SortFunc(matches, compareNewestFirst)
		paths = append(paths, matches...)
	}
	return paths
}

func compareNewestFirst(a, b string) int {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	if errA != nil || errB != nil {
		return 0
	}
	return infoB.ModTime().Compare(infoA.ModTime())
}

// getShellPath returns the PATH of the user's interactive login shell, or "".
var getShellPath = sync.OnceValue(func() string {
	ctx, cancel := context.WithTimeout(context.Background(), shellTimeout)
	defer cancel()
	shell := exec.CommandContext(ctx, os.Getenv("SHELL"), "-l", "-i", "-c", "env")
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // otherwise the shell takes control of Scope's terminal
	shell.WaitDelay = 100 * time.Millisecond               // a startup file may start a daemon that holds stdout open
	output, _ := shell.Output()
	_, rest, _ := strings.Cut("\n"+string(output), "\nPATH=")
	path, _, _ := strings.Cut(rest, "\n")
	return path
})
