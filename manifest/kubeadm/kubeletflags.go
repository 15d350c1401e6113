package kubeadm

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

//go:embed kubelet-flags.txt
var kubeletFlagTable string

type kubeletFlag struct {
	last int // the last minor release that has it; 0 if the newest does
	kind string
}

var kubeletFlags = sync.OnceValue(func() map[string]kubeletFlag {
	flags := map[string]kubeletFlag{}
	for _, row := range rows(kubeletFlagTable) {
		for _, name := range row[2:] {
			flags[name] = kubeletFlag{number(row[0]), row[1]}
		}
	}
	return flags
})

// checkKubeletFlags finds the extra arguments on which the kubelet would exit.
func (c *checker) checkKubeletFlags(args *yamledit.Node) {
	for _, a := range readArgs(args) {
		if !c.checkName(a) {
			continue
		}
		flag, known := kubeletFlags()[a.flag()]
		switch {
		case !known:
			c.unknownKubeletFlag(a)
		case flag.last > 0 && c.version.AtLeast(flag.last+1):
			p := a.node.Problem(controlplane.ErrFlagVersion, fmt.Sprintf("from 1.%d on the kubelet exits on --%s", flag.last+1, a.name), "remove it")
			if c.version.Known() {
				c.Add(p)
			} else {
				c.Warn(p)
			}
		default:
			if takes := flag.fault(a); takes != "" {
				c.Add(a.node.Problem(controlplane.ErrFatalFlag, "--"+a.name+" takes "+takes+", so the kubelet would exit", "correct the value"))
			}
		}
	}
}

// unknownKubeletFlag is sure only of a near miss, and of the release that the table
// is read from: older ones had flags that it lacks.
func (c *checker) unknownKubeletFlag(a arg) {
	all := slices.Collect(maps.Keys(kubeletFlags()))
	p := a.node.Problem(controlplane.ErrUnknownFlag, "the kubelet exits on a flag that it does not know", didYouMean(a.flag(), all, "check the spelling"))
	if problem.Nearest(a.flag(), all) != "" || c.version.Minor == slices.Max(measured()) {
		c.Add(p)
	} else {
		c.Warn(p)
	}
}

// fault returns what the flag takes, if a's value is not that.
func (f kubeletFlag) fault(a arg) (takes string) {
	var err error
	switch {
	case f.kind == "bool":
		takes = "true or false"
		_, err = strconv.ParseBool(a.value)
	case f.kind == "int":
		takes = "a whole number"
		_, err = strconv.ParseInt(a.value, 0, 64)
	case f.kind == "duration":
		takes = "a duration such as 90s"
		_, err = time.ParseDuration(a.value)
	case len(strings.Fields("x"+a.value)) > 1 && !strings.ContainsAny(a.value, `"'`):
		return "no space, as systemd splits the line there"
	case a.flag() == "node-labels" && slices.ContainsFunc(strings.Split(a.value, ","), refusesLabel):
		return "only valid labels, and under kubernetes.io or k8s.io only those meant for nodes, such as node.kubernetes.io/role"
	}
	if err == nil {
		return ""
	}
	return takes
}

var ownLabels = []string{
	"beta.kubernetes.io/arch", "beta.kubernetes.io/instance-type", "beta.kubernetes.io/os",
	"failure-domain.beta.kubernetes.io/region", "failure-domain.beta.kubernetes.io/zone",
	"kubernetes.io/arch", "kubernetes.io/hostname", "kubernetes.io/os", "topology.kubernetes.io/region", "topology.kubernetes.io/zone",
}

// refusesLabel reports whether the kubelet will not give itself the label KEY=VALUE.
func refusesLabel(label string) bool {
	key, value, hasValue := strings.Cut(strings.Trim(label, `"' `), "=")
	prefix, _, hasPrefix := strings.Cut(key, "/")
	under := func(domain string) bool { return hasPrefix && strings.HasSuffix("."+prefix, "."+domain) }
	reserved := (under("kubernetes.io") || under("k8s.io")) && !under("node.kubernetes.io") && !under("kubelet.kubernetes.io") && !slices.Contains(ownLabels, key)
	return key != "" && (!hasValue || reserved || !labelKey.accepts(key) || !labelValue.accepts(value))
}
