package specs

import (
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	netutils "k8s.io/utils/net"
	"k8s.io/utils/ptr"
)

// BothFamilies is what a cluster may have.
var BothFamilies = []corev1.IPFamily{corev1.IPv4Protocol, corev1.IPv6Protocol}

func family(isIPv6 bool) corev1.IPFamily {
	if isIPv6 {
		return corev1.IPv6Protocol
	}
	return corev1.IPv4Protocol
}

// FamilyOf takes what is no address for IPv4.
func FamilyOf(ip string) corev1.IPFamily { return family(netutils.IsIPv6String(ip)) }

// OtherFamily gives IPv6 for IPv4, and else IPv4.
func OtherFamily(f corev1.IPFamily) corev1.IPFamily { return family(f == corev1.IPv4Protocol) }

// RangeFamily returns the family of a range.
func RangeFamily(p netip.Prefix) corev1.IPFamily { return family(p.Addr().Is6()) }

// FamiliesOf returns the families of the ranges, in the order in which they come.
func FamiliesOf(ranges []netip.Prefix) (families []corev1.IPFamily) {
	for _, p := range ranges {
		if !slices.Contains(families, RangeFamily(p)) {
			families = append(families, RangeFamily(p))
		}
	}
	return families
}

// TakesAnyFamily reports whether the Service may name families that the cluster lacks.
func TakesAnyFamily(s *spec) bool { return s.ClusterIP == corev1.ClusterIPNone && len(s.Selector) == 0 }

// DefaultFamilyPolicy returns the policy that a new Service gets if it states none.
func DefaultFamilyPolicy(s *spec) corev1.IPFamilyPolicy {
	if TakesAnyFamily(s) {
		return corev1.IPFamilyPolicyRequireDualStack
	}
	return corev1.IPFamilyPolicySingleStack
}

// FamilyPolicy returns the stated policy, or else the default.
func FamilyPolicy(s *spec) corev1.IPFamilyPolicy {
	return ptr.Deref(s.IPFamilyPolicy, DefaultFamilyPolicy(s))
}

// IsSingleStack goes by [FamilyPolicy].
func IsSingleStack(s *spec) bool { return FamilyPolicy(s) == corev1.IPFamilyPolicySingleStack }

// PrefersDualStack goes by [FamilyPolicy].
func PrefersDualStack(s *spec) bool { return FamilyPolicy(s) == corev1.IPFamilyPolicyPreferDualStack }
