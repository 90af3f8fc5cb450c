package proxy

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"

	"scope/launcher/desktopenv"
	"scope/launcher/sanitize"
)

const autoConfigReason = "is chosen by a script (PAC or WPAD)"

func readDesktopSetting(ctx context.Context) Setting {
	switch {
	case len(desktopenv.ListDesktops()) == 0:
		return Setting{}
	case desktopenv.IsKDE():
		return readKDESetting()
	}
	return readGNOMESetting(ctx) // most other desktops use GNOME's schema
}

func readGNOMESetting(ctx context.Context) Setting {
	const schema = "org.gnome.system.proxy"
	setting := Setting{Origin: "GNOME's network settings"}
	listing, err := readGSettings(ctx, schema)
	if err != nil {
		setting.unusableReason = "could not be read"
		return setting
	}
	values := map[string]string{} // by key, such as "mode" and "https.port"
	for line := range strings.Lines(string(listing)) {
		if fields := strings.SplitN(strings.TrimSpace(line), " ", 3); len(fields) == 3 {
			values[strings.TrimPrefix(fields[0]+"."+fields[1], schema+".")] = unquoteVariant(fields[2])
		}
	}
	setting.bypassHosts = strings.NewReplacer("@as", "", "[", "", "]", "", "'", "").Replace(values["ignore-hosts"])
	if values["mode"] == "auto" {
		setting.unusableReason = autoConfigReason
		return setting
	}
	for _, protocol := range []string{"https", "http", "socks"} {
		if values["mode"] != "manual" || values[protocol+".host"] == "" || values[protocol+".port"] == "0" {
			continue
		}
		host := strings.Trim(strings.TrimPrefix(values[protocol+".host"], "http://"), "/[]")
		proxyURL := url.URL{Scheme: "http", Host: net.JoinHostPort(host, values[protocol+".port"])}
		if protocol == "socks" {
			proxyURL.Scheme = protocol
		} else if values["http.use-authentication"] == "true" {
			proxyURL.User = url.UserPassword(values["http.authentication-user"], values["http.authentication-password"])
		}
		setting.address = proxyURL.String()
		return setting
	}
	return Setting{}
}

// newGSettingsCommand is a variable so that tests can replace gsettings.
var newGSettingsCommand = desktopenv.NewGSettingsCommand

// readGSettings lists the keys and values of schema. It returns nil and no error if gsettings
// or the schema is not installed, since no proxy can then be configured.
func readGSettings(ctx context.Context, schema string) ([]byte, error) {
	listing, err := newGSettingsCommand(ctx, "list-recursively", schema).Output()
	exitErr, isExitErr := errors.AsType[*exec.ExitError](err)
	if errors.Is(err, exec.ErrNotFound) || (isExitErr && sanitize.ContainsAny(string(exitErr.Stderr), "No such schema", "No schemas installed")) {
		return nil, nil
	}
	return listing, err
}

// unquoteVariant unquotes a string in GVariant text format, and returns any other value unchanged.
func unquoteVariant(value string) string {
	literals := desktopenv.ParseGVariantStrings(value)
	if len(literals) != 1 || strings.HasPrefix(value, "[") {
		return value
	}
	return literals[0]
}

// The values of ProxyType in kioslaverc.
const (
	kdeManual      = "1"
	kdePAC         = "2"
	kdeWPAD        = "3"
	kdeEnvironment = "4" // each value is the name of an environment variable
)

func readKDESetting() Setting {
	values := readKDEGroup("kioslaverc", "[Proxy Settings]")
	setting := Setting{Origin: "KDE's proxy settings"}
	getValue := func(key string) string { return values[key] }
	switch values["ProxyType"] {
	case kdeManual:
	case kdeEnvironment:
		getValue = func(key string) string { return os.Getenv(values[key]) }
	case kdePAC, kdeWPAD:
		setting.unusableReason = autoConfigReason
		return setting
	default:
		return Setting{}
	}
	socks := getValue("socksProxy")
	if _, host, hasScheme := strings.Cut(socks, "://"); hasScheme {
		socks = host
	}
	if socks != "" {
		socks = "socks://" + socks
	}
	address := cmp.Or(getValue("httpsProxy"), socks, getValue("httpProxy"))
	if address == "" {
		return Setting{}
	}
	setting.address = strings.Replace(address, " ", ":", 1) // KDE writes "host port"
	if values["ReversedException"] == "true" {
		setting.proxiedHosts = getValue("NoProxyFor")
	} else {
		setting.bypassHosts = getValue("NoProxyFor")
	}
	return setting
}

// readKDEGroup returns the entries of group in the KConfig file fileName. The user's values
// override the system's.
func readKDEGroup(fileName, group string) map[string]string {
	values := map[string]string{}
	for _, dir := range slices.Backward(append([]string{xdg.ConfigHome}, xdg.ConfigDirs...)) {
		content, _ := os.ReadFile(filepath.Join(dir, fileName))
		inGroup := false
		for line := range strings.Lines(string(content)) {
			key, value, isAssignment := strings.Cut(line, "=")
			key, _, _ = strings.Cut(key, "[$") // removes an option such as [$i]
			if strings.HasPrefix(line, "[") {
				inGroup = strings.TrimSpace(key) == group
			} else if inGroup && isAssignment {
				values[strings.TrimSpace(key)] = strings.TrimSpace(value)
			}
		}
	}
	return values
}
