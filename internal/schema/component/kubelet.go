package component

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/grammar"
	"github.com/safecfg/safecfg/internal/release"
)

func checkKubelet(root field) {
	checkGates(root)
	checkLogging(root.At("logging"))
	checkFlags(root)
	checkCPU(root)
	checkImages(root)
	checkEnforcement(root)
	checkMemory(root)
	checkCipherSuites(root)

	if driver := root.At("cgroupDriver"); driver.IsSet() && driver.Text() != "systemd" && driver.Text() != "cgroupfs" {
		driver.Warn(safecfg.ErrInvalidValue, "the kubelet takes this for cgroupfs, unless the container runtime names its driver", "write systemd or cgroupfs")
	}
	root.At("systemCgroups").Needs(root, "cgroupRoot")
	if query, handler := root.At("enableSystemLogQuery"), root.At("enableSystemLogHandler"); query.IsTrue() && handler.IsFalse() {
		query.Fail("log queries need enableSystemLogHandler", "turn that on, or this off")
	}
	if period := root.At("cpuCFSQuotaPeriod"); period.Duration(100*time.Millisecond) != 100*time.Millisecond {
		period.NeedsGate("CustomCPUCFSQuotaPeriod")
	}
	total, critical := root.At("shutdownGracePeriod"), root.At("shutdownGracePeriodCriticalPods")
	if critical.Duration(0) > total.Duration(0) {
		critical.Conflict("the time for critical pods is part of shutdownGracePeriod, but is longer", "raise shutdownGracePeriod", total)
	}
	if total.Duration(0) > 0 {
		total.Excludes(root, "shutdownGracePeriodByPodPriority")
	}
	for server := range root.At("clusterDNS").Items() {
		if server.IsString() && !grammar.Address(server.Text()).IsValid() {
			server.Warn(safecfg.ErrInvalidValue, "this is not an IP address, so the kubelet passes over it", "correct it")
		}
	}
	periods := root.At("evictionSoftGracePeriod")
	for signal, threshold := range root.At("evictionSoft").Entries() {
		if period := periods.Child(signal.Text()); period.IsNull() && threshold.Text() != "0%" && threshold.Text() != "100%" {
			threshold.Conflict("a soft threshold needs its evictionSoftGracePeriod", "add one for the same signal", period)
		}
	}
}

// checkGates judges the document's featureGates.
func checkGates(f field) {
	gates, stated := f.At("featureGates"), map[string]bool{}
	for name, value := range gates.Entries() {
		if !f.Partial || !value.IsNull() { // which removes the entry
			stated[name.Text()] = value.IsTrue()
		}
	}
	for _, found := range release.CheckGates(f.Program, f.Version, stated) {
		sure := found.Severity == safecfg.Error
		if !sure && !f.Version.Known() && found.Code == release.ErrFlagVersion { // the newest rules apply, as to every other field
			sure, found.Remedy = true, "remove it, or state an older release"
		}
		gates.Child(found.Flag).Report(sure, found.Code, found.Message, found.Remedy)
	}
}

func checkCipherSuites(root field) {
	suites := root.At("tlsCipherSuites")
	if suites.Len() == 0 {
		return
	}
	suites.AsFlag(
		release.Arg{Name: "tls-cipher-suites", Value: strings.Join(slices.Sorted(maps.Keys(suites.Texts())), ",")},
		release.Arg{Name: "tls-min-version", Value: root.At("tlsMinVersion").Text()})
}

func checkLogging(logging field) {
	logging.Apply("LoggingConfiguration")
	if format := logging.At("format"); format.Text() == "json" {
		format.NeedsGate("LoggingBetaOptions")
		format.Excludes(logging, "vmodule")
	}
}

func checkImages(root field) {
	low, high := root.At("imageGCLowThresholdPercent"), root.At("imageGCHighThresholdPercent")
	if low.Number(80) >= high.Number(85) {
		low.Or(high).Conflict("imageGCLowThresholdPercent must be below imageGCHighThresholdPercent, which are 80 and 85 unless set", "set both", low, high)
	}
	youngest, oldest := root.At("imageMinimumGCAge"), root.At("imageMaximumGCAge")
	if oldest.Duration(0) > 0 && oldest.Duration(0) <= youngest.Duration(2*time.Minute) {
		oldest.Conflict("this must be above imageMinimumGCAge, which is 2m unless set", "raise it", youngest)
	}
	if pulls := root.At("maxParallelImagePulls"); pulls.Number(1) > 1 && root.At("serializeImagePulls").IsTrue() {
		pulls.Fail("parallel pulls need serializeImagePulls: false", "set that, or remove this")
	}
	allowed, policy := root.At("preloadedImagesVerificationAllowlist"), root.At("imagePullCredentialsVerificationPolicy")
	if allowed.IsSet() && policy.Text() != "NeverVerifyAllowlistedImages" {
		allowed.Conflict("the list needs imagePullCredentialsVerificationPolicy: NeverVerifyAllowlistedImages", "set that, or remove this", policy)
	}
}

func checkEnforcement(root field) {
	list, perQOS := root.At("enforceNodeAllocatable"), root.At("cgroupsPerQOS")
	all := list.Texts()
	for item := range list.Items() {
		name, compressible := strings.CutSuffix(item.Text(), "-compressible")
		if owner, ok := strings.CutSuffix(name, "-reserved"); ok && (owner == "kube" || owner == "system") {
			item.Needs(root, owner+"ReservedCgroup")
		}
		if compressible && all[name] || name == "none" && list.Len() > 1 {
			item.Fail("another item of the list contradicts this one", "remove one of them")
		}
	}
	if perQOS.IsFalse() && (list.IsNull() || list.Len() > 0 && !all["none"]) {
		perQOS.Conflict("enforceNodeAllocatable, which is [pods] unless set, needs cgroupsPerQOS", "set enforceNodeAllocatable to [], or remove this", list)
	}
}

func checkMemory(root field) {
	for reservation := range root.At("reservedMemory").Items() {
		for resource := range reservation.At("limits").Entries() {
			if resource.Repeats(fmt.Sprintln(reservation.At("numaNode").Number(0), resource.Text())) {
				resource.Fail("this NUMA node already has such a reservation", "remove one of them")
			}
		}
	}
	if policy := root.At("memoryManagerPolicy"); policy.Text() == "Static" {
		policy.Needs(root, "reservedMemory")
	} else if policy.Text() == "BestEffort" {
		policy.Warn(safecfg.ErrInvalidValue, "only a kubelet on Windows starts with this policy", "write Static or None for Linux")
	}
	if policy := root.At("memoryReservationPolicy"); policy.Text() == "TieredReservation" {
		policy.NeedsGate("MemoryQoS")
	}
	if factor := root.At("memoryThrottlingFactor"); factor.Number(0.9) != 0.9 && root.Version.AtLeast(37) {
		factor.NeedsGate("MemoryQoS")
	}
}

func guardKubelet(before, after field) {
	opened := func(path string, isOpen func(field) bool, cause string) {
		if f := after.At(path); isOpen(f) && !isOpen(before.At(path)) {
			opens(f, cause)
		}
	}
	opened("authentication.anonymous.enabled", field.IsTrue, "the kubelet would take requests that have no credentials")
	opened("authorization.mode", func(f field) bool { return f.Text() == "AlwaysAllow" }, "whoever the kubelet knows could run commands in any pod")
	opened("readOnlyPort", func(f field) bool { return f.Number(0) != 0 }, "anyone could read the node's pods on this port")
	if ca := "authentication.x509.clientCAFile"; before.At(ca).IsSet() && !after.At(ca).IsSet() && !after.Partial {
		after.At(ca).Refuse(ErrLockOut, "the kubelet would refuse the API server's certificate, so logs and exec would fail", "keep it, or allow "+string(ErrLockOut))
	}
	guardFlags(before, after)
	guardCPU(before, after)
}

// opens reports a change that lets more people in.
func opens(f field, cause string) {
	f.Refuse(ErrOpenAccess, cause, "leave it as it was, or allow "+string(ErrOpenAccess))
}
