package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cmd/safecfg/internal/check"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Find the faults in files and folders",
		Long: `Find the faults in hieradata, kubeconfigs, static pods, kubeadm and kubelet
configurations and Services, and the kubectl, oc and helm calls in shell scripts
and Ansible tasks that name no kubeconfig. The comment "# safecfg:ignore" silences
one such call.

In a folder, templates, patches and unrelated files are skipped. A file that is named
and cannot be checked is an error. The PATH - is standard input. The exit status is 1
on errors, not on warnings alone.`,
		Example: `  safecfg check /etc/kubernetes hieradata roles
  safecfg check --kind hiera common.yaml
  helm template ./chart | safecfg check -`,
		Args: cobra.MinimumNArgs(1),
	}
	const byContent = "auto"
	kind := choiceFlag(cmd, cmd.Flags(), "kind", "", "what the named files are, and the YAML and JSON in folders", byContent, string(check.Hiera),
		string(check.Kubeconfig), string(check.StaticPod), string(check.Kubeadm), string(check.Service), string(check.Script))
	showSkipped := cmd.Flags().Bool("show-skipped", false, "list the skipped files, and why")
	cmd.RunE = action(func(cmd *cobra.Command, paths []string) error {
		if slices.Contains(paths, "") { // what an unset variable leaves
			return usagef("a PATH is empty")
		}
		report := check.Run(paths, check.Kind(strings.TrimPrefix(*kind, byContent)), cmd.InOrStdin())
		result := checkResult{Problems: append([]safecfg.Problem{}, report.Problems...), Checked: report.Checked, Skipped: len(report.Skipped)}
		if *showSkipped {
			result.SkippedFiles = report.Skipped
		}
		for _, err := range report.Failures {
			result.Problems = append(result.Problems, problemsOf(err)...)
		}
		for _, p := range result.Problems {
			if p.Severity == safecfg.Error {
				result.Errors++
			} else {
				result.Warnings++
			}
		}
		if err := printResult(cmd, result, result.String()); err != nil || result.Errors == 0 {
			return err
		}
		return exitStatus(exitFailure)
	})
	return cmd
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
