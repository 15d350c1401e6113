package service

import (
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/service/internal/apiserver"
	"github.com/safecfg/safecfg/service/internal/specs"
)

// Access says who may connect to a load balancer: [Only] some, [Everyone], or
// whoever an [Unmanaged] list admits. The zero Access says nothing, and a
// LoadBalancer cannot be built with it.
type Access struct {
	mode      accessMode
	ranges    []netip.Prefix
	elsewhere bool
}

// An accessMode is who decides which clients may reach a load balancer. The
// values are stored in records.
type accessMode string

const (
	accessOnly      accessMode = "only"
	accessEveryone  accessMode = "everyone"
	accessUnmanaged accessMode = "unmanaged"
)

// Only admits clients from the ranges and no others. Kubernetes takes an empty
// list for everyone, so here it is an [ErrFailsOpen] at Build.
//
// An IP family without a range would be open too. So if all the ranges are of one
// family, the load balancer is pinned to that family. Build warns if it had
// preferred dual-stack, and fails if it requires the other family. Where a live
// Service cannot drop that family, [Mutate] closes it with a range that admits
// nobody or, if it has no other, fails.
//
// A range with host bits, such as 192.0.2.7/24, may be a slip for one address, and is
// refused. To adopt what a live Service has, give Only what [Ranges] returns.
//
// Ranges never cover node ports: see the NoNodePorts field of [LoadBalancer].
func Only(ranges ...netip.Prefix) Access {
	return Access{mode: accessOnly, ranges: slices.Clone(ranges)}
}

// Everyone admits all clients. [Mutate] removes any allow-list that it finds.
func Everyone() Access { return Access{mode: accessEveryone} }

// Unmanaged leaves the allow-list to someone else, such as an administrator.
// [Mutate] keeps whatever list it finds. Until there is one, everyone is admitted.
// While the list has ranges for one IP family only, Mutate does not add the other.
func Unmanaged() Access { return Access{mode: accessUnmanaged} }

// EnforcedElsewhere returns a with the statement that something else, such as a
// firewall, enforces its ranges where the Service cannot: on a NodePort or an
// ExternalName, and at external IPs. A load balancer still gets the ranges.
func (a Access) EnforcedElsewhere() Access {
	a.elsewhere = true
	return a
}

// Equal reports whether a and b say the same, with their ranges in the same order.
func (a Access) Equal(b Access) bool {
	return a.mode == b.mode && a.elsewhere == b.elsewhere && slices.Equal(a.ranges, b.ranges)
}

// apply puts the allow-list on s if s can enforce it.
func (a Access) apply(s *spec) (problems problem.List) {
	if a.mode == "" && specs.IsLoadBalancer(s) {
		problems.Add(problem.New(ErrAccessUnstated, rangesField, "the LoadBalancer does not say who may connect",
			"set Access to Only(ranges...), Everyone() or Unmanaged()"))
	}
	if a.mode == accessOnly && len(a.ranges) == 0 {
		problems.Add(emptyAllowList(rangesField))
	}
	for i, p := range a.ranges {
		if !specs.IsPlainRange(p) {
			problems.Add(badRange(i, p.String()))
		} else if specs.IsLoadBalancer(s) {
			s.LoadBalancerSourceRanges = append(s.LoadBalancerSourceRanges, p.String())
		}
	}
	if a.mode == accessOnly && !a.elsewhere && !specs.IsLoadBalancer(s) {
		problems.Warn(problem.New(ErrAllowListUnused, rangesField, "left out, since only a LoadBalancer takes an allow-list and this Service is internal",
			"enforce the ranges on whatever exposes it, and say so with EnforcedElsewhere"))
	}
	return problems
}

// gaps returns the ways around a Service's allow-list, for Build, Mutate and
// CheckFile alike. A load balancer's node ports are one too, but nearly every load
// balancer needs them.
func (a Access) gaps(s spec, list allowList, cluster apiserver.Cluster) (gaps problem.List) {
	firewall := "or enforce the ranges in a firewall"
	if a.mode == accessOnly {
		firewall = "or enforce the ranges in a firewall and say so with EnforcedElsewhere"
	} else if !specs.IsLoadBalancer(&s) || !list.restrictsAny() {
		return nil
	}
	if !a.elsewhere {
		if s.Type == corev1.ServiceTypeNodePort || specs.IsExternalName(&s) {
			gaps.Add(problem.New(ErrFailsOpen, rangesField, "a Service of type "+string(s.Type)+" cannot enforce an allow-list", "use a LoadBalancer, "+firewall))
		}
		for _, ip := range s.ExternalIPs {
			gaps.Add(problem.New(ErrFailsOpen, "spec.externalIPs", "the allow-list does not cover the external IP "+ip, "remove it, "+firewall))
		}
	}
	specs.ListClusterIP(&s)
	cluster.CompleteFamilies(&s)
	listed := specs.FamiliesOf(list)
	for _, family := range specs.BothFamilies {
		serves := slices.Contains(s.IPFamilies, family) || s.LoadBalancerIP != "" && specs.FamilyOf(s.LoadBalancerIP) == family
		if serves && len(listed) == 1 && listed[0] != family {
			gaps.Add(problem.New(ErrFailsOpen, rangesField, fmt.Sprintf("the Service may have an %s address, which has no range and so would be open to everyone", family),
				fmt.Sprintf("add an %s range, or %s to admit nobody there", family, closedRange(family))))
		}
	}
	return gaps
}

// gaps judges next as each owner's Build would. In someone else's allow-list, a gap
// that the live Service has already is theirs.
func (m *merge) gaps(next *corev1.Service) (gaps problem.List) {
	ours, list := Access{mode: m.wanted.Access, elsewhere: m.wanted.Elsewhere}, allowListOf(next)
	newGaps := func(a Access) problem.List {
		return a.gaps(next.Spec, list, m.cluster).Since(a.gaps(m.live.Spec, allowListOf(&m.live), m.cluster))
	}
	_, annotated := m.desired.Annotations[specs.RangesAnnotation]
	statesList := annotated || m.desired.Spec.LoadBalancerSourceRanges != nil
	switch unmanaged := m.access == accessUnmanaged; {
	case unmanaged && specs.IsLoadBalancer(&next.Spec) && (ours.mode == accessOnly || statesList && len(specs.SourceRanges(next)) == 0):
		return problem.List{emptyAllowList(rangesField)}
	case unmanaged && ours.mode != accessOnly:
		gaps = newGaps(ours)
	default:
		gaps = ours.gaps(next.Spec, list, m.cluster)
	}
	for _, owner := range m.otherOwners() {
		// A load balancer's list may have been taken over.
		if e := m.others[owner]; e.Access == accessOnly && (e.Fields.sets(rangesKey) || !specs.IsLoadBalancer(&next.Spec)) {
			for _, p := range newGaps(Access{mode: accessOnly, elsewhere: e.Elsewhere}).Since(gaps) {
				p.Remedy = fmt.Sprintf("do without it, or first change the allow-list of the owner %q", owner)
				gaps.Add(p)
			}
		}
	}
	return gaps
}

func emptyAllowList(path string) safecfg.Problem {
	return problem.New(ErrFailsOpen, path, "the allow-list is empty, which Kubernetes takes for everyone",
		"give at least one range or, to admit everyone, do without a list")
}
