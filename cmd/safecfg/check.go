package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cmd/safecfg/internal/check"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Find the faults in files and directories",
		Long: `Find the faults in Hiera's data and hierarchies, kubeconfigs, static pods, workloads
that run the control plane, the configuration files of kubeadm, the kubelet and the
API server, and Services; and the kubectl, oc and helm calls in shell scripts and
Ansible tasks that name no kubeconfig.

In a directory, templates, patches, vendored code and unrelated files are skipped. A
file that is named and cannot be checked is an error. The PATH - is standard input.
The exit status is 1 on errors, and with --strict on warnings too.

The comment "# safecfg:ignore [CODE]" silences the findings on its line, or on the
next. A file ` + check.SettingsName + ` holds settings for its directory and those below:
` + strings.Join(check.SettingNames, ", ") + ".",
		Example: `  safecfg check /etc/kubernetes hieradata roles
  safecfg check --release 1.37 /etc/kubernetes
  safecfg check . --exclude 'test/**' --allow unpinned-command --strict --output sarif
  helm template ./chart | safecfg check -`,
		Args: cobra.MinimumNArgs(1),
	}
	const byContent = "auto"
	flags := cmd.Flags()
	choiceFlag(cmd, flags, "output", "o", "how to print results", "text", "json", "sarif")
	kind := choiceFlag(cmd, flags, "kind", "", "what the named files are, and the YAML and JSON in directories", byContent, string(check.Hiera),
		string(check.Kubeconfig), string(check.StaticPod), string(check.Kubeadm), string(check.Config), string(check.Service), string(check.Script))
	showSkipped := flags.Bool("show-skipped", false, "list the skipped files, and why")
	var options check.Options
	flags.BoolVar(&options.SkipUnrecognized, "skip-unrecognized", false, "skip a named file that cannot be checked, as in a directory")
	flags.StringVar(&options.SettingsFile, "config", "", "read the settings from this `file`, and no "+check.SettingsName)
	allowFlag(cmd, "leave out the findings with this `code`")
	flags.StringArray("exclude", nil, "skip what matches this `pattern`, written as in .gitignore")
	flags.Bool("strict", false, "fail on warnings too")
	flags.String("node-port-range", "", "the cluster's node `ports`, if not 30000-32767")
	flags.String("release", "", "judge by this `release` of Kubernetes, as before an upgrade to it")
	flags.String("puppet", "", "judge hieradata by this `version` of Puppet: 7, or by default 8")
	cmd.RunE = action(func(cmd *cobra.Command, paths []string) (err error) {
		if slices.Contains(paths, "") { // what an unset variable leaves
			return usagef("a PATH is empty")
		}
		if options.Settings, err = settingsIn(flags); err != nil {
			return err
		}
		options.Kind = check.Kind(strings.TrimPrefix(*kind, byContent))
		options.ReadStdin = func() ([]byte, error) { return readStdin(cmd) }
		report := check.Run(paths, options)
		if err := printReport(cmd, report, *showSkipped); err != nil || !report.Failed {
			return err
		}
		return exitStatus(exitFailure)
	})
	return cmd
}

// settingsIn returns the settings that the command line gives.
func settingsIn(flags *pflag.FlagSet) ([]check.Setting, error) {
	var settings []check.Setting
	for _, name := range check.SettingNames {
		flag := flags.Lookup(name)
		if !flag.Changed {
			continue
		}
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			setting := check.Setting{Name: name, Value: value}
			if err := setting.Validate(); err != nil {
				return nil, usagef("--%s %q: %v", name, value, err)
			}
			settings = append(settings, setting)
		}
	}
	return settings, nil
}

func printReport(cmd *cobra.Command, report check.Report, showSkipped bool) error {
	if cmd.Flag("output").Value.String() == "sarif" {
		return encodeJSON(cmd.OutOrStdout(), sarifOf(report.Problems))
	}
	result := checkResult{
		Problems: append([]safecfg.Problem{}, report.Problems...), Checked: report.Checked, Skipped: len(report.Skipped),
		Errors: len(report.Problems.Only(safecfg.Error)), Warnings: len(report.Problems.Only(safecfg.Warning)),
	}
	if showSkipped {
		result.SkippedFiles = report.Skipped
	}
	return printResult(cmd, result, result.String())
}

// A checkResult is what --output json prints for check.
type checkResult struct {
	Problems []safecfg.Problem  `json:"problems"`
	Errors   int                `json:"errors"`
	Warnings int                `json:"warnings"`
	Checked  map[check.Kind]int `json:"checked"`
	Skipped  int                `json:"skipped"`

	SkippedFiles []check.Skip `json:"skippedFiles,omitempty"`
}

func (r checkResult) String() string {
	var out strings.Builder
	for _, skip := range r.SkippedFiles {
		fmt.Fprintf(&out, "%s: skipped: %s\n", skip.File, skip.Cause)
	}
	return out.String() + formatProblems(r.Problems) + r.summary()
}

func (r checkResult) summary() string {
	total, kinds := 0, []string{}
	for _, kind := range slices.Sorted(maps.Keys(r.Checked)) {
		total += r.Checked[kind]
		kinds = append(kinds, fmt.Sprint(r.Checked[kind], " ", kind))
	}
	checked := count(total, "file")
	if total > 0 {
		checked += " (" + strings.Join(kinds, ", ") + ")"
	}
	return fmt.Sprintf("checked %s, skipped %d: %s, %s\n", checked, r.Skipped, count(r.Errors, "error"), count(r.Warnings, "warning"))
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
