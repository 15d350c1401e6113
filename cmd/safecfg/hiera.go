package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/hiera"
	"github.com/safecfg/safecfg/internal/problem"
)

func hieraCommand() *cobra.Command {
	cmd := group("hiera", "Edit and read Puppet's Hiera data",
		hieraSetCommand(), hieraGetCommand(), hieraLookupCommand(), hieraKeysCommand(), hieraDeleteCommand(), hieraRepairCommand())
	cmd.Long = cmd.Short + `.

A KEY is written as for Puppet's lookup: dots lead into a value, and quotes keep a
name whole, as in hosts."db.example.com".port.`
	return cmd
}

// writingHiera is like writing, for a change that the arguments after FILE give. With
// --level, FILE is a hiera.yaml.
func writingHiera(cmd *cobra.Command, flags *hieraFlags, prepare func(args []string) (func(*hiera.File) error, error)) *cobra.Command {
	reveal := cmd.Flags().Bool("reveal", false, "show values and nested keys in changes and diffs, though they may be secret")
	flags.addNodeFlags(cmd)
	cmd.Flags().StringVar(&flags.level, "level", "", "take FILE for a hiera.yaml, and write at its level with this `name` or file")
	return writing(cmd, func(cmd *cobra.Command, args []string) error {
		change, err := prepare(args)
		if err != nil {
			return err
		}
		edit, path, err := flags.target(cmd, args[0])
		if err != nil {
			return err
		}
		return write(cmd, edit, path, func(f *hiera.File) error {
			if *reveal {
				f.Reveal()
			}
			return change(f)
		})
	})
}

// target returns the file to edit, and the way to edit it.
func (h *hieraFlags) target(cmd *cobra.Command, path string) (editFunc[*hiera.File], string, error) {
	if h.level == "" {
		if slices.ContainsFunc([]string{"facts", "var", "global", "modulepath", "level"}, cmd.Flags().Changed) {
			return nil, "", usagef("to write through a hierarchy, name a level with --level")
		}
		reader, err := h.reader()
		return reader.Edit, path, err
	}
	hierarchy, err := h.hierarchy(cmd, path)
	if err != nil {
		return nil, "", err
	}
	path, err = hierarchy.Path(h.level)
	return func(ctx context.Context, _ string, edit func(*hiera.File) error) ([]safecfg.Change, error) {
		return hierarchy.Edit(ctx, h.level, edit)
	}, path, err
}

func hieraSetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set FILE KEY=VALUE...",
		Short: "Set keys, so that Puppet reads back the values given",
		Long: `Set keys, so that Puppet reads back the values given. A value is literal text unless
--type says otherwise. A missing FILE is created, as JSON if its name ends in .json.

With --level, FILE is a hiera.yaml, and the keys go into the file that this level has
for the node. That is refused if a higher level would hide a value, or if a value would
hide other entries of a lower hash.`,
		Example: `  safecfg hiera set node.yaml platform::params::reserved_cpus=0,20
  safecfg hiera set node.yaml --type int ntp::port=123
  safecfg hiera set node.yaml --type json 'ntp::servers=["a.example", "b.example"]'
  pass show db | safecfg hiera set node.yaml --from-file db::password=-
  safecfg hiera set hiera.yaml --level Nodes --facts web01.json ntp::server=a.example`,
		Args: cobra.MinimumNArgs(1),
	}
	kind := choiceFlag(cmd, cmd.Flags(), "type", "", "what the values are", "string", "int", "float", "bool", "json", "cpuset", "interpolated")
	fromFiles := fromFileFlag(cmd)
	flags := newHieraFlags(cmd)
	cmd.Flags().StringVar(&flags.mode, "mode", "", "the `mode` of a new file (default that of the nearest data files, or 0640)")
	cmd.Flags().StringVar(&flags.options.Reader.Group, "group", "", "the `group` of a new file (default that of the nearest data files)")
	return writingHiera(cmd, flags, func(args []string) (func(*hiera.File) error, error) {
		assignments, err := readAssignments(cmd, args[1:], *fromFiles)
		return func(f *hiera.File) error {
			return each(assignments, func(a assignment) error {
				value, err := typedValue(*kind, a.value)
				if p := (safecfg.Problem{}); errors.As(err, &p) {
					p.File, p.Path = args[0], a.name
					return p
				}
				return f.Set(a.name, value)
			})
		}, err
	})
}

// typedValue reads text as --type says. Its errors are problems.
func typedValue(kind, text string) (value any, err error) {
	var form string
	switch kind {
	case "cpuset":
		return cpuset.Parse(text)
	case "interpolated":
		return hiera.Interpolated(text), nil
	case "int":
		form = "a decimal 64-bit integer with no leading zero" // 0644 has two readings
		var i int64
		err = json.Unmarshal([]byte(text), &i)
		value = i
	case "float":
		form = "a number"
		value, err = strconv.ParseFloat(text, 64)
	case "bool":
		form = "true or false"
		value, err = strconv.ParseBool(text)
	case "json":
		form = "one JSON value"
		value, err = json.RawMessage(text), json.Unmarshal([]byte(text), new(json.RawMessage))
	default:
		return text, nil
	}
	if err != nil || kind == "int" && strings.TrimSpace(text) == "null" {
		return nil, problem.New(safecfg.ErrInvalidValue, "", "the value is not "+form, "correct it, or give another --type")
	}
	return value, nil
}

func hieraGetCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "get FILE KEY",
		Short:   "Print what Puppet reads for a key: text as it is, all else as JSON",
		Example: "  safecfg hiera get node.yaml ntp::servers.0",
		Args:    cobra.ExactArgs(2),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			f, err := hiera.Load(args[0])
			if err != nil {
				return err
			}
			value, err := f.Get(args[1])
			if err != nil {
				return err
			}
			return printValue(cmd, forJSON(value, false))
		}),
	}
}

func hieraKeysCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "keys FILE",
		Short:   "List the top-level keys",
		Example: "  safecfg hiera keys node.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			f, err := hiera.Load(args[0])
			if err != nil {
				return err
			}
			return printResult(cmd, append([]string{}, f.Keys()...), strings.Join(append(f.Keys(), ""), "\n"))
		}),
	}
}

func printValue(cmd *cobra.Command, value any) error {
	switch value.(type) {
	case string, hiera.Interpolated:
		return printResult(cmd, value, fmt.Sprintln(value))
	}
	return encodeJSON(cmd.OutOrStdout(), value)
}

// forJSON turns the keys and values that JSON cannot carry into text.
func forJSON(value any, reveal bool) any {
	switch v := value.(type) {
	case hiera.Sensitive:
		if !reveal {
			return v.String()
		}
		return forJSON(v.Unwrap(), reveal)
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Sprint(v)
		}
		if text := fmt.Sprint(v); !strings.ContainsAny(text, ".e") {
			return json.Number(text + ".0") // or it would come back as an integer
		}
	case []any:
		for i, item := range v {
			v[i] = forJSON(item, reveal)
		}
	case map[string]any:
		for key, item := range v {
			v[key] = forJSON(item, reveal)
		}
	case map[any]any:
		named := make(map[string]any, len(v))
		for key, item := range v {
			named[fmt.Sprint(key)] = forJSON(item, reveal)
		}
		return named
	}
	return value
}

func hieraDeleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "delete FILE KEY...",
		Short:   "Remove keys, if the file has them; an index counts in the list as it was",
		Example: "  safecfg hiera delete node.yaml ntp::servers",
		Args:    cobra.MinimumNArgs(2),
	}
	return writingHiera(cmd, newHieraFlags(cmd), func(args []string) (func(*hiera.File) error, error) {
		return func(f *hiera.File) error { return f.Delete(args[1:]...) }, mustExist(args[0])
	})
}

func hieraRepairCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "repair FILE",
		Short:   "Quote the values that Puppet reads otherwise than they look",
		Example: "  safecfg hiera repair node.yaml --diff",
		Args:    cobra.ExactArgs(1),
	}
	return writingHiera(cmd, newHieraFlags(cmd), func(args []string) (func(*hiera.File) error, error) {
		return (*hiera.File).Repair, mustExist(args[0])
	})
}
