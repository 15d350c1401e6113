package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/kubeconfig"
	"github.com/safecfg/safecfg/node"
)

// An installer holds what the node should become.
type installer struct {
	node node.Node
	out  io.Writer

	reserved           cpuset.Set
	issuer, clientID   string
	cluster            string
	serviceType, allow string
}

// install takes four steps as one change, so that a bad setting in any of them
// leaves every file as it was. The fifth uses the result.
func (in *installer) install(ctx context.Context) error {
	result, err := in.node.Edit(ctx, func(c *node.Change) error {
		for i, step := range []struct {
			title string
			take  func(*node.Change) error
		}{
			{"Reserve CPUs, in a form that Puppet reads as text", in.reserveCPUs},
			{"Add OIDC to the API server, which keeps its address, and to kubeadm's configuration", in.addOIDC},
			{"Restore the default context, with a user that exists", in.restoreContext},
			{"Describe the API server's Service, for any type", in.describeService},
		} {
			fmt.Fprintf(in.out, "%d. %s\n", i+1, step.title)
			if err := step.take(c); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	fmt.Fprintln(in.out, "5. Pin commands to this cluster, whatever KUBECONFIG says")
	if err := in.pinCommands(ctx); err != nil {
		return err
	}
	in.report(result)
	return nil
}

// installParameters sets the flags in a file such as {"kube-apiserver": {"event-ttl": "48h"}}.
func (in *installer) installParameters(ctx context.Context, path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var parameters map[controlplane.Program]map[string]string
	if err := json.Unmarshal(data, &parameters); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	result, err := setParameters(ctx, in.node, parameters)
	if err == nil {
		in.report(result)
	}
	return err
}

func (in *installer) report(result node.Result) {
	if !result.Changed() {
		fmt.Fprintln(in.out, "Nothing changed.")
		return
	}
	fmt.Fprintln(in.out)
	in.say(result.Diff())
	for _, warning := range result.Warnings {
		in.say("warning: " + warning.Error())
	}
	if in.node.DryRun {
		fmt.Fprintf(in.out, "Files to change: %d. Run with -write to change them.\n", len(result.Files))
	} else {
		fmt.Fprintf(in.out, "Files changed: %d. Restarting: %v.\n", len(result.Files), result.Restarts)
	}
}

func (in *installer) path(name string) string {
	return filepath.Join(in.node.Root, filepath.FromSlash(name))
}

// clusterIn returns the cluster that was asked for, or else the file's only one:
// kubeadm names it after clusterName.
func (in *installer) clusterIn(f *kubeconfig.File) (string, error) {
	if in.cluster != "" {
		return in.cluster, nil
	}
	config, err := f.Config()
	if err != nil {
		return "", err
	}
	names := slices.Sorted(maps.Keys(config.Clusters))
	if len(names) != 1 {
		return "", fmt.Errorf("%s must hold one cluster, or -cluster must name one; it holds %q", in.path(adminConf), names)
	}
	return names[0], nil
}

// say prints text, indented, with paths from the node's root.
func (in *installer) say(text string) {
	if root := filepath.Clean(in.node.Root); len(root) > 1 {
		text = strings.ReplaceAll(text, root+string(filepath.Separator), "")
	}
	for line := range strings.Lines(text) {
		fmt.Fprintln(in.out, "   "+strings.TrimSuffix(line, "\n"))
	}
}
