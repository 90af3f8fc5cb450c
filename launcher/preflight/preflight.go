// Package preflight checks everything that a search requires, and resolves the
// configuration that the search then runs with. It uses no network.
//
// The same checks run for the readiness card, which only informs, and again
// just before an image is sent. Only the tool audit's result is cached. Package
// launcher owns the sandbox policy, and supplies it as a [SandboxPolicy].
package preflight

import (
	"context"
	"fmt"
	"sync"
	"time"

	"scope/bwrap"
	"scope/launcher/audit"
	"scope/launcher/codex"
	"scope/launcher/codex/install"
	"scope/launcher/egress"
	"scope/launcher/keyring"
	"scope/launcher/proxy"
	"scope/launcher/usererror"
	"scope/launcher/workspace"
)

// Timeout bounds each check, except the tool audit.
const Timeout = 5 * time.Second

// Settings are the user's settings that the checks depend on. None of them can weaken the sandbox.
type Settings struct {
	Agent         string
	CodexPath     string
	Model         string
	Effort        string
	SearchTimeout time.Duration
}

// A Config is what a successful preflight has resolved.
type Config struct {
	Installation
	Runner      bwrap.Runner
	Workspace   workspace.Workspace
	Proxy       proxy.Setting
	Credentials keyring.Credentials
	Audit       audit.Result
}

// A SandboxPolicy starts sandboxes for the checks, with the policy of a real search.
type SandboxPolicy interface {
	// AllowedHosts returns the host:port addresses that a search can connect to.
	AllowedHosts() []string
	// Probe starts and stops a sandbox, and returns the host paths that were mounted in it.
	Probe(context.Context, Config) (mountedPaths []string, err error)
	// NewAuditRunner returns the runner of config.Codex for the tool audit.
	NewAuditRunner(config Config) audit.Codex
}

// Options are the parameters of one [Checker.Run].
type Options struct {
	// RequestedAt is when the caller began to wait for this preflight. An audit
	// that has finished since then is not repeated.
	RequestedAt time.Time
	// SkipProbe omits [SandboxPolicy.Probe] if every other check passes, for a
	// caller that is about to start the sandbox itself.
	SkipProbe bool
	// LiveCatalog is the value of [audit.Target.LiveCatalog].
	LiveCatalog bool
}

// A Checker runs one session's preflights. The caller must Close it.
type Checker struct {
	settings      Settings
	scopePath     string
	openWorkspace workspace.OpenFunc
	policy        SandboxPolicy

	auditGroup  sync.WaitGroup // the goroutine of every auditJob
	mu          sync.Mutex     // guards latestAudit
	latestAudit *auditJob
}

// NewChecker starts no process. scopePath is the path of the scope command.
func NewChecker(settings Settings, scopePath string, openWorkspace workspace.OpenFunc, policy SandboxPolicy) *Checker {
	return &Checker{settings: settings, scopePath: scopePath, openWorkspace: openWorkspace, policy: policy}
}

// Close cancels a running audit, and waits for it to end. Every Run must have returned.
func (c *Checker) Close() {
	if job := c.getLatestAudit(); job != nil {
		job.cancel()
	}
	c.auditGroup.Wait()
}

// Run runs every check. The Config is the zero value unless the report is ready.
// Each check takes at most [Timeout], except the first tool audit of a binary. If
// ctx ends during that audit, the audit continues until Close, for the next Run.
func (c *Checker) Run(ctx context.Context, options Options) (Report, Config) {
	proxyCtx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	foundProxy := make(chan proxy.Setting, 1)
	go func() { foundProxy <- proxy.Find(proxyCtx, install.GetUserCodexHome()) }() // concurrently, because it may run a subprocess

	report := Report{Ready: true}
	var config Config
	isAgentSupported := report.runCheck("agent", true, func() (string, *usererror.Error) { return "codex", CheckAgent(c.settings.Agent) })
	hasCodex := report.runCheck("codex", isAgentSupported, func() (detail string, failure *usererror.Error) {
		config.Codex, failure = FindCodex(c.settings.CodexPath)
		return config.Codex.Path, failure
	})
	hasWorkspace := report.runCheck("runtime directory", true, func() (string, *usererror.Error) {
		opened, err := c.openWorkspace()
		if err != nil {
			return "", workspace.NewError(err)
		}
		config.Workspace = opened
		return opened.Shared(), nil
	})
	report.runCheck("certificates", true, config.findCertificates)
	config.Credentials = report.checkLogin(ctx)
	report.runCheck("proxy", true, func() (string, *usererror.Error) {
		config.Proxy = <-foundProxy
		return checkProxy(config.Proxy)
	})

	var auditFailure *usererror.Error
	var mountedPaths []string
	hasSandbox := report.runCheck("sandbox", hasWorkspace, func() (detail string, failure *usererror.Error) {
		config.Bubblewrap, failure = FindBubblewrap()
		if failure != nil {
			return "", failure
		}
		config.Runner = bwrap.Runner{BubblewrapPath: config.Bubblewrap.Path, InitPath: c.scopePath, ProcessGroup: config.Workspace.Group()}
		var err error
		if hasCodex {
			config.Audit, err = c.waitForAudit(ctx, config, options)
			auditFailure = newAuditError(config.Audit, err, c.settings, config.Codex.Path)
		}
		switch {
		case err != nil && auditFailure != nil: // the sandbox started, and Codex failed in it
			err = nil
		case err == nil && (!options.SkipProbe || !report.Ready):
			mountedPaths, err = c.probeSandbox(ctx, config)
		}
		return config.Bubblewrap.Path, NewSandboxError(err)
	})
	report.runCheck("tool audit", hasSandbox && hasCodex, func() (string, *usererror.Error) { return "Codex " + config.Audit.Version, auditFailure })

	if !report.Ready {
		return report, Config{}
	}
	report.Access = &Access{MountedPaths: mountedPaths, AllowedHosts: c.policy.AllowedHosts(), Tools: config.Audit.Tools}
	report.Model = config.Audit.Command.Model
	report.Streams = config.Audit.Streams
	return report, config
}

// CheckAgent returns an error unless name, the agent setting, is the one supported agent.
func CheckAgent(name string) *usererror.Error {
	if name == "codex" {
		return nil
	}
	return &usererror.Error{
		Cause: fmt.Sprintf("The agent %.40q is not supported, because Scope can confine only Codex.", name),
		Fix:   `Set agent = "codex" in the settings, or remove that line.`,
	}
}

func checkProxy(setting proxy.Setting) (detail string, failure *usererror.Error) {
	detail = "none"
	for _, host := range []string{codex.LoginHost, codex.ModelHost} {
		proxyURL, err := setting.GetProxyURL(host)
		if err != nil {
			return "", egress.NewError(err)
		}
		if proxyURL != nil {
			detail = proxyURL.Host + ", from " + setting.Origin
		}
	}
	return detail, nil
}
