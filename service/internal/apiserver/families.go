package apiserver

import (
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	netutils "k8s.io/utils/net"
	"k8s.io/utils/ptr"

	"github.com/safecfg/safecfg/service/internal/specs"
)

// chooseFamilies decides the IP families as the server does before it
// allocates cluster IPs, and reports whether it would get that far.
func (r *review) chooseFamilies() bool {
	s, old := r.spec, r.oldSpec
	if specs.IsExternalName(s) {
		return true
	}
	if old != nil && s.Type == old.Type && specs.PrefersDualStack(s) && specs.PrefersDualStack(old) &&
		slices.Equal(s.ClusterIPs, old.ClusterIPs) && slices.Equal(s.IPFamilies, old.IPFamilies) {
		return true // the server leaves these alone, even if the cluster's families have changed
	}
	if s.IPFamilyPolicy == nil && old != nil {
		s.IPFamilyPolicy = old.IPFamilyPolicy
	}
	s.IPFamilyPolicy = ptr.To(specs.FamilyPolicy(s))
	for _, step := range []func(){r.checkClusterIPs, r.checkFamilyPolicy, r.checkClusterHasFamilies} {
		if step(); len(r.Errors) > 0 {
			return false
		}
	}
	r.NewerOnly = nil // checkSpec finds them again
	r.CompleteFamilies(s)
	return true
}

// CompleteFamilies fills in the families that the cluster IPs and the policy imply.
func (c Cluster) CompleteFamilies(s *spec) {
	cluster, families := c.FamiliesOr(specs.BothFamilies), slices.Clip(s.IPFamilies)
	for i, ip := range s.ClusterIPs {
		if i >= len(families) && ip != corev1.ClusterIPNone {
			families = append(families, specs.FamilyOf(ip))
		}
	}
	if len(families) == 0 {
		families = append(families, cluster[0])
	}
	if len(families) == 1 && !specs.IsSingleStack(s) && (len(cluster) == 2 || specs.TakesAnyFamily(s)) {
		families = append(families, specs.OtherFamily(families[0]))
	}
	s.IPFamilies = families
}

func (r *review) checkClusterHasFamilies() {
	s := r.spec
	if specs.TakesAnyFamily(s) {
		return
	}
	if *s.IPFamilyPolicy == corev1.IPFamilyPolicyRequireDualStack && len(r.IPFamilies) < 2 {
		r.add(field.Invalid(familyPolicyPath, string(*s.IPFamilyPolicy), "the cluster is known to have only one IP family; use 'PreferDualStack' or 'SingleStack'"))
	}
	for i, family := range s.IPFamilies {
		r.checkClusterHas(familiesPath.Index(i), family)
	}
}

func (r *review) checkClusterHas(path *field.Path, family corev1.IPFamily) {
	if !slices.Contains(r.IPFamilies, family) {
		r.add(field.Invalid(path, string(family), "the cluster is not known to have this IP family; use "+string(r.IPFamilies[0])))
	}
}

// allocateClusterIPs reports whether the server would get past allocating the
// addresses that the request names.
func (r *review) allocateClusterIPs() bool {
	s, old := r.spec, r.oldSpec
	var held int
	switch {
	case specs.IsExternalName(s):
		return true
	case old == nil || specs.IsExternalName(old):
	case specs.IsHeadless(old) || len(old.IPFamilies) != 1 || len(s.IPFamilies) != 2:
		return true
	case specs.IsHeadless(s):
		s.ClusterIPs = []string{corev1.ClusterIPNone, "::"} // the server adds an address before it sees the None
		return true
	default:
		held = 1
	}
	for _, text := range s.ClusterIPs[min(held, len(s.ClusterIPs)):] {
		ip, _ := netip.AddrFromSlice(netutils.ParseIPSloppy(text))
		switch ip = ip.Unmap(); {
		case !ip.IsValid() || !slices.Contains(specs.FamiliesOf(r.ServiceRanges), specs.FamilyOf(text)):
		case !slices.ContainsFunc(r.ServiceRanges, func(p netip.Prefix) bool { return canAllocate(p, ip) }):
			r.add(field.Invalid(clusterIPsPath, s.ClusterIPs,
				fmt.Sprintf("%s is not an address that the cluster gives out; use one inside %v, or leave the choice to the server", text, r.ServiceRanges)))
		case ip.Prev() == r.ServiceRanges[0].Masked().Addr() && r.svc.Name != "kubernetes":
			r.afterDryRun = append(r.afterDryRun, field.Invalid(clusterIPsPath, s.ClusterIPs, text+" belongs to the API server's own Service; use another"))
		}
	}
	return len(r.Errors) == 0
}

// canAllocate rules out a range's first address and, for IPv4, its last.
func canAllocate(p netip.Prefix, ip netip.Addr) bool {
	return p.Contains(ip) && p.Contains(ip.Prev()) && (ip.Is6() || p.Contains(ip.Next()))
}

func (r *review) checkFamilyPolicy() {
	var oldIPs []string
	var oldFamilies []corev1.IPFamily
	if old := r.oldSpec; old != nil {
		oldIPs, oldFamilies = old.ClusterIPs, old.IPFamilies
	}
	r.spec.ClusterIPs = fitToPolicy(r, "clusterIPs", r.spec.ClusterIPs, oldIPs)
	r.spec.IPFamilies = fitToPolicy(r, "ipFamilies", r.spec.IPFamilies, oldFamilies)
	for i, ip := range r.spec.ClusterIPs {
		if i >= len(r.spec.IPFamilies) && ip != corev1.ClusterIPNone {
			r.checkClusterHas(clusterIPsPath.Index(i), specs.FamilyOf(ip))
		}
	}
}

// fitToPolicy checks a list that has an entry for each family. An update to
// SingleStack that leaves the list as it was drops the second entry.
func fitToPolicy[T comparable](r *review, name string, list, old []T) []T {
	policy := string(*r.spec.IPFamilyPolicy)
	switch single := specs.IsSingleStack(r.spec); {
	case single && len(list) == 2 && slices.Equal(list, old):
		return list[:1]
	case single && len(list) == 2:
		r.add(field.Invalid(familyPolicyPath, policy, "`"+name+"` has two entries; use 'PreferDualStack' or 'RequireDualStack', or drop one"))
	case !single && len(list) == 1 && len(old) == 2:
		r.add(field.Invalid(familyPolicyPath, policy, "`"+name+"` loses its second entry; use 'SingleStack' to release it"))
	}
	return list
}
