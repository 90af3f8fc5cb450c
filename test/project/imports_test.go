// Package project tests the repository itself: its import rules, and the tests that its docs cite.
package project

import (
	"go/build"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const (
	repositoryRoot = "../.."
	gtkPackages    = "github.com/gotk3/gotk3/..."
)

// listGoFiles returns the paths of all Go files, relative to repositoryRoot.
func listGoFiles(t *testing.T) (paths []string) {
	err := fs.WalkDir(os.DirFS(repositoryRoot), ".", func(name string, entry fs.DirEntry, err error) error {
		if (name == "build" || name == ".git") && entry.IsDir() {
			return fs.SkipDir
		}
		if strings.HasSuffix(name, ".go") {
			paths = append(paths, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

// An importGraph maps each package of the module to what its non-test files
// import. Packages of the module are named by their directory.
type importGraph map[string][]string

func loadImportGraph(t *testing.T) importGraph {
	buildContext := build.Default
	buildContext.CgoEnabled = true
	buildContext.BuildTags = []string{"integration"}
	graph := importGraph{}
	for _, file := range listGoFiles(t) {
		directory := path.Dir(file)
		if _, isLoaded := graph[directory]; isLoaded {
			continue
		}
		loaded, err := buildContext.ImportDir(path.Join(repositoryRoot, directory), 0)
		if err != nil {
			t.Fatal(err)
		}
		graph[directory] = nil
		for _, imported := range loaded.Imports {
			graph[directory] = append(graph[directory], strings.TrimPrefix(imported, "scope/"))
		}
	}
	return graph
}

// findPath returns a chain of imports from a package to one that matches the pattern target, or nil.
func (g importGraph) findPath(from, target string, visited map[string]bool) []string {
	if matchesPattern(from, target) {
		return []string{from}
	}
	visited[from] = true
	for _, imported := range g[from] {
		if visited[imported] {
			continue
		}
		if chain := g.findPath(imported, target, visited); chain != nil {
			return append([]string{from}, chain...)
		}
	}
	return nil
}

// matchesPattern takes a pattern as the go command does: a package, or "parent/...".
func matchesPattern(name, pattern string) bool {
	parent, isTree := strings.CutSuffix(pattern, "/...")
	return name == parent || (isTree && strings.HasPrefix(name, parent+"/"))
}

func TestImports_OnlyAllowedPackages(t *testing.T) {
	graph := loadImportGraph(t)
	for name, expected := range map[string][]string{"lasso": nil, "mask": {"lasso"}, "session/ocr/text": nil, "launcher/sanitize": nil} {
		imports, exists := graph[name]
		internal := slices.DeleteFunc(slices.Clone(imports), func(imported string) bool {
			_, isInternal := graph[imported]
			return !isInternal
		})
		if !exists || !slices.Equal(internal, expected) {
			t.Errorf("%s (exists: %v) imports %q from this module, expected %q", name, exists, internal, expected)
		}
	}
}

func TestImports_NoForbiddenDependency(t *testing.T) {
	graph := loadImportGraph(t)
	for target, names := range map[string][]string{
		"bwrap": {
			"mask", "session/secrets", "session/guard", "session/entities", "session/hittest", "session/translation",
			"session/ocr/detect", "session/ocr/layout", "launcher/usererror", "ui/capture",
		},
		"os/exec":      {"mask", "session/secrets", "session/guard"},
		"launcher/...": {"bwrap"},
		"ui/...":       {"session", "launcher"},
		"test/...":     {"cmd/scope", "cmd/scope-overlay"},
		gtkPackages:    {"cmd/scope", "ui/overlay/controller", "ui/viewmodel"},
	} {
		for _, name := range names {
			if _, exists := graph[name]; !exists {
				t.Errorf("there is no package %s", name)
			}
			if chain := graph.findPath(name, target, map[string]bool{}); chain != nil {
				t.Errorf("%s must not depend on %s: %s", name, target, strings.Join(chain, " -> "))
			}
		}
	}
}

func TestImports_OnlyUIImportsGTK(t *testing.T) {
	graph := loadImportGraph(t)
	for _, name := range slices.Sorted(maps.Keys(graph)) {
		if !matchesPattern(name, "ui/...") && slices.ContainsFunc(graph[name], func(imported string) bool { return matchesPattern(imported, gtkPackages) }) {
			t.Errorf("%s imports GTK", name)
		}
	}
}
