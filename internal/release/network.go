package release

import (
	"cmp"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/grammar"
)

const serviceRange = "service-cluster-ip-range"

func hostBits(r netip.Prefix) int { return r.Addr().BitLen() - r.Bits() }

// ranges reads one range of addresses, or one of each family. Otherwise it reports
// that, and returns none.
func (c *checker) ranges(flag, text string) []netip.Prefix {
	switch ranges := grammar.Subnets(text); {
	case ranges == nil:
		c.exits(c.at(flag), "--"+flag+" takes ranges such as 10.96.0.0/12, with only a comma between two", "correct the value")
	case len(ranges) > 1 && !grammar.IsClusterRange(text):
		c.exits(c.at(flag), "--"+flag+" has two ranges of one IP family", "give at most one for IPv4 and one for IPv6")
	default:
		return ranges
	}
	return nil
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
	address := net.ParseIP(c.text(flag))
	if address == nil || address.IsUnspecified() || c.text("endpoint-reconciler-type") == "none" {
		return
	}
	switch services := grammar.Subnets(cmp.Or(c.text(serviceRange), "10.0.0.0/24")); {
	case services == nil || services[0].Addr().Is4() == (address.To4() != nil):
	case c.minor >= 24:
		c.exits(c.at(flag), cause, "use one family for both")
	default:
		c.report(c.at(flag), ErrFatalFlag, safecfg.Warning, cause+", on which kube-apiserver exits from 1.24 on", "use one family for both")
	}
}

func (c *checker) checkAdvertisedAddress() {
	const flag = "advertise-address"
	address := net.ParseIP(c.text(flag))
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

func (c *checker) checkPodRanges() {
	const flag, mask, mask4, mask6 = "cluster-cidr", "node-cidr-mask-size", "node-cidr-mask-size-ipv4", "node-cidr-mask-size-ipv6"
	if !c.inUse(flag) {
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
	if text := c.text(serviceRange); strings.Count(text, ",") > 1 || len(grammar.Subnets(text)) == 2 && c.inUse("cluster-cidr") {
		c.ranges(serviceRange, text)
	}
}
