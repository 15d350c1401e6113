// Safecfg edits and checks the configuration of Kubernetes nodes, for installers
// that are not written in Go. It is a thin layer over the packages of this module.
//
//	safecfg check /etc/kubernetes hieradata
//	safecfg hiera set node.yaml platform::params::reserved_cpus=0,20
//	safecfg manifest set kube-apiserver.yaml event-ttl=48h
//	safecfg kubeconfig set-context admin.conf default --cluster kubernetes
//	safecfg exec --kubeconfig admin.conf --context default -- kubectl get nodes
//
// It exits with 0 on success, 1 if it finds problems or refuses an edit, and 2 on
// wrong usage. Run "safecfg help" for the rest. The same program is an Ansible
// module, whose parameter argv holds any command that writes.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func main() {
	debug.SetGCPercent(400) // an edit or a lookup keeps most of what it reads, so collecting often frees little
	os.Exit(run())
}

// The exit statuses.
const (
	exitFailure = 1
	exitUsage   = 2
)

// An exitStatus ends the program once all has been said.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// A usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func run() int {
	if task, ok := ansibleTask(os.Args[1:]); ok {
		return task.run(os.Stdout)
	}
	cmd, err := rootCommand().ExecuteC()
	var status exitStatus
	if err == nil || errors.As(err, &status) {
		return int(status)
	}
	fmt.Fprintf(os.Stderr, "safecfg: %v\nusage: %s\nRun '%s --help' for more.\n", err, cmd.UseLine(), cmd.CommandPath())
	return exitUsage
}

func rootCommand() *cobra.Command {
	root := group("safecfg", "Edit and check the configuration of Kubernetes nodes",
		checkCommand(), configCommand(), cpusetCommand(), hieraCommand(), manifestCommand(), nodeCommand(), kubeconfigCommand(), execCommand())
	root.Long = root.Short + `.

An edit changes only its own bytes, and is written whole or not at all. The exit
status is 0 on success, 1 if problems are found or an edit is refused, and 2 on
wrong usage.`
	root.Example = `  safecfg check /etc/kubernetes
  safecfg manifest set /etc/kubernetes/manifests/kube-apiserver.yaml event-ttl=48h --diff`
	root.SilenceErrors, root.SilenceUsage = true, true
	if info, ok := debug.ReadBuildInfo(); ok {
		root.Version = info.Main.Version
	}
	choiceFlag(root, root.PersistentFlags(), "output", "o", "how to print results", "text", "json")
	return root
}

// group returns a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name + " COMMAND", Short: short, Args: cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, args []string) error {
			var names []string
			for _, command := range commands {
				names = append(names, command.Name())
			}
			if len(args) > 0 {
				return usagef("unknown command %q; name one of %s", args[0], strings.Join(names, ", "))
			}
			return usagef("name one of %s", strings.Join(names, ", "))
		},
	}
	cmd.AddCommand(commands...)
	return cmd
}

// action adapts the body of a command. Its errors are reported here, so any that
// reach run are about usage.
func action(body func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := refuseEmptyFlags(cmd); err != nil {
			return err
		}
		err := body(cmd, args)
		if err == nil || errors.As(err, new(exitStatus)) || errors.As(err, new(usageError)) {
			return err
		}
		printFailure(cmd, err)
		return exitStatus(exitFailure)
	}
}

// refuseEmptyFlags catches --user "$UNSET", which would pass for no flag at all.
func refuseEmptyFlags(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Value.String() == "" {
			err = usagef("--%s is empty; give it a value, or leave it out", flag.Name)
		}
	})
	return err
}
