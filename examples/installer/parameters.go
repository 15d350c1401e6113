package main

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/node"
)

// setParameters makes the given flags the only ones that each named program has
// beyond kubeadm's own. With n.Wait set, a change that stops one is rolled back.
func setParameters(ctx context.Context, n node.Node, parameters map[controlplane.Program]map[string]string) (node.Result, error) {
	return n.Edit(ctx, func(c *node.Change) error {
		config, err := c.Kubeadm()
		if err != nil {
			return err
		}
		for _, program := range slices.Sorted(maps.Keys(parameters)) {
			component, wanted := config.Component(program), parameters[program]
			present, flagsErr := component.Flags()
			err = errors.Join(err, flagsErr)
			for name := range present {
				if _, ok := wanted[name]; !ok {
					err = errors.Join(err, component.ResetFlag(name))
				}
			}
			for _, name := range slices.Sorted(maps.Keys(wanted)) {
				err = errors.Join(err, component.SetFlag(name, wanted[name]))
			}
		}
		return errors.Join(err, c.Sync())
	})
}
