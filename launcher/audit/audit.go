// Package audit determines which tools a Codex binary would offer in a search.
//
// Flags alone are not enough, because new releases enable new tools by default. The audit runs
// the binary in the search sandbox, with fake credentials and a mock server, and reads the
// request that it sends. A mock model then calls each offered tool, and the resulting events
// go through the same parser as in a search. The audit also checks whether the answer streams,
// and that a token refresh works. No packet leaves the machine.
//
// A search uses the model catalog that the audit used. The service can still change the tools,
// through a workspace policy or for a model that needs the live catalog, so a search also
// checks each event for unreviewed tools.
package audit

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"scope/bwrap"
	"scope/launcher/codex"
	"scope/launcher/keyring"
	"scope/launcher/keyring/broker"
	"scope/launcher/mockapi"
)

// A Target identifies the binary and the settings to audit.
type Target struct {
	// BinaryID is any string that changes whenever the binary does.
	BinaryID string
	// Model and Effort are the user's settings.
	Model, Effort string
	// LiveCatalog makes Codex fetch the model catalog, and the default model, from the service.
	LiveCatalog bool
}

// A Result holds the command line that a binary accepts, and its behavior with that command line.
type Result struct {
	Version string
	Tools   []string
	// EventError is why [codex.Turn.ReadEvents] rejected the events, or empty if it accepted them.
	EventError string
	// Streams is set if Codex logs an answer as it arrives.
	Streams bool
	Command codex.Command
	// Catalog is the content of the catalog file, if Command.UseLocalCatalog is set.
	Catalog []byte `json:"-"`
}

// ListUnreviewedTools returns the offered tools that a search does not allow. If there are
// any, the binary must not be used.
func (v Result) ListUnreviewedTools() []string {
	return slices.DeleteFunc(slices.Clone(v.Tools), codex.IsReviewedTool)
}

// CanSearch reports whether Codex offered a web search tool.
func (v Result) CanSearch() bool {
	return slices.Contains(v.Tools, codex.SearchTool) || slices.Contains(v.Tools, codex.HostedSearchTool)
}

// The errors for a Codex that started but did not complete the audit. See also [StartupError].
var (
	ErrNoRequest = errors.New("no request from Codex")
	ErrNoRefresh = errors.New("no refresh by Codex")
)

// A StartupError is the untrusted error output of a Codex that exited without sending a request.
type StartupError string

func (e StartupError) Error() string { return string(e) }

// A Network replaces the real network, and connects every address to a mock server.
type Network struct {
	Dial bwrap.Dialer
	// CA is the PEM certificate to trust instead of the user's certificates.
	CA []byte
}

// A Probe holds the parameters of one search against the mock server.
type Probe struct {
	Network
	Login   broker.Secret
	Command codex.Command
	Catalog []byte
	Log     io.Writer
}

// A Codex runs the binary with the same sandbox policies as a real search or refresh.
type Codex interface {
	// Catalog returns the standard output of Codex for [codex.GetCatalogArgs].
	Catalog(context.Context) ([]byte, error)
	// Search returns the standard output after Codex has exited, with any exit status.
	Search(context.Context, Probe) ([]byte, error)
	// Refresh is a [keyring.Refresher] that uses the given network.
	Refresh(context.Context, Network, broker.Secret) error
}

// Run audits binary. Any error that this package does not declare comes from the sandbox.
func Run(ctx context.Context, target Target, binary Codex) (Result, error) {
	refreshCtx, stop := context.WithCancel(ctx)
	defer stop()
	refreshDone := make(chan error, 1)
	go func() { refreshDone <- probeRefresh(refreshCtx, binary) }()
	result, err := probeCompatibleSearch(ctx, target, binary)
	if err != nil {
		stop()
	}
	refreshErr := <-refreshDone
	switch {
	case err != nil:
		return Result{}, err
	case refreshErr != nil && ctx.Err() != nil:
		return Result{}, ErrNoRequest
	case refreshErr != nil:
		return Result{}, ErrNoRefresh
	}
	return result, nil
}

// probeCompatibleSearch repeats probeSearch, removing each flag or optional setting that Codex
// rejects, until Codex starts or nothing more can be removed.
func probeCompatibleSearch(ctx context.Context, target Target, binary Codex) (Result, error) {
	command := codex.Command{Model: target.Model, Effort: target.Effort}
	var catalog []byte
	if !target.LiveCatalog {
		bundled, err := binary.Catalog(ctx)
		if err != nil {
			return Result{}, err
		}
		command.Model, command.UseLocalCatalog = codex.SelectModel(bundled, target.Model)
		if command.UseLocalCatalog {
			catalog = bundled
		}
	}
	for {
		result, err := probeSearch(ctx, binary, command, catalog)
		startupErr, _ := errors.AsType[StartupError](err)
		if !command.RemoveRejected(string(startupErr)) {
			return result, err
		}
	}
}

// probeSearch runs command once against a mock model.
func probeSearch(ctx context.Context, binary Codex, command codex.Command, catalog []byte) (Result, error) {
	var model mockModel
	server, err := mockapi.Start(model.newHandler(), codex.ModelHost)
	if err != nil {
		return Result{}, err
	}
	defer server.Close()

	isStreaming := false
	turn := codex.NewTurn(false, func(p codex.Progress) { isStreaming = p.Streaming })
	var log codex.Log
	log.Attach(turn)
	events, err := binary.Search(ctx, Probe{Network{server.Dial, server.CA}, newFakeCredentials().NewSearchSecret(), command, catalog, &log})
	if err != nil {
		return Result{}, err
	}
	result, wasRequested := model.getResult()
	if !wasRequested {
		return Result{}, StartupError(log.StartupError())
	}
	result.Command, result.Catalog, result.Streams = command, catalog, isStreaming
	_, err = turn.ReadEvents(bytes.NewReader(events), func(codex.TurnError) error { return nil })
	if itemType, isRejected := errors.AsType[codex.ToolError](err); isRejected {
		result.EventError = "an item of type " + string(itemType)
	} else if err != nil {
		result.EventError = err.Error()
	}
	return result, nil
}

// probeRefresh checks that binary can refresh fake credentials against a mock login server.
func probeRefresh(ctx context.Context, binary Codex) error {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /oauth/token", func(w http.ResponseWriter, _ *http.Request) {
		var refreshed struct{ Tokens json.RawMessage }
		_ = json.Unmarshal(keyring.NewFakeCredentials("audit", "successor", time.Now().Add(2*time.Hour)), &refreshed) // NewFakeCredentials returns valid JSON
		_, _ = w.Write(refreshed.Tokens)
	})
	server, err := mockapi.Start(mux, codex.LoginHost)
	if err != nil {
		return err
	}
	defer server.Close()
	_, err = keyring.Refresh(ctx, newFakeCredentials(), func(ctx context.Context, secret broker.Secret) error {
		return binary.Refresh(ctx, Network{server.Dial, server.CA}, secret)
	})
	return err
}

func newFakeCredentials() keyring.Credentials {
	credentials, _ := keyring.ParseCredentials(keyring.NewFakeCredentials("audit", "audit", time.Now().Add(time.Hour))) // NewFakeCredentials always parses
	return credentials
}

// parseVersion returns the version in a User-Agent such as "codex_exec/0.177.4 (Linux; x86_64)".
func parseVersion(userAgent string) string {
	_, rest, _ := strings.Cut(userAgent, "/")
	version, _, _ := strings.Cut(rest, " ")
	return version
}
