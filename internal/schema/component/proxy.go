package component

import (
	"strings"
	"time"

	netutils "k8s.io/utils/net"
)

func checkProxy(root field) {
	root.checkGates()
	checkLogging(root.at("logging"))

	mode, minimum := root.at("mode").Text(), time.Second
	if mode == "ipvs" {
		minimum = 0
	} else if mode != "nftables" {
		mode = "iptables"
	}
	settings := root.at(mode)
	settings.checkValues(KubeProxy + "." + mode)
	least, period := settings.at("minSyncPeriod"), settings.at("syncPeriod")
	if least.duration(minimum) > period.duration(30*time.Second) {
		firstSet(least, period).fail("minSyncPeriod must not be above syncPeriod, which is 30s unless set", "set both")
	}

	addresses, seen := root.at("nodePortAddresses"), map[string]bool{}
	for item := range addresses.items() {
		if !strings.Contains(item.Text(), "/") && (seen[item.Text()] || addresses.Len() > 1 && !root.Version.AtLeast(37)) {
			item.fail("the keyword is repeated, or must stand alone in this release", "remove it")
		}
		seen[item.Text()] = true
	}

	switch detect, cidrs := root.at("detectLocalMode"), root.at("clusterCIDR"); detect.Text() {
	case "BridgeInterface":
		detect.needs(root, "detectLocal.bridgeInterface")
	case "InterfaceNamePrefix":
		detect.needs(root, "detectLocal.interfaceNamePrefix")
	case "ClusterCIDR", "":
		ranges, err := netutils.ParseCIDRs(strings.Split(cidrs.Text(), ","))
		dual, _ := netutils.IsDualStackCIDRs(ranges)
		if cidrs.isSet() && (err != nil || len(ranges) > 2 || len(ranges) == 2 && !dual) {
			cidrs.fail("this must be one range, or one of each family with a comma between", "write it as in 10.244.0.0/16,fd00::/56")
		}
	}
}
