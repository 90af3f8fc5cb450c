// Package proxy finds the user's proxy configuration, and dials through it.
//
// The first of these sources that specifies a proxy is used:
//
//  1. HTTPS_PROXY or ALL_PROXY, in upper or lower case, from Codex's .env or the environment
//  2. the settings of the running desktop, KDE's or else GNOME's
//  3. HTTP_PROXY, which is the only variable that some users set
//
// NO_PROXY applies to all of them. An unsupported proxy, such as a PAC script, is an error,
// and never causes a direct connection.
package proxy

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// An UnusableError reports a proxy setting that Scope cannot use.
type UnusableError struct{ Origin, Reason string }

func (e UnusableError) Error() string { return "the proxy in " + e.Origin + " " + e.Reason }

// A Setting is the user's proxy configuration. The zero value means no proxy.
type Setting struct {
	// Origin describes, for the user, the variable or desktop setting that it came from.
	Origin string

	address        string
	unusableReason string // empty if the proxy is supported
	bypassHosts    string // in the format of NO_PROXY
	proxiedHosts   string // if not empty, all other hosts bypass the proxy
}

// Find returns the proxy configuration. codexHome is the user's CODEX_HOME, which may contain a .env file.
func Find(ctx context.Context, codexHome string) Setting {
	env := readEnvironment(codexHome)
	setting := env.findSetting("HTTPS_PROXY", "ALL_PROXY")
	if setting.Origin == "" {
		setting = readDesktopSetting(ctx)
	}
	if setting.Origin == "" {
		setting = env.findSetting("HTTP_PROXY")
	}
	bypassHosts, _ := env.lookup("NO_PROXY")
	setting.bypassHosts += "," + bypassHosts
	return setting
}

// GetProxyURL returns the proxy for host, or nil for a direct connection. Any error is an [UnusableError].
func (s Setting) GetProxyURL(host string) (*url.URL, error) {
	if s.Origin == "" || matchesHostList(s.bypassHosts, host) || (s.proxiedHosts != "" && !matchesHostList(s.proxiedHosts, host)) {
		return nil, nil
	}
	if s.unusableReason != "" {
		return nil, UnusableError{s.Origin, s.unusableReason}
	}
	address := s.address
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	proxyURL, err := url.Parse(address)
	if err != nil || proxyURL.Hostname() == "" {
		return nil, UnusableError{s.Origin, "is not a URL"} // err could contain the password
	}
	if proxyURL.Scheme == "socks" { // as GNOME and KDE write it
		proxyURL.Scheme = "socks5h"
	}
	if !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxyURL.Scheme) {
		return nil, UnusableError{s.Origin, fmt.Sprintf("speaks %.20s", proxyURL.Scheme)}
	}
	return proxyURL, nil
}

// Dial connects to address, which is "host:port", through the proxy for that host, if there is one.
func (s Setting) Dial(ctx context.Context, address string) (net.Conn, error) {
	host, _, _ := net.SplitHostPort(address)
	proxyURL, err := s.GetProxyURL(host)
	if err != nil {
		return nil, err
	}
	return dial(ctx, proxyURL, address)
}

// matchesHostList reports whether host matches hostList, which is in the format of NO_PROXY.
func matchesHostList(hostList, host string) bool {
	// httpproxy ignores a proxy that it cannot parse, so it is given a placeholder.
	config := httpproxy.Config{HTTPSProxy: "proxy.invalid", NoProxy: hostList}
	proxyURL, _ := config.ProxyFunc()(&url.URL{Scheme: "https", Host: host})
	return proxyURL == nil
}

// findSetting returns the proxy in the first of the named variables that is not empty.
func (v environment) findSetting(names ...string) Setting {
	var setting Setting
	for _, name := range names {
		address, origin := v.lookup(name)
		setting = cmp.Or(setting, Setting{Origin: origin, address: address})
	}
	return setting
}
