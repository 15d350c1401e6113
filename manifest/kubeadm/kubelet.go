package kubeadm

import (
	"cmp"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/internal/schema/component"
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
	root, err := c.document(kubeletKind)
	if err != nil {
		return cpuset.Set{}, err
	}
	return component.CPUs(root.Get(reservedKey))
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
		for _, root := range []*yamledit.Node{c.init, c.join} {
			if err := setKubeletFlag(root, arg{name: name}.flag(), value); err != nil {
				return err
			}
		}
		return nil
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
func (c config) kubeletOptions() component.Options {
	options := component.Options{Version: c.version, Flags: map[string]*yamledit.Node{}}
	for _, a := range readArgs(cmp.Or(c.init, c.join).Get(kubeletArgsKeys...)) {
		options.Flags[a.flag()] = a.valueNode()
	}
	return options
}
