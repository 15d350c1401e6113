package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/safecfg/safecfg/hiera"
)

// hieraFlags are what the hiera verbs are told of Puppet and of the node.
type hieraFlags struct {
	puppet      *string
	level, mode string
	variables   []string
	options     hiera.Options
}

func newHieraFlags(cmd *cobra.Command) *hieraFlags {
	return &hieraFlags{puppet: choiceFlag(cmd, cmd.Flags(), "puppet", "", "the version of Puppet that reads the data", "8", "7")}
}

func (h *hieraFlags) addNodeFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&h.options.FactsFile, "facts", "", "the node's facts, as a JSON or YAML `file`; each is a top-scope variable too")
	cmd.Flags().StringArrayVar(&h.variables, "var", nil, "another top-scope variable, such as trusted.certname: `NAME=VALUE`")
	cmd.Flags().StringVar(&h.options.Global, "global", "", "the hiera.yaml `file` of the global layer")
	cmd.Flags().StringArrayVar(&h.options.ModulePath, "modulepath", nil, "a `directory` of modules, in place of those that environment.conf names")
}

func (h *hieraFlags) reader() (hiera.Reader, error) {
	mode, err := strconv.ParseUint(cmp.Or(h.mode, "0"), 8, 9)
	if err != nil {
		return hiera.Reader{}, usagef("--mode takes permissions in octal, such as 0640")
	}
	h.options.Reader.Mode = fs.FileMode(mode)
	h.options.Reader.Puppet, err = strconv.Atoi(*h.puppet)
	return h.options.Reader, err
}

func (h *hieraFlags) hierarchy(cmd *cobra.Command, path string) (*hiera.Hierarchy, error) {
	if _, err := h.reader(); err != nil {
		return nil, err
	}
	h.options.Allow, h.options.Variables = allowed(cmd), map[string]any{}
	for _, variable := range h.variables {
		name, value, ok := strings.Cut(variable, "=")
		if !ok {
			return nil, usagef("--var takes NAME=VALUE")
		}
		in, names := h.options.Variables, strings.Split(name, ".")
		for _, name := range names[:len(names)-1] {
			if _, ok := in[name].(map[string]any); !ok {
				in[name] = map[string]any{}
			}
			in = in[name].(map[string]any)
		}
		in[names[len(names)-1]] = value
	}
	return hiera.LoadHierarchy(path, h.options)
}

func hieraLookupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "lookup HIERA_YAML KEY",
		Short:   "Print what Puppet's lookup gives a node, from all levels of an environment and its modules",
		Example: "  safecfg hiera lookup production/hiera.yaml ntp::servers --facts web01.json --explain",
		Args:    cobra.ExactArgs(2),
	}
	flags := newHieraFlags(cmd)
	flags.addNodeFlags(cmd)
	allowFlag(cmd, "go on past a problem with this `code`: ruby-backend passes over the levels that only Puppet can read")
	merge := cmd.Flags().String("merge", "", "merge by this `strategy`, whatever lookup_options say: first, unique, hash or deep")
	explain := cmd.Flags().Bool("explain", false, "also say which files and lines gave the value")
	reveal := cmd.Flags().Bool("reveal", false, "show values that are converted to Sensitive")
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		h, err := flags.hierarchy(cmd, args[0])
		if err != nil {
			return err
		}
		answer, err := h.LookupMerged(args[1], hiera.LookupOptions{Merge: hiera.Merge(*merge)})
		if fmt.Fprint(cmd.ErrOrStderr(), formatProblems(answer.Warnings)); err != nil {
			return err
		}
		answer.Value = forJSON(answer.Value, *reveal)
		if *explain && wantsJSON(cmd) {
			return encodeJSON(cmd.OutOrStdout(), answer)
		}
		if err := printValue(cmd, answer.Value); err != nil || !*explain {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), "merge:", answer.Merge)
		for _, s := range answer.Sources {
			fmt.Fprintf(cmd.OutOrStdout(), "%s:%d: %s, in level %q\n", s.File, s.Line, s.Key, s.Level)
		}
		return nil
	})
	return cmd
}
