package service

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/service/internal/apiserver"
	"github.com/safecfg/safecfg/service/internal/specs"
)

// requires reports whether s cannot do without the IP family.
func requires(s *spec, family corev1.IPFamily) bool {
	isOf := func(ip string) bool { return ip != "" && specs.FamilyOf(ip) == family }
	return specs.FamilyPolicy(s) == corev1.IPFamilyPolicyRequireDualStack || !specs.PrefersDualStack(s) && slices.Contains(s.IPFamilies, family) ||
		slices.ContainsFunc(s.ClusterIPs, isOf) || isOf(s.ClusterIP)
}

// pinFamily keeps a load balancer whose ranges are all of one family out of the
// other, if it can: what it cannot is left for [Access.gaps] to find. It replaces
// fields of s, and never writes through one.
func pinFamily(s *spec, family corev1.IPFamily, cluster apiserver.Cluster) (warnings problem.List) {
	open := specs.OtherFamily(family)
	if requires(s, open) || !slices.Contains(cluster.FamiliesOr(specs.BothFamilies), family) {
		return nil
	}
	if specs.PrefersDualStack(s) {
		warnings.Warn(problem.New(ErrSingleStack, policyField,
			fmt.Sprintf("narrowed to %s, since %s has no range and would be open to everyone", family, open),
			fmt.Sprintf("add an %s range to serve both families", open)))
	}
	// Only valid settings are replaced: the others are left for validation to find.
	s.IPFamilies = slices.DeleteFunc(slices.Clone(s.IPFamilies), func(f corev1.IPFamily) bool { return f == open })
	if len(s.IPFamilies) == 0 {
		s.IPFamilies = []corev1.IPFamily{family}
	}
	if specs.PrefersDualStack(s) || s.IPFamilyPolicy == nil {
		s.IPFamilyPolicy = ptr.To(corev1.IPFamilyPolicySingleStack)
	}
	return warnings
}

// pinDesired is pinFamily for a live Service, whose primary family cannot change.
// The pin is not recorded as ours, as it follows from the ranges.
func (m *merge) pinDesired() {
	want, current := &m.desired.Spec, &m.live.Spec
	list := m.list
	if m.access == accessUnmanaged && specs.IsSingleStack(current) {
		list = allowListOf(&m.live) // someone else's, to which we must not add a gap
	}
	families := specs.FamiliesOf(list)
	if !specs.IsLoadBalancer(want) || len(families) != 1 || !list.restricts(families[0]) && m.wanted.Access != accessOnly {
		return
	}
	family, open := families[0], specs.OtherFamily(families[0])
	primary := primaryFamily(current)
	primaryIsOpen := primary == open && primaryFamily(want) != family
	switch {
	case len(current.IPFamilies) == 2 && specs.IsProxied(current) && !requires(want, open) && (primaryIsOpen || m.othersSet("ipFamilyPolicy")):
		m.closeFamily(open)
	case primaryIsOpen:
	case primary == family && specs.IsSingleStack(current) && specs.IsSingleStack(want):
	default:
		m.problems.Add(pinFamily(want, family, m.cluster)...)
	}
}

// closeFamily closes a family that the Service has to keep.
func (m *merge) closeFamily(family corev1.IPFamily) {
	want := &m.desired.Spec
	want.IPFamilyPolicy = m.live.Spec.IPFamilyPolicy
	want.LoadBalancerSourceRanges = append(slices.Clone(specs.SourceRanges(&m.desired)), closedRange(family).String())
	m.problems.Warn(problem.New(ErrSingleStack, rangesField,
		fmt.Sprintf("%s has no range and cannot be dropped, so it is closed with %s", family, closedRange(family)),
		fmt.Sprintf("add an %s range to serve both families", family)))
}

// mergeFamilies makes the cluster IPs, the families and their policy agree, as
// some came from each Service.
func (m *merge) mergeFamilies(s *spec) {
	want, current := &m.desired.Spec, &m.live.Spec
	if specs.IsExternalName(s) || specs.IsExternalName(current) {
		return
	}
	if want.ClusterIP != "" && len(want.ClusterIPs) == 0 && want.ClusterIP != current.ClusterIP {
		s.ClusterIPs = []string{want.ClusterIP}
	}
	if want.IPFamilyPolicy == nil && current.IPFamilyPolicy != nil {
		// The server would keep the old policy. That is right only if someone else
		// chose it and, unless that is an owner, desired does not ask for one family.
		theirs := s.IPFamilyPolicy != nil && *s.IPFamilyPolicy != specs.DefaultFamilyPolicy(current)
		if !theirs || len(want.IPFamilies) == 1 && !m.othersSet("ipFamilyPolicy") {
			s.IPFamilyPolicy = ptr.To(specs.DefaultFamilyPolicy(s))
		}
	}

	if specs.IsSingleStack(s) {
		s.ClusterIPs = s.ClusterIPs[:min(len(s.ClusterIPs), max(len(want.ClusterIPs), 1))]
		s.IPFamilies = s.IPFamilies[:min(len(s.IPFamilies), max(len(want.IPFamilies), 1))]
		return
	}
	if len(s.ClusterIPs) == 1 && len(current.ClusterIPs) == 2 && s.ClusterIPs[0] == current.ClusterIPs[0] {
		s.ClusterIPs = current.ClusterIPs
	}
	if len(s.IPFamilies) == 1 && len(current.IPFamilies) == 2 {
		s.IPFamilies = []corev1.IPFamily{s.IPFamilies[0], specs.OtherFamily(s.IPFamilies[0])}
	}
}

// primaryFamily returns "" if the server has yet to choose.
func primaryFamily(s *spec) corev1.IPFamily {
	switch {
	case len(s.IPFamilies) > 0:
		return s.IPFamilies[0]
	case s.ClusterIP != "" && !specs.IsHeadless(s):
		return specs.FamilyOf(s.ClusterIP)
	}
	return ""
}
