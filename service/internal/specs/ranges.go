package specs

import (
	"fmt"
	"net"
	"net/netip"
	"strings"

	corev1 "k8s.io/api/core/v1"
	netutils "k8s.io/utils/net"
)

// RangesAnnotation is the older way to give source ranges. The field overrides it.
const RangesAnnotation = corev1.AnnotationLoadBalancerSourceRangesKey

// SourceRanges returns the allow-list that is in force, as written.
func SourceRanges(svc *corev1.Service) []string {
	if len(svc.Spec.LoadBalancerSourceRanges) > 0 {
		return svc.Spec.LoadBalancerSourceRanges
	}
	if list := strings.TrimSpace(svc.Annotations[RangesAnnotation]); list != "" {
		return strings.Split(list, ",")
	}
	return nil
}

// PlainRange returns the range that text spells, if every server reads it alike.
func PlainRange(text string) (netip.Prefix, bool) {
	p, err := netip.ParsePrefix(text)
	return p, err == nil && IsPlainRange(p)
}

// IsPlainRange reports whether every server and proxy reads p alike.
func IsPlainRange(p netip.Prefix) bool {
	return p.IsValid() && p == p.Masked() && !p.Addr().Is4In6()
}

// ExplainRange says what is wrong with text, which is not a plain range.
func ExplainRange(text string) (cause, remedy string) {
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

func hostRange(ip net.IP) string { return (&net.IPNet{IP: ip, Mask: net.CIDRMask(128, 128)}).String() }
