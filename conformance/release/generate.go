package main

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/internal/release"
)

// generate brings the tables in dir up to date for one program of the node's release.
func (n *node) generate(p release.Program, dir string) error {
	t, err := readTable(filepath.Join(dir, string(p)+".txt"))
	if err != nil {
		return err
	}
	var known []string
	for _, f := range t.facts("type") {
		known = append(known, f.name)
	}
	flags := n.askFlags(p, known)
	facts, err := n.flagFacts(p, flags, t)
	if err != nil {
		return err
	}
	if err := updateTable(t.path, n.versions[p].Minor, facts); err != nil {
		return err
	}
	// The Kubernetes programs share one table of gates, which the last of them writes.
	name := map[release.Program]string{release.Scheduler: "gates.txt", release.Etcd: "etcd-gates.txt"}[p]
	if _, hasGates := flags["feature-gates"]; name == "" || !hasGates {
		return nil
	}
	if facts, err = n.gateFacts(p); err != nil {
		return err
	}
	return updateTable(filepath.Join(dir, name), n.versions[p].Minor, facts)
}

// A probe is a fact that holds if an edit gets a certain kind of verdict.
type probe struct {
	fact
	edit     edit
	ifStarts bool
}

func (n *node) flagFacts(p release.Program, flags map[string]flagInfo, t *table) (facts []fact, err error) {
	var bounds, values []probe
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		f := flags[name]
		listed, err := listedValues(p, name, f)
		if err != nil {
			return nil, err
		}
		for property, value := range map[string]string{"type": string(f.kind), "size": f.size, "default": f.byDefault} {
			if value != "" {
				facts = append(facts, fact{name, property, value})
			}
		}
		for _, value := range listed {
			facts = append(facts, fact{name, "value", value})
		}
		candidates := strings.Fields(choicesOf(p)[name].candidates)
		if name == "runtime-config" {
			if candidates, err = n.apiCandidates(); err != nil {
				return nil, err
			}
		}
		for _, value := range candidates {
			if value = strings.Trim(value, `"`); value == "existing" { // it takes a cluster to start with this
				facts = append(facts, fact{name, "value", value})
			} else {
				values = append(values, probe{fact{name, "value", value}, choose(name, value), true})
			}
		}
		if zero, isNumber := map[release.Kind]string{release.Int: "0", release.Float: "0", release.Duration: "0s"}[f.kind]; isNumber {
			bounds = append(bounds, probe{fact{name, "refuses", "zero"}, set(name, zero), false})
			if !strings.HasPrefix(f.size, "uint") {
				bounds = append(bounds, probe{fact{name, "refuses", "negative"}, set(name, "-1"+zero[1:]), false})
			}
		}
	}
	boundFacts, boundErr := n.runProbes(p, bounds, t)
	valueFacts, valueErr := n.runProbes(p, values, t)
	return slices.Concat(facts, boundFacts, valueFacts), cmp.Or(boundErr, valueErr)
}

// runProbes returns the facts that hold. It saves time by expecting what t says.
func (n *node) runProbes(p release.Program, probes []probe, t *table) (facts []fact, err error) {
	var edits []edit
	for _, probe := range probes {
		edits = append(edits, probe.edit)
	}
	probeOf := func(e edit) probe {
		return probes[slices.IndexFunc(edits, func(other edit) bool { return slices.Equal(e, other) })]
	}
	likelyFatal := func(e edit) bool {
		probe := probeOf(e)
		return probe.ifStarts != slices.Contains(t.minors[probe.fact], min(n.versions[p].Minor, t.newest))
	}
	err = n.screen(p, edits, likelyFatal, func(r result) {
		for _, e := range r.edits {
			if probe := probeOf(e); probe.ifStarts == (r.verdict == starts) && (r.verdict == starts || len(r.edits) == 1) {
				facts = append(facts, probe.fact)
			}
		}
	})
	return facts, err
}
