package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// An assignment is one NAME=VALUE.
type assignment struct{ name, value string }

func fromFileFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringArray("from-file", nil, "take a value from a file, or from standard input for -: `NAME=PATH`")
}

// readAssignments returns those in args, then those of --from-file. An argument
// may be a secret, so no error quotes one.
func readAssignments(cmd *cobra.Command, args, fromFiles []string) ([]assignment, error) {
	var assignments []assignment
	usedStdin := false
	for i, arg := range append(args[:len(args):len(args)], fromFiles...) {
		name, value, ok := strings.Cut(arg, "=")
		if !ok || name == "" {
			return nil, usagef("assignment %d is not of the form NAME=VALUE", i+1)
		}
		if i >= len(args) {
			if value == "-" && usedStdin {
				return nil, usagef("only one value can come from standard input")
			}
			usedStdin = usedStdin || value == "-"
			var err error
			if value, err = readValue(cmd, value); err != nil {
				return nil, err
			}
		}
		assignments = append(assignments, assignment{name, value})
	}
	if len(assignments) == 0 {
		return nil, usagef("give at least one NAME=VALUE")
	}
	return assignments, nil
}

// readValue returns the text of a file, or of standard input for "-". One line
// loses its line end, which echo and editors add; several are kept whole. No text
// at all is refused, as that is what a failed command leaves in a pipe.
func readValue(cmd *cobra.Command, path string) (string, error) {
	in, name := cmd.InOrStdin(), "standard input"
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer f.Close() //nolint:errcheck // only read
		in, name = f, path
	}
	data, err := io.ReadAll(io.LimitReader(in, yamledit.MaxSize+1))
	text := yamledit.DecodeText(string(data))
	if line, rest, _ := strings.Cut(text, "\n"); rest == "" {
		text = strings.TrimSuffix(line, "\r")
	}
	switch {
	case err != nil:
		return "", err
	case len(data) > yamledit.MaxSize:
		return "", problem.InFile(name, safecfg.ErrLimit, fmt.Sprintf("the value is larger than %d MiB", yamledit.MaxSize>>20), "give a shorter one")
	case text == "":
		return "", problem.InFile(name, safecfg.ErrInvalidValue, "there is no value in it", "check what should have written it")
	}
	return text, nil
}
