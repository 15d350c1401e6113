package schema

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"

	"github.com/safecfg/safecfg/internal/release"
)

//go:embed schemas.txt
var schemas string

// A fieldType is a type as schemas.txt spells it: a struct's name, []T for a list,
// {}T for a map, or scalar types between bars.
type fieldType string

const (
	anyType  fieldType = "any"
	embedded fieldType = "embedded" // a document of its own, or a scheduler plugin's arguments
	kinds    fieldType = "kinds"    // its fields are each apiVersion/kind
)

func (t fieldType) isStruct() bool { return table()[t] != nil }

func (t fieldType) item() (fieldType, bool) {
	item, ok := strings.CutPrefix(string(t), "[]")
	return fieldType(item), ok
}

func (t fieldType) entry() (fieldType, bool) {
	entry, ok := strings.CutPrefix(string(t), "{}")
	return fieldType(entry), ok
}

func (t fieldType) isScalar() bool {
	return t != anyType && t != embedded && !strings.ContainsAny(string(t), "[{.")
}

// A field has one type from one minor release to another.
type field struct {
	typ         fieldType
	first, last int
}

// table gives each struct's fields by name, and reads them on first use.
var table = sync.OnceValue(func() map[fieldType]func() map[string][]field {
	structs := map[fieldType]func() map[string][]field{}
	for _, block := range strings.Split(schemas, "\n\n")[1:] {
		name, lines, _ := strings.Cut(block, "\n")
		structs[fieldType(name)] = sync.OnceValue(func() map[string][]field { return readFields(lines) })
	}
	return structs
})

func readFields(lines string) map[string][]field {
	fields := map[string][]field{}
	for line := range strings.Lines(lines) {
		words := strings.Fields(line)
		first, _ := strconv.Atoi(words[2])
		last, _ := strconv.Atoi(words[3])
		fields[words[0]] = append(fields[words[0]], field{fieldType(words[1]), first, last})
	}
	return fields
}

func (t fieldType) fields() map[string][]field { return table()[t]() }

// Releases returns the first and last minor release that is known to read a kind
// in an API version, or false if it has no schema.
func Releases(apiVersion, kind string) (first, last int, ok bool) {
	for _, f := range kinds.fields()[apiVersion+"/"+kind] {
		return f.first, f.last, true
	}
	return 0, 0, false
}

// Minor returns the release whose rules judge v: v itself, or the nearest of those
// that the schemas cover. For an unknown release that is the newest.
func Minor(v release.Version) int {
	oldest, newest, _ := Releases("v1", "Pod")
	if !v.Known() {
		return newest
	}
	return min(max(v.Minor, oldest), newest)
}

// Covers reports whether the schemas are those of v, or v is unknown.
func Covers(v release.Version) bool { return !v.Known() || v.Minor == Minor(v) }

// Reads reports whether release v reads a kind in an API version.
func Reads(v release.Version, apiVersion, kind string) bool {
	first, last, _ := Releases(apiVersion, kind)
	return first <= Minor(v) && Minor(v) <= last
}

// Versions returns the API versions that have a schema for a kind, in no order.
func Versions(kind string) []string {
	var versions []string
	for name := range kinds.fields() {
		if apiVersion, ok := strings.CutSuffix(name, "/"+kind); ok {
			versions = append(versions, apiVersion)
		}
	}
	return versions
}
