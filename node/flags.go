package node

import (
	"cmp"
	"errors"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

// Apply edits a program's command in its manifest and in the kubeadm configuration,
// so that the edit takes effect now and outlasts an upgrade. It calls edit once for
// each. If the node has no ClusterConfiguration, the result has a warning.
func (c *Change) Apply(program controlplane.Program, edit func(*controlplane.Command) error) error {
	pod, err := c.Manifest(program)
	if err != nil {
		return err
	}
	config, err := c.cluster()
	if err != nil && !errors.Is(err, safecfg.ErrNotFound) {
		return err
	}
	if err := pod.Apply(edit); err != nil {
		return err
	}
	if config != nil {
		return c.fail(config.Component(program).Apply(edit))
	}
	p := problemIn(c.manifest(program), "", ErrLostOnUpgrade, "only the manifest is edited, and an upgrade will write that anew",
		"name the kubeadm configuration, or make the same edit in the kubeadm-config ConfigMap")
	if p.Severity = safecfg.Warning; len(pod.Changes()) > 0 && !slices.Contains(c.problems, p) {
		c.problems.Add(p)
	}
	return nil
}

// Reset gives flags of a program kubeadm's own value again, or removes them if it has
// none, in the manifest and in the kubeadm configuration.
func (c *Change) Reset(program controlplane.Program, flags ...string) error {
	config, err := c.cluster()
	if err != nil {
		return err
	}
	pod, err := c.Manifest(program)
	if err != nil {
		return err
	}
	component := config.Component(program)
	return c.fail(pod.Apply(func(cmd *controlplane.Command) (err error) {
		for _, name := range flags {
			err = cmp.Or(err, component.ResetFlag(name))
			if values, _ := component.RawFlag(name); values == nil {
				err = cmp.Or(err, cmd.RemoveFlag(name))
			} else {
				err = cmp.Or(err, cmd.SetFlagRaw(name, values...))
			}
		}
		return err
	}))
}

// cluster opens the kubeadm configuration, if it has a ClusterConfiguration.
func (c *Change) cluster() (*kubeadm.File, error) {
	config, err := c.Kubeadm()
	if err == nil {
		_, err = config.Cluster()
	}
	if err != nil {
		return nil, err
	}
	return config, nil
}

// Sync makes the node's manifests what its kubeadm configuration says, as
// [kubeadm.File.Sync] does, and so removes the flags that only they have. The node
// keeps its identity, so one configuration serves every controller. Call it after
// any edits of the configuration.
func (c *Change) Sync() error {
	config, err := c.cluster()
	if err != nil {
		return err
	}
	present, err := c.present()
	for _, program := range present {
		pod, err := c.Manifest(program)
		if err == nil {
			err = config.Sync(pod)
		}
		if err != nil {
			return c.fail(err)
		}
	}
	return err
}

// present returns the programs that the node has a manifest of, or an error if none.
func (l layout) present() ([]controlplane.Program, error) {
	present := slices.DeleteFunc(programs(), func(p controlplane.Program) bool { return !exists(l.manifest(p)) })
	if len(present) == 0 {
		return nil, problemIn(l.path(manifestsDir), "", ErrMissingFile, "there is no manifest of the control plane here", "name the root of a control-plane node")
	}
	return present, nil
}
