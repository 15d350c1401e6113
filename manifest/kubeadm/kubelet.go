package kubeadm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/schema/component"
	"github.com/safecfg/safecfg/internal/schema/rules"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest/kubeadm/internal/facts"
	"github.com/safecfg/safecfg/manifest/kubeadm/internal/grammar"
)

const reservedKey = "reservedSystemCPUs"

// ReservedSystemCPUs returns the CPUs that the KubeletConfiguration keeps from
// pods. The set is empty if the file names none.
func (f *File) ReservedSystemCPUs() (cpuset.Set, error) {
	c, err := f.config()
	if err != nil {
		return cpuset.Set{}, err
	}
	return component.CPUs(c.kubelet.Get(reservedKey))
}

// SetReservedSystemCPUs sets the CPUs that the kubelet keeps from pods, always as a
// string: the kubelet refuses a bare 0. A kubeadm.yaml without a
// KubeletConfiguration gets one.
//
// Under the static CPU manager policy the kubelet starts with another set only once
// its cpu_manager_state file has been removed.
func (f *File) SetReservedSystemCPUs(cpus cpuset.Set) error {
	if old, err := f.ReservedSystemCPUs(); err == nil && old == cpus {
		return nil
	}
	return f.edit(func(c config) error {
		root, err := c.ensure(kubeletKind)
		if err != nil {
			return err
		}
		return root.Put(reservedKey, yamledit.Quoted(cpus.String()))
	})
}

// KubeletFlag returns the last value that the node's kubeletExtraArgs give a flag,
// such as node-ip, or "".
func (f *File) KubeletFlag(name string) (string, error) {
	c, err := f.config()
	return c.kubeletOptions().Flags[arg{name: name}.flag()].Text(), err
}

// SetKubeletFlag sets a flag in the kubeletExtraArgs of the InitConfiguration and
// the JoinConfiguration. An empty value removes it.
func (f *File) SetKubeletFlag(name, value string) error {
	return f.edit(func(c config) error {
		if !names.IsFlag(name) {
			return c.doc.Root().Problem(safecfg.ErrInvalidValue, notAFlag, flagNameRemedy)
		}
		if cmp.Or(c.init, c.join) == nil && value != "" {
			return c.doc.Root().Problem(safecfg.ErrNotFound, "the file describes no node", "give it the node's identity first")
		}
		flag := arg{name: name}.flag()
		return errors.Join(setKubeletFlag(c.init, flag, value), setKubeletFlag(c.join, flag, value))
	})
}

var kubeletArgsKeys = []string{"nodeRegistration", "kubeletExtraArgs"}

func setKubeletFlag(root *yamledit.Node, flag, value string) error {
	args, err := newArgList(root, kubeletArgsKeys...)
	switch old := args.byFlag[flag]; {
	case root == nil || err != nil || len(old) > 0 && old[len(old)-1].value == value && old[len(old)-1].valueNode().IsString():
		return err
	case value == "":
		return args.set(flag, nil)
	}
	return args.set(flag, []string{value})
}

// kubeletOptions returns what bears on the KubeletConfiguration from outside it.
func (c config) kubeletOptions() rules.Reader {
	options := rules.Reader{Version: c.version, Flags: map[string]*yamledit.Node{}}
	for _, a := range readArgs(cmp.Or(c.init, c.join).Get(kubeletArgsKeys...)) {
		options.Flags[a.flag()] = a.valueNode()
	}
	return options
}

// checkKubeletFlags finds the extra arguments on which the kubelet would exit.
func (c *checker) checkKubeletFlags(args *yamledit.Node) {
	for _, a := range readArgs(args) {
		if !c.checkName(a) {
			continue
		}
		flag, known := facts.KubeletFlags()[a.flag()]
		want, typed := kubeletValues[flag.Kind]
		if a.flag() == "node-labels" {
			want = grammar.NodeLabels
		} else if !typed {
			want = grammar.Word
		}
		switch {
		case !known:
			// Sure are only a near miss, and the release that the table is read from:
			// older ones had flags that it lacks.
			all := slices.Collect(maps.Keys(facts.KubeletFlags()))
			c.report(problem.Nearest(a.flag(), all) != "" || c.version.Minor == slices.Max(facts.Measured()),
				a.node.Problem(controlplane.ErrUnknownFlag, "the kubelet exits on a flag that it does not know", didYouMean(a.flag(), all, "check the spelling")))
		case flag.Last > 0 && c.version.AtLeast(flag.Last+1):
			c.report(c.version.Known(), a.node.Problem(controlplane.ErrFlagVersion, fmt.Sprintf("from 1.%d on the kubelet exits on --%s", flag.Last+1, a.name), "remove it"))
		case !want.Accepts(a.value):
			c.Add(a.node.Problem(controlplane.ErrFatalFlag, "--"+a.name+" takes "+want.Noun+", so the kubelet would exit", "write it as in "+want.Example))
		}
	}
}

var kubeletValues = map[release.Kind]grammar.Grammar{release.Bool: grammar.Bool, release.Int: grammar.Integer, release.Duration: grammar.Duration}
