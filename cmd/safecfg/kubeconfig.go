package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/kubeconfig"
)

func kubeconfigCommand() *cobra.Command {
	cmd := group("kubeconfig", "Edit a kubeconfig",
		setContextCommand(), setClusterCommand(), setUserCommand(), useCommand(),
		mergeCommand(), renameCommand(), deleteCommand(), repairCommand())
	cmd.AddCommand(removeCopyCommand())
	cmd.Long = `Edit a kubeconfig. FILE may be a list, as in "$KUBECONFIG": an entry is then changed in
the file that holds it, and a new one goes to the first file that exists.`
	return cmd
}

// loadKubeconfig reads a file, or a list of them.
func loadKubeconfig(list string) (*kubeconfig.File, error) {
	return kubeconfig.LoadList(kubeconfig.SplitList(list)...)
}

// editKubeconfig edits a file, or a list of them.
func editKubeconfig(ctx context.Context, list string, edit func(*kubeconfig.File) error) ([]safecfg.Change, error) {
	return kubeconfig.EditList(ctx, kubeconfig.SplitList(list), edit)
}

// writeKubeconfig edits a kubeconfig that must exist already.
func writeKubeconfig(cmd *cobra.Command, path string, change func(*kubeconfig.File) error) error {
	if !slices.ContainsFunc(kubeconfig.SplitList(path), func(path string) bool { return mustExist(path) == nil }) {
		return mustExist(path)
	}
	return write(cmd, editKubeconfig, path, change)
}

func setContextCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set-context FILE NAME",
		Short: "Add or change a context, with a cluster and a user that exist",
		Long: `Add or change a context, with a cluster and a user that exist. Without --user it takes
the one that the file has for the cluster, or fails and lists the candidates.`,
		Example: "  safecfg kubeconfig set-context admin.conf default --cluster kubernetes --namespace default --use",
		Args:    cobra.ExactArgs(2),
	}
	var c kubeconfig.Context
	cmd.Flags().StringVar(&c.Cluster, "cluster", "", "the `name` of the cluster's entry")
	cmd.Flags().StringVar(&c.Namespace, "namespace", "", "the `name` of the namespace")
	cmd.Flags().StringVar(&c.User, "user", "", "the `name` of the user's entry")
	cmd.Flags().StringVar(&c.Identity, "identity", "", "the `name` that the user must have, as in its certificate")
	use := cmd.Flags().Bool("use", false, "make it the current context")
	return writing(cmd, func(cmd *cobra.Command, args []string) error {
		return writeKubeconfig(cmd, args[0], func(f *kubeconfig.File) error {
			if err := f.SetContext(args[1], c); err != nil || !*use {
				return err
			}
			return f.Use(args[1])
		})
	})
}

// readFlags returns the text of the file that each flag names, if it is given.
func readFlags(cmd *cobra.Command, flags ...string) (map[string]string, error) {
	texts := map[string]string{}
	return texts, each(flags, func(flag string) (err error) {
		if cmd.Flags().Changed(flag) {
			texts[flag], err = readValue(cmd, cmd.Flag(flag).Value.String())
		}
		return err
	})
}

func setClusterCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "set-cluster FILE NAME",
		Short:   "Add or change a cluster; a missing FILE is created",
		Example: "  safecfg kubeconfig set-cluster admin.conf kubernetes --server 'https://[2001:db8::1]:6443' --ca-from ca.crt",
		Args:    cobra.ExactArgs(2),
	}
	var c kubeconfig.Cluster
	cmd.Flags().StringVar(&c.Server, "server", "", "the API server's `URL`")
	cmd.Flags().StringVar(&c.TLSServerName, "tls-server-name", "", "the `name` in the server's certificate")
	cmd.Flags().StringVar(&c.ProxyURL, "proxy-url", "", "the proxy's `URL`")
	cmd.Flags().String("ca-from", "", "embed the CA certificate in this `file`, or - for standard input")
	return writing(cmd, func(cmd *cobra.Command, args []string) error {
		texts, err := readFlags(cmd, "ca-from")
		if err != nil {
			return err
		}
		c.CA = []byte(texts["ca-from"])
		return write(cmd, editKubeconfig, args[0], func(f *kubeconfig.File) error { return f.SetCluster(args[1], c) })
	})
}

func setUserCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set-user FILE NAME",
		Short: "Add or change a user; a missing FILE is created",
		Long: `Add or change a user; a missing FILE is created. The credentials that are given replace
those of other kinds: a token removes a certificate, unless that is given again.`,
		Example: `  safecfg kubeconfig set-user admin.conf admin --certificate-from admin.crt --key-from admin.key
  pass show ci | safecfg kubeconfig set-user ci.conf ci --token-from -`,
		Args: cobra.ExactArgs(2),
	}
	flags := []string{"token-from", "certificate-from", "key-from"}
	for i, what := range []string{"token", "client certificate", "private key"} {
		cmd.Flags().String(flags[i], "", "embed the "+what+" in this `file`, or - for standard input")
	}
	cmd.MarkFlagsOneRequired(flags...)
	return writing(cmd, func(cmd *cobra.Command, args []string) error {
		texts, err := readFlags(cmd, flags...)
		if err != nil {
			return err
		}
		u := kubeconfig.User{Token: texts["token-from"], Certificate: []byte(texts["certificate-from"]), Key: []byte(texts["key-from"])}
		return write(cmd, editKubeconfig, args[0], func(f *kubeconfig.File) error { return f.SetUser(args[1], u) })
	})
}

func useCommand() *cobra.Command {
	return writing(&cobra.Command{
		Use:     "use FILE CONTEXT",
		Short:   "Make a context the current one",
		Example: "  safecfg kubeconfig use admin.conf default",
		Args:    cobra.ExactArgs(2),
	}, func(cmd *cobra.Command, args []string) error {
		if args[1] == "" { // what an unset variable leaves
			return usagef("CONTEXT is empty")
		}
		return writeKubeconfig(cmd, args[0], func(f *kubeconfig.File) error { return f.Use(args[1]) })
	})
}

func mergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "merge FILE OTHER...",
		Short:   "Add the entries of other kubeconfigs; a missing FILE is created",
		Example: "  safecfg kubeconfig merge ~/.kube/config prod.conf staging.conf --on-clash rename",
		Args:    cobra.MinimumNArgs(2),
	}
	policies := map[string]kubeconfig.OnClash{"refuse": kubeconfig.RefuseClash, "rename": kubeconfig.RenameClash, "replace": kubeconfig.ReplaceClash}
	onClash := choiceFlag(cmd, cmd.Flags(), "on-clash", "", "what to do if a name is taken", "refuse", "rename", "replace")
	return writing(cmd, func(cmd *cobra.Command, args []string) error {
		return write(cmd, editKubeconfig, args[0], func(f *kubeconfig.File) error {
			return each(args[1:], func(path string) error {
				other, err := loadKubeconfig(path)
				if err == nil {
					_, err = f.Merge(other, policies[*onClash])
				}
				return err
			})
		})
	})
}

// forEntry picks the verb for a kind of entry.
func forEntry[T any](kind string, cluster, user, context T) (T, error) {
	verb, ok := map[string]T{"cluster": cluster, "user": user, "context": context}[kind]
	if !ok {
		return verb, usagef("%q is not cluster, user or context", kind)
	}
	return verb, nil
}

func renameCommand() *cobra.Command {
	return writing(&cobra.Command{
		Use:     "rename FILE cluster|user|context FROM TO",
		Short:   "Rename an entry, and all that refers to it",
		Example: "  safecfg kubeconfig rename admin.conf cluster kubernetes prod",
		Args:    cobra.ExactArgs(4),
	}, func(cmd *cobra.Command, args []string) error {
		rename, err := forEntry(args[1], (*kubeconfig.File).RenameCluster, (*kubeconfig.File).RenameUser, (*kubeconfig.File).RenameContext)
		if err != nil {
			return err
		}
		return writeKubeconfig(cmd, args[0], func(f *kubeconfig.File) error { return rename(f, args[2], args[3]) })
	})
}

func deleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "delete FILE cluster|user|context NAME...",
		Short:   "Remove entries, unless a context uses them",
		Example: "  safecfg kubeconfig delete ~/.kube/config context staging --prune",
		Args:    cobra.MinimumNArgs(3),
	}
	prune := cmd.Flags().Bool("prune", false, "also remove a cluster's contexts, and the clusters and users that only the removed contexts use")
	return writing(cmd, func(cmd *cobra.Command, args []string) error {
		remove, err := forEntry(args[1], (*kubeconfig.File).DeleteCluster, (*kubeconfig.File).DeleteUser, (*kubeconfig.File).DeleteContext)
		switch {
		case err != nil:
			return err
		case *prune && args[1] == "user":
			return usagef("--prune goes with a cluster or a context")
		case *prune && args[1] == "cluster":
			remove = (*kubeconfig.File).PruneCluster
		case *prune:
			remove = (*kubeconfig.File).PruneContext
		}
		return writeKubeconfig(cmd, args[0], func(f *kubeconfig.File) error {
			return each(args[2:], func(name string) error { return remove(f, name) })
		})
	})
}

func repairCommand() *cobra.Command {
	return writing(&cobra.Command{
		Use:   "repair FILE",
		Short: "Mend the faults that have one right answer",
		Long: `Mend the faults that have one right answer. If FILE is one of a list, name the whole
list: a current context that none of the named files holds is cleared.`,
		Example: "  safecfg kubeconfig repair admin.conf --diff",
		Args:    cobra.ExactArgs(1),
	}, func(cmd *cobra.Command, args []string) error {
		return writeKubeconfig(cmd, args[0], (*kubeconfig.File).Repair)
	})
}
