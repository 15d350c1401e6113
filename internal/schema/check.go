package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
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
func Check(root *yamledit.Node, v release.Version) problem.List { return top(root, v).check(nil) }

// CheckAs is like [Check] for a mapping that need not say its kind, such as a pod's template.
func CheckAs(n *yamledit.Node, v release.Version, apiVersion, kind string) problem.List {
	return top(n, v).asKind(apiVersion + "/" + kind).check(nil)
}

// check appends the problems at and below p.
func (p place) check(found problem.List) problem.List {
	n := p.node
	if p.typ == "base64" && n.Kind() == yamledit.Sequence {
		p.typ = "[]uint8"
	}
	_, isList := p.typ.item()
	switch {
	case p.typ == anyType || p.typ == embedded || n == nil:
	case p.typ.isScalar():
		found.Add(p.checkScalar()...)
	case n.IsNull():
	case isList && n.Kind() == yamledit.Sequence:
		for item := range n.Items() {
			found = p.item(item).check(found)
		}
	case isList:
		found.Add(wrongType(n, "a list", "begin each item with a dash, or write [a, b]"))
	case n.Kind() != yamledit.Mapping:
		found.Add(wrongType(n, "a mapping", "write key: value, and check the dashes and the indentation"))
	default:
		for key := range n.Entries() {
			name, isText := key.Name()
			if c, known := p.child(name); !known {
				found.Add(p.unknown(key, name))
			} else if !isText {
				found.Warn(key.Problem(safecfg.ErrRetyped, "YAML takes this key for "+key.Describe()+", and spells it anew", "put it in quotes"))
			} else {
				found = c.check(found)
			}
		}
	}
	return found
}

func wrongType(n *yamledit.Node, want, remedy string) safecfg.Problem {
	return n.Problem(safecfg.ErrWrongType, "the field needs "+want+", not "+n.Describe(), remedy)
}

func (p place) checkScalar() problem.List {
	n := p.node
	name, other, _ := strings.Cut(string(p.typ), "|")
	first := scalarTypeNamed(name)
	want, v := first.description, n.Scalar()
	if first.accepts(v) || v.Type == scalar.Null && p.typ != "duration" {
		return nil
	}
	if other != "" && other != "null" {
		second := scalarTypeNamed(other)
		if want += " or " + second.description; second.accepts(v) {
			return nil
		}
	}
	switch {
	case p.typ == "string" && n.IsPlain():
		return problem.List{n.Problem(safecfg.ErrRetyped, "the field needs a string, but YAML takes this for "+n.Describe(), "put it in quotes")}
	case v.Type == first.written || v.Type == scalar.Float && first.written == scalar.Int:
		return problem.List{n.Problem(safecfg.ErrInvalidValue, "the value is not "+want, first.remedy)}
	}
	return problem.List{wrongType(n, want, first.remedy)}
}

var fieldName = lazy.Regexp(`^[\w.-]{1,31}$`)

// IsFieldName reports whether an unknown key may be shown: it is neither the
// mistyped {secret:abc} nor as long as an encryption key.
func IsFieldName(key string) bool { return fieldName().MatchString(key) }

// unknown returns the problem, placed at the given node, of a key that p lacks.
func (p place) unknown(at *yamledit.Node, key string) safecfg.Problem {
	found := at.Problem(safecfg.ErrUnknownField, "there is no such field", "check its spelling and its indentation")
	if !p.typ.isStruct() {
		return found
	}
	fields := p.typ.fields()
	switch near := nearest(key, slices.Sorted(maps.Keys(fields))); {
	case fields[key] != nil && fields[key][0].last < p.minor:
		found.Message, found.Remedy = fmt.Sprintf("the field was removed in 1.%d", fields[key][0].last+1), "remove it"
	case fields[key] != nil:
		found.Message, found.Remedy = fmt.Sprintf("the field came in 1.%d, after this release", fields[key][0].first), "remove it, or upgrade first"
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
func nearest(key string, names []string) string {
	if near := problem.Nearest(key, names); near != "" || len(key) < 8 {
		return near
	}
	key = strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(key))
	for _, name := range names {
		lower := strings.ToLower(name)
		for i := 0; i <= len(key) && len(key) <= len(name); i++ {
			if strings.HasPrefix(lower, key[:i]) && strings.HasSuffix(lower, key[i:]) {
				return name
			}
		}
	}
	return ""
}
