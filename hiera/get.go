package hiera

import (
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/hiera/internal/rules"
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
	name := segments[0].Name
	if err = f.failure(name); err == nil && name != rules.LookupOptionsKey {
		_, err = f.optionsOf(name)
	}
	if err == nil && len(segments) > 1 { // Puppet checks the whole value, whichever part of it is wanted
		err = f.failures().Of(f.root().Get(name), readLiteral)
	}
	if err != nil {
		return nil, err
	}
	n, missing := rules.Descend(f.root(), segments)
	switch {
	case len(missing) == 0:
		value, err := rules.Decode(n, readLiteral)
		return export(value), err
	case strings.HasPrefix(n.Text(), "%{alias("):
		return nil, n.Problem(safecfg.ErrWrongType, "the value is an alias() of another key, which is not followed here", "look up that key")
	case n.Kind() == yamledit.Scalar && !n.IsNull() || n.Kind() == yamledit.Sequence && !missing[0].Number:
		return nil, n.Problem(safecfg.ErrWrongType, "the value is "+n.Describe()+", which has no "+strconv.Quote(missing[0].Name)+" in it",
			"look up the value itself")
	case f.root().Get(key) != nil:
		return nil, f.refuse(ErrNotFound, rules.PathOf(segments), lookalikeCause, "to mean that key, write it as "+Key(key))
	}
	return nil, f.refuse(ErrNotFound, rules.PathOf(segments), "there is no such key", "")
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

// export returns a copy of a value in the types that callers get.
func export(value any) any {
	switch v := value.(type) {
	case ruby.Undef:
		return nil
	case ruby.Sensitive:
		return Sensitive{func() any { return export(v.Value) }}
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

// failure returns why Puppet cannot read the file as far as the top-level key name.
func (f *File) failure(name string) error {
	if doc := f.config().Doc; f.encoding.Hides(doc, name) {
		return f.encoding.In(doc)
	}
	return f.failures().OfFile()
}
