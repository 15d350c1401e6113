package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/safecfg/safecfg"
)

// writing makes cmd a command that edits the file in its first argument.
func writing(cmd *cobra.Command, body func(cmd *cobra.Command, args []string) error) *cobra.Command {
	cmd.Flags().Bool("dry-run", false, "say what would change, and write nothing")
	cmd.Flags().Bool("diff", false, "show the change as a unified diff, with credentials redacted")
	allowFlag(cmd, "make the edit although it brings in a problem with this `code`")
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		if args[0] == "" || args[0] == "-" {
			return usagef("FILE must name a file, which is edited in place")
		}
		return body(cmd, args)
	})
	return cmd
}

func allowFlag(cmd *cobra.Command, usage string) { cmd.Flags().StringSlice("allow", nil, usage) }

// allowed returns the codes that --allow names.
func allowed(cmd *cobra.Command) []safecfg.Code {
	names, _ := cmd.Flags().GetStringSlice("allow") // none, for a command without the flag
	codes := make([]safecfg.Code, len(names))
	for i, name := range names {
		codes[i] = safecfg.Code(name)
	}
	return codes
}

// interruptible returns a context that a signal ends, where it would have ended the
// program and left the locks behind. A signal that was ignored, as by nohup, stays so.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}, signal.Ignored)...)
}

func isSet(cmd *cobra.Command, flag string) bool { return cmd.Flag(flag).Value.String() == "true" }

// An editResult is what --output json prints for a writing command.
type editResult struct {
	Changed  bool              `json:"changed"` // or would have, in a dry run
	DryRun   bool              `json:"dryRun,omitempty"`
	Changes  []safecfg.Change  `json:"changes"`
	Diff     string            `json:"diff,omitempty"`
	Problems []safecfg.Problem `json:"problems,omitempty"`
}

// A file is a *File of any of the packages.
type file interface {
	Bytes() ([]byte, error)
	Changes() []safecfg.Change
	Check() []safecfg.Problem
	Diff() string
}

// An editFunc is the Edit of any of the packages.
type editFunc[F file] func(context.Context, string, func(F) error) ([]safecfg.Change, error)

var errDryRun = errors.New("dry run")

// write edits the file at path and reports the result. A dry run takes the same
// way, up to the write, so that it is refused for the same reasons.
func write[F file](cmd *cobra.Command, edit editFunc[F], path string, change func(F) error) error {
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	result := editResult{DryRun: isSet(cmd, "dry-run")}
	changes, err := edit(ctx, path, func(f F) error {
		if f, ok := any(f).(interface{ Allow(...safecfg.Code) }); ok {
			f.Allow(allowed(cmd)...)
		}
		if err := change(f); err != nil {
			return err
		}
		if f, ok := any(f).(interface{ Warnings() []safecfg.Problem }); ok {
			result.Problems = f.Warnings()
		}
		if isSet(cmd, "diff") {
			result.Diff = f.Diff()
		}
		if !result.DryRun {
			return nil
		}
		if _, err := f.Bytes(); err != nil {
			return err
		}
		result.Changes = f.Changes()
		return errDryRun
	})
	if err != nil && !errors.Is(err, errDryRun) {
		return err
	}
	result.Changes = append(result.Changes, changes...)
	return report(cmd, result, path)
}

// writeAndWarn is write.
func writeAndWarn[F file](cmd *cobra.Command, edit editFunc[F], path string, change func(F) error) error {
	return write(cmd, edit, path, change)
}

// report prints what an edit of the thing with the given name did, and its warnings.
func report(cmd *cobra.Command, result editResult, name string) error {
	if result.Changed = len(result.Changes) > 0; !result.Changed {
		result.Changes = []safecfg.Change{} // not null, in JSON
	}
	fmt.Fprint(cmd.ErrOrStderr(), formatProblems(result.Problems))
	text := result.Diff
	if text == "" {
		text = formatChanges(result.Changes)
	}
	switch {
	case !result.Changed:
		text += "unchanged: "
	case result.DryRun:
		text += "would change: "
	default:
		text += "changed: "
	}
	return printResult(cmd, result, text+name+"\n")
}

// each calls do for the items in order, until it fails.
func each[T any](items []T, do func(T) error) error {
	for _, item := range items {
		if err := do(item); err != nil {
			return err
		}
	}
	return nil
}

// mustExist is for the verbs that have nothing to do in a new file, where a
// misspelt path would pass for success.
func mustExist(path string) error {
	_, err := os.Stat(path)
	return err
}
