package service

import (
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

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
	return wider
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
	return slices.ContainsFunc(list, func(p netip.Prefix) bool { return !old.covers(p) && !isNobody(p) }) ||
		slices.ContainsFunc(families, func(f corev1.IPFamily) bool { return old.restricts(f) && !list.restricts(f) })
}

func isNobody(p netip.Prefix) bool { return p.IsSingleIP() && p.Addr().IsUnspecified() }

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
