package component

import (
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// CPUs reads a list as the kubelet does, which knows only numbers and ranges.
func CPUs(n *yamledit.Node) (cpuset.Set, error) {
	if !n.IsNull() && !n.IsString() {
		return cpuset.Set{}, n.Problem(safecfg.ErrWrongType, "the kubelet needs a string here, not "+n.Describe(), "put the list in quotes")
	}
	cpus, ok := parseCPUs(n.Text())
	if !ok {
		return cpus, n.Problem(safecfg.ErrInvalidValue, "the kubelet cannot read this list of CPUs", `write numbers and ranges alone, as in "0-3,8"`)
	}
	return cpus, nil
}

func parseCPUs(text string) (cpuset.Set, bool) {
	if strings.Trim(text, "0123456789,-") != "" || text != "" && strings.Contains(","+text+",", ",,") {
		return cpuset.Set{}, false
	}
	cpus, err := cpuset.Parse(text)
	return cpus, err == nil
}

// exclusiveOptions are the pairs of the static policy's options that cannot both be on.
var exclusiveOptions = [][2]string{
	{"distribute-cpus-across-cores", "full-pcpus-only"},
	{"distribute-cpus-across-cores", "distribute-cpus-across-numa"},
	{"distribute-cpus-across-cores", "prefer-align-cpus-by-uncorecache"},
	{"distribute-cpus-across-numa", "prefer-align-cpus-by-uncorecache"},
}

func checkCPU(root field) {
	policy, options, reserved := root.At("cpuManagerPolicy"), root.At("cpuManagerPolicyOptions"), root.At("reservedSystemCPUs")
	reserved.Excludes(root, "systemReservedCgroup")
	reserved.Excludes(root, "kubeReservedCgroup")
	if policy.Text() != "static" {
		if options.IsSet() {
			options.Conflict("only the static CPU manager policy takes options", "set cpuManagerPolicy: static, or remove them", policy)
		}
		return
	}
	if !reserved.IsSet() && reservedCPUCount(root) == 0 && !root.Partial {
		policy.Fail("the static policy needs a reserved CPU, and the kubelet exits without one", "set reservedSystemCPUs, or cpu in kubeReserved or systemReserved")
	}
	for _, pair := range exclusiveOptions {
		if option := options.At(pair[0]); option.IsTrue() && options.At(pair[1]).IsTrue() {
			option.Fail("the option cannot be on together with "+pair[1], "remove one of them")
		}
	}
	if option := options.At("align-by-socket"); option.IsTrue() && root.At("topologyManagerPolicy").Text() == "single-numa-node" {
		option.Fail("the option cannot be on with topologyManagerPolicy: single-numa-node", "remove one of them")
	}
}

// reservedCPUCount returns how many whole CPUs are reserved by quantity.
func reservedCPUCount(root field) int64 {
	kube, _ := schema.Quantity(root.At("kubeReserved").Child("cpu").Text())
	system, _ := schema.Quantity(root.At("systemReserved").Child("cpu").Text())
	kube.Add(system)
	return kube.Value()
}

// guardCPU finds the changes after which the kubelet may refuse its own checkpoint.
func guardCPU(before, after field) {
	isStatic := func(root field) bool { return root.At("cpuManagerPolicy").Text() == "static" }
	isStrict := func(root field) bool {
		return root.At("cpuManagerPolicyOptions").Child("strict-cpu-reservation").IsTrue()
	}
	was, _ := parseCPUs(before.At("reservedSystemCPUs").Text())
	is, _ := parseCPUs(after.At("reservedSystemCPUs").Text())
	grows := !is.IsSubsetOf(was) || is.IsEmpty() && (!was.IsEmpty() || reservedCPUCount(after) > reservedCPUCount(before))
	changes := grows || is != was || is.IsEmpty() && reservedCPUCount(after) != reservedCPUCount(before)
	mayBeStatic := isStatic(after) || after.Partial && after.At("cpuManagerPolicy").IsNull()

	var cause string
	switch {
	case isStatic(before) != isStatic(after):
		cause = "a kubelet that has run with the other CPU manager policy will not start"
	case !mayBeStatic:
		return
	case isStrict(before) != isStrict(after), isStrict(after) && changes:
		cause = "with strict-cpu-reservation, a kubelet that has run with the old settings will not start"
	case grows:
		cause = "under the static policy, the kubelet will not start if a pod holds a newly reserved CPU"
	default:
		return
	}
	at := after.At("cpuManagerPolicy").Or(after.At("reservedSystemCPUs"))
	at.Warn(ErrCPUState, cause, "drain the node, stop the kubelet, and remove /var/lib/kubelet/cpu_manager_state before it starts again")
}
