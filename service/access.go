package service

import (
	"errors"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// Access says who may connect to a load balancer: [Only] some, [Everyone], or
// whoever an [Unmanaged] list admits. The zero Access says nothing, and a
// LoadBalancer cannot be built with it.
type Access struct {
	mode      accessMode
	ranges    []netip.Prefix
	elsewhere bool
}

// Only admits clients from the ranges and no others. Kubernetes takes an empty
// list for everyone, so here it is an [ErrFailsOpen] at Build.
//
// An IP family without a range would be open too. So if all the ranges are of one
// family, the load balancer is pinned to that family. Build warns if it had
// preferred dual-stack, and fails if it requires the other family.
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

// apply puts the allow-list on svc if svc can enforce it, and returns warnings.
func (a Access) apply(svc *corev1.Service, hasExternalIPs bool) ([]safecfg.Problem, error) {
	s := &svc.Spec
	if a.mode == "" && isLoadBalancer(s) {
		return nil, problem.New(ErrAccessUnstated, rangesField, "the LoadBalancer does not say who may connect",
			"set Access to Only(ranges...), Everyone() or Unmanaged()")
	}
	if a.mode != accessOnly {
		return nil, nil
	}
	if err := a.checkRanges(); err != nil {
		return nil, err
	}

	var bypass string
	switch {
	case s.Type == corev1.ServiceTypeNodePort || isExternalName(s):
		bypass = "a Service of type " + string(s.Type) + " cannot enforce an allow-list"
	case hasExternalIPs:
		bypass = "an allow-list does not cover external IPs"
	}
	switch {
	case bypass != "" && !a.elsewhere:
		return nil, problem.New(ErrFailsOpen, rangesField, bypass,
			"use a LoadBalancer without external IPs, or enforce the ranges in a firewall and say so with EnforcedElsewhere")
	case isLoadBalancer(s):
		s.LoadBalancerSourceRanges = make([]string, len(a.ranges))
		for i, p := range a.ranges {
			s.LoadBalancerSourceRanges[i] = p.String()
		}
		if family := rangeFamily(a.ranges[0]); !hasFamily(a.ranges, otherFamily(family)) {
			return pinFamily(s, family)
		}
		return nil, nil
	case a.elsewhere:
		return nil, nil
	}
	var warnings problem.List
	warnings.Warn(problem.New(ErrAllowListUnused, rangesField,
		"left out, since only a LoadBalancer takes an allow-list and this Service is internal",
		"enforce the ranges on whatever exposes it, and say so with EnforcedElsewhere"))
	return warnings, nil
}

func (a Access) checkRanges() error {
	if len(a.ranges) == 0 {
		return emptyAllowList()
	}
	var errs []error
	for i, p := range a.ranges {
		if !isPlainRange(p) {
			errs = append(errs, badRange(i, p.String()))
		}
	}
	return errors.Join(errs...)
}

func emptyAllowList() safecfg.Problem {
	return problem.New(ErrFailsOpen, rangesField, "the allow-list is empty, which Kubernetes takes for everyone",
		"give at least one range; to admit everyone, say so")
}
