//go:build integration

package cli

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"scope/test/testenv"
)

// An installLayout creates Codex's symlinks and wrapper scripts as one installer does,
// and returns the path for the native binary. None of them is on PATH.
type installLayout func(*testenv.Env) string

var installLayouts = map[string]installLayout{
	"home bin": newBinaryLayout("bin/codex"),
	"cargo":    newBinaryLayout(".cargo/bin/codex"),
	"mise": func(env *testenv.Env) string {
		createSymlink(env.WriteFile("tools/mise", readFile("/bin/true")), env.Path(".local/bin/codex")) // its shim
		return env.Path(".local/share/mise/installs/codex/0.177.4/codex")
	},
	"npm":   newNPMLayout(".npm-global/bin", ".npm-global/lib", nestedPlatformDir),
	"nvm":   newNPMLayout(".nvm/versions/node/v22.0.0/bin", ".nvm/versions/node/v22.0.0/lib", nestedPlatformDir),
	"fnm":   newNPMLayout(".local/share/fnm/node-versions/v22.0.0/installation/bin", ".local/share/fnm/node-versions/v22.0.0/installation/lib", nestedPlatformDir),
	"asdf":  newNPMLayout(".asdf/installs/nodejs/22.0.0/bin", ".asdf/installs/nodejs/22.0.0/lib", nestedPlatformDir),
	"volta": newNPMLayout(".volta/tools/image/packages/@openai/codex/bin", ".volta/tools/image/packages/@openai/codex/lib", nestedPlatformDir),
	"bun":   newNPMLayout(".bun/bin", ".bun/install/global", hoistedPlatformDir),
	"pnpm": func(env *testenv.Env) string {
		const global = ".local/share/pnpm/global/5/"
		createSymlink(env.Path(global+".pnpm/codex/node_modules/@openai/codex"), env.Path(global+"node_modules/@openai/codex"))
		return newNPMLayout(global+".pnpm/bin", global+".pnpm/codex", hoistedPlatformDir)(env)
	},
	// As pnpm 12 writes it, without the lines for Windows and NODE_PATH.
	"pnpm's wrapper": func(env *testenv.Env) string {
		const script = "/../global/v11/3eec/node_modules/@openai/codex/bin/codex.js"
		env.WriteFile(".local/share/pnpm/bin/codex", `#!/bin/sh
link="$0"
basedir="${link%/*}"
basedir_abs=$(CDPATH= cd -P -- "$basedir" && pwd -P) || exit $?
exec node  "$basedir_abs"/'`+script[1:]+`' "$@"
`)
		const store = ".local/share/pnpm/store/v11/links/@openai/codex/0.177.4/e7b3"
		createSymlink(env.Path(store+"/node_modules/@openai/codex"), env.Path(".local/share/pnpm/global/v11/3eec/node_modules/@openai/codex"))
		return newNPMLayout(store+"/bin", store, hoistedPlatformDir)(env)
	},
	"wrappers of the user's": func(env *testenv.Env) string {
		env.WriteFile("bin/codex", "#!/bin/bash\nTOOLS=~/'my tools'\nexec \"$TOOLS/codex\" --search \"$@\"\n")
		env.WriteFile("my tools/codex", "#!/bin/sh\nexec \"$(dirname \"$0\")/real/codex-linux\" \"$@\"\n")
		return env.Path("my tools/real/codex-linux")
	},
	"only the terminal's PATH": func(env *testenv.Env) string {
		env.Setenv("SHELL=/bin/bash", "XDG_CACHE_HOME")
		env.WriteFile(".profile", ". ~/.bashrc\n")
		env.WriteFile(".bashrc", "case $- in *i*) ;; *) return;; esac\necho Welcome\nexport PATH=~/prefix/bin:$PATH\n")
		return newNPMLayout("prefix/bin", "prefix/lib", nestedPlatformDir)(env)
	},
	"standalone": func(env *testenv.Env) string {
		createSymlink("releases/0.177.4", env.Path(".codex/packages/standalone/current"))
		return env.Path(".codex/packages/standalone/releases/0.177.4/bin/codex")
	},
	"Linuxbrew": func(env *testenv.Env) string {
		createSymlink("../Caskroom/codex/0.177.4/codex-linux-musl", env.Path(".linuxbrew/bin/codex"))
		return env.Path(".linuxbrew/Caskroom/codex/0.177.4/codex-linux-musl")
	},
	"Nix": func(env *testenv.Env) string {
		createSymlink(env.WriteFile("store/abc-codex/bin/codex", "#!/bin/sh\nexit 1\n"), env.Path(".nix-profile/bin/codex"))
		return env.Path("store/abc-codex/bin/.codex-wrapped")
	},
	"configured": func(env *testenv.Env) string {
		env.WriteConfig(`codex_path = "~/my tools, 工具/codex"`)
		return env.Path("my tools, 工具/codex")
	},
}

func newBinaryLayout(path string) installLayout {
	return func(env *testenv.Env) string { return env.Path(path) }
}

// Where a package manager puts the platform's package, relative to Codex's own.
const (
	nestedPlatformDir  = "node_modules/@openai"
	hoistedPlatformDir = ".."
)

func newNPMLayout(bin, lib, platformDir string) installLayout {
	return func(env *testenv.Env) string {
		dir := filepath.Join(lib, "node_modules/@openai/codex")
		createSymlink(env.WriteFile(dir+"/bin/codex.js", "#!/usr/bin/env node\n"), env.Path(bin+"/codex"))
		_, nativePath, _ := strings.Cut(testenv.CodexBinary(testenv.CodexVersion), "/@openai/")
		return env.Path(filepath.Join(dir, platformDir, nativePath))
	}
}

func TestPreflight_FindsCodexInEveryLayout(t *testing.T) {
	nativePath := testenv.CodexBinary(testenv.CodexVersion)
	for name, install := range installLayouts {
		t.Run(name, func(t *testing.T) {
			env := testenv.New(t)
			uninstallCodex(env)
			createSymlink(nativePath, install(env))
			if mountedPaths := runPreflight(env).Access.MountedPaths; !slices.Contains(mountedPaths, nativePath) {
				t.Errorf("the mounted paths are %q, expected %s among them", mountedPaths, nativePath)
			}
		})
	}
}
