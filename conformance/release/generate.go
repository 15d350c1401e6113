package main

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/internal/release"
)

// generate brings the tables in dir up to date for one program of the node's release.
// If some flags are chosen, the others keep the facts that only a start can show.
func (n *node) generate(p release.Program, dir string, chosen []string) error {
	t, err := readTable(filepath.Join(dir, string(p)+".txt"))
	if err != nil {
		return err
	}
	var known []string
	for _, f := range t.facts("type") {
		known = append(known, f.name)
	}
	flags := n.askFlags(p, known)
	facts, err := n.flagFacts(p, flags, t, chosen)
	if err != nil {
		return err
	}
	if err := updateTable(t.path, n.versions[p].Minor, facts); err != nil {
		return err
	}
	// The Kubernetes programs share one table of gates, which the last of them writes.
	name := map[release.Program]string{release.Scheduler: "gates.txt", release.Etcd: "etcd-gates.txt"}[p]
	if _, hasGates := flags["feature-gates"]; name == "" || !hasGates || len(chosen) > 0 && !slices.Contains(chosen, "feature-gates") {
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

func (n *node) flagFacts(p release.Program, flags map[string]flagInfo, t *table, chosen []string) (facts []fact, err error) {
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
		if len(chosen) > 0 && !slices.Contains(chosen, name) {
			for f, minors := range t.minors {
				if f.name == name && slices.Contains([]string{"maximum", "refuses", "value"}, f.property) && slices.Contains(minors, n.versions[p].Minor) {
					facts = append(facts, f)
				}
			}
			continue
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
		if slices.Contains(boundedFlags, name) {
			most, err := n.askMaximum(p, name)
			if err != nil {
				return nil, err
			}
			facts = append(facts, fact{name, "maximum", most})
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

// boundedFlags are those that the sweep has found to have an upper bound. Not every
// number is asked about, as a huge one can start as many goroutines.
var boundedFlags = []string{
	"concurrent-service-endpoint-syncs", "distributed-tracing-sampling-rate", "election-timeout",
	"experimental-distributed-tracing-sampling-rate", "goaway-chance", "max-endpoints-per-slice",
	"mirroring-concurrent-service-endpoint-syncs", "mirroring-max-endpoints-per-subset", "secure-port",
}

var statedMaximum = regexp.MustCompile(`(?:(?:more|greater|less) than|between \d and) ([1-9]\d*|0\.\d+)`)

// askMaximum reads a flag's upper bound from the complaint about a value above it.
func (n *node) askMaximum(p release.Program, name string) (string, error) {
	_, log, err := n.judge(p, set(name, "2000000"))
	if m := statedMaximum.FindSubmatch(log); m != nil {
		return string(m[1]), err
	}
	return "", cmp.Or(err, fmt.Errorf("%s states no maximum of --%s: %s", p, name, complaint(log)))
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
