package kubeadm

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/schema/component"
	"github.com/safecfg/safecfg/internal/schema/rules"
	"github.com/safecfg/safecfg/internal/yamledit"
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
	return c.kubeletReader().Flags[arg{name: name}.flag()].Text(), err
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

// kubeletReader returns what bears on the KubeletConfiguration from outside it.
func (c config) kubeletReader() rules.Reader {
	reader := rules.Reader{Version: c.version, Flags: map[string]*yamledit.Node{}}
	for _, a := range readArgs(cmp.Or(c.init, c.join).Get(kubeletArgsKeys...)) {
		reader.Flags[a.flag()] = a.valueNode()
	}
	return reader
}

// checkKubeletFlags finds the extra arguments on which the kubelet would exit. It takes
// those out of the flags with which its configuration is judged, so that each has one error.
func (c *checker) checkKubeletFlags(list *yamledit.Node) {
	report := func(a arg, sure bool, code safecfg.Code, cause, remedy string) {
		c.Field(a.node).Report(sure, code, cause, remedy)
		if sure && c.Flags[a.flag()] == a.valueNode() {
			delete(c.Flags, a.flag())
		}
	}
	args := slices.DeleteFunc(readArgs(list), func(a arg) bool { return !c.checkName(a) })
	command := release.Command{Program: release.Kubelet, Version: c.version}
	for _, a := range args {
		isSplit := len(strings.Fields("="+a.value)) > 1 && !strings.ContainsAny(a.value, `"'`)
		if isSplit {
			report(a, true, controlplane.ErrFatalFlag, "systemd splits --"+a.name+" at each space, so the kubelet would exit", "write it without one, as in a=1,b=2")
		}
		// Which gates are on depends on a configuration that may be elsewhere.
		command.Args = append(command.Args, release.Arg{Name: a.flag(), Value: a.value, Unknown: isSplit || a.flag() == "feature-gates"})
	}
	for _, found := range release.Check(command) {
		if found.Arg >= 0 {
			report(args[found.Arg], found.Severity == safecfg.Error, found.Code, found.Message, found.Remedy)
		}
	}
}
