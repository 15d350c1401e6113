package hiera

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Get returns what Puppet's lookup of key finds in this file, through aliases and
// merge keys. It reads as Puppet does, right or wrong: an unquoted 0,20 is 16. For
// what a node gets from all its files, use [Hierarchy.Lookup].
//
// The key is written as for lookup, so dots lead into a value, and quotes keep a
// name whole. [Key] does the quoting.
//
//	ntp::servers          a top-level key
//	ntp::servers.0        its first item
//	hosts.db.port         a nested key
//	hosts."10.0.0.1"      a nested key with dots in it
//	ports."80"            a nested key that is all digits
//
// The value is nil, a bool, an int, a float64, a string, an []any or a
// map[string]any. Text that Puppet would interpolate is an [Interpolated], not
// evaluated. An integer too large for an int is a *big.Int, and a mapping with a
// number or an Interpolated among its keys is a map[any]any. No merge strategy or
// convert_to is applied. [File.Set] takes each of these back.
//
// The error is [ErrNotFound], or the problem for which Puppet's lookup would fail.
// That may lie under another key: one unquoted date makes Puppet refuse the file.
// It may be the encoding, where UTF-16 or a byte order mark keeps Puppet from
// reading the key; [File.Set] mends that.
func (f *File) Get(key string) (any, error) {
	segments, err := f.parseKey(key)
	if err != nil {
		return nil, err
	}
	if err := f.failure(segments[0].name); err != nil {
		return nil, err
	}
	if err := f.optionsFailure(segments[0].name); err != nil {
		return nil, err
	}
	n, missing := descend(f.root(), segments)
	switch {
	case len(missing) == 0:
		value, err := decode(n, readLiteral)
		return export(value), err
	case strings.HasPrefix(n.Text(), "%{alias("):
		return nil, n.Problem(safecfg.ErrWrongType, "the value is an alias() of another key, which is not followed here", "look up that key")
	case n.Kind() == yamledit.Scalar && !n.IsNull() || n.Kind() == yamledit.Sequence && !missing[0].number:
		return nil, n.Problem(safecfg.ErrWrongType, "the value is "+n.Describe()+", which has no "+strconv.Quote(missing[0].name)+" in it",
			"look up the value itself")
	case f.root().Get(key) != nil:
		return nil, f.refuse(ErrNotFound, pathOf(segments), lookalikeCause, "to mean that key, write it as "+Key(key))
	}
	return nil, f.refuse(ErrNotFound, pathOf(segments), "there is no such key", "")
}

// Keys returns the top-level keys in the order of the file, as [File.Get] takes them.
func (f *File) Keys() (keys []string) {
	if f == nil {
		return nil
	}
	for key := range f.root().Entries() {
		if name, ok := key.Name(); ok {
			keys = append(keys, Key(name))
		}
	}
	return keys
}

// A textReader returns the value that the string at n stands for.
type textReader func(n *yamledit.Node, text string) (any, error)

// readLiteral is the textReader for no node in particular.
func readLiteral(n *yamledit.Node, text string) (any, error) {
	if f := interpolationFault(text); f.reach != harmless {
		return nil, f.at(n)
	}
	if literal, fixed := unescape(text); fixed {
		return literal, nil
	}
	return Interpolated(text), nil
}

// decode returns the value at n as package ruby holds it, or why Puppet's lookup
// would not.
func decode(n *yamledit.Node, read textReader) (any, error) {
	if n == nil {
		return nil, nil
	}
	if f := faultOf(n); f.reach != harmless {
		return nil, f.at(n)
	}
	switch n.Kind() {
	case yamledit.Mapping:
		return decodeMapping(n, read)
	case yamledit.Sequence:
		items := make([]any, 0, n.Len())
		for item := range n.Items() {
			value, err := decode(item, read)
			if err != nil {
				return nil, err
			}
			items = append(items, value)
		}
		return items, nil
	}
	if text, ok := textOf(n); ok {
		return read(n, text)
	}
	return decodeScalar(n.Scalar()), nil
}

func decodeMapping(n *yamledit.Node, read textReader) (any, error) {
	hash := ruby.NewHash(n.Len())
	for keyNode, valueNode := range n.Entries() {
		key, err := decode(keyNode, read)
		if err != nil {
			return nil, err
		}
		switch key.(type) {
		case []any, *ruby.Hash, Sensitive:
			return nil, keyNode.Problem(ErrBadKey, "the key is an alias() of a value that is not text", "use lookup() in a key")
		}
		value, err := decode(valueNode, read)
		if err != nil {
			return nil, err
		}
		hash.Put(key, value)
	}
	return hash, nil
}

func decodeScalar(v scalar.Value) any {
	switch v.Type {
	case scalar.Bool:
		return v.Text == "true"
	case scalar.Int:
		if i, err := strconv.Atoi(v.Text); err == nil {
			return i
		}
		i, _ := new(big.Int).SetString(v.Text, 10)
		return i
	case scalar.Float:
		f, _ := strconv.ParseFloat(strings.NewReplacer(".inf", "inf", ".nan", "nan").Replace(v.Text), 64)
		return f
	}
	return nil
}

// export returns a copy of a value in the types that callers get.
func export(value any) any {
	switch v := value.(type) {
	case []any:
		items := make([]any, len(v))
		for i := range v {
			items[i] = export(v[i])
		}
		return items
	case *ruby.Hash:
		for _, key := range v.Keys {
			if _, ok := key.(string); !ok {
				return exportHash[any](v)
			}
		}
		return exportHash[string](v)
	}
	return value
}

func exportHash[K comparable](hash *ruby.Hash) map[K]any {
	m := make(map[K]any, len(hash.Keys))
	for key, value := range hash.Values {
		typed, _ := key.(K) // nil stays nil
		m[typed] = export(value)
	}
	return m
}

// textOf returns the string that Puppet has for n before it interpolates. For a
// key, that may be the name of a symbol.
func textOf(n *yamledit.Node) (string, bool) {
	v := n.Scalar()
	if n.IsKey() && v.Type == scalar.Other {
		return n.Name()
	}
	return v.Text, v.Type == scalar.String
}
