package kubeconfig

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"

	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/kubeconfig/internal/serverurl"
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
	u, err := serverurl.ParseStrictly(server)
	if err = cmp.Or(err, checkNamespace(namespace)); err != nil {
		return Names{}, err
	}
	if identity == "" || namespace == "" {
		return Names{}, invalid("the identity or the namespace is empty", "give both")
	}
	cluster := strings.ReplaceAll(net.JoinHostPort(u.Hostname(), serverurl.Port(u)), ".", "-")
	short, _, _ := strings.Cut(identity, "/")
	return Names{Cluster: cluster, User: identity + "/" + cluster, Context: namespace + "/" + cluster + "/" + short}, nil
}

// checkNamespace accepts an empty namespace, which is none.
func checkNamespace(namespace string) error {
	if namespace == "" || names.IsDNSLabel(namespace) {
		return nil
	}
	return invalid(fmt.Sprintf("%q cannot name a namespace", namespace),
		"use at most 63 lower-case letters, digits and inner dashes")
}
