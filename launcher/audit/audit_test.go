package audit

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/adrg/xdg"

	"scope/launcher/codex"
	"scope/launcher/keyring/broker"
	"scope/launcher/mockapi"
)

// A fakeCodex simulates one Codex release.
type fakeCodex struct {
	catalog, unknownField     string
	logsEvents, cannotRefresh bool
	searchCount               int
}

const catalogWithDefault = `{"models":[{"slug":"large"},{"slug":"` + codex.DefaultModel + `"}]}`

func (f *fakeCodex) Catalog(context.Context) ([]byte, error) { return []byte(f.catalog), nil }

func postJSON(network Network, address, body string) ([]byte, error) {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(network.CA)
	client := http.Client{Transport: &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots},
		DialContext:     func(ctx context.Context, _, address string) (net.Conn, error) { return network.Dial(ctx, address) },
	}}
	response, err := client.Post("https://"+address, "application/json", strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

func (f *fakeCodex) Search(_ context.Context, probe Probe) ([]byte, error) {
	f.searchCount++
	if f.unknownField != "" && strings.Contains(strings.Join(probe.Command.BuildArgs(), " "), f.unknownField) {
		fmt.Fprintf(probe.Log, "Error: unknown configuration field `%s`\n", f.unknownField)
		return nil, nil
	}
	events, err := postJSON(probe.Network, codex.ModelHost+mockapi.ResponsesPath, `{"tools":[{"type":"web_search"}]}`)
	if f.logsEvents {
		_, _ = probe.Log.Write(bytes.ReplaceAll(events, []byte("data: "), []byte("2027 TRACE sse: SSE event: ")))
	}
	return []byte(`{"type":"item.completed","item":{"type":"agent_message","text":"audit"}}` + "\n" + `{"type":"turn.completed"}`), err
}

func (f *fakeCodex) Refresh(ctx context.Context, network Network, secret broker.Secret) error {
	if f.cannotRefresh {
		return codex.ErrNotRefreshed
	}
	tokens, err := postJSON(network, codex.LoginHost+"/oauth/token", "")
	if err != nil {
		return err
	}
	return secret.Write(ctx, fmt.Appendf(nil, `{"tokens":%s}`, tokens))
}

func TestRun_SelectsModelAndCatalog(t *testing.T) {
	for name, c := range map[string]struct {
		catalog         string
		target          Target
		model           string
		useLocalCatalog bool
	}{
		"the default model": {catalogWithDefault, Target{}, codex.DefaultModel, true},
		"an older release":  {`{"models":[{"slug":"old"}]}`, Target{}, "", true},
		"a listed model":    {catalogWithDefault, Target{Model: "large"}, "large", true},
		"an unlisted model": {catalogWithDefault, Target{Model: "next"}, "next", false},
		"no catalog":        {"", Target{}, "", false},
		"the live catalog":  {catalogWithDefault, Target{LiveCatalog: true}, "", false},
	} {
		result, err := Run(t.Context(), c.target, &fakeCodex{catalog: c.catalog})
		if err != nil || result.Command.Model != c.model || result.Command.UseLocalCatalog != c.useLocalCatalog || (string(result.Catalog) == c.catalog && c.catalog != "") != c.useLocalCatalog {
			t.Errorf("%s: got %+v and %v", name, result, err)
		}
	}
}

func TestRun_DetectsCapabilities(t *testing.T) {
	for _, logsEvents := range []bool{false, true} {
		result, err := Run(t.Context(), Target{}, &fakeCodex{logsEvents: logsEvents, unknownField: "skills"})
		if err != nil || result.Streams != logsEvents || !result.CanSearch() || len(result.Command.OmittedSettings) != 2 {
			t.Errorf("with logs %t: got %+v and %v", logsEvents, result, err)
		}
	}
	if _, err := Run(t.Context(), Target{}, &fakeCodex{cannotRefresh: true}); !errors.Is(err, ErrNoRefresh) {
		t.Errorf("without a refresh: %v", err)
	}
	_, err := Run(t.Context(), Target{}, &fakeCodex{unknownField: "features.shell_tool"})
	if _, isStartupErr := errors.AsType[StartupError](err); !isStartupErr {
		t.Errorf("without a base setting: %v", err)
	}
}

func TestRunCached_InvalidatesOnTargetOrCatalogChange(t *testing.T) {
	t.Cleanup(xdg.Reload)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	xdg.Reload()
	binary := &fakeCodex{catalog: catalogWithDefault}
	expectAuditCount := func(target Target, expectedCount int) {
		t.Helper()
		result, err := RunCached(t.Context(), target, binary)
		if err != nil || binary.searchCount != expectedCount || (string(result.Catalog) == catalogWithDefault) == target.LiveCatalog {
			t.Errorf("got %s and %v, after %d audits; expected %d", result.Catalog, err, binary.searchCount, expectedCount)
		}
	}
	expectAuditCount(Target{}, 1)
	expectAuditCount(Target{LiveCatalog: true}, 2)
	expectAuditCount(Target{}, 2)
	if err := os.WriteFile(filepath.Join(xdg.CacheHome, "scope", catalogName), []byte(`{"models":[]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	expectAuditCount(Target{}, 3)
	expectAuditCount(Target{BinaryID: "another"}, 4)
}

func TestParseTools_FindsNestedTools(t *testing.T) {
	result := Result{Tools: listToolNames(parseTools([]byte(`{"tools":[{"type":"web_search"}],"input":[{"tools":[
		{"type":"namespace","name":"web","tools":[{"name":"run"}]},
		{"type":"namespace","name":"functions","tools":[{"name":"exec","description":"declare const tools: { apply_patch(input)"},{"name":"novel"}]}]}]}`)))}
	if !slices.Equal(result.ListUnreviewedTools(), []string{"exec/apply_patch", "novel"}) || len(result.Tools) != 5 {
		t.Errorf("got %q", result.Tools)
	}
	if len((Result{Tools: listToolNames(parseTools([]byte("not JSON")))}).ListUnreviewedTools()) == 0 {
		t.Error("an unparsable request has no unreviewed tool")
	}
}
