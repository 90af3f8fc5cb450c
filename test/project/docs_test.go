package project

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

var (
	testDeclaration = regexp.MustCompile(`(?m)^func ((?:Test|Fuzz)\w+)\(`)
	testCitation    = regexp.MustCompile("`((?:Test|Fuzz)[A-Z]\\w*)`")
)

func findSubmatches(t *testing.T, pattern *regexp.Regexp, file string) (names []string) {
	content, err := os.ReadFile(path.Join(repositoryRoot, file))
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range pattern.FindAllSubmatch(content, -1) {
		names = append(names, string(match[1]))
	}
	return names
}

func TestDocs_CitedTestsExist(t *testing.T) {
	isDeclared := map[string]bool{}
	for _, file := range listGoFiles(t) {
		if strings.HasSuffix(file, "_test.go") {
			for _, name := range findSubmatches(t, testDeclaration, file) {
				isDeclared[name] = true
			}
		}
	}
	if len(findSubmatches(t, testCitation, "SECURITY.md")) == 0 {
		t.Error("SECURITY.md cites no test")
	}
	manual, _ := fs.Glob(os.DirFS(repositoryRoot), "docs/*.md")
	for _, page := range append(manual, "SECURITY.md", "CONTRIBUTING.md") {
		for _, name := range findSubmatches(t, testCitation, page) {
			if !isDeclared[name] {
				t.Errorf("%s cites %s, which does not exist", page, name)
			}
		}
	}
}
