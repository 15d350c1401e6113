package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

func wantsJSON(cmd *cobra.Command) bool { return cmd.Flag("output").Value.String() == "json" }

// printResult prints result as JSON if that was asked for, and else text.
func printResult[T any](cmd *cobra.Command, result T, text string) error {
	if wantsJSON(cmd) {
		return encodeJSON(cmd.OutOrStdout(), result)
	}
	_, err := io.WriteString(cmd.OutOrStdout(), text)
	return err
}

func encodeJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// printFailure says why a command failed: always on standard error, and as JSON
// too if that was asked for, so that a script finds "changed" there.
func printFailure(cmd *cobra.Command, err error) {
	problems := problem.Of(err)
	fmt.Fprint(cmd.ErrOrStderr(), formatProblems(problems))
	if wantsJSON(cmd) {
		_ = encodeJSON(cmd.OutOrStdout(), editResult{Changes: []safecfg.Change{}, Problems: problems}) // it is failing already
	}
}

// formatProblems gives each problem a line as compilers do, and the way out below.
func formatProblems(problems []safecfg.Problem) string {
	var out strings.Builder
	for _, p := range problems {
		message := p.Message
		if p.Path != "" {
			message = p.Path + ": " + message
		}
		fmt.Fprintf(&out, "%s: %s: %s [%s]\n", cmp.Or(p.Position(), "safecfg"), p.Severity, message, p.Code)
		if p.Remedy != "" {
			fmt.Fprintf(&out, "    %s\n", p.Remedy)
		}
	}
	return out.String()
}

func formatChanges(changes []safecfg.Change) string {
	var out strings.Builder
	for _, change := range changes {
		fmt.Fprintln(&out, change)
	}
	return out.String()
}
