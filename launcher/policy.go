package launcher

import (
	"context"
	"io"
	"net"
	"time"

	"scope/bwrap"
	"scope/launcher/codex"
	"scope/launcher/egress"
	"scope/launcher/keyring/broker"
	"scope/launcher/preflight"
)

// Paths inside the sandbox. None of them depends on the user.
const (
	codexHome     = "/codex"
	busDir        = "/run"
	busSocketPath = busDir + "/bus"
	systemCAPath  = "/etc/ssl/certs/ca-certificates.crt"
	customCAPath  = "/etc/scope/ca.pem"
)

// A Codex that is given an image cannot refresh tokens, and one that refreshes tokens is given no image.
var (
	searchHosts  = []string{codex.ModelHost + ":443", "us.chatgpt.com:443", "gov.chatgpt.com:443"}
	refreshHosts = []string{codex.LoginHost + ":443"}
)

// newSearchPolicy returns everything that the Codex of a search can read and connect to.
func newSearchPolicy(installation preflight.Installation, command codex.Command, inputDir string, secret broker.Secret, tunnel *egress.Tunnel, log io.Writer) bwrap.Policy {
	policy := newOnlinePolicy(installation, command.BuildArgs(), secret, tunnel, searchHosts)
	policy.ReadOnly = append(policy.ReadOnly, bwrap.Mount{HostPath: inputDir, SandboxPath: codex.InputDir})
	policy.Env = append(policy.Env, codex.LogFilter, "TZ="+formatPOSIXTimeZone()) // Codex prints a usage limit's reset in local time
	policy.Log = log
	return policy
}

// newRefreshPolicy returns the policy of the Codex that is given the refresh token.
func newRefreshPolicy(installation preflight.Installation, secret broker.Secret, tunnel *egress.Tunnel) bwrap.Policy {
	policy := newOnlinePolicy(installation, codex.GetRefreshArgs(), secret, tunnel, refreshHosts)
	policy.Env = append(policy.Env, "SQLITE_TMPDIR="+codexHome) // Codex does not start unless it can create its databases
	return policy
}

// newOnlinePolicy adds to the offline policy: a tunnel to allowedHosts, the CA
// bundles, and a Secret Service socket that serves only secret.
func newOnlinePolicy(installation preflight.Installation, args []string, secret broker.Secret, tunnel *egress.Tunnel, allowedHosts []string) bwrap.Policy {
	policy := newOfflinePolicy(installation, args)
	policy.ScratchDirs = append(policy.ScratchDirs, busDir)
	policy.Env = append(policy.Env, "DBUS_SESSION_BUS_ADDRESS=unix:path="+busSocketPath, "HTTPS_PROXY="+bwrap.TunnelURL)
	policy.Services = []bwrap.Service{
		tunnel.NewService(allowedHosts),
		{Network: "unix", Address: busSocketPath, Serve: func(ctx context.Context, conn net.Conn) {
			broker.Serve(ctx, conn, codexHome, secret)
		}},
	}
	if path := installation.SystemCAs.Path; path != "" {
		policy.ReadOnly = append(policy.ReadOnly, bwrap.Mount{HostPath: path, SandboxPath: systemCAPath})
	}
	if path := installation.CustomCAs.Path; path != "" {
		policy.ReadOnly = append(policy.ReadOnly, bwrap.Mount{HostPath: path, SandboxPath: customCAPath})
		policy.Env = append(policy.Env, "CODEX_CA_CERTIFICATE="+customCAPath)
	}
	return policy
}

// newOfflinePolicy allows only the Codex binary and an empty CODEX_HOME.
func newOfflinePolicy(installation preflight.Installation, args []string) bwrap.Policy {
	return bwrap.Policy{Program: installation.Codex.Path, Args: args, ScratchDirs: []string{codexHome}, Env: []string{"CODEX_HOME=" + codexHome}}
}

// formatPOSIXTimeZone returns the current UTC offset as a value of TZ, where positive is west of UTC.
func formatPOSIXTimeZone() string {
	_, secondsEast := time.Now().Zone()
	return time.Now().In(time.FixedZone("", -secondsEast)).Format("LCL-07:00")
}
