package main

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/safecfg/safecfg/internal/privatedir"
	"github.com/safecfg/safecfg/kubeconfig"
)

func execCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "exec --kubeconfig FILE --context NAME -- COMMAND...",
		Short: "Run kubectl, oc, helm or a script against one cluster, whatever the environment says",
		Long: `Run kubectl, oc, helm or a script against one server, as one user and in one namespace,
whatever the environment says. Arguments that choose another are refused. The exit
status is the command's. A job that it leaves running keeps its kubeconfig until it ends.`,
		Example: "  safecfg exec --kubeconfig admin.conf --context default --namespace infra -- kubectl apply -f router.yaml",
		Args:    cobra.MinimumNArgs(1),
	}
	cmd.Flags().SetInterspersed(false)
	path := cmd.Flags().String("kubeconfig", "", "the kubeconfig `file`, or a list as in \"$KUBECONFIG\"")
	context := cmd.Flags().String("context", "", "the context's `name`; optional if the file has only one")
	namespace := cmd.Flags().String("namespace", "", "the namespace's `name`, in place of the context's")
	server := cmd.Flags().String("expect-server", "", "refuse unless the context leads to this `URL`")
	allowFlag(cmd, "run although there is a problem with this `code`")
	cobra.CheckErr(cmd.MarkFlagRequired("kubeconfig"))
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		var options []kubeconfig.PinOption
		if cmd.Flags().Changed("namespace") {
			options = append(options, kubeconfig.InNamespace(*namespace))
		}
		if cmd.Flags().Changed("expect-server") {
			options = append(options, kubeconfig.ExpectServer(*server))
		}
		f, err := loadKubeconfig(*path)
		if err != nil {
			return err
		}
		f.Allow(allowed(cmd)...)
		target, err := f.Pin(*context, options...)
		if err != nil {
			return err
		}
		return runPinned(cmd, target, args)
	})
	return cmd
}

func runPinned(cmd *cobra.Command, target *kubeconfig.Target, args []string) error {
	// Signals go to the command, so that this process lives to remove its copy of the
	// credentials. One that is ignored, as under nohup, stays so for the command too.
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	child, err := target.Command(cmd.Context(), args[0], args[1:]...)
	if err != nil {
		return errors.Join(err, target.Close())
	}
	err = supervise(cmd, child, signals)
	return cmp.Or(target.Close(), removeLater(child), err)
}

// supervise runs child, and returns its status as a shell would.
func supervise(cmd *cobra.Command, child *exec.Cmd, signals <-chan os.Signal) error {
	const cannotRun, notFound, signalled = 126, 127, 128
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := start(child); err != nil {
		printFailure(cmd, err)
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return exitStatus(notFound)
		}
		return exitStatus(cannotRun)
	}
	go func() {
		for s := range signals {
			_ = child.Process.Signal(s) // it may have just ended
		}
	}()
	var exit *exec.ExitError
	if err := child.Wait(); !errors.As(err, &exit) {
		return err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return exitStatus(signalled + int(status.Signal()))
	}
	return exitStatus(exit.ExitCode())
}

const removeCopyVerb = "remove-copy"

// removeCopyCommand is run by exec, not by users.
func removeCopyCommand() *cobra.Command {
	return &cobra.Command{
		Use: removeCopyVerb + " DIRECTORY", Short: "Remove the private files of exec once no process uses them", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: action(func(_ *cobra.Command, args []string) error { return privatedir.RemoveWhenUnused(args[0]) }),
	}
}
