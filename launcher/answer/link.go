package answer

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
)

const maxURLBytes = 2048

// A Link is a URL that is safe to display, and to open on a click. [ParseLink] is its only constructor.
type Link struct {
	url, host string
	// path and query are normalized, and are used only to compare links.
	path, query string
}

// ParseLink accepts an http or https URL whose host a browser parses identically. It rejects
// userinfo, as in https://bank.example@other.example.
func ParseLink(raw string) (Link, bool) {
	if len(raw) > maxURLBytes || strings.ContainsRune(raw, '\\') || strings.ContainsFunc(raw, unicode.IsControl) {
		return Link{}, false
	}
	u, err := url.Parse(raw)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.User != nil {
		return Link{}, false
	}
	host, ok := normalizeHost(u.Hostname())
	if !ok {
		return Link{}, false
	}
	u.Host = strings.TrimSuffix(net.JoinHostPort(host, u.Port()), ":")
	return Link{
		url:   escapeUnprintable(u.String()),
		host:  u.Host,
		path:  strings.TrimSuffix(u.Path, "/"),
		query: removeTrackingParameters(u.RawQuery),
	}, true
}

// normalizeHost validates name and converts it to punycode, so that a homograph cannot pass for another host.
func normalizeHost(name string) (string, bool) {
	if ip, err := netip.ParseAddr(name); err == nil {
		return ip.String(), ip.Zone() == ""
	}
	host, err := idna.Lookup.ToASCII(name)
	labels := strings.Split(strings.TrimSuffix(host, "."), ".")
	lastLabel := labels[len(labels)-1]
	// A browser parses a name that ends in a number, such as 0x7f.1, as an IP address.
	isNumber := strings.HasPrefix(lastLabel, "0x") || strings.Trim(lastLabel, "0123456789") == ""
	return host, err == nil && !isNumber && len(host) <= 253
}

// escapeUnprintable percent-encodes spaces and bytes outside printable ASCII, which net/url leaves in a query.
func escapeUnprintable(address string) string {
	var escaped strings.Builder
	for _, b := range []byte(address) {
		if b <= ' ' || b > '~' {
			fmt.Fprintf(&escaped, "%%%02X", b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}

// URL returns the address, in printable ASCII.
func (l Link) URL() string { return l.url }

// Host returns the host of the URL in ASCII, with the port if there is one.
func (l Link) Host() string { return l.host }

// IsSamePage reports whether the links are equal apart from the scheme, the fragment, a
// trailing slash and tracking parameters.
func (l Link) IsSamePage(other Link) bool {
	return l.host == other.host && l.path == other.path && l.query == other.query
}

// isAbbreviationOf reports whether l equals full, apart from a "www." prefix and query
// parameters that l omits.
func (l Link) isAbbreviationOf(full Link) bool {
	if l.path != full.path || strings.TrimPrefix(l.host, "www.") != strings.TrimPrefix(full.host, "www.") {
		return false
	}
	for parameter := range strings.SplitSeq(l.query, "&") {
		if parameter != "" && !strings.Contains("&"+full.query+"&", "&"+parameter+"&") {
			return false
		}
	}
	return true
}

func removeTrackingParameters(query string) string {
	isTracking := func(parameter string) bool { return strings.HasPrefix(parameter, "utm_") }
	return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), isTracking), "&")
}
