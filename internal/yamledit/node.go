package yamledit

import (
	"cmp"
	"math"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamltext"
)

// A Kind is the shape of a node or value.
type Kind uint8

// The kinds. An alias has the kind of what it refers to.
const (
	Scalar Kind = iota
	Mapping
	Sequence
)

// A Node is one place in a [Doc]. It stays valid across edits until it is
// removed, or a node above it is removed or set. A nil Node reads as null, and
// editing it is an error.
type Node struct {
	content
	doc        *Doc
	src        *yaml.Node // what was parsed here; nil for an added node
	parent     *Node      // for a key too, its mapping
	key        *Node      // set on a mapping's values
	prev, next *Node      // siblings; a key's next is its value
	id         string     // of a key
	slot       int32      // which entry of parent.src this was; for a new item, where it went in
	isKey      bool
	dirty      bool // this node or one below may differ from src
	shared     bool // an anchor or alias was parsed here or below
	detached   bool
}

// content is the part of a node that Set replaces.
type content struct {
	text        string
	target      *Node // of an alias
	first, last *Node
	index       *index
	count       int32
	kind        Kind
	fresh       bool        // made from a Value, not from src
	reshaped    bool        // entries have come or gone
	typ         scalar.Type // of a fresh scalar
	quoted      bool        // a fresh string that is never plain
}

// added is the slot of a new entry of a mapping. It sorts after all others.
const added = math.MaxInt32

// null is what a nil Node reads as.
var null Node

func (n *Node) orNull() *Node { return cmp.Or(n, &null) }

// resolve returns the node that n stands for.
func (n *Node) resolve() *Node {
	if n != nil && n.target != nil {
		return n.target
	}
	return n
}

// parsed returns what was parsed at n, if that still is n's content.
func (n *Node) parsed() *yaml.Node {
	if n == nil || n.fresh {
		return nil
	}
	return n.src
}

// Kind returns n's shape.
func (n *Node) Kind() Kind { return n.resolve().orNull().kind }

// Text returns a scalar's text with quotes and escapes undone, whatever its
// type: "0644", not "420". For a null and for a collection it returns "".
func (n *Node) Text() string {
	if n == nil || len(n.resolve().text) <= len("null") && n.IsNull() {
		return ""
	}
	return n.resolve().text
}

// Scalar returns a scalar as the dialect's reader sees it. A collection is of
// type [scalar.Other].
func (n *Node) Scalar() scalar.Value {
	switch n = n.resolve(); {
	case n == nil:
		return scalar.Value{}
	case n.kind != Scalar:
		return scalar.Value{Type: scalar.Other}
	case n.parsed() != nil:
		return n.doc.dialect.read(n.src)
	}
	return scalar.Value{Type: n.typ, Text: n.text}
}

// IsNull reports whether n is null or missing.
func (n *Node) IsNull() bool { return n.Scalar().Type == scalar.Null }

// IsString reports whether the dialect's reader takes n for a string.
func (n *Node) IsString() bool { return n.Scalar().Type == scalar.String }

// Int returns n's value, if it is an integer that fits.
func (n *Node) Int() (int, bool) {
	v := n.Scalar()
	if v.Type != scalar.Int {
		return 0, false
	}
	i, err := strconv.Atoi(v.Text)
	return i, err == nil
}

// Describe names n's type for a message: "a mapping", "an integer".
func (n *Node) Describe() string {
	switch n.Kind() {
	case Mapping:
		return "a mapping"
	case Sequence:
		return "a list"
	}
	return n.Scalar().Type.String()
}

// IsPlain reports whether n is a scalar that was parsed with no quotes and no
// tag, so that its type is the reader's guess.
func (n *Node) IsPlain() bool {
	y := n.resolve().parsed()
	return y != nil && y.Kind == yaml.ScalarNode && y.Style == 0
}

// IsFlow reports whether n is a collection that was parsed in brackets.
func (n *Node) IsFlow() bool {
	y := n.resolve().parsed()
	return y != nil && yamltext.IsFlow(y)
}

// Tag returns n's explicit tag in short form, or "".
func (n *Node) Tag() string {
	if y := n.resolve().parsed(); y != nil {
		return tagOf(y)
	}
	return ""
}

// HasAnchor reports whether an anchor was parsed at n.
func (n *Node) HasAnchor() bool { return n != nil && n.src != nil && n.src.Anchor != "" }

// Target returns the anchored node that n is an alias of, or nil.
func (n *Node) Target() *Node { return n.orNull().target }

// IsKey reports whether n is the key of a mapping's entry.
func (n *Node) IsKey() bool { return n.orNull().isKey }

// IsMerge reports whether n is a merge key.
func (n *Node) IsMerge() bool { return n.orNull().id == mergeID }

// Key returns the key that n is the value of, or nil.
func (n *Node) Key() *Node { return n.orNull().key }

// Parent returns the collection in which n is written, or nil at the top. For a
// node reached through an alias or a merge key, that is at the anchor.
func (n *Node) Parent() *Node { return n.orNull().parent }

// InFile reports whether n is still in its file: no edit has removed it or
// replaced a node above it.
func (n *Node) InFile() bool { return n != nil && n.remains(nil) }

// untouched reports whether no edit has reached n or its key, or could have by an alias.
func (n *Node) untouched() bool {
	return n != nil && n.src != nil && !n.dirty && !n.shared && (n.key == nil || n.key.untouched())
}

// StillIs reports whether n is untouched, and was parsed where the node original of
// [Doc.Original] was.
func (n *Node) StillIs(original *Node) bool { return n.untouched() && n.src == original.orNull().src }
