package schema

import (
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A place is a field of a document: what it holds, which may be nothing yet, and
// what it should hold.
type place struct {
	node  *yamledit.Node
	name  string // of the field or map key
	typ   fieldType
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
	for _, f := range kinds.fields()[name] {
		p.typ, p.minor = f.typ, min(max(p.minor, f.first), f.last)
	}
	return p
}

// child returns the place of a key, and false if p's type has no such key.
func (p place) child(key string) (place, bool) { return p.childIn(p.node, key) }

// childIn is like child, but takes the type of an embedded value from the mapping shape.
func (p place) childIn(shape *yamledit.Node, key string) (place, bool) {
	c := p
	c.node, c.name, c.typ = p.node.Get(key), key, anyType
	if entry, ok := p.typ.entry(); ok {
		c.typ = entry
		return c, true
	}
	if !p.typ.isStruct() {
		return c, p.typ == anyType || p.typ == embedded
	}
	for _, f := range p.typ.fields()[key] {
		if f.first <= p.minor && p.minor <= f.last {
			if c.typ = f.typ; c.typ == embedded && key == "args" {
				c = c.asKind("kubescheduler.config.k8s.io/v1/" + shape.Get("name").Text() + "Args")
			}
			return c.resolve(shape.Get(key)), true
		}
	}
	return c, false
}

// item returns the place of the list item n.
func (p place) item(n *yamledit.Node) place {
	item, ok := p.typ.item()
	if p.node, p.typ = n, item; !ok {
		p.typ = anyType
	}
	return p
}

// Describes reports whether a schema has the key n, or has a scalar where n is.
func Describes(n *yamledit.Node) bool {
	if n.IsKey() {
		p := placeOf(n.Parent())
		_, known := p.child(n.Text())
		return known && p.typ != anyType && p.typ != embedded
	}
	return placeOf(n).typ.isScalar()
}

func placeOf(n *yamledit.Node) place {
	if n.Parent() == nil {
		return top(n, release.Version{})
	}
	parent := placeOf(n.Parent())
	if n.Key() == nil {
		return parent.item(n)
	}
	p, _ := parent.child(n.Key().Text())
	p.node = n
	return p
}
