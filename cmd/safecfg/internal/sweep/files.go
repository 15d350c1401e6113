package sweep

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/problem"
)

// Warnings returns for each report a warning for each unpinned call, in the order
// of its file, and one for any part that may hold a call but could not be read.
//
// A file inherits KUBECONFIG if other files run it, and all of them pass it on. A
// script also gets it from one that it sources. Reports may be nil.
func Warnings(reports []*Report) [][]safecfg.Problem {
	exporters := map[string]bool{}
	for _, r := range reports {
		if r != nil && r.exports {
			exporters[r.names[0]] = true
		}
	}
	pinned := pinnedByCallers(reports)
	warnings := make([][]safecfg.Problem, len(reports))
	for i, r := range reports {
		if r == nil {
			continue
		}
		var list problem.List
		for _, f := range r.findings {
			if !f.inherited || !pinned[r] && !slices.ContainsFunc(f.sourced, func(name string) bool { return exporters[name] }) {
				list.Warn(f.problem)
			}
		}
		warnings[i] = list
	}
	return warnings
}

// pinnedByCallers returns the files that are only ever run with a KUBECONFIG.
func pinnedByCallers(reports []*Report) map[*Report]bool {
	open := map[string]int{} // by name: the calls that are not yet known to pass it on
	named := map[string][]*Report{}
	reports = slices.DeleteFunc(slices.Clone(reports), func(r *Report) bool { return r == nil })
	for _, r := range reports {
		for _, name := range r.names {
			named[name] = append(named[name], r)
		}
		for _, c := range r.calls {
			open[c.name]++
		}
	}
	pinned := map[*Report]bool{}
	var passOn func(r *Report, passes func(environment) bool)
	passOn = func(r *Report, passes func(environment) bool) {
		for _, c := range r.calls {
			if !passes(c.env) {
				continue
			}
			if open[c.name]--; open[c.name] > 0 {
				continue
			}
			for _, callee := range named[c.name] {
				if !pinned[callee] && !slices.ContainsFunc(callee.names, func(name string) bool { return open[name] > 0 }) {
					pinned[callee] = true
					passOn(callee, func(e environment) bool { return e.inherited && !e.pins() })
				}
			}
		}
	}
	for _, r := range reports {
		passOn(r, environment.pins)
	}
	return pinned
}

// scriptName is what a script goes by. Its directory is seldom known, as it may be
// copied or rendered before it runs.
func scriptName(file string) string {
	file = path.Base(filepath.ToSlash(file))
	return strings.TrimSuffix(strings.TrimSuffix(file[strings.LastIndex(file, unknownEnd)+1:], ".j2"), ".erb")
}

func roleName(role string) string { return "role " + role }

var roleFile = lazy.Regexp(`(?:^|/)roles/(.+?)/(?:tasks|handlers)/`)

// taskNames are what a file of tasks goes by: its path, and its role.
func taskNames(file string) []string {
	names := []string{filepath.Clean(file)}
	if m := roleFile().FindStringSubmatch(filepath.ToSlash(file)); m != nil {
		names = append(names, roleName(m[1]))
	}
	return names
}
