package kubeadm

import (
	"fmt"
	"maps"
	"slices"

	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest/kubeadm/internal/facts"
	"github.com/safecfg/safecfg/manifest/kubeadm/internal/grammar"
)

// checkKubeletFlags finds the extra arguments on which the kubelet would exit.
func (c *checker) checkKubeletFlags(args *yamledit.Node) {
	for _, a := range readArgs(args) {
		if !c.checkName(a) {
			continue
		}
		flag, known := facts.KubeletFlags()[a.flag()]
		switch want := kubeletValue(a.flag(), flag.Kind); {
		case !known:
			c.unknownKubeletFlag(a)
		case flag.Last > 0 && c.version.AtLeast(flag.Last+1):
			p := a.node.Problem(controlplane.ErrFlagVersion, fmt.Sprintf("from 1.%d on the kubelet exits on --%s", flag.Last+1, a.name), "remove it")
			if c.version.Known() {
				c.Add(p)
			} else {
				c.Warn(p)
			}
		case !want.Accepts(a.value):
			c.Add(a.node.Problem(controlplane.ErrFatalFlag, "--"+a.name+" takes "+want.Noun+", so the kubelet would exit", "write it as in "+want.Example))
		}
	}
}

// unknownKubeletFlag is sure only of a near miss, and of the release that the table
// is read from: older ones had flags that it lacks.
func (c *checker) unknownKubeletFlag(a arg) {
	all := slices.Collect(maps.Keys(facts.KubeletFlags()))
	p := a.node.Problem(controlplane.ErrUnknownFlag, "the kubelet exits on a flag that it does not know", didYouMean(a.flag(), all, "check the spelling"))
	if problem.Nearest(a.flag(), all) != "" || c.version.Minor == slices.Max(facts.Measured()) {
		c.Add(p)
	} else {
		c.Warn(p)
	}
}

// kubeletValue returns what the value of a flag must be.
func kubeletValue(name string, kind release.Kind) grammar.Grammar {
	switch {
	case kind == release.Bool:
		return grammar.Bool
	case kind == release.Int:
		return grammar.Integer
	case kind == release.Duration:
		return grammar.Duration
	case name == "node-labels":
		return grammar.NodeLabels
	}
	return grammar.Word
}
