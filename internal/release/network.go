package release

import (
	"net/netip"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
)

const serviceRange = "service-cluster-ip-range"

// leadingZeros are allowed in a range of IPv4 addresses.
var leadingZeros = lazy.Regexp(`(^|[./])0+(\d)`)

func parseRange(text string) (netip.Prefix, error) {
	r, err := netip.ParsePrefix(text)
	if err != nil {
		return netip.ParsePrefix(leadingZeros().ReplaceAllString(text, "$1$2"))
	}
	return r, nil
}

func hostBits(r netip.Prefix) int { return r.Addr().BitLen() - r.Bits() }

// ranges reads one range of addresses, or one of each family. Otherwise it reports
// that, and returns none.
func (c *checker) ranges(flag, text string) (ranges []netip.Prefix) {
	for item := range strings.SplitSeq(text, ",") {
		r, err := parseRange(item)
		if err != nil {
			c.exits(c.at(flag), "--"+flag+" takes ranges such as 10.96.0.0/12, with only a comma between two", "correct the value")
			return nil
		}
		ranges = append(ranges, r)
	}
	if len(ranges) > 2 || len(ranges) == 2 && ranges[0].Addr().Is4() == ranges[1].Addr().Is4() {
		c.exits(c.at(flag), "--"+flag+" has two ranges of one IP family", "give at most one for IPv4 and one for IPv6")
		return nil
	}
	return ranges
}

func (c *checker) checkServiceRanges() {
	if !c.has(serviceRange) {
		return
	}
	for i, r := range c.ranges(serviceRange, c.text(serviceRange)) {
		switch {
		case i == 0 && hostBits(r) < 3:
			c.exits(c.at(serviceRange), "the first service range has fewer than 8 addresses", "give a larger range")
		case hostBits(r) > 20 && c.minor >= 31 && (!c.gate("MultiCIDRServiceAllocator") || !c.gate("DisableAllocatorDualWrite")):
			c.exits(c.at(serviceRange), "a service range is larger than /"+strconv.Itoa(r.Addr().BitLen()-20), "give a smaller range")
		}
	}
}

func (c *checker) checkAddressFamily() {
	const flag, cause = "advertise-address", "the advertised address and the first service range are of different IP families"
	address, ok := parseAddress(c.text(flag))
	if !ok || address.IsUnspecified() || c.text("endpoint-reconciler-type") == "none" {
		return
	}
	first, _, _ := strings.Cut(c.text(serviceRange), ",")
	switch services, err := netip.ParsePrefix(first); {
	case first == "" && address.Is4(): // the default range is IPv4
	case first != "" && (err != nil || services.Addr().Is4() == address.Is4()):
	case c.minor >= 24:
		c.exits(c.at(flag), cause, "use one family for both")
	default:
		c.report(c.at(flag), ErrFatalFlag, safecfg.Warning, cause+", on which kube-apiserver exits from 1.24 on", "use one family for both")
	}
}

func (c *checker) checkAdvertisedAddress() {
	const flag = "advertise-address"
	address, _ := parseAddress(c.text(flag))
	if (address.IsLoopback() || address.IsLinkLocalUnicast() || address.IsLinkLocalMulticast()) && c.text("endpoint-reconciler-type") != "none" {
		c.exits(c.at(flag), "the advertised address is a loopback or link-local one", "give an address that other nodes can reach")
	}
}

func (c *checker) checkServiceNodePort() {
	const flag, ports = "kubernetes-service-node-port", "service-node-port-range"
	if port := int(c.number(flag)); port > 0 {
		if first, last, _ := parsePortRange(c.text(ports)); port < first || port > last {
			c.exits(c.at(flag), "--"+flag+" is outside --"+ports, "choose a port in that range")
		}
	}
}

// allocatesNodeRanges reports whether the controller manager gives nodes their ranges.
func (c *checker) allocatesNodeRanges() bool {
	return c.on("allocate-node-cidrs") && c.runs("node-ipam-controller", "nodeipam")
}

func (c *checker) checkPodRanges() {
	const flag, mask, mask4, mask6 = "cluster-cidr", "node-cidr-mask-size", "node-cidr-mask-size-ipv4", "node-cidr-mask-size-ipv6"
	if !c.allocatesNodeRanges() {
		return
	}
	if !c.has(flag) {
		c.exits(c.at(flag, "allocate-node-cidrs"), "--allocate-node-cidrs is set without --"+flag, "give the range of the pods")
		return
	}
	ranges := c.ranges(flag, strings.TrimSpace(c.text(flag)))
	for _, r := range ranges {
		own, other, size := mask4, mask6, 24
		if !r.Addr().Is4() {
			own, other, size = mask6, mask4, 64
		}
		switch {
		case c.number(mask) != 0 && (len(ranges) == 2 || c.number(own) != 0):
			c.exits(c.at(mask), "--"+mask+" cannot be used with two pod ranges or beside --"+own, "use --"+own+" alone")
			return
		case c.number(other) != 0 && len(ranges) == 1:
			c.exits(c.at(other), "--"+other+" is set, and --"+flag+" has no range of that family", "remove it, or add the range")
		case c.number(mask) != 0:
			own = mask
		}
		if n := int(c.number(own)); n != 0 {
			size = n
		}
		if each := "a node's range (/" + strconv.Itoa(size) + ")"; size < r.Bits() {
			c.exits(c.at(own, flag), each+" is larger than --"+flag, "raise --"+own+", or give a larger range")
		} else if !r.Addr().Is4() && size-r.Bits() > 16 {
			c.exits(c.at(own, flag), each+" is more than 16 bits smaller than --"+flag, "lower --"+own+", or give a smaller range")
		}
	}
}

// checkKnownServiceRanges judges the controller manager's copy of the service
// ranges. It ignores one that it cannot read.
func (c *checker) checkKnownServiceRanges() {
	text := c.text(serviceRange)
	first, second, _ := strings.Cut(text, ",")
	_, firstErr := parseRange(first)
	_, secondErr := parseRange(second)
	if strings.Count(text, ",") > 1 || firstErr == nil && secondErr == nil && c.allocatesNodeRanges() {
		c.ranges(serviceRange, text)
	}
}
