// Package facts says what each release of kubeadm reads, and what it writes unasked.
// conformance/kubeadm/generate measures that on the real programs.
package facts

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/safecfg/safecfg/internal/release"
)

//go:embed defaults.txt
var defaultsTable string

// A Fact is one row of the table.
type Fact struct {
	First, Last int    // the minor releases of which it is true
	Condition   string // "-" if there is none
	Text        string
}

// A Topic is a program, or kubeadm itself, and a kind of fact about it.
type Topic struct{ Subject, Kind string }

// The topics beside each program's "flag" and "mount".
var (
	Versions    = Topic{"kubeadm", "version"}
	APIVersions = Topic{"kubeadm", "api"}
	Gates       = Topic{"kubeadm", "gate"}
	Algorithms  = Topic{"kubeadm", "algorithm"}
	EtcdTags    = Topic{"etcd", "tag"}
)

var byTopic = sync.OnceValue(func() map[Topic][]Fact {
	all := map[Topic][]Fact{}
	for _, row := range rows(defaultsTable) {
		first, last, _ := strings.Cut(row[0], "-")
		about := Topic{row[1], row[3]}
		all[about] = append(all[about], Fact{minor(first), minor(last), row[2], row[4]})
	}
	return all
})

// rows returns the words of each line of a table, less its comments.
func rows(table string) [][]string {
	var all [][]string
	for line := range strings.Lines(table) {
		if line[0] != '#' {
			all = append(all, strings.Fields(line))
		}
	}
	return all
}

func minor(text string) int {
	n, _ := strconv.Atoi(text) // 0 for a dash
	return n
}

// In returns the facts that are true of any of the minor releases.
func (t Topic) In(minors ...int) []Fact {
	return slices.DeleteFunc(slices.Clone(byTopic()[t]), func(f Fact) bool {
		return !slices.ContainsFunc(minors, func(minor int) bool { return f.First <= minor && minor <= f.Last })
	})
}

// Texts is like In, but returns only the texts.
func (t Topic) Texts(minors ...int) []string {
	var texts []string
	for _, f := range t.In(minors...) {
		texts = append(texts, f.Text)
	}
	return texts
}

// Measured returns the minor releases that the table is made from, oldest first.
func Measured() []int {
	var minors []int
	for _, f := range byTopic()[Versions] {
		minors = append(minors, f.First)
	}
	return minors
}

// Around returns the last measured release that is not after v, and the one that
// follows it. At either end of the table, and for an unknown v, it gives the nearest.
func Around(v release.Version) (at, next int) {
	minors := Measured()
	i := slices.IndexFunc(minors, func(minor int) bool { return !v.AtLeast(minor) })
	if i < 0 {
		return slices.Max(minors), slices.Max(minors)
	}
	return minors[max(i-1, 0)], minors[i]
}

//go:embed kubelet-flags.txt
var kubeletTable string

// A KubeletFlag is a flag of some release of the kubelet.
type KubeletFlag struct {
	Last int // the last minor release that has it; 0 if the newest does
	Kind release.Kind
}

// KubeletFlags returns the kubelet's flags by name. They are read from its source,
// and are complete only for the newest release.
var KubeletFlags = sync.OnceValue(func() map[string]KubeletFlag {
	flags := map[string]KubeletFlag{}
	for _, row := range rows(kubeletTable) {
		for _, name := range row[2:] {
			flags[name] = KubeletFlag{minor(row[0]), release.Kind(row[1])}
		}
	}
	return flags
})
