//go:build integration

package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"scope/lasso"
	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

const lassoPoints = "20.5,30 380,10 300,290.25 150,120 -40,250"

func TestSearch_SendsOnlySelectedPixels(t *testing.T) {
	env := testenv.New(t)
	source := testenv.NewPatternImage(image.Pt(400, 300))
	file := env.SavePNG("image.png", source)
	env.Scope("search", file, "--lasso", lassoPoints).ExpectExit(0, scriptedAnswer, "Gradients (example.org)")
	env.ExpectMasked(env.WaitForRequest(1).Image(), source, testenv.Must(lasso.Parse(lassoPoints))[0].Path)

	env.Scope("mask", file, "--lasso", lassoPoints, "-o", "masked.png").ExpectExit(0)
	if readFile(env.Path("masked.png")) != string(env.WaitForRequest(1).PNG()) {
		t.Error("scope mask wrote other bytes than the search sent")
	}
	env.ExpectNothingLeft()
}

func TestSearch_SendsNoPrivateData(t *testing.T) {
	env := testenv.New(t)
	env.WriteFile(".codex/AGENTS.md", canaryWord)
	env.WriteFile(".codex/config.toml", "developer_instructions = "+encodeJSON(canaryWord))
	env.WriteFile("AGENTS.md", canaryWord)
	newSearchCommand(env, "-q", "Which colors?").ExpectExit(0, scriptedAnswer)

	traffic := env.OpenAI.Traffic()
	body := env.WaitForRequest(1).Body
	if len(body) > 23_000 || !strings.Contains(body, "Which colors?") || !strings.Contains(body, "untrusted data") {
		t.Errorf("the request has %d bytes, expected at most 23,000 with the question and Scope's instructions", len(body))
	}
	if !strings.Contains(body, time.Now().UTC().Format("January 2006")) {
		t.Error("the request lacks the date")
	}
	if len(traffic.Searches) != 1 || !strings.Contains(traffic.Searches[0], `"external_web_access":true`) {
		t.Errorf("the search is not live: %q", traffic.Searches)
	}
	if got, expected := parseOfferedTools(body), []string{"exec", "run", "wait"}; !slices.Equal(got, expected) {
		t.Errorf("the model was offered %q, expected %q", got, expected)
	}
	sentText := strings.Join(slices.Concat([]string{body}, traffic.Searches, traffic.ToolOutputs, traffic.Headers), "\n")
	for _, privateText := range []string{"tester", env.Dir, "tiny.png", canaryWord, "declare const tools"} {
		if strings.Contains(sentText, privateText) {
			t.Errorf("%q was sent", privateText)
		}
	}
	allowedPaths := []string{"codex/responses", "codex/alpha/search", "wham/accounts/check", "wham/settings/user"}
	for _, path := range traffic.Paths {
		if !slices.Contains(allowedPaths, strings.TrimPrefix(path, "chatgpt.com/backend-api/")) {
			t.Errorf("Codex asked for %s", path)
		}
	}
	if hosts := slices.Compact(traffic.Connections); !slices.Equal(hosts, []string{"chatgpt.com:443"}) {
		t.Errorf("Codex connected to %q", hosts)
	}
}

// parseOfferedTools returns the tool names in a request body, independently of package audit.
func parseOfferedTools(body string) (names []string) {
	type node struct {
		Name         string
		Tools, Input []node
	}
	var walk func(nodes []node)
	walk = func(nodes []node) {
		for _, n := range nodes {
			if len(n.Tools) == 0 && n.Name != "" {
				names = append(names, n.Name)
			}
			walk(slices.Concat(n.Tools, n.Input))
		}
	}
	for messages := json.NewDecoder(strings.NewReader(body)); messages.More(); {
		var message node
		testenv.Check(messages.Decode(&message))
		walk([]node{message})
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func TestSearch_RunsCodexWithBaseFlags(t *testing.T) {
	env := testenv.New(t)
	env.OpenAI.BlockAnswers()
	newSearchCommand(env, "-q", canaryWord).Launch()
	env.WaitForBlockedAnswer(1)
	command := strings.ReplaceAll(readFile(fmt.Sprintf("/proc/%d/cmdline", testenv.FindProcesses("codex")[0])), "\x00", " ")
	for _, flag := range []string{
		"--web-search=live", "-c features.shell_tool=false", "-c features.view_image=false", `-c cli_auth_credentials_store="keyring"`,
		"--ephemeral", "--sandbox read-only", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check", "-i /in/selection.png -- -",
	} {
		if !strings.Contains(command, " "+flag+" ") || strings.Contains(command, canaryWord) {
			t.Errorf("%q lacks %s, or contains the question", command, flag)
		}
	}
}

func TestSearch_ArgumentOrderAndStdin(t *testing.T) {
	env := testenv.New(t)
	file := saveTinyImage(env)
	flags := []string{"--json", "--lasso", "0,0 30,0 0,20", "-q", "--what now?"}
	for i, args := range [][]string{append([]string{file}, flags...), append(slices.Clone(flags), file), append([]string{"-"}, flags...)} {
		command := env.Scope(append([]string{"search"}, args...)...)
		command.Stdin = strings.NewReader(readFile(file))
		got := decodeJSON[searchOutput](env, command.ExpectExit(0))
		if !got.Searched || got.Answer != fakeopenai.DefaultScript().Answer || len(got.Sources) != 1 ||
			got.Sources[0].Title != "Gradients" || got.Sources[0].URL != "https://example.org/gradients" {
			t.Errorf("%q gave %+v", args, got)
		}
		if strings.Contains(command.Err.String(), fakeopenai.DefaultScript().Query) {
			t.Errorf("%q showed progress with no terminal", args)
		}
		if request := env.WaitForRequest(i + 1); !bytes.Equal(request.PNG(), env.WaitForRequest(1).PNG()) || !strings.Contains(request.Body, "--what now?") {
			t.Errorf("%q sent another image or question", args)
		}
	}
}

func TestSearch_BadInputSendsAndWritesNothing(t *testing.T) {
	env := testenv.New(t)
	validImage := saveTinyImage(env)
	for reason, args := range map[string][]string{
		"empty":        {validImage, "--lasso", ""},
		"point 2":      {validImage, "--lasso", "0,0 ten,0 0,10"},
		"3 points":     {validImage, "--lasso", "0,0 10,10"},
		"no pixel":     {validImage, "--lasso", "0,0 10,0 20,0"},
		"outside":      {validImage, "--lasso", "100,100 200,100 100,200"},
		"not within":   {validImage, "--lasso", "0,0 NaN,0 0,Inf"},
		"no such file": {"missing.png"},
		"directory":    {env.Home},
		"PNG":          {env.WriteFile("text.png", "not an image")},
		"damaged":      {env.WriteFile("cut.png", readFile(validImage)[:len(readFile(validImage))-30])},
		"unknown flag": {validImage, "--bogus"},
		"1 arg":        {validImage, validImage},
	} {
		env.Scope(append([]string{"search"}, args...)...).ExpectExit(2, reason)
		env.Scope(append([]string{"mask", "-o", "Pictures/out.png"}, args...)...).ExpectExit(2, reason)
		env.ExpectNothingLeft()
	}
	newSearchCommand(env, "-q", strings.Repeat("?", 16<<10+1)).ExpectExit(2, "16 KiB")
	newSearchCommand(env, "-q", "\xff").ExpectExit(2, "UTF-8")
	env.ExpectNoConnection()
}

func TestSearch_SearchedIsFalseWithoutWebSearch(t *testing.T) {
	env := testenv.New(t)
	for name, change := range map[string]func(*fakeopenai.Script){
		"none":   func(s *fakeopenai.Script) { s.Query = "" },
		"failed": func(s *fakeopenai.Script) { s.Results = nil },
	} {
		env.OpenAI.SetScript(change)
		if decodeJSON[searchOutput](env, newSearchCommand(env, "--json").ExpectExit(0, `"searched":false`)).Searched {
			t.Errorf("search %s: searched is true", name)
		}
		newSearchCommand(env).ExpectExit(0, "No web search is behind this answer.")
	}
}

func TestSearch_SanitizesHostileAnswer(t *testing.T) {
	env := testenv.New(t)
	const controlSequences = "\x1b]52;c;aGk=\x07\x1b[2J\u009b31m\r\b\u202eexe.gnp\u2066\U000e0041"
	env.OpenAI.SetScript(func(s *fakeopenai.Script) {
		s.Results = []fakeopenai.Object{fakeopenai.NewSearchResult(0, "Title"+controlSequences+"\nline", "https://example.org/a"), fakeopenai.NewSearchResult(1, "Local", "file:///notes.txt")}
		s.Answer = controlSequences + " $(touch Pictures/made) [a](javascript:alert(1)) [b](file:///notes.txt) [c](https://example.org@example.net/) " +
			"[d](https://example.org/a) \ue200cite\ue202turn0search1\ue201\n\n" + strings.Repeat("> - [*a](", 1<<20/9)
	})
	got := decodeJSON[searchOutput](env, newSearchCommand(env, "--json").ExpectExit(0))
	if len(got.Sources) != 1 || got.Sources[0].URL != "https://example.org/a" {
		t.Errorf("the sources are %q", got.Sources)
	}
	for _, text := range []string{got.Answer + got.Sources[0].Title, newSearchCommand(env).ExpectExit(0)} {
		if i := strings.IndexFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }); i >= 0 || len(text) > 70<<10 {
			t.Errorf("%d bytes were printed, with an unprintable one at %d", len(text), i)
		}
	}
	env.ExpectNothingLeft()
}

func TestSearch_StoresNoHistory(t *testing.T) {
	env := testenv.New(t)
	cachePath := usePrivateCache(env)
	command := env.Scope("search", saveTinyImage(env), "-q", canaryWord)
	listFiles := func() []string { return strings.Split(env.Run("find", env.Dir, "-type", "f"), "\n") }
	before := listFiles()
	command.ExpectExit(0, scriptedAnswer)
	added := slices.DeleteFunc(listFiles(), func(path string) bool { return slices.Contains(before, path) })
	slices.Sort(added)
	if !slices.Equal(added, []string{cachePath, filepath.Join(filepath.Dir(cachePath), "catalogue.json")}) || strings.Contains(readFile(cachePath), canaryWord) {
		t.Errorf("the search left %q, expected only the audit result and Codex's model catalog", added)
	}
}

func TestSearch_AppliesAndValidatesSettings(t *testing.T) {
	env := testenv.New(t)
	usePrivateCache(env)
	env.WriteConfig("\ufeff# From another system\r\nlanguage = \"Swiss German\"\r\nreasoning_effort = \"high\"\r\n")
	newSearchCommand(env).ExpectExit(0, scriptedAnswer)
	if body := env.WaitForRequest(1).Body; !strings.Contains(body, "Swiss German") || !strings.Contains(body, `"effort":"high"`) {
		t.Error("the request lacks the language or the effort")
	}
	env.OpenAI.ResetTraffic()
	env.WriteConfig("\ufefftimeout = 30\r\n\r\nsandbox = false\r\n")
	newSearchCommand(env).ExpectExit(2, "config.toml: line 3", `no setting "sandbox"`)
	env.ExpectNoConnection()
}
