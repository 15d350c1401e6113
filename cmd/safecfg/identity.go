package main

import (
	"net/netip"

	"github.com/spf13/cobra"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

// The verbs of "safecfg manifest" that concern the node as a whole.

func replaceCommand() *cobra.Command {
	return writingEither(&cobra.Command{
		Use:     "replace FILE REGENERATED",
		Short:   "Install a regenerated manifest or configuration in one write, and keep the node's identity",
		Long:    "Install a regenerated manifest or kubeadm configuration in one write, and keep the\nnode's identity. With --allow identity, take that of REGENERATED instead.",
		Example: "  safecfg manifest replace /etc/kubernetes/manifests/kube-apiserver.yaml /tmp/kube-apiserver.yaml",
		Args:    cobra.ExactArgs(2),
	}, func(cmd *cobra.Command, args []string) error {
		return writeEither(cmd, args[0], replaceWith(manifest.Load, args[1]), replaceWith(kubeadm.Load, args[1]))
	})
}

func replaceWith[F interface{ Replace(F) error }](load func(string) (F, error), path string) func(F) error {
	return func(f F) error {
		next, err := load(path)
		if err != nil {
			return err
		}
		return f.Replace(next)
	}
}

func keepIdentityCommand() *cobra.Command {
	return writingEither(&cobra.Command{
		Use:   "keep-identity FILE PREVIOUS",
		Short: "Give a regenerated manifest or a kubeadm configuration the identity in PREVIOUS",
		Example: `  safecfg manifest keep-identity /tmp/kube-apiserver.yaml /etc/kubernetes/manifests/kube-apiserver.yaml
  safecfg manifest keep-identity kubeadm.yaml /etc/kubernetes/manifests/kube-apiserver.yaml`,
		Args: cobra.ExactArgs(2),
	}, func(cmd *cobra.Command, args []string) error {
		previous, err := manifest.Load(args[1])
		if err != nil {
			return err
		}
		return writeEither(cmd, args[0],
			func(f *manifest.File) error { return f.KeepIdentity(previous) },
			func(f *kubeadm.File) error { return f.KeepIdentity(previous) })
	})
}

func setIdentityCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "set-identity FILE",
		Short:   "Move a pod to another address or port, in every place at once",
		Long:    "Move a pod to another address or port, in every place at once. With no flags, bring\nthe annotation and the probes into line with the program's flags. In a kubeadm\nconfiguration, set the node's endpoint and name.",
		Example: "  safecfg manifest set-identity kube-apiserver.yaml --address 192.0.2.10",
		Args:    cobra.ExactArgs(1),
	}
	var id manifest.Identity
	cmd.Flags().TextVar(&id.Address, "address", netip.Addr{}, "the IP `address`")
	cmd.Flags().Uint16Var(&id.Port, "port", 0, "the secure port, or etcd's client port")
	cmd.Flags().Uint16Var(&id.PeerPort, "peer-port", 0, "etcd's peer port")
	cmd.Flags().StringVar(&id.Member, "member", "", "etcd's member `name`")
	return writingEither(cmd, func(cmd *cobra.Command, args []string) error {
		return writeEither(cmd, args[0],
			func(f *manifest.File) error { return f.SetIdentity(id) },
			func(f *kubeadm.File) error { return f.SetIdentity(id) })
	})
}

func upgradeChangesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "upgrade-changes MANIFEST CONFIG",
		Short:   "List the flags and mounts that kubeadm's next upgrade would change; exit 1 if any",
		Example: "  safecfg manifest upgrade-changes /etc/kubernetes/manifests/kube-apiserver.yaml kubeadm.yaml",
		Args:    cobra.ExactArgs(2),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			pod, err := manifest.Load(args[0])
			if err != nil {
				return err
			}
			config, err := kubeadm.Load(args[1])
			if err != nil {
				return err
			}
			changes, err := config.UpgradeChanges(pod)
			if err == nil {
				err = printResult(cmd, append([]safecfg.Change{}, changes...), formatChanges(changes))
			}
			if err == nil && len(changes) > 0 {
				return exitStatus(exitFailure)
			}
			return err
		}),
	}
}

func reserveCPUsCommand() *cobra.Command {
	return writing(&cobra.Command{
		Use:     "reserve-cpus FILE LIST",
		Short:   "Set reservedSystemCPUs in a kubelet or kubeadm configuration",
		Example: `  safecfg manifest reserve-cpus /var/lib/kubelet/config.yaml "$(safecfg cpuset reserve --cores 1)"`,
		Args:    cobra.ExactArgs(2),
	}, func(cmd *cobra.Command, args []string) error {
		if args[1] == "" { // what a failed $(...) leaves
			return usagef("LIST is empty")
		}
		cpus, err := cpuset.Parse(args[1])
		if err != nil {
			return err
		}
		return writeOrPipe(cmd, kubeadm.Edit, kubeadm.Parse, args[0], func(f *kubeadm.File) error { return f.SetReservedSystemCPUs(cpus) })
	})
}
