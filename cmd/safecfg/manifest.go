package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

func manifestCommand() *cobra.Command {
	cmd := group("manifest", "Edit static pods, and the kubeadm configuration that they are made from",
		setFlagsCommand(), removeFlagsCommand(), mountCommand(), unmountCommand(),
		replaceCommand(), keepIdentityCommand(), setIdentityCommand(), upgradeChangesCommand(), reserveCPUsCommand())
	cmd.Long = cmd.Short + `.

For set, remove, mount and unmount, FILE is a static pod's manifest, a kubeadm
configuration, or a file with a Deployment, StatefulSet or DaemonSet. An upgrade
writes the first anew from the second, so make each edit in both.`
	cmd.SetFlagErrorFunc(hintAtDashes)
	return cmd
}

// hintAtDashes explains an unknown option of set or remove, which is likely a flag to edit.
func hintAtDashes(cmd *cobra.Command, err error) error {
	if errors.As(err, new(*pflag.NotExistError)) && (cmd.Name() == "set" || cmd.Name() == "remove") {
		return usagef("%v; if it is one of the pod's, name it without its dashes", err)
	}
	return err
}

func componentFlag(cmd *cobra.Command) *string {
	return choiceFlag(cmd, cmd.Flags(), "component", "", "the program to edit, where there are several",
		string(manifest.APIServer), string(manifest.ControllerManager), string(manifest.Scheduler), string(manifest.Etcd))
}

// A commandEdit changes a program, whichever kind of file it is in.
type commandEdit = func(*controlplane.Command) error

// writeEither edits path as a manifest or, if it is none, as kubeadm's configuration.
func writeEither(cmd *cobra.Command, path string, pod func(*manifest.File) error, config func(*kubeadm.File) error) error {
	recognized := false
	err := writeOrPipe(cmd, manifest.Edit, manifest.Parse, path, func(f *manifest.File) error {
		recognized = true
		return withRelease(cmd, f, pod)
	})
	if !recognized && errors.Is(err, safecfg.ErrWrongType) {
		err = writeOrPipe(cmd, kubeadm.Edit, kubeadm.Parse, path, func(f *kubeadm.File) error {
			recognized = true
			return withRelease(cmd, f, config)
		})
	}
	if !recognized && errors.Is(err, safecfg.ErrWrongType) {
		return problem.InFile(path, safecfg.ErrWrongType, "the file is neither a Pod nor a kubeadm configuration, and has no workload of the control plane",
			"name a static pod's manifest, a kubeadm.yaml, or a Deployment that runs a program such as kube-apiserver")
	}
	return err
}

// writingEither is like writing, for a body that calls writeEither.
func writingEither(cmd *cobra.Command, body func(cmd *cobra.Command, args []string) error) *cobra.Command {
	cmd.Flags().String("release", "", "judge by the rules of this `release`, as for an image that is pinned by its digest")
	return writing(cmd, body)
}

func withRelease[F interface{ SetRelease(string) error }](cmd *cobra.Command, f F, edit func(F) error) error {
	if stated := cmd.Flag("release"); stated.Changed {
		if err := f.SetRelease(stated.Value.String()); err != nil {
			return err
		}
	}
	return edit(f)
}

// writingProgram is like writing, for a change that the arguments after FILE give.
func writingProgram(cmd *cobra.Command, prepare func(args []string) (commandEdit, error)) *cobra.Command {
	component := componentFlag(cmd)
	var target manifest.Container
	cmd.Flags().StringVar(&target.Workload, "workload", "", "the `name` of the workload to edit, in a file that has several")
	cmd.Flags().StringVar(&target.Namespace, "namespace", "", "the `name` of that workload's namespace")
	cmd.Flags().StringVar(&target.Name, "container", "", "the `name` of the container to edit")
	return writingEither(cmd, func(cmd *cobra.Command, args []string) error {
		change, err := prepare(args[1:])
		if err != nil {
			return err
		}
		resets := cmd.Flags().Changed("reset") && isSet(cmd, "reset")
		return writeEither(cmd, args[0], func(f *manifest.File) error {
			if resets {
				return usagef("--reset goes with a kubeadm configuration")
			}
			if cmd.Flags().Changed("component") {
				target.Program = manifest.Program(*component)
			}
			if err := f.Select(target); errors.Is(err, safecfg.ErrNotFound) {
				return usagef("%v", err)
			}
			return f.Apply(change)
		}, func(f *kubeadm.File) error {
			switch program := f.Component(manifest.Program(*component)); {
			case target != manifest.Container{}:
				return usagef("in a kubeadm configuration, only --component chooses what to edit")
			case resets:
				return each(args[1:], program.ResetFlag)
			default:
				return program.Apply(change)
			}
		})
	})
}

func setFlagsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set FILE NAME=VALUE...",
		Short: "Set flags, named without their dashes",
		Long:  "Set flags, named without their dashes. A name that is given twice gets both values.",
		Example: `  safecfg manifest set kube-apiserver.yaml oidc-issuer-url=https://dex.example oidc-client-id=kubernetes
  safecfg manifest set kubeadm.yaml --item enable-admission-plugins=AlwaysPullImages
  safecfg manifest set kube-apiserver.yaml --mount encryption-provider-config=/etc/kubernetes/encryption.yaml
  safecfg manifest set tenant.yaml --component kube-scheduler v=2`,
		Args: cobra.MinimumNArgs(1),
	}
	return writingProgram(cmd, setOptions(cmd))
}

// setOptions gives cmd the options for setting flags, and returns what reads its NAME=VALUE.
func setOptions(cmd *cobra.Command) func(args []string) (commandEdit, error) {
	appending := cmd.Flags().Bool("append", false, "repeat each flag with one more value")
	ifAbsent := cmd.Flags().Bool("if-absent", false, "leave alone a flag that is there")
	item := cmd.Flags().Bool("item", false, "add one item to each list or map flag")
	mount := cmd.Flags().Bool("mount", false, "each value is a path on the host: in a static pod, mount it too")
	env := cmd.Flags().Bool("env", false, "set environment variables, not flags")
	cmd.MarkFlagsMutuallyExclusive("append", "if-absent", "item", "mount", "env")
	fromFiles := fromFileFlag(cmd)
	return func(args []string) (commandEdit, error) {
		assignments, err := readAssignments(cmd, args, *fromFiles)
		return byName(assignments, func(c *controlplane.Command, name string, values ...string) error {
			switch {
			case *env:
				return c.SetEnv(name, values[len(values)-1])
			case *appending:
				return c.AppendFlagValues(name, values...)
			case *item:
				return c.AddFlagItems(name, values...)
			case *mount && len(values) > 1:
				return usagef("--mount takes one path for each flag")
			case *mount:
				return c.SetFileFlag(name, values[0])
			case *ifAbsent:
				return c.SetFlagIfAbsent(name, values...)
			}
			return c.SetFlag(name, values...)
		}), err
	}
}

// byName returns the edit that calls verb once for each name, with all its values.
func byName(assignments []assignment, verb func(c *controlplane.Command, name string, values ...string) error) commandEdit {
	var names []string
	values := map[string][]string{}
	for _, a := range assignments {
		if values[a.name] == nil {
			names = append(names, a.name)
		}
		values[a.name] = append(values[a.name], a.value)
	}
	return func(c *controlplane.Command) error {
		return each(names, func(name string) error { return verb(c, name, values[name]...) })
	}
}

func removeFlagsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "remove FILE NAME...",
		Short: "Remove flags, named without their dashes, if they are there",
		Example: `  safecfg manifest remove kube-apiserver.yaml oidc-issuer-url oidc-client-id
  safecfg manifest remove kubeadm.yaml --item enable-admission-plugins=AlwaysPullImages`,
		Args: cobra.MinimumNArgs(2),
	}
	prepare := removeOptions(cmd)
	cmd.Flags().Bool("reset", false, "in a kubeadm configuration, go back to kubeadm's own value")
	cmd.MarkFlagsMutuallyExclusive("item", "mount", "env", "reset")
	return writingProgram(cmd, prepare)
}

// removeOptions is setOptions for removing.
func removeOptions(cmd *cobra.Command) func(args []string) (commandEdit, error) {
	item := cmd.Flags().Bool("item", false, "take NAME=ITEM, and remove that item of a list or map flag")
	mount := cmd.Flags().Bool("mount", false, "remove the mount that set --mount added too")
	env := cmd.Flags().Bool("env", false, "remove environment variables, not flags")
	cmd.MarkFlagsMutuallyExclusive("item", "mount", "env")
	return func(args []string) (commandEdit, error) {
		if *item {
			assignments, err := readAssignments(cmd, args, nil)
			return byName(assignments, (*controlplane.Command).RemoveFlagItems), err
		}
		return func(c *controlplane.Command) error {
			switch {
			case *mount:
				return each(args, c.RemoveFileFlag)
			case *env:
				return each(args, c.RemoveEnv)
			}
			return each(args, c.RemoveFlag)
		}, nil
	}
}

func mountCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mount FILE NAME [HOST_PATH]",
		Short: "Add a host path as a volume and its mount",
		Long:  "Add a host path as a volume and its mount. In a workload, leave out HOST_PATH and\ngive --at to mount a volume that the pod has.",
		Example: `  safecfg manifest mount kube-apiserver.yaml audit-log /var/log/kubernetes --type DirectoryOrCreate --writable
  safecfg manifest mount tenant.yaml audit-policy --at /etc/audit`,
		Args: cobra.RangeArgs(2, 3),
	}
	at := cmd.Flags().String("at", "", "the `path` in the container, if not HOST_PATH")
	writable := cmd.Flags().Bool("writable", false, "let the container write there")
	pathType := cmd.Flags().String("type", "", "what must be at HOST_PATH: File, FileOrCreate, Directory, DirectoryOrCreate or Socket")
	return writingProgram(cmd, func(args []string) (commandEdit, error) {
		m := manifest.Mount{Name: args[0], HostPath: cmp.Or(args[1:]...), MountPath: *at, ReadOnly: !*writable, Type: manifest.PathType(*pathType)}
		if len(args) == 1 && *at == "" {
			return nil, usagef("give HOST_PATH, or --at")
		}
		return func(c *controlplane.Command) error { return c.SetMount(m) }, nil
	})
}

func unmountCommand() *cobra.Command {
	return writingProgram(&cobra.Command{
		Use:     "unmount FILE NAME...",
		Short:   "Remove mounts and their volumes, if they are there",
		Example: "  safecfg manifest unmount kube-apiserver.yaml audit-log",
		Args:    cobra.MinimumNArgs(2),
	}, func(args []string) (commandEdit, error) {
		return func(c *controlplane.Command) error { return each(args, c.RemoveMount) }, nil
	})
}
