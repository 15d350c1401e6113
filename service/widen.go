package service

import (
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/safecfg/safecfg/internal/problem"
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

// droppedRestrictions returns the annotations by which next opens the live load
// balancer, and for each whether the caller said so.
func (m *merge) droppedRestrictions(next *corev1.Service) map[string]bool {
	dropped := map[string]bool{}
	for _, row := range restrictions {
		if !isLoadBalancer(m.current) || !isLoadBalancer(&next.Spec) || !mayRestrict(m.live, row) {
			continue
		}
		var changed []string
		var holds, public, removed bool
		for _, r := range row {
			old, value := m.live.Annotations[r.key], next.Annotations[r.key]
			holds = holds || value != "" && !saysPublic(value) && (value == old || value == r.value || r.value == "")
			if value != old {
				changed = append(changed, r.key)
				public = public || saysPublic(value)
				removed = removed || m.wanted.Fields.digest(keyOf(annotationKind, r.key)) == absent
			}
		}
		for _, key := range changed {
			if public || !holds {
				dropped[key] = public || removed
			}
		}
	}
	return dropped
}

// widenings tells, by the path of a change, whether it lets in more clients.
func (m *merge) widenings(next *corev1.Service) map[string]bool {
	old, s := m.current, &next.Spec
	looser := m.loosensList(next)
	opensNodes := hasNodePorts(s) && !allocatesNodePorts(old) && openOnNodes(s) > openOnNodes(old)
	wider := map[string]bool{
		"spec.type":                          looser || opensNodes || isLoadBalancer(s) || isExternal(s) && !isExternal(old),
		"spec.ports":                         opensNodes && s.Type == old.Type && !allocatesNodePorts(s),
		"spec.allocateLoadBalancerNodePorts": opensNodes && isLoadBalancer(old),
		"spec.externalIPs":                   isProxied(s) && !sets.New(old.ExternalIPs...).HasAll(s.ExternalIPs...),
		"spec.ipFamilyPolicy":                isExternal(s) && isSingleStack(old) && !isSingleStack(s),
		rangesField:                          looser,
		annotationPath(rangesAnnotation):     looser,
	}
	for key := range m.droppedRestrictions(next) {
		wider[annotationPath(key)] = true
	}
	return wider
}

// unaskedWidenings returns the ways in which next lets in more clients than the
// live Service only because desired is silent.
func (m *merge) unaskedWidenings(next *corev1.Service) (problems problem.List) {
	s := &next.Spec
	add := func(path, cause, remedy string) {
		problems.Add(problem.New(ErrWidensAccess, path, cause, remedy+"; to let them in, allow "+string(ErrWidensAccess)))
	}
	dropped := m.droppedRestrictions(next)
	for _, key := range sets.List(sets.KeySet(dropped)) {
		if !dropped[key] {
			add(annotationPath(key), "the cloud would let in clients that it keeps out now", "keep the annotation as it is")
		}
	}

	unstated := m.access == accessUnmanaged && m.wanted.Access != accessOnly && m.wanted.Fields.digest(keyOf(annotationKind, rangesAnnotation)) != absent
	if unstated && (isLoadBalancer(s) || !m.owned.sets(rangesKey)) && m.loosensList(next) {
		add(rangesField, "the allow-list would be lost, and clients outside it would get in", "keep a LoadBalancer with these ranges")
	}

	restricted := allowListOf(next).restrictsAny() || slices.ContainsFunc(restrictions, func(row []restriction) bool { return mayRestrict(next, row) })
	if restricted && isLoadBalancer(m.current) && !allocatesNodePorts(m.current) && isLoadBalancer(s) && allocatesNodePorts(s) &&
		m.wanted.Fields.digest("allocateLoadBalancerNodePorts") == "" {
		add("spec.allocateLoadBalancerNodePorts", "node ports would open, through which clients can go around the load balancer", "keep them closed with NoNodePorts")
	}
	return problems
}

// loosensList reports whether a client that the live allow-list keeps out can
// reach next.
func (m *merge) loosensList(next *corev1.Service) bool {
	old, list, families := allowListOf(m.live), allowListOf(next), m.current.IPFamilies
	if len(old) == 0 || !isLoadBalancer(m.current) || !isExternal(&next.Spec) {
		return false
	}
	if isSingleStack(&next.Spec) && len(next.Spec.IPFamilies) == 1 {
		families = next.Spec.IPFamilies
	} else if len(families) == 0 {
		families = bothFamilies
	}
	return slices.ContainsFunc(list, func(p netip.Prefix) bool { return !old.covers(p) && !isClosedRange(p) }) ||
		slices.ContainsFunc(families, func(f corev1.IPFamily) bool { return old.restricts(f) && !list.restricts(f) })
}

func isClosedRange(p netip.Prefix) bool { return p.IsSingleIP() && p.Addr().IsUnspecified() }

// openOnNodes counts the ports that have a node port, or will get one.
func openOnNodes(s *spec) int {
	if allocatesNodePorts(s) {
		return len(s.Ports)
	}
	if hasNodePorts(s) {
		return len(nodePortsOf(s))
	}
	return 0
}
