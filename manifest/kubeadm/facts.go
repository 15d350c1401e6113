package kubeadm

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/safecfg/safecfg/internal/release"
)

//go:embed defaults.txt
var factTable string

// A fact is something that the real kubeadm was seen to read, or to write unasked.
type fact struct {
	first, last int    // the minor releases of which it is true
	condition   string // "-" if there is none
	text        string
}

// A topic is a program, or kubeadm itself, and a kind of fact about it.
type topic struct{ subject, kind string }

var (
	versionTopic   = topic{"kubeadm", "version"}
	apiTopic       = topic{"kubeadm", "api"}
	gateTopic      = topic{"kubeadm", "gate"}
	algorithmTopic = topic{"kubeadm", "algorithm"}
	etcdTagTopic   = topic{"etcd", "tag"}
)

var facts = sync.OnceValue(func() map[topic][]fact {
	all := map[topic][]fact{}
	for _, row := range rows(factTable) {
		first, last, _ := strings.Cut(row[0], "-")
		about := topic{row[1], row[3]}
		all[about] = append(all[about], fact{number(first), number(last), row[2], row[4]})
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

// number returns 0 for text that is no number.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// in returns the facts that are true of a minor release that was measured.
func (t topic) in(minor int) []fact {
	return slices.DeleteFunc(slices.Clone(facts()[t]), func(f fact) bool { return minor < f.first || f.last < minor })
}

// texts returns what is true of any of the releases, sorted.
func (t topic) texts(minors ...int) []string {
	var texts []string
	for _, f := range facts()[t] {
		if slices.ContainsFunc(minors, func(minor int) bool { return f.first <= minor && minor <= f.last }) {
			texts = append(texts, f.text)
		}
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// measured returns the minor releases that the table is made from, oldest first.
func measured() []int {
	var minors []int
	for _, f := range facts()[versionTopic] {
		minors = append(minors, f.first)
	}
	slices.Sort(minors)
	return minors
}

// around returns the last measured release that is not after v, and the one that
// follows it. At either end of the table, and for an unknown v, it gives the nearest.
func around(v release.Version) (at, next int) {
	minors := measured()
	last := len(minors) - 1
	i := slices.IndexFunc(minors, func(minor int) bool { return !v.AtLeast(minor) })
	if i < 0 {
		return minors[last], minors[last]
	}
	return minors[max(i-1, 0)], minors[i]
}
