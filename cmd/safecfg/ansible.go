package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A task is the parameters that Ansible gives a binary module, its own among them.
type task map[string]json.RawMessage

// ansibleTask returns the task if Ansible started the program, which it does with
// the path of a file of parameters as the only argument.
func ansibleTask(args []string) (t task, ok bool) {
	if len(args) != 1 || filepath.Base(args[0]) == args[0] {
		return nil, false
	}
	data, _, err := atomicfile.Read(args[0], yamledit.MaxSize)
	return t, err == nil && json.Unmarshal(data, &t) == nil && t["_ansible_check_mode"] != nil
}

func (t task) is(name string) bool { return string(t[name]) == "true" }

// run runs the task's command, and answers as a module does: with the command's
// JSON result, and what Ansible reads beside it.
func (t task) run(out io.Writer) int {
	answer, status := map[string]any{"changed": false}, 0
	if err := t.execute(answer); err != nil {
		answer["failed"], answer["msg"], status = true, strings.TrimSpace(err.Error()), exitFailure
	}
	if encodeJSON(out, answer) != nil {
		return exitFailure
	}
	return status
}

func (t task) execute(answer map[string]any) error {
	argv, stdin, err := t.parameters()
	if err != nil {
		return err
	}
	var stdout, stderr bytes.Buffer
	root := rootCommand()
	root.SetArgs(argv)
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	root.PersistentPreRunE = t.setModes
	err = root.Execute()
	if errors.As(err, new(exitStatus)) {
		err = errors.New(stderr.String())
	}

	var result editResult
	var fields map[string]any
	if json.Unmarshal(stdout.Bytes(), &result) != nil || json.Unmarshal(stdout.Bytes(), &fields) != nil {
		return cmp.Or(err, errors.New("the command gave no result; argv must name one that writes"))
	}
	maps.Copy(answer, fields)
	if delete(answer, "diff"); t.is("_ansible_diff") && result.Changed {
		answer["diff"] = map[string]string{"prepared": cmp.Or(result.Diff, formatChanges(result.Changes))}
	}
	var warnings []string
	for _, p := range result.Problems {
		if p.Severity == safecfg.Warning {
			warnings = append(warnings, p.Error())
		}
	}
	if warnings != nil {
		answer["warnings"] = warnings
	}
	return err
}

// parameters refuses a number in argv, as YAML may have made 8 of 010.
func (t task) parameters() (argv []string, stdin string, err error) {
	for name := range t {
		if name != "argv" && name != "stdin" && !strings.HasPrefix(name, "_ansible_") {
			return nil, "", fmt.Errorf("there is no parameter %q; the module takes argv and stdin", name)
		}
	}
	if json.Unmarshal(t["argv"], &argv) != nil || len(argv) == 0 {
		return nil, "", errors.New("argv must be a list of strings, such as [node, set, event-ttl=48h]; quote any that YAML takes for something else")
	}
	if t["stdin"] != nil && json.Unmarshal(t["stdin"], &stdin) != nil {
		return nil, "", errors.New("stdin must be a string; quote it")
	}
	return argv, stdin, nil
}

// setModes runs once argv has been parsed, so that nothing there can overrule Ansible.
func (t task) setModes(cmd *cobra.Command, _ []string) error {
	switch {
	case cmd.Flag("dry-run") == nil:
		return fmt.Errorf("%q writes no file; run it with Ansible's command module", cmd.CommandPath())
	case cmd.Flag("dry-run").Changed:
		return errors.New("argv may not hold --dry-run; give the task check_mode: true")
	}
	return errors.Join(
		cmd.Flags().Set("output", "json"),
		cmd.Flags().Set("dry-run", strconv.FormatBool(t.is("_ansible_check_mode"))),
		cmd.Flags().Set("diff", strconv.FormatBool(t.is("_ansible_diff"))))
}
