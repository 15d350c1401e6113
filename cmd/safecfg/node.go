package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/netip"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/node"
)

func nodeCommand() *cobra.Command {
	cmd := group("node", "Change the files of a control-plane node together: all of them or none",
		nodeCheckCommand(), nodeSetCommand(), nodeRemoveCommand(), nodeMoveCommand(),
		changing(&cobra.Command{Use: "sync", Short: "Make the manifests what the kubeadm configuration says, and keep the node's identity", Args: cobra.NoArgs},
			func([]string) (nodeEdit, error) { return (*node.Change).Sync, nil }),
		changing(&cobra.Command{Use: "undo", Short: "Take the last change back, unless its files have been edited since", Args: cobra.NoArgs},
			func([]string) (nodeEdit, error) { return (*node.Change).Undo, nil }))
	cmd.PersistentFlags().String("root", "/", "the `directory` that holds the node's etc/kubernetes")
	cmd.PersistentFlags().String("config", "", "the kubeadm configuration `file`, if not kubeadm.yaml or kubeadm-config.yaml in /etc/kubernetes")
	cmd.SetFlagErrorFunc(hintAtDashes)
	return cmd
}

func nodeOf(cmd *cobra.Command) node.Node {
	return node.Node{Root: cmd.Flag("root").Value.String(), KubeadmConfig: cmd.Flag("config").Value.String()}
}

type nodeEdit = func(*node.Change) error

// changing makes cmd a command that changes the node, as its arguments say.
func changing(cmd *cobra.Command, prepare func(args []string) (nodeEdit, error)) *cobra.Command {
	writingFlags(cmd)
	wait := cmd.Flags().Duration("wait", 0, "take the change back unless each restarted program is ready, and --verify done, within this `time`")
	verify := cmd.Flags().String("verify", "", "take the change back unless this shell `command` succeeds after it")
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		edit, err := prepare(args)
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("wait") && *wait <= 0 {
			return usagef("--wait takes a time above zero, such as 2m")
		}
		n := nodeOf(cmd)
		n.DryRun, n.Diff, n.Wait, n.Timeout = isSet(cmd, "dry-run"), isSet(cmd, "diff"), *wait > 0, *wait
		if *verify != "" {
			n.Verify = func(ctx context.Context, _ node.Result) error { return runShell(ctx, *verify, cmd.ErrOrStderr()) }
		}
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		result, err := n.Edit(ctx, func(c *node.Change) error {
			c.Allow(allowed(cmd)...)
			return edit(c)
		})
		if err != nil {
			return err
		}
		return reportNode(cmd, n, result)
	})
	return cmd
}

// runShell gives the command a pipe, so that what it leaves running cannot keep our
// own output open.
func runShell(ctx context.Context, command string, out io.Writer) error {
	shell := exec.CommandContext(ctx, "sh", "-c", command)
	shell.Stdout, shell.WaitDelay = struct{ io.Writer }{out}, time.Second
	shell.Stderr = shell.Stdout
	cancelAsGroup(shell)
	if err := shell.Run(); shell.ProcessState == nil || !shell.ProcessState.Success() {
		return fmt.Errorf("--verify: %w", cmp.Or(ctx.Err(), err))
	}
	return nil
}

// reportNode is report for several files. Its JSON has the same fields, and the node's.
func reportNode(cmd *cobra.Command, n node.Node, result node.Result) error {
	edit := editResult{Changed: result.Changed(), DryRun: n.DryRun, Changes: []safecfg.Change{}, Problems: result.Warnings}
	if result.Warnings = nil; n.Diff {
		edit.Diff = result.Diff()
	}
	text, changed, restarts := edit.Diff, "changed: ", "restarts: "
	if n.DryRun {
		changed, restarts = "would change: ", "would restart: "
	}
	for i, f := range result.Files {
		if edit.Changes = append(edit.Changes, f.Changes...); edit.Diff == "" {
			text += formatChanges(f.Changes)
		}
		text += changed + f.Path + "\n"
		result.Files[i].Diff = ""
	}
	for _, program := range result.Restarts {
		text += restarts + string(program) + "\n"
	}
	for _, program := range result.NeedRestart {
		text += "needs a restart: " + string(program) + "\n"
	}
	fmt.Fprint(cmd.ErrOrStderr(), formatProblems(edit.Problems))
	return printResult(cmd, struct {
		editResult
		node.Result
	}{edit, result}, cmp.Or(text, "unchanged: "+n.Root+"\n"))
}

func nodeCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "check", Short: "Check the node's files, each alone and against each other", Args: cobra.NoArgs,
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			ctx, stop := interruptible(cmd.Context()) // it may take a change back
			defer stop()
			found, err := nodeOf(cmd).Check(ctx)
			if err != nil {
				return err
			}
			problems := append(problem.List{}, problem.List(found).Allow(allowed(cmd))...)
			errs := len(problems.Only(safecfg.Error))
			text := fmt.Sprintf("%serrors: %d, warnings: %d\n", formatProblems(problems), errs, len(problems)-errs)
			if err := printResult(cmd, map[string]problem.List{"problems": problems}, text); err != nil || errs == 0 {
				return err
			}
			return exitStatus(exitFailure)
		}),
	}
	allowFlag(cmd, "report errors with this `code` as warnings")
	return cmd
}

func nodeSetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set NAME=VALUE...",
		Short: "Set flags, named without their dashes, in the manifest and the kubeadm configuration",
		Example: `  safecfg node set event-ttl=48h --remove profiling --wait 2m
  safecfg node set --component kube-scheduler v=2 --verify 'kubectl get --raw /readyz'`,
	}
	component, prepare := componentFlag(cmd), setOptions(cmd)
	removed := cmd.Flags().StringSlice("remove", nil, "remove the flag of this `name` in the same change")
	return changing(cmd, func(args []string) (nodeEdit, error) {
		for _, arg := range args {
			if name, _, _ := strings.Cut(arg, "="); slices.Contains(*removed, name) {
				return nil, usagef("%s is both set and removed", name)
			}
		}
		set, err := prepare(args)
		if len(args) == 0 && len(*removed) > 0 && !cmd.Flags().Changed("from-file") {
			err = nil // there is nothing to set
		}
		return func(c *node.Change) error {
			return c.Apply(controlplane.Program(*component), func(command *controlplane.Command) error {
				return cmp.Or(set(command), each(*removed, command.RemoveFlag)) // kubeadm drops some flags for those that are set
			})
		}, err
	})
}

func nodeRemoveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "remove NAME...",
		Short:   "Remove flags, named without their dashes, from the manifest and the kubeadm configuration",
		Example: "  safecfg node remove oidc-issuer-url oidc-client-id --wait 2m",
		Args:    cobra.MinimumNArgs(1),
	}
	component, prepare := componentFlag(cmd), removeOptions(cmd)
	reset := cmd.Flags().Bool("reset", false, "go back to kubeadm's own value, if it has one")
	cmd.MarkFlagsMutuallyExclusive("item", "mount", "env", "reset")
	return changing(cmd, func(args []string) (nodeEdit, error) {
		remove, err := prepare(args)
		return func(c *node.Change) error {
			if *reset {
				return c.Reset(controlplane.Program(*component), args...)
			}
			return c.Apply(controlplane.Program(*component), remove)
		}, err
	})
}

func nodeMoveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "move [ADDRESS]",
		Short:   "Change the node's address in every file, by default to that in its kubeadm configuration",
		Example: "  safecfg node move 192.0.2.10 --wait 5m",
		Args:    cobra.MaximumNArgs(1),
	}
	var from netip.Addr
	cmd.Flags().TextVar(&from, "from", from, "the old `address`, if the API server no longer advertises it")
	return changing(cmd, func(args []string) (nodeEdit, error) {
		to, err := netip.ParseAddr(cmp.Or(args...))
		if err != nil && len(args) > 0 {
			return nil, usagef("%q is not an IP address", args[0])
		}
		return func(c *node.Change) error { return c.Move(from, to) }, nil
	})
}
