package service

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// pinFamily keeps a load balancer whose ranges are all of one family out of the
// other. It replaces fields of s, and never writes through one.
func pinFamily(s *spec, family corev1.IPFamily) ([]safecfg.Problem, error) {
	open := otherFamily(family)
	policy := ptr.Deref(s.IPFamilyPolicy, corev1.IPFamilyPolicySingleStack)
	prefersBoth := policy == corev1.IPFamilyPolicyPreferDualStack
	isOpen := func(ip string) bool { return ip != "" && familyOf(ip) == open }
	if policy == corev1.IPFamilyPolicyRequireDualStack || !prefersBoth && slices.Contains(s.IPFamilies, open) ||
		slices.ContainsFunc(s.ClusterIPs, isOpen) || isOpen(s.ClusterIP) || isOpen(s.LoadBalancerIP) {
		return nil, problem.New(ErrFailsOpen, rangesField, fmt.Sprintf("the Service requires %s, which has no range and so would be open to everyone", open),
			fmt.Sprintf("add an %s range, or use %s alone", open, family))
	}

	// Only valid settings are replaced: the others are left for validation to find.
	s.IPFamilies = slices.DeleteFunc(slices.Clone(s.IPFamilies), func(f corev1.IPFamily) bool { return f == open })
	if len(s.IPFamilies) == 0 {
		s.IPFamilies = []corev1.IPFamily{family}
	}
	if prefersBoth || s.IPFamilyPolicy == nil {
		s.IPFamilyPolicy = ptr.To(corev1.IPFamilyPolicySingleStack)
	}
	if !prefersBoth {
		return nil, nil
	}
	var warnings problem.List
	warnings.Warn(problem.New(ErrSingleStack, familyPolicyPath.String(),
		fmt.Sprintf("narrowed to %s, since %s has no range and would be open to everyone", family, open),
		fmt.Sprintf("add an %s range to serve both families", open)))
	return warnings, nil
}

// pinDesired applies the builder's rule where the builder could not: to a Service
// that was written by hand, and to someone else's list. The pin is not recorded
// as ours, as it follows from the ranges.
func (m *merge) pinDesired() error {
	want, current := &m.desired.Spec, m.current
	list := m.listToGuard()
	if len(list) == 0 {
		return nil
	}
	family := rangeFamily(list[0])
	open := otherFamily(family)
	if hasFamily(list, open) || !list.restricts(family) {
		return nil
	}

	pinned := *m.desired
	if _, err := pinFamily(&pinned.Spec, family); err != nil {
		return err
	}
	if m.exists && isProxied(current) {
		if primaryFamily(current) == open && (len(want.IPFamilies) == 0 || want.IPFamilies[0] == open) {
			return problem.New(ErrFailsOpen, rangesField, fmt.Sprintf("the live Service is on %s, which has no range and so would be open to everyone", open),
				fmt.Sprintf("add an %s range, or delete the Service and create it again", open))
		}
		if isSingleStack(current) && isSingleStack(want) {
			return nil // the primary family cannot change, so it needs no pin
		}
	}
	m.desired = &pinned
	return nil
}

// listToGuard returns the allow-list that the update could leave a way around.
// Someone else's counts only while it covers the Service and we would add a
// family: a gap that is already there is theirs.
func (m *merge) listToGuard() allowList {
	want := &m.desired.Spec
	switch {
	case !isLoadBalancer(want):
	case m.access == accessOnly && !isPinned(want):
		return allowListOf(m.desired)
	case m.access == accessUnmanaged && isSingleStack(m.current) && !isSingleStack(want):
		if list, family := allowListOf(m.live), primaryFamily(m.current); family != "" && hasFamily(list, family) {
			return list
		}
	}
	return nil
}

// isPinned reports whether s plainly has one family, and a range for it. It spares
// most reconciles the parsing of every range.
func isPinned(s *spec) bool {
	return isSingleStack(s) && len(s.IPFamilies) == 1 && slices.ContainsFunc(s.LoadBalancerSourceRanges, func(text string) bool {
		p, ok := plainRange(text)
		return ok && rangeFamily(p) == s.IPFamilies[0]
	})
}

// primaryFamily returns "" if the server has yet to choose.
func primaryFamily(s *spec) corev1.IPFamily {
	switch {
	case len(s.IPFamilies) > 0:
		return s.IPFamilies[0]
	case s.ClusterIP != "":
		return familyOf(s.ClusterIP)
	}
	return ""
}
