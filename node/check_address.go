package node

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/kubeconfig"
)

// The rules on the files outside the manifests that hold the node's address.

// formerAddresses returns those that the node must have had: the one that kubeadm's
// configuration has under the node's name, and the one for which kubeadm issued a
// certificate that lacks today's. Any other may be that of a second interface, a load
// balancer or another controller.
func (s *state) formerAddresses(served []servingCertificate) (former []netip.Addr) {
	if s.configured.Member != "" && s.configured.Member == s.etcd.identity.Member {
		former = append(former, s.configured.Address)
	}
	for _, c := range served {
		if c.VerifyHostname(c.pod.identity.Address.String()) != nil {
			former = append(former, c.issuedFor())
		}
	}
	return slices.DeleteFunc(former, func(a netip.Addr) bool {
		return !s.address().IsValid() || !a.IsGlobalUnicast() || a == s.address() || a == s.etcd.identity.Address
	})
}

// issuedFor goes by kubeadm's order: the node's address comes first, except that the
// API server's Service precedes it.
func (c servingCertificate) issuedFor() (address netip.Addr) {
	i := 0
	if c.pod.Program() == controlplane.APIServer {
		i = 1
	}
	if i < len(c.IPAddresses) {
		address, _ = netip.AddrFromSlice(c.IPAddresses[i])
	}
	return address.Unmap()
}

// sharesConfig reports whether the kubeadm configuration names another node, so that
// only its ClusterConfiguration is this one's.
func (s *state) sharesConfig() bool {
	named, own := s.configured.Member, s.etcd.identity.Member
	return named != "" && own != "" && named != own && s.configured.Address != s.address()
}

func (s *state) checkAddress(served []servingCertificate) {
	former := s.formerAddresses(served)
	isOld := func(file, path string, texts ...string) (found bool) {
		for _, text := range texts {
			if address, _ := netip.ParseAddr(text); slices.Contains(former, address) {
				found = true
				s.report(problemIn(file, path, ErrOldAddress, fmt.Sprintf("this has %v, and the node's address is now %v", address, s.address()),
					fmt.Sprintf("move the node from %v to %v, which changes every file", address, s.address())))
			}
		}
		return found
	}
	const advertised = "localAPIEndpoint.advertiseAddress"
	if configured := s.configured.Address.String(); !isOld(s.kubeadm, advertised, configured) && s.isOther(configured) && !s.sharesConfig() {
		s.warn(problemIn(s.kubeadm, advertised, ErrDisagreement, fmt.Sprintf("kubeadm init phase would move the node from %v to %v", s.address(), configured),
			"give the configuration the identity of this node's manifests"))
	}
	isOld(s.kubeadm, "controlPlaneEndpoint", (&url.URL{Host: s.cluster.Endpoint}).Hostname())
	if !slices.Contains(s.cluster.SANs, s.address().String()) { // else it lists several nodes, or both on purpose
		isOld(s.kubeadm, "apiServer.certSANs", s.cluster.SANs...)
	}
	for _, v := range s.kubeletFlag("node-ip") {
		addresses := strings.Split(v.value, ",")
		if !isOld(v.file, "--node-ip", addresses...) && !slices.Contains(addresses, s.address().String()) && slices.ContainsFunc(addresses, s.isOther) {
			s.warn(problemIn(v.file, "--node-ip", ErrOldAddress, fmt.Sprintf("the kubelet has %s, and the control plane %v", v.value, s.address()),
				"unless the node has both, move it from the first to the second"))
		}
	}
	for _, u := range s.server.urls("etcd-servers") {
		isOld(s.server.path, "--etcd-servers", u.Hostname())
	}
	if s.sameFiles {
		return
	}
	for _, name := range kubeconfigs() {
		file := s.path(name)
		for cluster, u := range servers(parse(s, file, kubeconfig.Parse)) {
			field := "clusters[" + cluster + "].cluster.server"
			if !isOld(file, field, u.Hostname()) {
				s.checkServerPort(file, field, u)
			}
		}
	}
}

// isOther reports whether text is another address of the family of the node's.
func (s *state) isOther(text string) bool {
	address, _ := netip.ParseAddr(text)
	return address.IsGlobalUnicast() && address != s.address() && address.BitLen() == s.address().BitLen()
}

// servers returns the URL of each cluster, in the order of their names.
func servers(f *kubeconfig.File) iter.Seq2[string, *url.URL] {
	return func(yield func(string, *url.URL) bool) {
		config, err := f.Config()
		if err != nil {
			return
		}
		for _, name := range slices.Sorted(maps.Keys(config.Clusters)) {
			if u, err := url.Parse(config.Clusters[name].Server); err == nil && !yield(name, u) {
				return
			}
		}
	}
}

// checkServerPort looks at a kubeconfig that leads to the node itself. Only the
// control plane's own are sure not to go through a load balancer there.
func (s *state) checkServerPort(file, field string, u *url.URL) {
	id := s.server.identity
	if !id.Address.IsValid() || addressOf(u) != id.Address || u.Host == s.cluster.Endpoint || cmp.Or(u.Port(), "443") == strconv.Itoa(int(id.Port)) {
		return
	}
	report := s.warn
	if file == s.fileOf(s.manager, "kubeconfig") || file == s.fileOf(s.scheduler, "kubeconfig") {
		report = s.report
	}
	report(problemIn(file, field, ErrDisagreement, fmt.Sprintf("the server is %s, and kube-apiserver listens on port %d", u.Host, id.Port),
		"set both in one change"))
}
