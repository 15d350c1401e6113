package kubeconfig

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// ServerURL returns the HTTPS URL of the API server at addr, such as
// https://[2001:db8::1]:6443.
func ServerURL(addr netip.AddrPort) string {
	u := url.URL{Scheme: "https", Host: netip.AddrPortFrom(addr.Addr().Unmap(), addr.Port()).String()}
	return u.String()
}

// Names are the names of a context and of the entries that it refers to.
type Names struct {
	Cluster, User, Context string
}

// OpenShiftNames returns the names that oc gives when identity logs in to server
// and works in namespace: host:port with dashes for dots, identity/host:port, and
// namespace/host:port/identity.
//
// They name entries that are to be made. A user that is already in a file may be
// named after another host of its cluster, so leave it to [File.SetContext] to
// find that one.
func OpenShiftNames(server, identity, namespace string) (Names, error) {
	u, err := parseServer(server)
	if err = cmp.Or(err, checkNamespace(namespace)); err != nil {
		return Names{}, err
	}
	if identity == "" || namespace == "" {
		return Names{}, invalid("the identity or the namespace is empty", "give both")
	}
	cluster := strings.ReplaceAll(net.JoinHostPort(u.Hostname(), portOf(u)), ".", "-")
	short, _, _ := strings.Cut(identity, "/")
	return Names{Cluster: cluster, User: identity + "/" + cluster, Context: namespace + "/" + cluster + "/" + short}, nil
}

// parseURL accepts a URL with one of the schemes, a host and a possible port.
func parseURL(text string, schemes ...string) (*url.URL, error) {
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
	if port, err := strconv.ParseUint(portOf(u), 10, 16); err != nil || port == 0 || strings.HasSuffix(u.Host, ":") {
		return nil, badURL(text, "has no valid port", "give one from 1 to 65535")
	}
	return u, nil
}

// parseServer accepts a URL that may be written as a cluster's server.
func parseServer(text string) (*url.URL, error) {
	u, err := parseURL(text, "https", "http")
	if err == nil && (u.User != nil || strings.ContainsAny(text, "?# ")) {
		return nil, badURL(text, "has more than a host, a port and a path", "remove the rest; credentials belong to a user")
	}
	return u, err
}

func badURL(text, cause, remedy string) error {
	return invalid(fmt.Sprintf("the URL %q %s", showURL(text), cause), remedy)
}

func portOf(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

// normalServer returns one spelling for all URLs of a server. The path counts,
// as gateways serve many clusters from one host.
func normalServer(text string) string {
	u, err := parseURL(text, "https", "http")
	if err != nil {
		return text
	}
	host := strings.ToLower(u.Hostname())
	if addr, err := netip.ParseAddr(u.Hostname()); err == nil {
		host = addr.Unmap().String()
	}
	return u.Scheme + "://" + net.JoinHostPort(host, strings.TrimLeft(portOf(u), "0")) + strings.TrimRight(u.EscapedPath(), "/")
}

// checkNamespace accepts an empty namespace, which is none.
func checkNamespace(namespace string) error {
	if namespace == "" || len(validation.IsDNS1123Label(namespace)) == 0 {
		return nil
	}
	return invalid(fmt.Sprintf("%q cannot name a namespace", namespace),
		"use at most 63 lower-case letters, digits and inner dashes")
}

func isHTTPS(server string) bool { return strings.HasPrefix(strings.ToLower(server), "https://") }

func isLoopback(server string) bool {
	u, err := url.Parse(server)
	return err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}
