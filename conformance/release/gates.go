package main

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/internal/release"
)

// A gate is the default and the stage of a feature gate.
type gate struct {
	on    bool
	stage string // Alpha, Beta, or empty for the stages that no All… gate reaches
}

var (
	gateMetric  = regexp.MustCompile(`(?m)^(?:kubernetes|etcd_server)_feature_enabled\{name="(\w+)",stage="(\w*)"\} (\d)`)
	lockedGate  = regexp.MustCompile(`feature gate (\w+) to \w+, feature is locked to (\w+)`)
	fixedGate   = regexp.MustCompile(`cannot set feature gate (\w+)`)
	unknownGate = regexp.MustCompile(`unrecognized feature gate: (\w+)`)
	unmetGate   = regexp.MustCompile(`(\w+) is enabled, but depends on features that are disabled: \[(.*?)\]`)
)

// askGates reads the gates from the metrics of etcd or the API server, since --help
// leaves out those that are stable or deprecated.
func (n *node) askGates(p release.Program) (map[string]gate, error) {
	if err := n.prepare(p); err != nil {
		return nil, err
	}
	defer n.close()
	if err := n.serve(p, "feature-gates"); err != nil {
		return nil, err
	}
	url := apiServerURL + "/metrics"
	if p == release.Etcd {
		url = "http://127.0.0.1:2381/metrics"
	}
	metrics, err := request(n.admin, http.MethodGet, url)
	gates := map[string]gate{}
	for _, m := range gateMetric.FindAllStringSubmatch(metrics, -1) {
		gates[m[1]] = gate{m[3] == "1", map[string]string{"ALPHA": "Alpha", "BETA": "Beta"}[m[2]]}
	}
	return gates, err
}

// setGates returns what a program says to gates. A bad flag stops it if they do not.
func (n *node) setGates(p release.Program, gates map[string]bool, flags ...string) (string, error) {
	var items []string
	for name, on := range gates {
		items = append(items, fmt.Sprintf("%s=%t", name, on))
	}
	running, err := n.start(p, append(flags, "feature-gates="+strings.Join(items, ","), "log-flush-frequency=0", "secure-port=-1"))
	if err != nil {
		return "", err
	}
	<-running.exited
	return string(running.log()), nil
}

// gateFacts learns the locks and the dependencies from the program's complaints,
// which list every fault of their kind.
func (n *node) gateFacts(p release.Program) (facts []fact, err error) {
	if p != release.Etcd {
		p = release.APIServer // it has the gates of all
	}
	gates, err := n.askGates(p)
	if err != nil {
		return nil, err
	}
	flipped := map[string]bool{}
	for name, g := range gates {
		facts, flipped[name] = append(facts, fact{name, "default", fmt.Sprint(g.on)}), !g.on
		if g.stage != "" && !strings.HasPrefix(name, "All"+g.stage) {
			facts = append(facts, fact{name, "stage", g.stage})
		}
	}
	for _, other := range []release.Program{release.ControllerManager, release.Scheduler} {
		for rest := maps.Clone(flipped); p != release.Etcd; { // it names one at a time
			said, err := n.setGates(other, rest)
			if err != nil {
				return nil, err
			}
			m := unknownGate.FindStringSubmatch(said)
			if m == nil {
				break
			}
			facts = append(facts, fact{m[1], "unknown-to", string(other)})
			delete(rest, m[1])
		}
	}
	said, err := n.setGates(p, flipped)
	if err != nil {
		return nil, err
	}
	for _, m := range lockedGate.FindAllStringSubmatch(said, -1) {
		facts = append(facts, fact{m[1], "locked", m[2]})
	}
	needs, err := n.dependencies(p, maps.Clone(flipped))
	// A gate that is locked today can be turned off under an earlier release.
	for minor := max(n.versions[p].Minor-3, 31); minor < n.versions[p].Minor && needs != nil && err == nil; minor++ {
		var more []fact
		more, err = n.dependencies(p, maps.Clone(flipped), fmt.Sprint("emulated-version=1.", minor))
		needs = append(needs, more...)
	}
	return append(facts, needs...), err
}

// dependencies returns which gates need which others, with some more flags. It changes gates.
func (n *node) dependencies(p release.Program, gates map[string]bool, flags ...string) (facts []fact, err error) {
	for _, on := range []bool{true, false} {
		for name := range gates {
			gates[name] = on
		}
		said, err := n.setGates(p, gates, flags...)
		if err != nil {
			return nil, err
		}
		for _, m := range fixedGate.FindAllStringSubmatch(said, -1) {
			delete(gates, m[1])
		}
	}
	// Each gate gets a number, and is on in the runs for the bits that it has, and
	// again for those that it lacks. So of any two, each is once on while the other is off.
	free := slices.Sorted(maps.Keys(gates))
	for run := 0; 1<<(run/2) < len(free); run++ {
		for i, name := range free {
			gates[name] = i>>(run/2)&1 == run%2
		}
		said, err := n.setGates(p, gates, flags...)
		if err != nil {
			return nil, err
		}
		for _, m := range unmetGate.FindAllStringSubmatch(said, -1) {
			for _, needed := range strings.Fields(m[2]) {
				facts = append(facts, fact{m[1], "needs", needed})
			}
		}
	}
	return facts, nil
}
