package release

import (
	"encoding/csv"
	"strings"
)

// A Kind is how a program reads a flag's value.
type Kind string

// The kinds. Of a flag that is repeated the last wins, unless its kind says otherwise.
const (
	Unknown  Kind = ""
	Bool     Kind = "bool"     // takes its value only after an equals sign
	Optional Kind = "optional" // the same, for any text
	Int      Kind = "int"
	Float    Kind = "float"
	Duration Kind = "duration"
	IP       Kind = "ip"
	String   Kind = "string"
	List     Kind = "list"  // items between commas; repeats add up
	Array    Kind = "array" // one item a repeat
	Map      Kind = "map"   // key=value items between commas; repeats merge
	Pairs    Kind = "pairs" // one key=value item a repeat
	LastList Kind = "last"  // items between commas, but only the last repeat counts
)

// Repeats reports whether each occurrence of a flag counts.
func (k Kind) Repeats() bool {
	return k == List || k == Array || k == Map || k == Pairs || k == Unknown
}

// split returns the items in one occurrence of a flag, or false if it cannot be read.
func (k Kind) split(value string) (items []string, ok bool) {
	switch {
	case k != List && k != Map && k != LastList:
		return []string{value}, true
	case value == "":
		return nil, true
	case k == List && strings.ContainsAny(value, "\"\n"):
		items, err := csv.NewReader(strings.NewReader(value)).Read()
		return items, err == nil
	}
	return strings.Split(value, ","), true
}

// Kind returns how release v of p reads a flag, given by its canonical name. For a
// flag that v lacks, it answers for the nearest release that has it.
func (p Program) Kind(flag string, v Version) Kind {
	if flagTables[p] == nil {
		return Unknown
	}
	t := flagTables[p]()
	return t.kind(flag, t.minor(p.own(v)))
}

func (t *Table) kind(flag string, minor int) (kind Kind) {
	for _, r := range t.Rows[flag] {
		if r.Property == "type" {
			if kind = Kind(r.Value); minor <= r.Last {
				break
			}
		}
	}
	return kind
}

// Default returns what release v of p takes for a flag that is not given, with
// commas between the items of a list. It is "" for false, zero and none.
func (p Program) Default(flag string, v Version) string {
	if flagTables[p] == nil {
		return ""
	}
	t := flagTables[p]()
	return t.Get(flag, "default", t.minor(p.own(v)))
}
