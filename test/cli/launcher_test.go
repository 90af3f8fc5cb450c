//go:build integration

package cli

import (
	"image"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"scope/lasso"
	"scope/launcher"
	"scope/launcher/answer"
	"scope/launcher/codex"
	"scope/launcher/preflight"
	"scope/mask"
	"scope/session/guard"
	"scope/session/services"
	"scope/session/settings"
	"scope/test/testenv"
	"scope/test/testenv/fakeopenai"
)

// newServices returns the real services in this process, with the environment of env.
func newServices(env *testenv.Env) *services.Services {
	env.ApplyToProcess()
	backend := services.New(testenv.Must(settings.Load()), testenv.Bin+"/scope")
	env.T.Cleanup(backend.Close)
	return backend
}

// newRequest returns a request with a small approved image.
func newRequest() launcher.Request {
	img := &mask.Image{NRGBA: testenv.NewPatternImage(image.Pt(40, 30))}
	selection := testenv.Must(mask.Apply(img, lasso.FullCoverage(img.Bounds())))
	approved := guard.Evaluate(guard.Input{Selection: selection, OCREnded: true}).Image
	return launcher.Request{Image: approved, Question: "What?"}
}

func mustSearch(env *testenv.Env, l *launcher.Launcher, request launcher.Request) (result answer.Answer, updates []codex.Progress) {
	env.T.Helper()
	result, err := l.Search(env.T.Context(), request, func(p codex.Progress) { updates = append(updates, p) })
	if err != nil {
		env.T.Fatal(err)
	}
	return result, updates
}

// searchAndFindCodexPIDs runs a search, and returns the PIDs of the Codex processes that exist during it.
func searchAndFindCodexPIDs(env *testenv.Env, l *launcher.Launcher, request launcher.Request) (pids []int) {
	unblock := make(chan struct{})
	env.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Query, s.Hold = "", unblock })
	_, err := l.Search(env.T.Context(), request, func(codex.Progress) {
		if pids == nil {
			pids = testenv.FindProcesses("codex")
			close(unblock)
		}
	})
	testenv.Check(err)
	return pids
}

func waitForCodex(env *testenv.Env) int {
	env.WaitUntil("one Codex", func() bool { return len(testenv.FindProcesses("codex")) == 1 })
	return testenv.FindProcesses("codex")[0]
}

func parseModel(request fakeopenai.Request) string {
	_, rest, _ := strings.Cut(request.Body, `"model":"`)
	model, _, _ := strings.Cut(rest, `"`)
	return model
}

func TestPrestart_ProcessIsUsedBySearch(t *testing.T) {
	env := testenv.New(t)
	l, request := newServices(env).Launcher, newRequest()
	if report := l.Preflight(t.Context()); !report.Ready || len(testenv.FindProcesses("codex", "bwrap")) > 0 {
		t.Errorf("the preflight left a sandbox, or failed: %v", report.Err())
	}
	l.Prestart(t.Context())
	prestartedPID := waitForCodex(env)
	l.Prestart(t.Context())
	l.Preflight(t.Context())
	env.ExpectNoConnection()
	if searchProcess := searchAndFindCodexPIDs(env, l, request); !slices.Equal(searchProcess, []int{prestartedPID}) {
		t.Errorf("the search ran in %v, expected the prestarted process %d", searchProcess, prestartedPID)
	}
}

// With a workspace plan, Codex dials at startup and times out after 20 s.
func TestPrestart_ReplacesProcessBeforeDialTimeout(t *testing.T) {
	env := testenv.New(t)
	env.Keyring.Store(env.UserCodexHome(), env.OpenAI.IssueWorkspaceLogin())
	l, request := newServices(env).Launcher, newRequest()
	l.Prestart(t.Context())
	first := waitForCodex(env)
	env.WaitUntil("the prestarted Codex to be replaced", func() bool {
		if !slices.Contains(testenv.FindProcesses("codex"), first) {
			t.Fatal("the prestarted Codex timed out before it was replaced")
		}
		l.Prestart(t.Context())
		return len(testenv.FindProcesses("bwrap")) > 2 || !slices.Contains(testenv.FindProcesses("codex"), first)
	})
	env.ExpectNoConnection()
	mustSearch(env, l, request)
}

func TestSearch_SchemaReturnsRawReply(t *testing.T) {
	env := testenv.New(t)
	l, request := newServices(env).Launcher, newRequest()
	request.Schema = `{"type":"object","properties":{"canary_lines":{"type":"string"}},"required":["canary_lines"],"additionalProperties":false}`
	mustSearch(env, l, request)
	if body := env.WaitForRequest(1).Body; !strings.Contains(body, "canary_lines") || !strings.Contains(body, "do not search the web") {
		t.Error("the request lacks the schema or its instructions")
	}

	const raw = `{"canary_lines": "**One** 【1†two】 https://example.org/"}`
	env.OpenAI.SetScript(func(s *fakeopenai.Script) {
		s.Commentary, s.Query, s.Answer, s.Stream, s.Latency.Word = "{}", "", raw, true, 20*time.Millisecond
	})
	result, updates := mustSearch(env, l, request)
	if result.Text != raw || len(result.Sources) > 0 {
		t.Errorf("got %+v", result)
	}
	if !slices.ContainsFunc(updates, func(p codex.Progress) bool { return strings.Contains(p.Text, "**One**") && p.Commentary == "" }) {
		t.Errorf("the progress was %+v", updates)
	}
}

func TestSearch_ModelSetting(t *testing.T) {
	for setting, expected := range map[string]struct {
		model     string
		downloads bool
	}{
		"":            {codex.DefaultModel, false},
		"gpt-6.2-sol": {"gpt-6.2-sol", false},
		// Codex matches it to the listed model whose name is its prefix.
		"gpt-6.2-sol-next": {"gpt-6.2-sol-next", true},
	} {
		t.Run(setting, func(t *testing.T) {
			env := testenv.New(t)
			usePrivateCache(env)
			env.WriteConfig("model = " + encodeJSON(setting))
			newSearchCommand(env).ExpectExit(0, scriptedAnswer)
			downloads := slices.Contains(env.OpenAI.Traffic().Paths, fakeopenai.CatalogPath)
			if got := parseModel(env.WaitForRequest(1)); got != expected.model || downloads != expected.downloads {
				t.Errorf("the model is %s, and the catalog was downloaded: %t", got, downloads)
			}
		})
	}
}

func refuseModel(env *testenv.Env, model string) {
	env.OpenAI.SetScript(func(s *fakeopenai.Script) {
		s.OnlyModel, s.Status = model, http.StatusBadRequest
		s.Body = `{"detail":"The '` + model + `' model is not supported when using Codex with a ChatGPT account."}`
	})
}

func TestSearch_RefusedModelFallsBackToLiveDefault(t *testing.T) {
	env := testenv.New(t)
	refuseModel(env, codex.DefaultModel)
	l, request := newServices(env).Launcher, newRequest()
	result, _ := mustSearch(env, l, request)
	if len(result.Notes) != 1 || !strings.Contains(result.Notes[0], "default model") || !slices.Contains(env.OpenAI.Traffic().Paths, fakeopenai.CatalogPath) {
		t.Errorf("the notes are %q, after %q", result.Notes, env.OpenAI.Traffic().Paths)
	}
	mustSearch(env, l, request)
	if requests := env.OpenAI.Traffic().Requests; len(requests) != 3 || parseModel(requests[2]) == codex.DefaultModel {
		t.Errorf("two searches took %d requests, expected one refusal in all", len(requests))
	}
}

func TestSearch_ConfiguredModelHasNoFallback(t *testing.T) {
	env := testenv.New(t)
	usePrivateCache(env)
	env.WriteConfig("model = " + encodeJSON(codex.DefaultModel))
	refuseModel(env, codex.DefaultModel)
	newSearchCommand(env).ExpectExit(1, "does not offer you this model", "Change model")
	if sentCount := len(env.OpenAI.Traffic().Requests); sentCount != 1 {
		t.Errorf("the question was sent %d times", sentCount)
	}
}

func TestSearch_ModelLimitFallsBackUnlessConfigured(t *testing.T) {
	env := testenv.New(t)
	usePrivateCache(env)
	env.OpenAI.SetScript(func(s *fakeopenai.Script) {
		s.OnlyModel, s.Status = codex.DefaultModel, http.StatusTooManyRequests
		s.Body = encodeJSON(fakeopenai.Object{
			"error":   fakeopenai.Object{"type": "usage_limit_reached", "resets_at": time.Now().Add(time.Hour).Unix()},
			"headers": fakeopenai.Object{"x-codex-active-limit": "codex_other", "x-codex-other-limit-name": codex.DefaultModel},
		})
	})
	newSearchCommand(env).ExpectExit(0, scriptedAnswer, "usage limit of Scope's usual model")
	if requests := env.OpenAI.Traffic().Requests; len(requests) != 2 || parseModel(requests[1]) == codex.DefaultModel {
		t.Errorf("got %d requests, expected one for each model", len(requests))
	}

	env.OpenAI.ResetTraffic()
	env.WriteConfig("model = " + encodeJSON(codex.DefaultModel))
	newSearchCommand(env).ExpectExit(1, "usage limit of the model "+codex.DefaultModel+".", "Set model to another", "It resets at")
	if requestCount := len(env.OpenAI.Traffic().Requests); requestCount != 1 {
		t.Errorf("got %d requests, expected 1", requestCount)
	}
}

func TestSearch_ReconnectsAfterTransientError(t *testing.T) {
	for name, fault := range map[string]func(*fakeopenai.Script){
		"two disconnects": func(s *fakeopenai.Script) { s.DropConnection, s.MaxFaultCount = true, 2 },
		"two server errors": func(s *fakeopenai.Script) {
			s.Status, s.Body, s.MaxFaultCount = http.StatusInternalServerError, `{"error":{"code":"server_error"}}`, 2
		},
		"a disconnect over HTTPS": func(s *fakeopenai.Script) {
			s.DropConnection, s.MaxFaultCount, s.NoWebSocket = true, 1, http.StatusUpgradeRequired
		},
	} {
		t.Run(name, func(t *testing.T) {
			env := testenv.New(t)
			env.OpenAI.SetScript(func(s *fakeopenai.Script) {
				s.Stream = true
				fault(s)
			})
			l, request := newServices(env).Launcher, newRequest()
			result, updates := mustSearch(env, l, request)
			hasReconnected := slices.ContainsFunc(updates, func(p codex.Progress) bool { return p.Reconnecting })
			if result.Text != fakeopenai.DefaultScript().Answer || !hasReconnected || updates[len(updates)-1].Reconnecting {
				t.Errorf("got %q, after %+v", result.Text, updates)
			}
			for _, update := range updates {
				if !strings.HasPrefix(result.Text, update.Text) {
					t.Errorf("the streamed text %q is not a prefix of the answer", update.Text)
				}
			}
		})
	}
}

func routeWorkspace(env *testenv.Env, host string) {
	account := fakeopenai.Object{"id": "account-1", "workspace_backend_origin": "https://" + host, "account_routing_override": "us"}
	newReplyFault(fakeopenai.AccountsPath, http.StatusOK, encodeJSON(fakeopenai.Object{"accounts": []fakeopenai.Object{account}}))(env)
}

func TestSearch_RegionalWorkspaceHosts(t *testing.T) {
	env := testenv.New(t)
	routeWorkspace(env, "us.chatgpt.com")
	newSearchCommand(env).ExpectExit(0, scriptedAnswer)
	if !slices.Contains(env.OpenAI.Traffic().Paths, "us."+fakeopenai.SearchPath) {
		t.Errorf("Codex asked for %q", env.OpenAI.Traffic().Paths)
	}
	routeWorkspace(env, "ab.chatgpt.com")
	newSearchCommand(env).ExpectExit(1, "served from ab.chatgpt.com")
	if slices.Contains(env.OpenAI.Traffic().Connections, "ab.chatgpt.com:443") {
		t.Error("a host that is not on the list was reached")
	}
}

func TestSearch_SourcesMatchSearchResults(t *testing.T) {
	const page = "https://example.org/page"
	newOpenPageScript := func(result fakeopenai.Object) func(*fakeopenai.Script) {
		return func(s *fakeopenai.Script) {
			s.Call = fakeopenai.NewWebCall(fakeopenai.Object{"open": []fakeopenai.Object{{"ref_id": page}}})
			s.Results, s.Answer = []fakeopenai.Object{result}, "See "+page
		}
	}
	env := testenv.New(t)
	for name, c := range map[string]struct {
		script              func(*fakeopenai.Script)
		expected, forbidden string
	}{
		"a page that opened":  {newOpenPageScript(fakeopenai.NewSearchResult(0, "Page", page)), "1. Page (example.org)", answer.UnsearchedNote},
		"a page that did not": {newOpenPageScript(fakeopenai.Object{"type": "text_result", "title": "Internal Error"}), answer.UnlistedNote, "Internal Error"},
		"no citation":         {func(s *fakeopenai.Script) { s.Answer = "So." }, answer.UncitedHeading + ":\n  - Gradients", "Sources"},
		"a shortened address": {func(s *fakeopenai.Script) {
			s.Results, s.Answer = []fakeopenai.Object{fakeopenai.NewSearchResult(0, "Page", "https://www.example.org/page?LanguageId=1")}, "See "+page
		}, "(www.example.org)\n    https://www.example.org/page?LanguageId=1", answer.UnlistedNote},
		"an empty search": {func(s *fakeopenai.Script) { s.Results = []fakeopenai.Object{} }, "The web search found nothing.", "(example.org)"},
		"a blocked search": {func(s *fakeopenai.Script) {
			s.Replies = map[string]fakeopenai.Reply{fakeopenai.SearchPath: {Status: http.StatusForbidden, Body: cloudflarePage}}
		}, "The web search was blocked", "(example.org)"},
		"a partial answer": {func(s *fakeopenai.Script) {
			s.Partial, s.Answer = "In \ue200entity\ue202[\"city\",\"Paris\"]\ue201.", "The end."
		}, "In Paris.\n\nThe end.", "city"},
	} {
		env.OpenAI.SetScript(c.script)
		if output := newSearchCommand(env).ExpectExit(0, c.expected); strings.Contains(output, c.forbidden) {
			t.Errorf("%s: %q is in %q", name, c.forbidden, output)
		}
	}
}

func TestSearch_ReportsPolicyThatDisablesWebSearch(t *testing.T) {
	env := testenv.New(t)
	newPolicyFault(http.StatusOK, encodeManagedPolicy("requirements_toml", `allowed_web_search_modes = ["disabled"]`))(env)
	newSearchCommand(env).ExpectExit(0, "turns live web search off", "administrator")
}

func TestPreflight_Live(t *testing.T) {
	env := testenv.New(t)
	unblock := make(chan struct{})
	env.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Stream, s.HoldSearch = true, unblock })
	live := env.Scope("preflight", "--live").Launch()
	word := env.Run("tesseract", env.WriteFile("word.png", string(env.WaitForRequest(1).PNG())), "-", "--psm", "7") // OCR substitutes for the model's vision
	if strings.Contains(env.WaitForRequest(1).Body, word) {
		t.Errorf("the word %s is in the request's text", word)
	}
	env.OpenAI.SetScript(func(s *fakeopenai.Script) {
		s.Stream, s.Answer, s.Latency.Word = true, word+". "+s.Answer, 20*time.Millisecond
	})
	close(unblock)
	live.ExpectExit(0, "the model read "+word, "results after", "1 cited", "first words after")

	env.OpenAI.SetScript(func(s *fakeopenai.Script) { s.Query = "" })
	passed := map[string]bool{}
	for _, check := range decodeJSON[struct{ Live preflight.Report }](env, env.Scope("preflight", "--live", "--json").ExpectExit(1)).Live.Checks {
		passed[check.Name] = check.OK
	}
	expected := map[string]bool{"live answer": true, "live picture": false, "live search": false, "live sources": false, "live stream": false}
	if !maps.Equal(passed, expected) {
		t.Errorf("got %v", passed)
	}
	env.OpenAI.GoOffline()
	env.Scope("preflight", "--live").ExpectExit(1, "your proxy is down")
	env.ExpectNothingLeft()
}
