package schema

import (
	"cmp"

	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A place is a field of a document: what it holds, which may be nothing yet, and
// what it should hold.
type place struct {
	node  *yamledit.Node
	name  string // of the field or map key
	typ   *valueType
	minor int  // the release whose schema applies
	exact bool // false if the release is outside the data, and may have other fields
}

func top(root *yamledit.Node, v release.Version) place {
	p := place{node: root, typ: embedded, minor: Minor(v), exact: Covers(v)}
	return p.resolve(root)
}

// resolve gives an embedded place the type that the document n says it has.
func (p place) resolve(n *yamledit.Node) place {
	if p.typ != embedded {
		return p
	}
	return p.asKind(n.Get("apiVersion").Text() + "/" + n.Get("kind").Text())
}

func (p place) asKind(name string) place {
	for _, f := range kinds()[name] {
		p.typ, p.minor = f.typ, min(max(p.minor, f.First), f.Last)
	}
	return p
}

// child returns the place of a key, and false if p's type has no such key.
func (p place) child(key string) (place, bool) { return p.entry(key, p.node.Get(key)) }

// entry is child for a caller that has the key's value n.
func (p place) entry(key string, n *yamledit.Node) (place, bool) {
	c := p
	c.node, c.name, c.typ = n, key, cmp.Or(p.typ.entry, anyType)
	if p.typ.fields == nil {
		return c, p.typ.entry != nil || p.typ.isOpen()
	}
	for _, f := range p.typ.fields()[key] {
		if f.Covers(p.minor) {
			if c.typ = f.typ; c.typ == embedded && key == "args" {
				c = c.asKind("kubescheduler.config.k8s.io/v1/" + p.node.Get("name").Text() + "Args")
			}
			return c.resolve(n), true
		}
	}
	return c, false
}

// item returns the place of the list item n.
func (p place) item(n *yamledit.Node) place {
	p.node, p.typ = n, cmp.Or(p.typ.item, anyType)
	return p
}

// Describes reports whether a schema has the key n, or has a scalar where n is.
func Describes(n *yamledit.Node) bool {
	if n.IsKey() {
		p := placeOf(n.Parent())
		_, known := p.child(n.Text())
		return known && !p.typ.isOpen()
	}
	return placeOf(n).typ.scalars != nil
}

func placeOf(n *yamledit.Node) place {
	if n.Parent() == nil {
		return top(n, release.Version{})
	}
	parent := placeOf(n.Parent())
	if n.Key() == nil {
		return parent.item(n)
	}
	p, _ := parent.entry(n.Key().Text(), n)
	return p
}
