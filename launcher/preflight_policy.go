package launcher

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"time"

	"scope/bwrap"
	"scope/launcher/audit"
	"scope/launcher/codex"
	"scope/launcher/egress"
	"scope/launcher/fileid"
	"scope/launcher/keyring"
	"scope/launcher/keyring/broker"
	"scope/launcher/preflight"
	"scope/launcher/workspace"
)

// preflightPolicy implements [preflight.SandboxPolicy] with the policies in policy.go.
type preflightPolicy struct{}

func (preflightPolicy) AllowedHosts() []string { return searchHosts }

func (preflightPolicy) NewAuditRunner(config preflight.Config) audit.Codex {
	return auditRunner{config}
}

func (preflightPolicy) Probe(ctx context.Context, config preflight.Config) (mountedPaths []string, err error) {
	inputDir, err := workspace.CreateDir(config.Workspace.NewDir, nil)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(inputDir)
	tunnel := egress.NewTunnel()
	defer tunnel.Close()
	policy := newSearchPolicy(config.Installation, codex.Command{}, inputDir, keyring.Credentials{}.NewSearchSecret(), tunnel, io.Discard)
	policy.Args = []string{"--version"}
	sandbox, err := startSandbox(ctx, config.Runner, policy)
	if err != nil {
		return nil, err
	}
	defer sandbox.Close()
	return sandbox.MountedPaths(), nil
}

// An auditRunner runs Codex for the tool audit, under the policies of a real
// search and refresh, but connected to the audit's mock server.
type auditRunner struct{ config preflight.Config }

const mockServerCAName = "ca.pem"

func (a auditRunner) Catalog(ctx context.Context) ([]byte, error) {
	return a.runToCompletion(ctx, newOfflinePolicy(a.config.Installation, codex.GetCatalogArgs()), "")
}

func (a auditRunner) Search(ctx context.Context, probe audit.Probe) ([]byte, error) {
	inputDir, err := workspace.CreateDir(a.config.Workspace.NewDir, workspace.Files{
		codex.InstructionsName: []byte(probe.Command.BuildInstructions("", time.Now())),
		codex.CatalogName:      probe.Catalog,
		mockServerCAName:       probe.CA,
	})
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(inputDir)
	a.config.CustomCAs = fileid.ID{Path: filepath.Join(inputDir, mockServerCAName)}
	tunnel := egress.NewTunnel()
	defer tunnel.Close()
	tunnel.Open(probe.Dial)
	return a.runToCompletion(ctx, newSearchPolicy(a.config.Installation, probe.Command, inputDir, probe.Login, tunnel, probe.Log), "audit")
}

func (a auditRunner) Refresh(ctx context.Context, network audit.Network, secret broker.Secret) error {
	caDir, err := workspace.CreateDir(a.config.Workspace.NewDir, workspace.Files{mockServerCAName: network.CA})
	if err != nil {
		return err
	}
	defer os.RemoveAll(caDir)
	a.config.CustomCAs = fileid.ID{Path: filepath.Join(caDir, mockServerCAName)}
	return runRefreshProcess(ctx, a.config, network.Dial, secret)
}

// runToCompletion writes stdin to a new sandbox, and returns its stdout once it has exited.
func (a auditRunner) runToCompletion(ctx context.Context, policy bwrap.Policy, stdin string) (stdout []byte, err error) {
	startCtx, cancel := context.WithTimeout(ctx, preflight.Timeout)
	defer cancel()
	sandbox, err := startSandbox(startCtx, a.config.Runner, policy)
	if err != nil && ctx.Err() != nil {
		return nil, audit.ErrNoRequest
	} else if err != nil {
		return nil, err
	}
	defer sandbox.Close()
	defer context.AfterFunc(ctx, sandbox.Close)()
	_, _ = io.WriteString(sandbox.Stdin, stdin) // fails only if Codex has exited, which the audit detects
	sandbox.Stdin.Close()
	stdout, _ = io.ReadAll(io.LimitReader(sandbox.Stdout, codex.MaxCatalogBytes))
	<-sandbox.Done()
	if ctx.Err() != nil {
		return nil, audit.ErrNoRequest
	}
	return stdout, nil
}
