package release

import (
	"embed"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed data
var data embed.FS

// A row is a fact about a flag or a gate, and the minor releases in which it holds.
//
// A flag has the properties type (a [Kind]), size (of a number that is no int64),
// default, value (one row for each that it takes) and refuses (negative, zero).
// A gate has default (true, false, or gone if it left before 1.31), stage, locked,
// needs (another gate) and unknown-to (a program).
type row struct {
	property, value string
	span
}

// A span is a run of minor releases.
type span struct{ first, last int }

// open is the last of a span that has not ended.
const open = math.MaxInt

func (s span) covers(minor int) bool { return s.first <= minor && minor <= s.last }

// A table is one file in data/. Each line has a name, a property, a range of minor
// releases and a value, with tabs between them. Lines are sorted by name.
type table struct {
	rows           map[string][]row
	oldest, newest int // the minor releases for which it is complete
}

var (
	flagTables = map[Program]func() *table{
		APIServer:         lazyTable("kube-apiserver"),
		ControllerManager: lazyTable("kube-controller-manager"),
		Scheduler:         lazyTable("kube-scheduler"),
		Etcd:              lazyTable("etcd"),
	}
	kubernetesGates = lazyTable("gates") // of all its programs
	etcdGates       = lazyTable("etcd-gates")
)

func lazyTable(name string) func() *table {
	return sync.OnceValue(func() *table {
		text, _ := data.ReadFile("data/" + name + ".txt") // a test reads each
		return parseTable(string(text))
	})
}

func parseTable(text string) *table {
	t := &table{rows: make(map[string][]row, 256)}
	for line := range strings.Lines(text) {
		if line[0] == '#' {
			continue
		}
		name, rest, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		property, rest, _ := strings.Cut(rest, "\t")
		minors, value, _ := strings.Cut(rest, "\t")
		first, last, _ := strings.Cut(minors, "-")
		r := row{property, value, span{parseMinor(first, 0), parseMinor(last, open)}}
		if property == "releases" {
			t.oldest, t.newest = r.first, r.last
		} else {
			t.rows[name] = append(t.rows[name], r)
		}
	}
	return t
}

func parseMinor(text string, ifEmpty int) int {
	if text == "" {
		return ifEmpty
	}
	minor, _ := strconv.Atoi(text)
	return minor
}

// minor returns the minor release whose facts apply to v.
func (t *table) minor(v Version) int {
	if !v.Known() {
		return t.newest
	}
	return min(v.Minor, t.newest)
}

// get returns the value of a property. For a release that is older than the table
// it falls back on the oldest.
func (t *table) get(name, property string, minor int) (value string) {
	for _, r := range t.rows[name] {
		switch {
		case r.property != property:
		case r.covers(minor):
			return r.value
		case minor < t.oldest && r.covers(t.oldest):
			value = r.value
		}
	}
	return value
}

// all returns the values of a property that has several.
func (t *table) all(name, property string, minor int) (values []string) {
	for _, r := range t.rows[name] {
		if r.property == property && r.covers(minor) {
			values = append(values, r.value)
		}
	}
	return values
}

// names returns the names that have a property, in order.
func (t *table) names(property string, minor int) (names []string) {
	for name := range t.rows {
		if t.all(name, property, minor) != nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// lifetime returns the releases that have a name, by a property of any value or of
// one of the given: those around minor, or else the last before it, or else the
// first after it. It is zero if no release has the name.
func (t *table) lifetime(minor int, name, property string, values ...string) (nearest span) {
	for _, r := range t.rows[name] {
		switch {
		case r.property != property || values != nil && !slices.Contains(values, r.value):
		case r.covers(minor):
			return r.span
		case nearest.last == 0 || r.last < minor:
			nearest = r.span
		}
	}
	return nearest
}
