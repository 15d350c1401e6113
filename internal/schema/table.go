package schema

import (
	_ "embed"
	"path"
	"strings"
	"sync"

	"github.com/safecfg/safecfg/internal/release"
)

//go:embed schemas.txt
var schemas string

// A valueType is what a field holds. One of the fields after its name is set, unless
// it may hold anything.
type valueType struct {
	name        string                    // as schemas.txt spells it
	item, entry *valueType                // of a list []T, and of a map {}T
	scalars     []scalarType              // which have bars between them
	fields      func() map[string][]field // of a struct
}

var (
	anyType  = &valueType{name: "any"}
	embedded = &valueType{name: "embedded"} // a document of its own, or a scheduler plugin's arguments
)

func (t *valueType) isOpen() bool { return t == anyType || t == embedded }

// A field has one type in a run of releases.
type field struct {
	typ *valueType
	release.Span
}

// types has the types that have a name of their own.
type types map[string]*valueType

// table reads the names of the structs on first use, and a struct's fields when those are needed.
var table = sync.OnceValue(func() types {
	all := types{anyType.name: anyType, embedded.name: embedded}
	for _, block := range strings.Split(schemas, "\n\n")[1:] {
		name, lines, _ := strings.Cut(block, "\n")
		all[name] = &valueType{name: name, fields: sync.OnceValue(func() map[string][]field { return all.readFields(lines) })}
	}
	return all
})

func (all types) readFields(lines string) map[string][]field {
	fields := map[string][]field{}
	for line := range strings.Lines(lines) {
		words := strings.Fields(line)
		fields[words[0]] = append(fields[words[0]], field{all.named(words[1]), release.ParseSpan(words[2])})
	}
	return fields
}

func (all types) named(name string) *valueType {
	switch {
	case all[name] != nil:
		return all[name]
	case strings.HasPrefix(name, "[]"):
		return &valueType{name: name, item: all.named(name[2:])}
	case strings.HasPrefix(name, "{}"):
		return &valueType{name: name, entry: all.named(name[2:])}
	case strings.Contains(name, "."): // a struct with no fields
		return &valueType{name: name, fields: func() map[string][]field { return nil }}
	}
	t := &valueType{name: name}
	for part := range strings.SplitSeq(strings.TrimSuffix(name, "|null"), "|") {
		t.scalars = append(t.scalars, scalarTypeNamed(part))
	}
	return t
}

// kinds has the type of each apiVersion/kind.
func kinds() map[string][]field { return table()["kinds"].fields() }

// Has reports whether a kind has a schema in an API version.
func Has(apiVersion, kind string) bool { return kinds()[apiVersion+"/"+kind] != nil }

// Minor returns the release whose rules judge v: v itself, or the nearest of those
// that the schemas cover. For an unknown release that is the newest.
func Minor(v release.Version) int {
	covered := kinds()["v1/Pod"][0]
	if !v.Known() {
		return covered.Last
	}
	return min(max(v.Minor, covered.First), covered.Last)
}

// Covers reports whether the schemas are those of v, or v is unknown.
func Covers(v release.Version) bool { return !v.Known() || v.Minor == Minor(v) }

// Reads reports whether release v reads a kind in an API version.
func Reads(v release.Version, apiVersion, kind string) bool {
	return Has(apiVersion, kind) && kinds()[apiVersion+"/"+kind][0].Covers(Minor(v))
}

// APIVersion returns the most stable API version of a kind that release v reads, or "".
func APIVersion(kind string, v release.Version) (best string) {
	for name := range kinds() {
		apiVersion, ok := strings.CutSuffix(name, "/"+kind)
		if ok && Reads(v, apiVersion, kind) && (best == "" || len(path.Base(apiVersion)) < len(path.Base(best))) { // v1, then v1beta1, then v1alpha1
			best = apiVersion
		}
	}
	return best
}
