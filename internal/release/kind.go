package release

import "strings"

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

// Kind returns how release v of p reads a flag, given by its canonical name. For a
// flag that v lacks, it answers for the nearest release that has it.
func (p Program) Kind(flag string, v Version) Kind {
	if p == Etcd {
		switch {
		case flag == "feature-gates":
			return Map
		case strings.HasSuffix(flag, "-urls"), flag == "initial-cluster", flag == "cipher-suites",
			flag == "cors", flag == "host-whitelist", flag == "log-outputs":
			return LastList
		}
		return String
	}
	var kind Kind
	if t := tables[p]; t != nil {
		for _, r := range t()[flag] {
			if kind = r.kind; v.Known() && v.Minor <= r.last {
				break
			}
		}
	}
	return kind
}
