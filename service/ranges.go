package service

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	netutils "k8s.io/utils/net"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/service/internal/specs"
)

// ParseRanges parses users' CIDR ranges, one to a string, ignoring the space
// around each. It guesses at nothing: for a bare address, host bits, leading
// zeros or an IPv4-mapped address, the error gives the right spelling. For the
// ranges of a live Service, which are no guess, use [Ranges].
func ParseRanges(texts ...string) ([]netip.Prefix, error) {
	ranges := make([]netip.Prefix, len(texts))
	var problems problem.List
	for i, text := range texts {
		text = strings.TrimSpace(text)
		var ok bool
		if ranges[i], ok = specs.PlainRange(text); !ok {
			problems.Add(badRange(i, text))
		}
	}
	if problems != nil {
		return nil, problems.Err()
	}
	return ranges, nil
}

// serverRange returns the range that servers take text for, however it is spelled.
func serverRange(text string) (netip.Prefix, bool) {
	if p, ok := specs.PlainRange(text); ok {
		return p, true
	}
	_, network, _ := netutils.ParseCIDRSloppy(strings.TrimSpace(text))
	return specs.PlainRange(network.String()) // which is "<nil>" after an error
}

func badRange(index int, text string) safecfg.Problem {
	cause, remedy := specs.ExplainRange(text)
	return problem.New(safecfg.ErrInvalidValue, fmt.Sprintf("%s[%d]", rangesField, index), fmt.Sprintf("%q %s", text, cause), remedy)
}

// An allowList is a set of addresses: ranges in order, no one inside another and
// no two the halves of a third.
type allowList []netip.Prefix

// Ranges returns the allow-list of svc as the server reads it, for adopting a
// Service with [Only]. So the legacy spelling 192.0.2.7/24 gives 192.0.2.0/24.
func Ranges(svc *corev1.Service) (ranges []netip.Prefix) {
	if svc == nil {
		return nil
	}
	texts := specs.SourceRanges(svc)
	ranges = slices.Grow(ranges, len(texts))
	for _, text := range texts {
		if p, ok := serverRange(text); ok {
			ranges = append(ranges, p)
		}
	}
	return ranges
}

func allowListOf(svc *corev1.Service) allowList { return newAllowList(Ranges(svc)) }

// newAllowList overwrites ranges.
func newAllowList(ranges []netip.Prefix) allowList {
	slices.SortFunc(ranges, func(a, b netip.Prefix) int { return cmp.Or(a.Addr().Compare(b.Addr()), a.Bits()-b.Bits()) })

	list := allowList(ranges[:0])
	for _, p := range ranges {
		if len(list) > 0 && list[len(list)-1].Contains(p.Addr()) {
			continue
		}
		for len(list) > 0 && p.Bits() > 0 && parent(list[len(list)-1]) == parent(p) {
			list, p = list[:len(list)-1], parent(p)
		}
		list = append(list, p)
	}
	return list
}

// String is digested in records, and so never changes.
func (l allowList) String() string {
	text := make([]byte, 0, 256)
	for i, p := range l {
		if i > 0 {
			text = append(text, ',')
		}
		text = p.AppendTo(text)
	}
	return string(text)
}

func parent(p netip.Prefix) netip.Prefix { return netip.PrefixFrom(p.Addr(), p.Bits()-1).Masked() }

// with returns the addresses that are in l or among the ranges.
func (l allowList) with(ranges ...netip.Prefix) allowList {
	return newAllowList(slices.Concat(l, ranges))
}

func (l allowList) restrictsAny() bool { return slices.ContainsFunc(specs.BothFamilies, l.restricts) }

// restricts reports whether the list keeps out any client of the family. To kube-proxy,
// a family with no range is open to everyone.
func (l allowList) restricts(family corev1.IPFamily) bool {
	return slices.ContainsFunc(l, func(p netip.Prefix) bool { return specs.RangeFamily(p) == family && p.Bits() > 0 })
}

// closedRange returns a range that admits no client: the unspecified address alone.
func closedRange(family corev1.IPFamily) netip.Prefix {
	if family == corev1.IPv4Protocol {
		return netip.PrefixFrom(netip.IPv4Unspecified(), 32)
	}
	return netip.PrefixFrom(netip.IPv6Unspecified(), 128)
}

// admitsAnyone reports whether svc has a range that admits a client of an IP family that it serves.
func admitsAnyone(svc *corev1.Service) bool {
	return slices.ContainsFunc(Ranges(svc), func(p netip.Prefix) bool {
		return p != closedRange(specs.RangeFamily(p)) && slices.Contains(svc.Spec.IPFamilies, specs.RangeFamily(p))
	})
}
