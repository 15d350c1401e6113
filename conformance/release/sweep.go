package main

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg/internal/release"
)

// surroundings matches the flags that name a file, a host or an object. Whether a
// made-up one exists is not in the flags, so these are only emptied and removed,
// and given real values by cases.txt.
var surroundings = regexp.MustCompile(`file$|-filepath-|config$|-dir$|-path$|-manifest$|^kubelet-c|^discovery|^etcd-servers$|^master$|` +
	`^leader-elect-resource-name|-endpoint$|^log-outputs$|^write-config-to$|^proxy$`)

// namesSurroundings reports whether a flag's value must exist outside the program.
func namesSurroundings(name string, f flagInfo) bool {
	return (f.kind == release.String || f.kind == release.Array || f.kind == release.List || f.kind == release.LastList) &&
		surroundings.MatchString(name)
}

// borderline are wrong and borderline values of each type.
var borderline = map[release.Kind][]string{
	release.Int:      {"-1", "0", "1", "1001", "1k"},
	release.Float:    {"-1", "0", "0.01", "2", "1%"},
	release.Duration: {"-1s", "0s", "500ms", "3s", "100h", "30"},
	release.IP:       {"localhost", "127.0.0.1"},
}

// needsDefaultRoute reports whether the API server would look for the node's
// default route, which the namespace lacks.
func needsDefaultRoute(e edit) bool {
	return e.changes("advertise-address") && slices.Contains([]string{"", "0.0.0.0"}, valueOf(e, "advertise-address"))
}

// sweep returns the removal of each stock flag, each flag with the wrong and
// borderline values of its type, and each gate, plugin, controller and API turned
// the other way.
func (n *node) sweep(p release.Program) ([]edit, error) {
	var edits []edit
	for _, flag := range n.stock[p] {
		edits = append(edits, edit{nameOf(flag)})
	}
	flags := n.askFlags(p, nil)
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		f := flags[name]
		values := borderline[f.kind]
		switch {
		case f.kind == release.Bool:
			on, _ := strconv.ParseBool(cmp.Or(valueOf(n.stock[p], name), f.byDefault))
			values = []string{strconv.FormatBool(!on), "yes"}
		case f.size == "int32":
			values = append(values, "2147483648")
		case namesSurroundings(name, f):
			values = []string{""}
		case values == nil:
			values = []string{"", "custom"}
		}
		for _, value := range values {
			edits = append(edits, set(name, value))
		}
	}
	toggles, err := n.toggles(p, flags)
	return slices.DeleteFunc(append(edits, toggles...), needsDefaultRoute), err
}

// toggles turns each gate, plugin, controller and API the other way.
func (n *node) toggles(p release.Program, flags map[string]flagInfo) (edits []edit, err error) {
	plugins, _ := listedValues(p, "enable-admission-plugins", flags["enable-admission-plugins"]) // none for another program
	for _, plugin := range plugins {
		edits = append(edits, edit{"enable-admission-plugins=" + plugin}, edit{"disable-admission-plugins=" + plugin})
	}
	controllers, _ := listedValues(p, "controllers", flags["controllers"])
	for _, controller := range controllers {
		edits = append(edits, edit{"controllers=*," + controller}, edit{"controllers=*,-" + controller})
	}
	if p == release.APIServer {
		apis, err := n.apiCandidates()
		if err != nil {
			return nil, err
		}
		for _, api := range apis {
			edits = append(edits, edit{fmt.Sprintf("runtime-config=%s=%t", api, !isStable(api))})
		}
	}
	if _, hasGates := flags["feature-gates"]; !hasGates {
		return edits, nil
	}
	facts, err := n.gateFacts(p)
	return append(edits, gateToggles(facts)...), err
}

// gateToggles flips each gate alone, and again with those that its dependencies make follow.
func gateToggles(facts []fact) (edits []edit) {
	defaults := map[string]bool{}
	for _, f := range facts {
		if f.property == "default" {
			defaults[f.name] = f.value == "true"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(defaults)) {
		on, flipped := !defaults[name], []string{name}
		for i := 0; i < len(flipped); i++ {
			for _, f := range facts {
				from, to := f.name, f.value
				if !on {
					from, to = to, from
				}
				if f.property == "needs" && from == flipped[i] && defaults[to] != on && !slices.Contains(flipped, to) {
					flipped = append(flipped, to)
				}
			}
		}
		var all edit
		for _, gate := range flipped {
			all = append(all, fmt.Sprintf("feature-gates=%s=%t", gate, on))
		}
		if edits = append(edits, all[:1]); len(all) > 1 {
			edits = append(edits, all)
		}
	}
	return edits
}

func isStable(api string) bool {
	return !strings.Contains(api, "alpha") && !strings.Contains(api, "beta")
}
