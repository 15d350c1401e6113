package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cmd/safecfg/internal/check"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// writing makes cmd a command that edits the file in its first argument.
func writing(cmd *cobra.Command, body func(cmd *cobra.Command, args []string) error) *cobra.Command {
	writingFlags(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		if args[0] == "" {
			return errNoFile
		}
		return body(cmd, args)
	})
	return cmd
}

func writingFlags(cmd *cobra.Command) {
	cmd.Flags().Bool("dry-run", false, "say what would change, and write nothing")
	cmd.Flags().Bool("diff", false, "show the change as a unified diff, with credentials redacted")
	allowFlag(cmd, "make the edit although it brings in a problem with this `code`")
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
	Allow(...safecfg.Code)
	Bytes() ([]byte, error)
	Changes() []safecfg.Change
	Diff() string
	Warnings() []safecfg.Problem
}

// An editFunc is the Edit of any of the packages.
type editFunc[F file] func(context.Context, string, func(F) error) ([]safecfg.Change, error)

const stdinPath = check.Stdin

var errNoFile = usageError{errors.New("FILE must name a file, which is edited in place")}

// write edits the file at path and reports the result. A dry run takes the same
// way, up to the rename, so that it is refused for the same reasons.
func write[F file](cmd *cobra.Command, edit editFunc[F], path string, change func(F) error) error {
	if path == stdinPath {
		return errNoFile
	}
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	result := editResult{DryRun: isSet(cmd, "dry-run")}
	if result.DryRun {
		ctx = atomicfile.DryRun(ctx)
	}
	changes, err := edit(ctx, path, func(f F) error { return apply(cmd, f, change, &result) })
	if err != nil {
		return err
	}
	result.Changes = changes
	return report(cmd, result, path)
}

// writeOrPipe is write for a verb that also works in a pipe. For the path "-" it
// edits standard input, prints the result, and reports on standard error.
func writeOrPipe[F file](cmd *cobra.Command, edit editFunc[F], parse func([]byte) (F, error), path string, change func(F) error) error {
	if path != stdinPath {
		return write(cmd, edit, path, change)
	}
	stdout := cmd.OutOrStdout()
	data, err := readStdin(cmd)
	if err != nil {
		return err
	}
	f, err := parse(data)
	if err != nil {
		cmd.SetIn(bytes.NewReader(data)) // the caller may try another kind of file
		return err
	}
	cmd.SetOut(cmd.ErrOrStderr())
	result := editResult{DryRun: isSet(cmd, "dry-run")}
	if err := apply(cmd, f, change, &result); err != nil {
		return err
	}
	if data, err = f.Bytes(); err == nil && !result.DryRun {
		_, err = stdout.Write(data)
	}
	if err != nil {
		return err
	}
	result.Changes = f.Changes()
	return report(cmd, result, path)
}

func readStdin(cmd *cobra.Command) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), yamledit.MaxSize+1))
	if len(data) > yamledit.MaxSize {
		return nil, problem.New(safecfg.ErrLimit, "", fmt.Sprintf("standard input is past its limit of %d MiB", yamledit.MaxSize>>20), "make it smaller")
	}
	return data, err
}

// apply makes the change as the flags say, and notes its warnings and its diff.
func apply[F file](cmd *cobra.Command, f F, change func(F) error, result *editResult) error {
	f.Allow(allowed(cmd)...)
	if err := change(f); err != nil {
		return err
	}
	result.Problems = f.Warnings()
	if isSet(cmd, "diff") {
		result.Diff = f.Diff()
	}
	return nil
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
	if path == stdinPath {
		return errNoFile
	}
	_, err := os.Stat(path)
	return err
}
