package component

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/release"
)

func checkKubelet(root field) {
	root.checkGates()
	checkLogging(root.at("logging"))
	checkFlags(root)
	checkCPU(root)
	checkImages(root)
	checkEnforcement(root)
	checkMemory(root)
	checkCipherSuites(root)

	if driver := root.at("cgroupDriver"); driver.isSet() && driver.Text() != "systemd" && driver.Text() != "cgroupfs" {
		driver.warn(safecfg.ErrInvalidValue, "the kubelet takes this for cgroupfs, unless the container runtime names its driver", "write systemd or cgroupfs")
	}
	root.at("systemCgroups").needs(root, "cgroupRoot")
	if query, handler := root.at("enableSystemLogQuery"), root.at("enableSystemLogHandler"); query.isTrue() && handler.isFalse() {
		query.fail("log queries need enableSystemLogHandler", "turn that on, or this off")
	}
	if period := root.at("cpuCFSQuotaPeriod"); period.duration(100*time.Millisecond) != 100*time.Millisecond {
		period.needsGate("CustomCPUCFSQuotaPeriod")
	}
	total, critical := root.at("shutdownGracePeriod"), root.at("shutdownGracePeriodCriticalPods")
	if critical.duration(0) > total.duration(0) {
		critical.conflict("the time for critical pods is part of shutdownGracePeriod, but is longer", "raise shutdownGracePeriod", total)
	}
	if total.duration(0) > 0 {
		total.excludes(root, "shutdownGracePeriodByPodPriority")
	}
	for server := range root.at("clusterDNS").items() {
		if server.IsString() && !formats["<ip>"].matches(server.Text()) {
			server.warn(safecfg.ErrInvalidValue, "this is not an IP address, so the kubelet passes over it", "correct it")
		}
	}
	periods := root.at("evictionSoftGracePeriod")
	for signal, threshold := range root.at("evictionSoft").entries() {
		if period := periods.child(signal.Text()); period.IsNull() && threshold.Text() != "0%" && threshold.Text() != "100%" {
			threshold.conflict("a soft threshold needs its evictionSoftGracePeriod", "add one for the same signal", period)
		}
	}
}

// checkGates judges the document's featureGates.
func (f field) checkGates() {
	gates, stated := f.at("featureGates"), map[string]bool{}
	for name, value := range gates.entries() {
		stated[name.Text()] = value.isTrue()
	}
	for _, found := range release.CheckGates(f.program, f.Version, stated) {
		p := gates.child(found.Flag).problem(found.Code, found.Message, found.Remedy)
		p.Severity = found.Severity
		if !f.Version.Known() && found.Code == release.ErrFlagVersion && found.Severity == safecfg.Warning { // the newest rules apply, as to every other field
			p.Severity, p.Remedy = safecfg.Error, "remove it, or state an older release"
		}
		f.add(p)
	}
}

func checkCipherSuites(root field) {
	suites := root.at("tlsCipherSuites")
	if suites.Len() == 0 {
		return
	}
	suites.checkAsFlag(
		release.Arg{Name: "tls-cipher-suites", Value: strings.Join(slices.Sorted(maps.Keys(suites.texts())), ",")},
		release.Arg{Name: "tls-min-version", Value: root.at("tlsMinVersion").Text()})
}

func checkLogging(logging field) {
	logging.checkValues("LoggingConfiguration")
	if format := logging.at("format"); format.Text() == "json" {
		format.needsGate("LoggingBetaOptions")
		format.excludes(logging, "vmodule")
	}
}

func checkImages(root field) {
	low, high := root.at("imageGCLowThresholdPercent"), root.at("imageGCHighThresholdPercent")
	if low.number(80) >= high.number(85) {
		firstSet(low, high).conflict("imageGCLowThresholdPercent must be below imageGCHighThresholdPercent, which are 80 and 85 unless set", "set both", low, high)
	}
	youngest, oldest := root.at("imageMinimumGCAge"), root.at("imageMaximumGCAge")
	if oldest.duration(0) > 0 && oldest.duration(0) <= youngest.duration(2*time.Minute) {
		oldest.conflict("this must be above imageMinimumGCAge, which is 2m unless set", "raise it", youngest)
	}
	if pulls := root.at("maxParallelImagePulls"); pulls.number(1) > 1 && root.at("serializeImagePulls").isTrue() {
		pulls.fail("parallel pulls need serializeImagePulls: false", "set that, or remove this")
	}
	allowed, policy := root.at("preloadedImagesVerificationAllowlist"), root.at("imagePullCredentialsVerificationPolicy")
	if allowed.isSet() && policy.Text() != "NeverVerifyAllowlistedImages" {
		allowed.conflict("the list needs imagePullCredentialsVerificationPolicy: NeverVerifyAllowlistedImages", "set that, or remove this", policy)
	}
}

func firstSet(a, b field) field {
	if a.isSet() {
		return a
	}
	return b
}

func checkEnforcement(root field) {
	list, perQOS := root.at("enforceNodeAllocatable"), root.at("cgroupsPerQOS")
	all := list.texts()
	for item := range list.items() {
		name, compressible := strings.CutSuffix(item.Text(), "-compressible")
		if owner, ok := strings.CutSuffix(name, "-reserved"); ok && (owner == "kube" || owner == "system") {
			item.needs(root, owner+"ReservedCgroup")
		}
		if compressible && all[name] || name == "none" && list.Len() > 1 {
			item.fail("another item of the list contradicts this one", "remove one of them")
		}
	}
	if perQOS.isFalse() && (list.IsNull() || list.Len() > 0 && !all["none"]) {
		perQOS.conflict("enforceNodeAllocatable, which is [pods] unless set, needs cgroupsPerQOS", "set enforceNodeAllocatable to [], or remove this", list)
	}
}

func checkMemory(root field) {
	type limit struct {
		node     float64
		resource string
	}
	seen := map[limit]bool{}
	for reservation := range root.at("reservedMemory").items() {
		for resource := range reservation.at("limits").entries() {
			l := limit{reservation.at("numaNode").number(0), resource.Text()}
			if seen[l] {
				resource.fail("this NUMA node already has such a reservation", "remove one of them")
			}
			seen[l] = true
		}
	}
	if policy := root.at("memoryManagerPolicy"); policy.Text() == "Static" {
		policy.needs(root, "reservedMemory")
	} else if policy.Text() == "BestEffort" {
		policy.warn(safecfg.ErrInvalidValue, "only a kubelet on Windows starts with this policy", "write Static or None for Linux")
	}
	if policy := root.at("memoryReservationPolicy"); policy.Text() == "TieredReservation" {
		policy.needsGate("MemoryQoS")
	}
	if factor := root.at("memoryThrottlingFactor"); factor.number(0.9) != 0.9 && root.Version.AtLeast(37) {
		factor.needsGate("MemoryQoS")
	}
}

func guardKubelet(before, after field) {
	opened := func(path string, isOpen func(field) bool, cause string) {
		if f := after.at(path); isOpen(f) && !isOpen(before.at(path)) {
			f.opens(cause)
		}
	}
	opened("authentication.anonymous.enabled", field.isTrue, "the kubelet would take requests that have no credentials")
	opened("authorization.mode", func(f field) bool { return f.Text() == "AlwaysAllow" }, "whoever the kubelet knows could run commands in any pod")
	opened("readOnlyPort", func(f field) bool { return f.number(0) != 0 }, "anyone could read the node's pods on this port")
	if ca := "authentication.x509.clientCAFile"; before.at(ca).isSet() && !after.at(ca).isSet() && !after.Partial {
		after.at(ca).refuse(ErrLockOut, "the kubelet would refuse the API server's certificate, so logs and exec would fail", "keep it, or allow "+string(ErrLockOut))
	}
	guardFlags(before, after)
	guardCPU(before, after)
}

// opens reports a change that lets more people in.
func (f field) opens(cause string) {
	f.refuse(ErrOpenAccess, cause, "leave it as it was, or allow "+string(ErrOpenAccess))
}
