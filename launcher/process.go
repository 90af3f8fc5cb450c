package launcher

import (
	"context"
	"log/slog"
	"os"
	"strings"
	"time"

	"scope/bwrap"
	"scope/launcher/codex"
	"scope/launcher/egress"
	"scope/launcher/keyring"
	"scope/launcher/preflight"
	"scope/launcher/usererror"
	"scope/launcher/workspace"
)

const (
	// A prestarted process older than maxProcessAge is replaced, well before its directory's TTL expires.
	maxProcessAge = 5 * time.Minute
	// A prestarted process whose dial has blocked for maxDialWait is replaced too.
	// With a workspace plan, Codex dials at startup and times out after 20 s.
	maxDialWait = 8 * time.Second
)

// A processKey is the startup input of a Codex process. A prestarted process is
// used only for a search with an equal key and the same credentials.
type processKey struct {
	installation       preflight.Installation
	args, instructions string
}

// A codexProcess is one sandboxed Codex for a search. [Launcher.stopProcess] releases it.
type codexProcess struct {
	key         processKey
	credentials keyring.Credentials
	startedAt   time.Time

	inputDir string
	sandbox  *bwrap.Sandbox
	tunnel   *egress.Tunnel
	log      codex.Log
}

// Prestart starts a Codex process for the next search, with no image and with
// its tunnel not yet open. It does nothing if a usable one exists. It reports
// no error, because the search repeats the preflight.
func (l *Launcher) Prestart(ctx context.Context) {
	requestedAt := time.Now()
	if l.mu.lock(ctx) != nil {
		return
	}
	defer l.mu.unlock()
	if l.prestarted.isUsable() {
		return
	}
	if report, config := l.runPreflightLocked(ctx, preflight.Options{RequestedAt: requestedAt, SkipProbe: true}); report.Ready {
		l.prestarted, _ = l.acquireProcessLocked(ctx, config, false, nil)
	}
}

// acquireProcessLocked takes the prestarted process if it matches config, and
// otherwise starts one. It then writes files to the process's input directory,
// which Codex reads only after it has read the prompt.
func (l *Launcher) acquireProcessLocked(ctx context.Context, config preflight.Config, hasSchema bool, files workspace.Files) (*codexProcess, error) {
	command := config.Audit.Command
	command.UseSchema = hasSchema
	key := processKey{config.Installation, strings.Join(command.BuildArgs(), "\x00"), command.BuildInstructions(l.settings.Language, time.Now())}

	var process *codexProcess
	if !hasSchema { // a schema changes the command line, so the prestarted process is kept for a follow-up
		process = l.prestarted
		l.prestarted = nil
	}
	if !process.isUsable() || process.key != key || !process.credentials.HasSameTokens(config.Credentials) {
		l.stopProcess(process)
		var err error
		process, err = startProcess(ctx, config, command, key)
		if err != nil {
			return nil, err
		}
	}
	if err := workspace.WriteFiles(process.inputDir, files); err != nil {
		l.stopProcess(process)
		return nil, err
	}
	return process, nil
}

func startProcess(ctx context.Context, config preflight.Config, command codex.Command, key processKey) (*codexProcess, error) {
	ctx, cancel := context.WithTimeout(ctx, preflight.Timeout)
	defer cancel()
	files := workspace.Files{codex.InstructionsName: []byte(key.instructions)}
	if command.UseLocalCatalog {
		files[codex.CatalogName] = config.Audit.Catalog
	}
	inputDir, err := workspace.CreateDir(config.Workspace.NewDir, files)
	if err != nil {
		return nil, err
	}
	p := &codexProcess{key: key, credentials: config.Credentials, startedAt: time.Now(), inputDir: inputDir, tunnel: egress.NewTunnel()}
	policy := newSearchPolicy(config.Installation, command, inputDir, config.Credentials.NewSearchSecret(), p.tunnel, &p.log)
	p.sandbox, err = startSandbox(ctx, config.Runner, policy)
	if err != nil {
		p.tunnel.Close()
		os.RemoveAll(inputDir)
		return nil, usererror.NotReady(preflight.NewSandboxError(err))
	}
	return p, nil
}

// startSandbox calls runner.Start, and logs its duration.
func startSandbox(ctx context.Context, runner bwrap.Runner, policy bwrap.Policy) (*bwrap.Sandbox, error) {
	startedAt := time.Now()
	sandbox, err := runner.Start(ctx, policy)
	slog.Debug("sandbox start ended", slog.Duration("duration", time.Since(startedAt)), slog.Bool("ok", err == nil))
	return sandbox, err
}

// isUsable reports whether p, which may be nil, can still be given a question.
func (p *codexProcess) isUsable() bool {
	if p == nil || time.Since(p.startedAt) > maxProcessAge || p.tunnel.TimeSinceFirstDial() > maxDialWait {
		return false
	}
	select {
	case <-p.sandbox.Done():
		return false
	default:
		_, err := os.Stat(p.inputDir) // its TTL can expire during a system suspend
		return err == nil
	}
}

// stopProcess closes the tunnel at once, and kills the sandbox in the background. process may be nil.
func (l *Launcher) stopProcess(process *codexProcess) {
	if process == nil {
		return
	}
	process.tunnel.Close()
	l.background.Go(func() {
		os.RemoveAll(process.inputDir)
		process.sandbox.Close()
	})
}

func (l *Launcher) stopPrestartedLocked() {
	l.stopProcess(l.prestarted)
	l.prestarted = nil
}
