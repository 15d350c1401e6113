package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Check returns what keeps release v from decoding the document at root strictly,
// duplicate keys aside. Its problems quote no value.
//
// If v does not read the document's API version, the nearest release that does is
// the judge: ask [Reads]. If v is known but outside the data, an unknown field that
// is not a near miss is a warning.
func Check(root *yamledit.Node, v release.Version) problem.List { return top(root, v).problems() }

// CheckAs is like [Check] for a mapping that need not say its kind, such as a pod's template.
func CheckAs(n *yamledit.Node, v release.Version, apiVersion, kind string) problem.List {
	return top(n, v).asKind(apiVersion + "/" + kind).problems()
}

// problems returns those at and below p.
func (p place) problems() (found problem.List) {
	p.check(&found)
	return found
}

func (p place) check(found *problem.List) {
	switch n := p.node; {
	case p.typ.isOpen() || n == nil:
	case p.typ.name == "base64" && n.Kind() == yamledit.Sequence:
		p.typ = table().named("[]uint8")
		p.check(found)
	case p.typ.scalars != nil:
		found.Add(p.checkScalar()...)
	case p.typ.item != nil && n.Kind() == yamledit.Sequence:
		for item := range n.Items() {
			p.item(item).check(found)
		}
	case p.typ.item == nil && n.Kind() == yamledit.Mapping:
		for key, value := range n.Entries() {
			p.checkEntry(key, value, found)
		}
	case n.IsNull():
	case p.typ.item != nil:
		found.Add(wrongType(n, "a list", "begin each item with a dash, or write [a, b]"))
	case p.typ.fields != nil && p.typ.fields()["value"] != nil:
		found.Add(wrongType(n, "a mapping", "write each item with its fields, such as value, or end the path in .value"))
	default:
		found.Add(wrongType(n, "a mapping", "write key: value, and check the dashes and the indentation"))
	}
}

func (p place) checkEntry(key, value *yamledit.Node, found *problem.List) {
	c, known := p.entry(key.Text(), value)
	if !known {
		found.Add(p.unknown(key, key.Text()))
		return
	}
	if p.typ.entry != nil { // the names of fields are all text
		if _, isText := key.Name(); !isText {
			found.Warn(key.Problem(safecfg.ErrRetyped, "YAML takes this key for "+key.Describe()+", and spells it anew", "put it in quotes"))
			return
		}
	}
	c.check(found)
}

func wrongType(n *yamledit.Node, want, remedy string) safecfg.Problem {
	return n.Problem(safecfg.ErrWrongType, "the field needs "+want+", not "+n.Describe(), remedy)
}

func (p place) checkScalar() problem.List {
	n, v := p.node, p.node.Scalar()
	if v.Type == scalar.Null && p.typ.name != "duration" || slices.ContainsFunc(p.typ.scalars, func(t scalarType) bool { return t.accepts(v) }) {
		return nil
	}
	first := p.typ.scalars[0]
	want := first.description
	for _, other := range p.typ.scalars[1:] {
		want += " or " + other.description
	}
	switch {
	case p.typ.name == "string" && n.IsPlain():
		return problem.List{n.Problem(safecfg.ErrRetyped, "the field needs a string, but YAML takes this for "+n.Describe(), "put it in quotes")}
	case v.Type == first.written || v.Type == scalar.Float && first.written == scalar.Int:
		return problem.List{n.Problem(safecfg.ErrInvalidValue, "the value is not "+want, first.remedy)}
	}
	return problem.List{wrongType(n, want, first.remedy)}
}

// IsFieldName reports whether an unknown key may be shown: it is neither the
// mistyped {secret:abc} nor as long as an encryption key.
func IsFieldName(key string) bool { return len(key) < 32 && names.IsFlag(strings.TrimLeft(key, "-")) }

// unknown returns the problem, placed at the given node, of a key that p lacks.
func (p place) unknown(at *yamledit.Node, key string) safecfg.Problem {
	found := at.Problem(safecfg.ErrUnknownField, "there is no such field", "check its spelling and its indentation")
	if p.typ.fields == nil {
		return found
	}
	fields := p.typ.fields()
	switch near := nearest(key, slices.Sorted(maps.Keys(fields))); {
	case fields[key] != nil && fields[key][0].Last < p.minor:
		found.Message, found.Remedy = fmt.Sprintf("the field was removed in 1.%d", fields[key][0].Last+1), "remove it"
	case fields[key] != nil:
		found.Message, found.Remedy = fmt.Sprintf("the field came in 1.%d, after this release", fields[key][0].First), "remove it, or upgrade first"
	case near != "":
		found.Remedy = "did you mean " + near + "?"
	default:
		if !p.exact {
			found.Severity = safecfg.Warning
		}
		if !IsFieldName(key) {
			found.Path = at.Parent().Path()
		}
	}
	return found
}

// nearest finds a misspelling, or else a name with a word missing, as reservedCpus is.
func nearest(key string, fields []string) string {
	if near := problem.Nearest(key, fields); near != "" || len(key) < 8 {
		return near
	}
	key = strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(key))
	for _, name := range fields {
		lower := strings.ToLower(name)
		for i := 0; i <= len(key) && len(key) <= len(name); i++ {
			if strings.HasPrefix(lower, key[:i]) && strings.HasSuffix(lower, key[i:]) {
				return name
			}
		}
	}
	return ""
}
