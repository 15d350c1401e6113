package yamledit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/scalar"
)

// A Value is data to be written. It belongs to no file and never changes. The
// zero Value is null.
type Value struct {
	text    string
	entries []Entry // a sequence's have no keys
	kind    Kind
	typ     scalar.Type
	quoted  bool
	keyType scalar.Type // of the key above it, if that is a number; here it takes no room
}

// An Entry is a key and its value.
type Entry struct {
	Key   string
	Value Value
}

// NumberEntry returns an entry whose key is the integer or float given.
func NumberEntry(key, value Value) Entry {
	value.keyType = key.typ
	return Entry{key.text, value}
}

func (e Entry) key() scalar.Value {
	return scalar.Value{Type: cmp.Or(e.Value.keyType, scalar.String), Text: e.Key}
}

// FromScalar returns v as a Value. Its text must be canonical.
func FromScalar(v scalar.Value) Value { return Value{typ: v.Type, text: v.Text} }

// String returns a string, which is quoted where a reader needs that.
func String(s string) Value { return Value{typ: scalar.String, text: s} }

// Quoted returns a string that is always quoted.
func Quoted(s string) Value { return Value{typ: scalar.String, text: s, quoted: true} }

// Bool returns a boolean.
func Bool(b bool) Value { return Value{typ: scalar.Bool, text: strconv.FormatBool(b)} }

// Int returns an integer.
func Int(i int64) Value { return Value{typ: scalar.Int, text: strconv.FormatInt(i, 10)} }

// Float returns a floating-point number.
func Float(f float64) Value { return Value{typ: scalar.Float, text: scalar.FormatFloat(f)} }

// Map returns a mapping of the entries, in their order. It keeps the slice.
// The keys must differ.
func Map(entries ...Entry) Value { return Value{kind: Mapping, entries: entries} }

// Seq returns a sequence of the items.
func Seq(items ...Value) Value {
	entries := make([]Entry, len(items))
	for i, item := range items {
		entries[i].Value = item
	}
	return Value{kind: Sequence, entries: entries}
}

// Value returns what a reader sees at n, with aliases and merge keys expanded
// and keys that are no numbers as their text.
func (n *Node) Value() Value {
	switch n = n.resolve(); n.Kind() {
	case Mapping:
		entries := make([]Entry, 0, n.count)
		for key, value := range n.Entries() {
			entries = append(entries, key.entry(value.Value()))
		}
		return Map(entries...)
	case Sequence:
		entries := make([]Entry, 0, n.count)
		for item := range n.Items() {
			entries = append(entries, Entry{Value: item.Value()})
		}
		return Value{kind: Sequence, entries: entries}
	}
	v := FromScalar(n.Scalar())
	v.quoted = n != nil && n.quoted
	if v.typ == scalar.String && !n.fresh {
		v.text = n.doc.dialect.canonical(v.text)
	}
	return v
}

// Scalar returns the type and text of v, which are those of null for a collection.
func (v Value) Scalar() scalar.Value { return scalar.Value{Type: v.typ, Text: v.text} }

// Equal reports whether a reader sees v at n. The order of keys does not count.
func (n *Node) Equal(v Value) bool {
	if n.Kind() != v.kind || v.kind != Scalar && n.Tag() != "" {
		return false
	}
	switch v.kind {
	case Mapping:
		for _, e := range v.entries {
			if value := n.lookup(e.id()); value == nil || !value.Equal(e.Value) {
				return false
			}
		}
		return len(slices.Collect(n.resolve().effective)) == len(v.entries)
	case Sequence:
		if n.Len() != len(v.entries) {
			return false
		}
		item := n.First()
		for _, e := range v.entries {
			if !item.Equal(e.Value) {
				return false
			}
			item = item.next
		}
		return true
	}
	have := n.Scalar()
	if have.Type == scalar.String && v.typ == scalar.String {
		return n.doc.dialect.canonical(have.Text) == n.doc.dialect.canonical(v.text)
	}
	return have == v.Scalar()
}

// A flaw is why a Value cannot be written.
type flaw struct {
	code            safecfg.Code
	message, remedy string
	path            func(base string) string // from the Value's place to the flaw's
}

// validate finds what would keep v from being written inside depth collections.
func (v *Value) validate(depth int, json bool) *flaw {
	here := func(base string) string { return base }
	switch {
	case !utf8.ValidString(v.text):
		return &flaw{safecfg.ErrInvalidValue, "the text is not valid UTF-8", "encode binary data, as base64 for one", here}
	case v.typ == scalar.Other:
		return &flaw{safecfg.ErrInvalidValue, "the value is of a type that cannot be written", "make it a string", here}
	case json && v.typ == scalar.Float && (v.text == ".nan" || v.text == ".inf" || v.text == "-.inf"):
		return &flaw{safecfg.ErrInvalidValue, "JSON has no infinity and no NaN", "use a finite number", here}
	case json && v.keyType != scalar.Null:
		return &flaw{safecfg.ErrInvalidValue, "the key is a number, and JSON's keys are strings", "make it a string", here}
	case v.kind != Scalar && depth >= MaxDepth:
		return &flaw{safecfg.ErrLimit, fmt.Sprintf("collections nest more than %d levels deep", MaxDepth), "flatten it", here}
	}
	for i := range v.entries {
		e := &v.entries[i]
		f := e.Value.validate(depth+1, json)
		if f == nil && !utf8.ValidString(e.Key) {
			f = &flaw{safecfg.ErrInvalidValue, "the key is not valid UTF-8", "use text for keys", here}
		}
		if f != nil {
			below, kind, index := f.path, v.kind, i
			f.path = func(base string) string {
				if kind == Sequence {
					return below(ItemPath(base, strconv.Itoa(index)))
				}
				return below(KeyPath(base, e.Key))
			}
			return f
		}
	}
	return nil
}

// accepts checks that v can be written at n.
func (n *Node) accepts(v Value) error {
	if n == nil {
		return n.Problem(safecfg.ErrNotFound, "the field to edit is missing", "add it first")
	}
	depth := 0
	for at := n.parent; at != nil; at = at.parent {
		depth++
	}
	f := v.validate(depth, n.doc.json)
	if f == nil {
		return nil
	}
	p := n.Problem(f.code, f.message, f.remedy)
	p.Path = f.path(p.Path)
	return p
}
