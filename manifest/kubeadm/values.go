package kubeadm

import (
	"fmt"
	"net/netip"
	"strconv"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/grammar"
	"github.com/safecfg/safecfg/internal/schema/rules"
)

// checkValues checks one of kubeadm's own documents: by values.txt, and by the rules
// that relate several values.
func (c *checker) checkValues(root rules.Field) {
	root.Apply(kindOf(root.Node))
	switch kindOf(root.Node) {
	case clusterKind:
		c.checkCluster(root)
		c.checkPods()
	case initKind:
		root.Each("bootstrapTokens[]", checkToken)
	case joinKind:
		checkDiscovery(root.At("discovery"))
	}
}

func checkToken(token rules.Field) {
	if usages := token.At("usages"); usages.IsSet() && !usages.Texts()["authentication"] {
		usages.Fail("kubeadm gives every token a group, so it must serve for authentication", "add authentication to its usages")
	}
	if expires := token.At("expires"); !expires.IsNull() {
		expires.Fail("kubeadm gives every token a ttl, and refuses expires beside it", "say how long it lasts with ttl")
	}
}

func checkDiscovery(discovery rules.Field) {
	switch byToken := discovery.At("bootstrapToken"); {
	case byToken.IsNull() == discovery.At("file").IsNull():
		discovery.Fail("kubeadm needs discovery by bootstrapToken or by file", "give exactly one of them")
	case !byToken.IsNull() && !byToken.At("caCertHashes").IsSet() && !byToken.At("unsafeSkipCAVerification").IsTrue():
		byToken.Fail("without caCertHashes the node cannot tell the cluster from an impostor", "add the hash from "+caHashSource)
	}
}

func (c *checker) checkCluster(cluster rules.Field) {
	if algorithm := cluster.At("encryptionAlgorithm"); algorithm.Text() != "" && listsArgs(cluster.Node) {
		c.expectKnown(algorithms, algorithm, algorithm.Text(), "algorithm", safecfg.ErrInvalidValue, "choose another")
	}
	for gate := range cluster.At("featureGates").Entries() {
		c.expectKnown(featureGates, gate, gate.Text(), "feature gate", safecfg.ErrInvalidValue, "remove it")
	}
	checkEtcd(cluster.At("etcd.local"), cluster.At("etcd.external"))
	services, pods := cluster.At("networking.serviceSubnet"), cluster.At("networking.podSubnet")
	for _, subnet := range grammar.Subnets(services.Text()) {
		checkSize(services, subnet)
		if least := subnet.Addr().BitLen() - maxServiceBits; subnet.Bits() < least {
			services.Fail(subnet.String()+" is too large for Services", fmt.Sprintf("use a mask of /%d or longer", least))
		}
	}
	for _, subnet := range grammar.Subnets(pods.Text()) {
		checkSize(pods, subnet)
		c.checkNodeMask(pods, subnet)
	}
}

func checkEtcd(local, external rules.Field) {
	if !local.IsNull() && !external.IsNull() {
		external.Fail("etcd is both local and external", "keep the one that holds the cluster's data")
	}
	hasCA, hasCert, hasKey := external.At("caFile").IsSet(), external.At("certFile").IsSet(), external.At("keyFile").IsSet()
	if hasCA || hasCert || hasKey {
		external.Each("endpoints[]", func(endpoint rules.Field) { endpoint.Expect("<httpsURL>") })
	}
	if hasCert != hasKey || hasCert && !hasCA {
		external.Fail("kubeadm needs a client's certificate, its key and the authority together", "give caFile, certFile and keyFile")
	}
}

// kubeadm's bounds on the size of a subnet, in bits.
const (
	minSubnetBits  = 4
	maxServiceBits = 20
	maxNodeBits    = 16 // of a pod subnet, those that number the nodes
)

func checkSize(f rules.Field, subnet netip.Prefix) {
	if subnet.Addr().BitLen()-subnet.Bits() < minSubnetBits || subnet.Bits() < 2 {
		f.Fail("kubeadm refuses a range of fewer than 16 addresses, or with a mask of /0 or /1", "use another mask")
	}
}

func (c *checker) checkNodeMask(f rules.Field, pods netip.Prefix) {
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
		f.Fail(fmt.Sprintf("kubeadm gives each node a /%d of %s, so its mask must be from /%d to /%[1]d", mask, pods, max(mask-maxNodeBits, 0)),
			"use another mask, or set the controller manager's "+name)
	}
}
