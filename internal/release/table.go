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

// A Row is a fact about a flag or a gate, and the minor releases in which it holds.
//
// A flag has the properties type (a [Kind]), size (of a number that is no int64 or float64),
// default, value (one row for each that it takes), maximum and refuses (negative, zero).
// A gate has default (true, false, or gone if it left before 1.31), stage, locked,
// needs (another gate) and unknown-to (a program).
type Row struct {
	Property, Value string
	Span
}

// A Span is a run of minor releases.
type Span struct{ First, Last int }

// open is the Last of a Span that has not ended.
const open = math.MaxInt

// ParseSpan reads FIRST-LAST, either of which may be left out.
func ParseSpan(text string) Span {
	first, last, _ := strings.Cut(text, "-")
	s := Span{0, open}
	if first != "" {
		s.First, _ = strconv.Atoi(first)
	}
	if last != "" {
		s.Last, _ = strconv.Atoi(last)
	}
	return s
}

// Covers reports whether a minor release is in s.
func (s Span) Covers(minor int) bool { return s.First <= minor && minor <= s.Last }

// A Table is facts by name. Each line of its text has a name, a property, a [Span] and
// a value, with tabs between them. The property "releases" says for which it is complete.
type Table struct {
	Rows           map[string][]Row
	Oldest, Newest int
}

var (
	flagTables = map[Program]func() *Table{
		APIServer:         lazyTable("kube-apiserver"),
		ControllerManager: lazyTable("kube-controller-manager"),
		Scheduler:         lazyTable("kube-scheduler"),
		Etcd:              lazyTable("etcd"),
		Kubelet:           lazyTable("kubelet"),
	}
	kubernetesGates = lazyTable("gates") // of all its programs
	etcdGates       = lazyTable("etcd-gates")
)

func lazyTable(name string) func() *Table {
	return sync.OnceValue(func() *Table {
		text, _ := data.ReadFile("data/" + name + ".txt") // a test reads each
		return ParseTable(string(text))
	})
}

// ParseTable reads text that a generator has written.
func ParseTable(text string) *Table {
	t := &Table{Rows: make(map[string][]Row, 256)}
	for line := range strings.Lines(text) {
		if line[0] == '#' {
			continue
		}
		name, rest, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		property, rest, _ := strings.Cut(rest, "\t")
		minors, value, _ := strings.Cut(rest, "\t")
		r := Row{property, value, ParseSpan(minors)}
		if property == "releases" {
			t.Oldest, t.Newest = r.First, r.Last
		} else {
			t.Rows[name] = append(t.Rows[name], r)
		}
	}
	return t
}

// minor returns the minor release whose facts apply to v.
func (t *Table) minor(v Version) int {
	if !v.Known() {
		return t.Newest
	}
	return min(v.Minor, t.Newest)
}

// Get returns the value of a property. For a release that is older than the table
// it falls back on the oldest.
func (t *Table) Get(name, property string, minor int) (value string) {
	for _, r := range t.Rows[name] {
		switch {
		case r.Property != property:
		case r.Covers(minor):
			return r.Value
		case minor < t.Oldest && r.Covers(t.Oldest):
			value = r.Value
		}
	}
	return value
}

// All returns the values of a property that has several.
func (t *Table) All(name, property string, minor int) (values []string) {
	for _, r := range t.Rows[name] {
		if r.Property == property && r.Covers(minor) {
			values = append(values, r.Value)
		}
	}
	return values
}

// Names returns the names that have a property, in order.
func (t *Table) Names(property string, minor int) (names []string) {
	for name := range t.Rows {
		if t.All(name, property, minor) != nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// lifetime returns the releases that have a name, by a property of any value or of
// one of the given: those around minor, or else the last before it, or else the
// first after it. It is zero if no release has the name.
func (t *Table) lifetime(minor int, name, property string, values ...string) (nearest Span) {
	for _, r := range t.Rows[name] {
		switch {
		case r.Property != property || values != nil && !slices.Contains(values, r.Value):
		case r.Covers(minor):
			return r.Span
		case nearest.Last == 0 || r.Last < minor:
			nearest = r.Span
		}
	}
	return nearest
}
