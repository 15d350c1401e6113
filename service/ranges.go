package service

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	netutils "k8s.io/utils/net"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// rangesAnnotation is the older way to give source ranges. The field overrides it.
const rangesAnnotation = corev1.AnnotationLoadBalancerSourceRangesKey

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
		if ranges[i], ok = plainRange(text); !ok {
			problems.Add(badRange(i, text))
		}
	}
	if problems != nil {
		return nil, problems.Err()
	}
	return ranges, nil
}

// plainRange returns the range that text spells, if every server reads it alike.
func plainRange(text string) (netip.Prefix, bool) {
	p, err := netip.ParsePrefix(text)
	return p, err == nil && isPlainRange(p)
}

// serverRange returns the range that servers take text for, however it is spelled.
func serverRange(text string) (netip.Prefix, bool) {
	if p, ok := plainRange(text); ok {
		return p, true
	}
	_, network, _ := netutils.ParseCIDRSloppy(strings.TrimSpace(text))
	return plainRange(network.String()) // which is "<nil>" after an error
}

// isPlainRange reports whether every server and proxy reads p alike.
func isPlainRange(p netip.Prefix) bool {
	return p.IsValid() && p == p.Masked() && !p.Addr().Is4In6()
}

func badRange(index int, text string) safecfg.Problem {
	cause, remedy := explainRange(text)
	return problem.New(safecfg.ErrInvalidValue, fmt.Sprintf("%s[%d]", rangesField, index), fmt.Sprintf("%q %s", text, cause), remedy)
}

// explainRange says what is wrong with text, which is not a plain range.
func explainRange(text string) (cause, remedy string) {
	if ip := netutils.ParseIPSloppy(text); ip != nil {
		return "is an address, not a range", "write " + hostRange(ip)
	}
	ip, network, err := netutils.ParseCIDRSloppy(text)
	switch {
	case err != nil && strings.ContainsAny(text, ", "):
		return "is not a single CIDR range", "give each range on its own, without spaces"
	case err != nil:
		return "is not a CIDR range", "write an address and a prefix length, as in 192.0.2.0/24 or 2001:db8::/32"
	case !ip.Equal(network.IP):
		return "has bits set past its prefix length", fmt.Sprintf("write %s for the network, or %s for the one address", network, hostRange(ip))
	case ip.To4() != nil && strings.Contains(text, ":"):
		return "is an IPv4 range written as IPv6", "write " + network.String()
	default:
		return "has leading zeros", "write " + network.String()
	}
}

func hostRange(ip net.IP) string {
	if ip.To4() != nil {
		return ip.String() + "/32"
	}
	return ip.String() + "/128"
}

// sourceRanges returns the allow-list that is in force, as written.
func sourceRanges(svc *corev1.Service) []string {
	if len(svc.Spec.LoadBalancerSourceRanges) > 0 {
		return svc.Spec.LoadBalancerSourceRanges
	}
	if list := strings.TrimSpace(svc.Annotations[rangesAnnotation]); list != "" {
		return strings.Split(list, ",")
	}
	return nil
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
	texts := sourceRanges(svc)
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

// familiesOf returns the families of the ranges, in the order in which they come. To
// kube-proxy, a family with none is open to everyone.
func familiesOf(ranges []netip.Prefix) (families []corev1.IPFamily) {
	for _, p := range ranges {
		if family := ipFamily(p.Addr().Is6()); !slices.Contains(families, family) {
			families = append(families, family)
		}
	}
	return families
}

func (l allowList) restrictsAny() bool { return slices.ContainsFunc(bothFamilies, l.restricts) }

// restricts reports whether the list keeps out any client of the family.
func (l allowList) restricts(family corev1.IPFamily) bool {
	return slices.ContainsFunc(l, func(p netip.Prefix) bool { return ipFamily(p.Addr().Is6()) == family && p.Bits() > 0 })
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
		family := ipFamily(p.Addr().Is6())
		return p != closedRange(family) && slices.Contains(svc.Spec.IPFamilies, family)
	})
}
