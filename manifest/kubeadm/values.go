package kubeadm

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest/kubeadm/internal/facts"
	"github.com/safecfg/safecfg/manifest/kubeadm/internal/grammar"
)

// This file has kubeadm's own rules on values. A value of the wrong type is for the
// schema to report.

func (c *checker) invalid(n *yamledit.Node, message, remedy string) {
	c.Add(n.Problem(safecfg.ErrInvalidValue, message, remedy))
}

// mismatches returns a problem for the text n, or for each item of the list n, that
// is not in the grammar. An empty field stands for kubeadm's default, an empty item does not.
func mismatches(g grammar.Grammar, n *yamledit.Node) (found []safecfg.Problem) {
	values := slices.Collect(n.Items())
	if n.Text() != "" {
		values = append(values, n)
	}
	for _, value := range values {
		if (value.IsString() || value.IsNull()) && !g.Accepts(value.Text()) {
			found = append(found, value.Problem(safecfg.ErrInvalidValue, "kubeadm needs "+g.Noun+" here", "write it as in "+g.Example))
		}
	}
	return found
}

func (c *checker) expect(g grammar.Grammar, n *yamledit.Node) { c.Add(mismatches(g, n)...) }

// require is like expect for a field that has no default.
func (c *checker) require(g grammar.Grammar, parent *yamledit.Node, key string) {
	n := parent.Get(key)
	if c.expect(g, n); isEmpty(n) {
		c.invalid(cmp.Or(n, parent), "kubeadm needs "+g.Noun+" in "+key, "write it as in "+g.Example)
	}
}

func isEmpty(n *yamledit.Node) bool { return n.Len() == 0 && n.Text() == "" }

func isTrue(n *yamledit.Node) bool { return n.Equal(yamledit.Bool(true)) }

// grammars has the fields with no rule but a grammar. The schema says which kinds have them.
var grammars = []struct {
	grammar.Grammar
	paths []string
}{
	{grammar.AbsolutePath, []string{"certificatesDir", "etcd.local.dataDir", "etcd.external.caFile", "etcd.external.certFile", "etcd.external.keyFile"}},
	{grammar.CAPath, []string{"caCertPath"}},
	{grammar.CertificateKey, []string{"certificateKey", "controlPlane.certificateKey"}},
	{grammar.DNSName, []string{"networking.dnsDomain"}},
	{grammar.Host, []string{"controlPlaneEndpoint"}},
	{grammar.NodeAddress, []string{"localAPIEndpoint.advertiseAddress", "controlPlane.localAPIEndpoint.advertiseAddress"}},
	{grammar.NodeName, []string{"nodeRegistration.name"}},
	{grammar.PullPolicy, []string{"nodeRegistration.imagePullPolicy", "apply.imagePullPolicy", "node.imagePullPolicy"}},
	{grammar.Repository, []string{"imageRepository", "dns.imageRepository", "etcd.local.imageRepository"}},
	{grammar.ServerName, []string{"apiServer.certSANs"}},
	{grammar.Socket, []string{"criSocket", "nodeRegistration.criSocket"}},
	{grammar.SubjectName, []string{"etcd.local.serverCertSANs", "etcd.local.peerCertSANs"}},
	{grammar.Token, []string{"discovery.tlsBootstrapToken"}},
	{grammar.UnmountFlag, []string{"unmountFlags"}},
	{grammar.URL, []string{"etcd.external.httpEndpoints"}},
	{grammar.Version, []string{"kubernetesVersion"}},
}

// checkValues checks one of kubeadm's own documents.
func (c *checker) checkValues(root *yamledit.Node) {
	for _, g := range grammars {
		for _, path := range g.paths {
			c.expect(g.Grammar, root.Get(strings.Split(path, ".")...))
		}
	}
	for _, patches := range []*yamledit.Node{root.Get("apply", "patches"), root.Get("node", "patches")} {
		if !patches.IsNull() {
			c.require(grammar.AbsolutePath, patches, "directory")
		}
	}
	switch kindOf(root) {
	case clusterKind:
		c.checkCluster(root)
		c.checkPods()
	case initKind:
		c.checkNode(root)
		c.checkTokens(root)
	case joinKind:
		c.checkNode(root)
		c.checkDiscovery(root)
	}
}

func (c *checker) checkTokens(init *yamledit.Node) {
	for item := range init.Get("bootstrapTokens").Items() {
		if !item.Get("token").IsNull() {
			c.require(grammar.Token, item, "token")
		}
		c.expect(grammar.TokenGroup, item.Get("groups"))
		c.expect(grammar.TokenUsage, item.Get("usages"))
		if usages := texts(item.Get("usages")); len(usages) > 0 && !slices.Contains(usages, "authentication") {
			c.invalid(item.Get("usages"), "kubeadm gives every token a group, so it must serve for authentication", "add authentication to its usages")
		}
		if expires := item.Get("expires"); !expires.IsNull() {
			c.invalid(expires, "kubeadm gives every token a ttl, and refuses expires beside it", "say how long it lasts with ttl")
		}
	}
}

func (c *checker) checkDiscovery(join *yamledit.Node) {
	discovery := join.Get("discovery")
	switch byToken, byFile := discovery.Get("bootstrapToken"), discovery.Get("file"); {
	case byToken.IsNull() == byFile.IsNull():
		c.invalid(cmp.Or(discovery, join), "kubeadm needs discovery by bootstrapToken or by file", "give exactly one of them")
	case byToken.IsNull():
		c.require(grammar.PathOrURL, byFile, "kubeConfigPath")
	default:
		c.require(grammar.Token, byToken, "token")
		c.require(grammar.HostAndPort, byToken, "apiServerEndpoint")
		c.hazard(mismatches(grammar.CAHash, byToken.Get("caCertHashes"))...)
		if isEmpty(byToken.Get("caCertHashes")) && !isTrue(byToken.Get("unsafeSkipCAVerification")) {
			c.invalid(byToken, "without caCertHashes the node cannot tell the cluster from an impostor", "add the hash from "+grammar.CAHash.Example)
		}
	}
}

// checkNode checks what InitConfiguration and JoinConfiguration share.
func (c *checker) checkNode(root *yamledit.Node) {
	registration := root.Get("nodeRegistration")
	c.checkKubeletFlags(registration.Get("kubeletExtraArgs"))
	for taint := range registration.Get("taints").Items() {
		c.hazard(slices.Concat(mismatches(grammar.LabelKey, taint.Get("key")), mismatches(grammar.LabelValue, taint.Get("value")), mismatches(grammar.TaintEffect, taint.Get("effect")))...)
		if taint.Kind() == yamledit.Mapping && (isEmpty(taint.Get("key")) || isEmpty(taint.Get("effect"))) {
			c.hazard(taint.Problem(safecfg.ErrInvalidValue, "the API server refuses a taint without a key or an effect", "give both"))
		}
	}
	bindPort := localEndpoint(root).Get("bindPort")
	if port, _ := bindPort.Int(); port < 0 || port > 65535 {
		c.invalid(bindPort, "kubeadm needs a port from 1 to 65535 here", "leave it out for 6443")
	}
}

func (c *checker) checkCluster(cluster *yamledit.Node) {
	c.hazard(mismatches(grammar.ImageTag, cluster.Get("dns", "imageTag"))...)
	c.hazard(mismatches(grammar.ImageTag, cluster.Get("etcd", "local", "imageTag"))...)
	if algorithm := cluster.Get("encryptionAlgorithm"); algorithm.Text() != "" && listsArgs(cluster) {
		c.expectKnown(facts.Algorithms, algorithm, algorithm.Text(), "algorithm", safecfg.ErrInvalidValue, "choose another")
	}
	for gate := range cluster.Get("featureGates").Entries() {
		c.expectKnown(facts.Gates, gate, gate.Text(), "feature gate", safecfg.ErrInvalidValue, "remove it")
	}
	c.checkEtcd(cluster.Get("etcd", "local"), cluster.Get("etcd", "external"))
	c.checkNetworking(cluster.Get("networking"))
}

func (c *checker) checkEtcd(local, external *yamledit.Node) {
	if external.IsNull() {
		return
	}
	if !local.IsNull() {
		c.invalid(external, "etcd is both local and external", "keep the one that holds the cluster's data")
	}
	hasCA, hasCert, hasKey := !isEmpty(external.Get("caFile")), !isEmpty(external.Get("certFile")), !isEmpty(external.Get("keyFile"))
	if hasCA || hasCert || hasKey {
		c.require(grammar.HTTPSURL, external, "endpoints")
	} else {
		c.require(grammar.URL, external, "endpoints")
	}
	if hasCert != hasKey || hasCert && !hasCA {
		c.invalid(external, "kubeadm needs a client's certificate, its key and the authority together", "give caFile, certFile and keyFile")
	}
}

// kubeadm's bounds on the size of a subnet, in bits.
const (
	minSubnetBits  = 4
	maxServiceBits = 20
	maxNodeBits    = 16 // of a pod subnet, those that number the nodes
)

func (c *checker) checkNetworking(networking *yamledit.Node) {
	services, pods := networking.Get("serviceSubnet"), networking.Get("podSubnet")
	for _, subnet := range c.subnets(services) {
		if least := subnet.Addr().BitLen() - maxServiceBits; subnet.Bits() < least {
			c.invalid(services, subnet.String()+" is too large for Services", fmt.Sprintf("use a mask of /%d or longer", least))
		}
	}
	for _, subnet := range c.subnets(pods) {
		c.checkNodeMask(pods, subnet)
	}
}

// subnets returns the ranges in n, if kubeadm takes them.
func (c *checker) subnets(n *yamledit.Node) []netip.Prefix {
	subnets := grammar.ParseSubnets(n.Text())
	tooSmall := func(p netip.Prefix) bool { return p.Addr().BitLen()-p.Bits() < minSubnetBits }
	switch {
	case n.Text() == "" || !n.IsString():
	case len(subnets) == 0 || len(subnets) > 2 || len(subnets) == 2 && subnets[0].Addr().Is4() == subnets[1].Addr().Is4():
		c.invalid(n, "kubeadm needs one range here, or one of each IP family", "write it as in 10.96.0.0/16,fd00::/112, with no space")
	case slices.ContainsFunc(subnets, tooSmall) || slices.ContainsFunc(subnets, func(p netip.Prefix) bool { return p.Bits() < 2 }):
		c.invalid(n, "kubeadm refuses a range of fewer than 16 addresses, or with a mask of /0 or /1", "use another mask")
	default:
		return subnets
	}
	return nil
}

func (c *checker) checkNodeMask(n *yamledit.Node, pods netip.Prefix) {
	name, mask := "node-cidr-mask-size-ipv4", 24
	if pods.Addr().Is6() {
		name, mask = "node-cidr-mask-size-ipv6", 64
	}
	args := c.cluster.Get("controllerManager", "extraArgs")
	if value := argValue(args, name); value != "" {
		mask, _ = strconv.Atoi(value) // 0, which fits no range, if it is no number
	}
	// Earlier releases chose a mask to fit, or read it from another flag.
	if c.version.AtLeast(23) && argValue(args, "allocate-node-cidrs") != "false" && (pods.Bits() > mask || mask-pods.Bits() > maxNodeBits) {
		c.invalid(n, fmt.Sprintf("kubeadm gives each node a /%d of %s, so its mask must be from /%d to /%[1]d", mask, pods, max(mask-maxNodeBits, 0)),
			"use another mask, or set the controller manager's "+name)
	}
}
