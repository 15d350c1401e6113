package cpuset

import (
	"fmt"
	"maps"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// A Topology is how a machine's CPUs make up cores and NUMA nodes. Get it from
// [ReadTopology], or fill it in from an inventory.
type Topology struct {
	Online   Set
	Cores    []Set       // each core's online threads, in the order of their lowest CPUs
	Nodes    map[int]Set // each NUMA node's online CPUs; empty for a node that is only memory
	Isolated Set         // the CPUs that the kernel keeps its scheduler off
}

// Siblings returns cpus together with every thread that shares a core with one of
// them.
func (t Topology) Siblings(cpus Set) Set {
	touched := slices.DeleteFunc(slices.Clone(t.Cores), func(core Set) bool { return !core.overlaps(cpus) })
	return cpus.Union(touched...)
}

// Reserve returns every thread of n cores. On a machine of 20 cores with two
// threads each, the first core is 0,20. It uses up the NUMA node of the boot CPU
// before it turns to the next, and never takes a core that has an isolated CPU.
func (t Topology) Reserve(n int) (Set, error) {
	return firstCores(n, slices.Concat(t.freeCoresByNode()...), "the machine")
}

// ReserveSpread is like [Topology.Reserve], but takes a core from each NUMA node
// in turn.
func (t Topology) ReserveSpread(n int) (Set, error) {
	var cores []Set
	nodes := t.freeCoresByNode()
	for turn := range t.Cores {
		for _, node := range nodes {
			if turn < len(node) {
				cores = append(cores, node[turn])
			}
		}
	}
	return firstCores(n, cores, "the machine")
}

// ReserveOnNode is like [Topology.Reserve] for the cores of one NUMA node.
func (t Topology) ReserveOnNode(node, n int) (Set, error) {
	cpus, ok := t.Nodes[node]
	if !ok {
		return Set{}, problem.New(safecfg.ErrNotFound, "", fmt.Sprintf("the machine has no NUMA node %d", node),
			fmt.Sprintf("choose one of %v", slices.Sorted(maps.Keys(t.Nodes))))
	}
	cores := slices.DeleteFunc(t.freeCores(), func(core Set) bool { return !core.IsSubsetOf(cpus) })
	return firstCores(n, cores, fmt.Sprintf("NUMA node %d", node))
}

// Rest returns the online CPUs that are not reserved. If there are none it fails
// with [ErrEmpty], since systemd and cgroups take an empty list for no limit.
func (t Topology) Rest(reserved Set) (Set, error) {
	rest := t.Online.Difference(reserved)
	if rest.IsEmpty() {
		return Set{}, problem.New(ErrEmpty, "", "no CPU is left, and an empty list would mean no limit", "reserve fewer")
	}
	return rest, nil
}

func (t Topology) freeCores() []Set {
	return slices.DeleteFunc(slices.Clone(t.Cores), func(core Set) bool {
		return !core.IsSubsetOf(t.Online) || core.overlaps(t.Isolated)
	})
}

// freeCoresByNode puts the nodes in the order of their lowest CPUs, and so the boot
// CPU's first. Cores that are in no node come last.
func (t Topology) freeCoresByNode() [][]Set {
	nodes := slices.SortedFunc(maps.Values(t.Nodes), func(a, b Set) int { return slices.Compare(a.List(), b.List()) })
	nodes = append(nodes, t.Online)
	cores := make([][]Set, len(nodes))
	for _, core := range t.freeCores() {
		i := slices.IndexFunc(nodes, core.IsSubsetOf)
		cores[i] = append(cores[i], core)
	}
	return cores
}

func firstCores(n int, cores []Set, owner string) (Set, error) {
	switch {
	case n < 0:
		return Set{}, invalid(fmt.Sprintf("cannot reserve %d cores", n), "give a count of zero or more")
	case n > len(cores):
		return Set{}, problem.New(ErrTooFewCores, "",
			fmt.Sprintf("cannot reserve %d cores: %s has %d that are not isolated", n, owner, len(cores)), "reserve fewer")
	}
	return Set{}.Union(cores[:n]...), nil
}

// Check returns the faults of a split into reserved and isolated CPUs: a reserved
// CPU that the split or the kernel isolates ([ErrOverlap]), a CPU that is not
// online ([ErrOffline]), and a core of which a set has only some threads
// ([ErrSplitCore]). A problem's Path is "reserved" or "isolated". Either set may be
// empty, and CPUs may be in neither.
func (t Topology) Check(reserved, isolated Set) []safecfg.Problem {
	problems := slices.Concat(t.check("reserved", reserved), t.check("isolated", isolated))
	if both := reserved.Intersection(isolated); !both.IsEmpty() {
		problems.Add(problem.New(ErrOverlap, "isolated", "the set has reserved CPUs: "+both.String(), "take them out of one of the sets"))
	}
	if both := reserved.Intersection(t.Isolated); !both.IsEmpty() {
		problems.Add(problem.New(ErrOverlap, "reserved", "the set has CPUs that the kernel isolates: "+both.String(), "reserve others"))
	}
	return problems
}

func (t Topology) check(name string, cpus Set) (problems problem.List) {
	if offline := cpus.Difference(t.Online); !offline.IsEmpty() {
		problems.Add(problem.New(ErrOffline, name, "the set has CPUs that are not online: "+offline.String(), "choose from "+t.Online.String()))
	}
	if missing := t.Siblings(cpus).Difference(cpus); !missing.IsEmpty() {
		cut := t.Siblings(missing).Intersection(cpus)
		problems.Add(problem.New(ErrSplitCore, name, fmt.Sprintf("the set cuts cores in two: it has %s but not %s", cut, missing), "take whole cores"))
	}
	return problems
}
