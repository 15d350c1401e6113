package component

import (
	"strings"
	"time"

	"github.com/safecfg/safecfg/internal/grammar"
)

func checkProxy(root field) {
	checkGates(root)
	checkLogging(root.At("logging"))

	mode, minimum := root.At("mode").Text(), time.Second
	if mode == "ipvs" {
		minimum = 0
	} else if mode != "nftables" {
		mode = "iptables"
	}
	settings := root.At(mode)
	settings.Apply(KubeProxy + "." + mode)
	least, period := settings.At("minSyncPeriod"), settings.At("syncPeriod")
	if least.Duration(minimum) > period.Duration(30*time.Second) {
		least.Or(period).Fail("minSyncPeriod must not be above syncPeriod, which is 30s unless set", "set both")
	}

	addresses := root.At("nodePortAddresses")
	for item := range addresses.Items() {
		if !strings.Contains(item.Text(), "/") && (item.Repeats(item.Text()) || addresses.Len() > 1 && !root.Version.AtLeast(37)) {
			item.Fail("the keyword is repeated, or must stand alone in this release", "remove it")
		}
	}

	switch detect, cidrs := root.At("detectLocalMode"), root.At("clusterCIDR"); detect.Text() {
	case "BridgeInterface":
		detect.Needs(root, "detectLocal.bridgeInterface")
	case "InterfaceNamePrefix":
		detect.Needs(root, "detectLocal.interfaceNamePrefix")
	case "ClusterCIDR", "":
		if cidrs.IsSet() && !grammar.IsClusterRange(cidrs.Text()) {
			cidrs.Fail("this must be one range, or one of each family with a comma between", "write it as in 10.244.0.0/16,fd00::/56")
		}
	}
}
