package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"scope/session/settings"
)

const manPagePath = "packaging/share/man/man1/scope.1"

func readRepoFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("../..", name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(content), `\-`, "-")
}

func readManSection(t *testing.T, title string) string {
	t.Helper()
	_, rest, _ := strings.Cut(readRepoFile(t, manPagePath), ".SH "+title+"\n")
	section, _, _ := strings.Cut(rest, ".SH ")
	return section
}

// findCaptures returns the first group of each match.
func findCaptures(pattern, text string) (captures []string) {
	for _, match := range regexp.MustCompile("(?m)"+pattern).FindAllStringSubmatch(text, -1) {
		captures = append(captures, match[1])
	}
	return captures
}

func expectSameSet(t *testing.T, document string, documented, implemented []string) {
	t.Helper()
	for _, name := range implemented {
		if !slices.Contains(documented, name) {
			t.Errorf("%s lacks %q", document, name)
		}
	}
	for _, name := range documented {
		if !slices.Contains(implemented, name) {
			t.Errorf("%s has %q, and the code does not", document, name)
		}
	}
}

// listCommands returns the root and then its subcommands, including those that cobra adds at run time.
func listCommands() []*cobra.Command {
	root := newRootCommand()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	return append([]*cobra.Command{root}, root.Commands()...)
}

func TestEveryCommandIsDocumented(t *testing.T) {
	var names []string
	for _, command := range listCommands()[1:] {
		names = append(names, command.Name())
	}
	expectSameSet(t, "command-line.md", findCaptures("^\\| `scope (\\w+)", readRepoFile(t, "docs/command-line.md")), names)
	expectSameSet(t, "the man page's synopsis", findCaptures(`^\\fBscope (\w+)`, readManSection(t, "SYNOPSIS")), names)
	expectSameSet(t, "the man page", findCaptures(`^\.B (\w+)`, readManSection(t, "COMMANDS")), names)
}

func TestEveryFlagIsDocumentedWithItsCommands(t *testing.T) {
	const flagPattern = `--([a-z-]+)`
	page, all := readRepoFile(t, "docs/command-line.md"), []string{"help"}
	for _, command := range listCommands() {
		var flags []string
		command.Flags().VisitAll(func(flag *pflag.Flag) { flags = append(flags, flag.Name) })
		all = append(all, flags...)

		name := command.Name()
		if !command.HasParent() {
			name = "the overlay"
		}
		expectSameSet(t, "command-line.md, for "+name+",", findCaptures("^\\| `"+flagPattern+`[^|]*\|[^|]*\b`+name+`\b`, page), flags)
		synopsis := findCaptures(`^\\fB`+command.CommandPath()+`\\fR(.*)`, readManSection(t, "SYNOPSIS"))
		expectSameSet(t, "the man page, for "+name+",", findCaptures(flagPattern, strings.Join(synopsis, "")), flags)
	}
	expectSameSet(t, "the man page", findCaptures(flagPattern, readManSection(t, "OPTIONS")), all)
}

func TestCommandsInTheManualParse(t *testing.T) {
	pages, _ := fs.Glob(os.DirFS("../.."), "docs/*.md")
	for _, page := range append(pages, "README.md", "SECURITY.md") {
		for _, example := range findCaptures("(?:^|`)scope ([^`#\n]+)", readRepoFile(t, page)) {
			command, args, err := listCommands()[0].Find(strings.Fields(example))
			if err == nil {
				err = command.ParseFlags(args)
			}
			if err != nil || (!command.HasParent() && command.Flags().NArg() > 0) {
				t.Errorf("%s: `scope %s` is not a command: %v", page, example, err)
			}
		}
	}
}

func TestEverySettingIsDocumented(t *testing.T) {
	var keys []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[settings.Settings]()) {
		if key := field.Tag.Get("toml"); key != "" {
			keys = append(keys, key)
		}
	}
	expectSameSet(t, "settings.md", findCaptures("^\\| `(\\w+)`", readRepoFile(t, "docs/settings.md")), keys)
	expectSameSet(t, "the man page", findCaptures(`^\.B (\w+)`, readManSection(t, "SETTINGS")), keys)
}

func TestExampleSettingsLoad(t *testing.T) {
	t.Cleanup(xdg.Reload)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	xdg.Reload()
	path, err := xdg.ConfigFile("scope/config.toml")
	if err == nil {
		err = os.WriteFile(path, []byte(findCaptures("(?s)```toml\n(.*?)```", readRepoFile(t, "docs/settings.md"))[0]), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	if loaded, err := settings.Load(); err != nil || loaded.Presets[len(loaded.Presets)-1].Name != "Price" {
		t.Errorf("loaded %+v, %v", loaded, err)
	}
}

var userErrorSources = regexp.MustCompile(`^((launcher|session|ui)/.*|cmd/scope/guard)\.go$`)

func TestTroubleshootingListsEveryProblem(t *testing.T) {
	var nodes []ast.Node
	var names []string
	_ = fs.WalkDir(os.DirFS("../.."), ".", func(name string, _ fs.DirEntry, _ error) error {
		if userErrorSources.MatchString(name) && !strings.HasSuffix(name, "_test.go") {
			names = append(names, name)
		}
		return nil
	})
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), "", readRepoFile(t, name), 0)
		if err != nil {
			t.Fatal(err)
		}
		nodes = slices.AppendSeq(nodes, ast.Preorder(file))
	}
	var causes, listed []string
	for _, node := range nodes {
		if field, ok := node.(*ast.KeyValueExpr); ok && isNamed(field.Key, "Cause") {
			causes = append(causes, normalizeMessage(joinStringLiterals(field.Value)))
		}
		if assignment, ok := node.(*ast.AssignStmt); ok && isNamed(assignment.Lhs[0], "cause") {
			causes = append(causes, normalizeMessage(joinStringLiterals(assignment)))
		}
	}
	for _, message := range findCaptures(`^\| ([^|]+) \|`, readRepoFile(t, "docs/troubleshooting.md")) {
		if message != "Message" {
			listed = append(listed, normalizeMessage(message))
		}
	}
	expectSameSet(t, "troubleshooting.md", listed, slices.DeleteFunc(causes, func(cause string) bool { return cause == "" }))
}

func isNamed(node ast.Node, name string) bool {
	identifier, ok := node.(*ast.Ident)
	return ok && identifier.Name == name
}

func joinStringLiterals(root ast.Node) (text string) {
	for node := range ast.Preorder(root) {
		if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			value, _ := strconv.Unquote(literal.Value)
			text += " " + value
		}
	}
	return text
}

// normalizeMessage drops punctuation, and the parts of a message that vary.
func normalizeMessage(message string) string {
	return strings.Join(findCaptures(`(\w+)`, regexp.MustCompile(`%[.\d]*\w`).ReplaceAllString(message, "")), " ")
}
