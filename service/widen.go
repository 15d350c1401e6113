package service

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/service/internal/specs"
)

// A restriction is an annotation with which a cloud keeps clients from a load balancer.
type restriction struct {
	key   string
	value string // empty if any value restricts
}

const beta = "service.beta.kubernetes.io/"

// restrictions has a row for each, with the other annotations that do the same.
var restrictions = [][]restriction{
	{{beta + "alibaba-cloud-loadbalancer-address-type", "intranet"}, {beta + "alicloud-loadbalancer-address-type", "intranet"}},
	{{beta + "alibaba-cloud-loadbalancer-acl-status", "on"}},
	{{beta + "aws-load-balancer-internal", "true"}, {beta + "aws-load-balancer-scheme", "internal"}},
	{{beta + "aws-load-balancer-security-groups", ""}, {beta + "aws-load-balancer-security-group-prefix-lists", ""}},
	{{beta + "azure-load-balancer-internal", "true"}},
	{{beta + "azure-allowed-ip-ranges", ""}, {beta + "azure-allowed-service-tags", ""}},
	{{beta + "azure-deny-all-except-load-balancer-source-ranges", "true"}},
	{{beta + "cce-load-balancer-internal-vpc", "true"}},
	{{beta + "do-loadbalancer-network", "INTERNAL"}},
	{{beta + "do-loadbalancer-allow-rules", ""}},
	{{beta + "oci-load-balancer-internal", "true"}},
	{{beta + "openstack-internal-load-balancer", "true"}},
	{{beta + "scw-loadbalancer-private", "true"}},
	{{"load-balancer.hetzner.cloud/disable-public-network", "true"}},
	{{"networking.gke.io/load-balancer-type", "Internal"}, {"networking.gke.io/load-balancer-type", "internal"}, {"cloud.google.com/load-balancer-type", "Internal"}},
	{{"oci-network-load-balancer.oraclecloud.com/internal", "true"}},
	{{"service.kubernetes.io/ibm-load-balancer-cloud-provider-ip-type", "private"}},
	{{"service.kubernetes.io/qcloud-loadbalancer-internal-subnetid", ""}},
}

func saysPublic(value string) bool {
	return slices.Contains([]string{"false", "off", "external", "public", "internet", "internet-facing"}, strings.ToLower(value))
}

// mayRestrict is generous: clouds take more spellings than their manuals give.
func mayRestrict(svc *corev1.Service, row []restriction) bool {
	return slices.ContainsFunc(row, func(r restriction) bool { return svc.Annotations[r.key] != "" && !saysPublic(svc.Annotations[r.key]) })
}

// widenings tells, by the path of a change, whether it lets in more clients. It also
// returns the ways in which that happens only because desired is silent.
func (m *merge) widenings(next *corev1.Service) (wider map[string]bool, unasked problem.List) {
	old, s := &m.live.Spec, &next.Spec
	looser := m.loosensList(next)
	opensNodes := specs.HasNodePorts(s) && !specs.AllocatesNodePorts(old) && openOnNodes(s) > openOnNodes(old)
	wider = map[string]bool{
		"spec.type":                            looser || opensNodes || specs.IsLoadBalancer(s) || specs.IsExternal(s) && !specs.IsExternal(old),
		"spec.ports":                           opensNodes && s.Type == old.Type && !specs.AllocatesNodePorts(s),
		"spec.allocateLoadBalancerNodePorts":   opensNodes && specs.IsLoadBalancer(old),
		"spec.externalIPs":                     specs.IsProxied(s) && !sets.New(old.ExternalIPs...).HasAll(s.ExternalIPs...),
		policyField:                            specs.IsExternal(s) && specs.IsSingleStack(old) && !specs.IsSingleStack(s),
		rangesField:                            looser,
		annotationPath(specs.RangesAnnotation): looser,
	}
	refuse := func(path, cause, remedy string) {
		unasked.Add(problem.New(ErrWidensAccess, path, cause, remedy+"; to let them in, allow "+string(ErrWidensAccess)))
	}
	unstated := m.access == accessUnmanaged && m.wanted.Access != accessOnly && !m.wantsAbsent(keyOf(annotationKind, specs.RangesAnnotation))
	if looser && unstated && (specs.IsLoadBalancer(s) || !m.owned.sets(rangesKey)) {
		refuse(rangesField, "the allow-list would be lost, and clients outside it would get in", "keep a LoadBalancer with these ranges")
	}
	if !specs.IsLoadBalancer(old) || !specs.IsLoadBalancer(s) {
		return wider, unasked
	}

	restricted := allowListOf(next).restrictsAny()
	for _, row := range restrictions {
		restricted = restricted || mayRestrict(next, row)
		keys, asked := m.lifts(next, row)
		for _, key := range keys {
			if wider[annotationPath(key)] = true; !asked {
				refuse(annotationPath(key), "the cloud would let in clients that it keeps out now", "keep the annotation as it is")
			}
		}
	}
	if restricted && !specs.AllocatesNodePorts(old) && specs.AllocatesNodePorts(s) && m.wanted.Fields.digest("allocateLoadBalancerNodePorts") == "" {
		refuse("spec.allocateLoadBalancerNodePorts", "node ports would open, through which clients can go around the load balancer", "keep them closed with NoNodePorts")
	}
	return wider, unasked
}

// lifts returns the annotations by which next ends a restriction, and whether the
// caller said so.
func (m *merge) lifts(next *corev1.Service, row []restriction) (changed []string, asked bool) {
	var holds, public bool
	for _, r := range row {
		old, value := m.live.Annotations[r.key], next.Annotations[r.key]
		holds = holds || value != "" && !saysPublic(value) && (value == old || value == r.value || r.value == "")
		if value != old && !slices.Contains(changed, r.key) {
			changed = append(changed, r.key)
			public = public || saysPublic(value)
			asked = asked || public || m.wantsAbsent(keyOf(annotationKind, r.key))
		}
	}
	if holds && !public || !mayRestrict(&m.live, row) {
		return nil, false
	}
	return changed, asked
}

// loosensList reports whether a client that the live allow-list keeps out can
// reach next.
func (m *merge) loosensList(next *corev1.Service) bool {
	old, list, families := allowListOf(&m.live), allowListOf(next), m.live.Spec.IPFamilies
	if len(old) == 0 || !specs.IsLoadBalancer(&m.live.Spec) || !specs.IsExternal(&next.Spec) {
		return false
	}
	if specs.IsSingleStack(&next.Spec) && len(next.Spec.IPFamilies) == 1 {
		families = next.Spec.IPFamilies
	} else if len(families) == 0 {
		families = specs.BothFamilies
	}
	known := old.with(closedRange(corev1.IPv4Protocol), closedRange(corev1.IPv6Protocol))
	return !slices.Equal(known.with(list...), known) ||
		slices.ContainsFunc(families, func(f corev1.IPFamily) bool { return old.restricts(f) && !list.restricts(f) })
}

// openOnNodes counts the ports that have a node port, or will get one.
func openOnNodes(s *spec) int {
	if specs.AllocatesNodePorts(s) {
		return len(s.Ports)
	}
	if specs.HasNodePorts(s) {
		return len(specs.NodePortsOf(s))
	}
	return 0
}
