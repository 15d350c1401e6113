// Package serverurl checks and compares the URLs of API servers and their proxies.
package serverurl

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/kubeconfig/internal/shape"
)

// Parse accepts a URL with one of the schemes, a host and a possible port.
func Parse(text string, schemes ...string) (*url.URL, error) {
	scheme, rest, _ := strings.Cut(text, "://")
	if !slices.Contains(schemes, strings.ToLower(scheme)) {
		return nil, badURL(text, "does not begin with "+strings.Join(schemes, ":// or ")+"://", "write it as "+schemes[0]+"://host:port")
	}
	host, _, _ := strings.Cut(rest, "/")
	if host = host[strings.LastIndexByte(host, '@')+1:]; strings.Count(host, ":") > 1 && !strings.HasPrefix(host, "[") {
		return nil, badURL(text, "has an IPv6 address with no brackets", "write it as "+schemes[0]+"://[2001:db8::1]:6443")
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" {
		return nil, badURL(text, "has no valid host and port", "write it as "+schemes[0]+"://host:port")
	}
	if addr, _ := netip.ParseAddr(u.Hostname()); strings.HasPrefix(u.Host, "[") && !addr.Is6() {
		return nil, badURL(text, "has brackets around what is no IPv6 address", "remove them")
	}
	if port, err := strconv.ParseUint(Port(u), 10, 16); err != nil || port == 0 || strings.HasSuffix(u.Host, ":") {
		return nil, badURL(text, "has no valid port", "give one from 1 to 65535")
	}
	return u, nil
}

// ParseStrictly accepts a URL that may be written as a cluster's server.
func ParseStrictly(text string) (*url.URL, error) {
	u, err := Parse(text, "https", "http")
	if err == nil && (u.User != nil || strings.ContainsAny(text, "?# ")) {
		return nil, badURL(text, "has more than a host, a port and a path", "remove the rest; credentials belong to a user")
	}
	return u, err
}

func badURL(text, cause, remedy string) error {
	return problem.New(safecfg.ErrInvalidValue, "", fmt.Sprintf("the URL %q %s", shape.ShowURL(text), cause), remedy)
}

// Port returns the port of u, or that of its scheme.
func Port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

// Normalize returns one spelling for all URLs of a server. The path counts,
// as gateways serve many clusters from one host.
func Normalize(text string) string {
	u, err := Parse(text, "https", "http")
	if err != nil {
		return text
	}
	host := strings.ToLower(u.Hostname())
	if addr, err := netip.ParseAddr(u.Hostname()); err == nil {
		host = addr.Unmap().String()
	}
	return u.Scheme + "://" + net.JoinHostPort(host, strings.TrimLeft(Port(u), "0")) + strings.TrimRight(u.EscapedPath(), "/")
}

// IsHTTPS reports whether clients send credentials to the server.
func IsHTTPS(server string) bool { return strings.HasPrefix(strings.ToLower(server), "https://") }

// IsLoopback reports whether the server is on this machine.
func IsLoopback(server string) bool {
	u, err := url.Parse(server)
	return err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}
