package node

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"

	"github.com/safecfg/safecfg/controlplane"
)

// The rules on ranges, ports and addresses that several programs share. A value that
// does not parse is left out: that is a fault of its own manifest.

const serviceRange = "service-cluster-ip-range"

// addressOf returns the address in a URL, which is zero for a name.
func addressOf(u *url.URL) netip.Addr {
	if u.Hostname() == "localhost" {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	address, _ := netip.ParseAddr(u.Hostname())
	return address
}

// address returns the one that the node advertises, if a manifest says.
func (s *state) address() netip.Addr {
	for _, address := range []netip.Addr{s.server.identity.Address, s.etcd.identity.Address} {
		if address.IsValid() && !address.IsUnspecified() {
			return address
		}
	}
	return netip.Addr{}
}

func (s *state) checkRanges() {
	manager, services := s.manager, s.server.prefixes(serviceRange)
	if theirs := manager.prefixes(serviceRange); services != nil && theirs != nil && !slices.Equal(services, theirs) {
		s.report(manager.problem(serviceRange, ErrDisagreement, fmt.Sprintf("the ranges are %v here and %v for kube-apiserver", theirs, services),
			"set both in one change, or set networking.serviceSubnet in the kubeadm configuration and sync the node"))
	}
	report := s.report
	if manager.flag(serviceRange) != "" { // it then keeps pods out of that range
		report = s.warn
	}
	for _, pods := range manager.prefixes("cluster-cidr") {
		if slices.ContainsFunc(services, pods.Overlaps) {
			report(manager.problem("cluster-cidr", ErrDisagreement, fmt.Sprintf("the pod range %v overlaps the Service ranges %v", pods, services),
				"choose ranges that are apart"))
		}
	}
}

// localEtcdServers returns those of the API server's etcd URLs that lead to the node's own.
func (s *state) localEtcdServers() []*url.URL {
	return slices.DeleteFunc(s.server.urls("etcd-servers"), func(u *url.URL) bool {
		address := addressOf(u)
		return s.etcd.Command == nil || !address.IsValid() || !address.IsLoopback() && address != s.address() && address != s.etcd.identity.Address
	})
}

func (s *state) checkEtcdServers() {
	listening := s.etcd.urls("listen-client-urls")
	for _, server := range s.localEtcdServers() {
		if listening != nil && !slices.ContainsFunc(listening, func(u *url.URL) bool {
			return u.Scheme == server.Scheme && u.Port() == server.Port() && overlap(addressOf(u), addressOf(server))
		}) {
			s.report(s.server.problem("etcd-servers", ErrDisagreement,
				fmt.Sprintf("the node's etcd does not listen on %s://%s", server.Scheme, server.Host), "name one of its --listen-client-urls"))
		}
	}
}

// overlap reports whether sockets on a and b share an address. A zero one may.
func overlap(a, b netip.Addr) bool {
	return a == b || !a.IsValid() || !b.IsValid() || a.IsUnspecified() || b.IsUnspecified()
}

// A socket is where a flag makes a program listen.
type socket struct {
	pod        pod
	flag, port string
	address    netip.Addr
}

func (s *state) checkPorts() {
	var sockets []socket
	for _, p := range s.pods() {
		if p.Program() != controlplane.Etcd {
			address, _ := netip.ParseAddr(p.flag("bind-address"))
			sockets = append(sockets, socket{p, "secure-port", strconv.Itoa(int(p.identity.Port)), address})
		}
		for _, flag := range []string{"listen-client-urls", "listen-peer-urls", "listen-metrics-urls"} {
			for _, u := range p.urls(flag) {
				sockets = append(sockets, socket{p, flag, u.Port(), addressOf(u)})
			}
		}
	}
	for i, a := range sockets {
		for _, b := range sockets[:i] {
			if a.pod.path != b.pod.path && a.port == b.port && a.port != "0" && overlap(a.address, b.address) {
				s.report(a.pod.problem(a.flag, ErrDisagreement, fmt.Sprintf("%s listens on port %s too", b.pod.Program(), a.port), "give each a port of its own"))
			}
		}
	}
}
