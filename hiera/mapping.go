package hiera

import (
	"cmp"
	"encoding"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/psych"
	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A member is a map's entry.
type member struct {
	key   rules.Segment // as it will stand in the file
	value reflect.Value
}

// topLevel encodes a map or a struct whose keys will be at the top of a file.
func (e *encoder) topLevel(data any) ([]yamledit.Entry, *safecfg.Problem) {
	entries := e.entries(e.plain(reflect.ValueOf(data)))
	return entries, e.refusal
}

// entries encodes a struct in the order of its fields, or a map in the order of its keys.
func (e *encoder) entries(v reflect.Value) []yamledit.Entry {
	defer e.leave()
	switch {
	case !e.enter():
		return nil
	case v.Kind() == reflect.Struct:
		return e.structEntries(v)
	}
	switch m := v.Interface().(type) { // the commonest maps need no reflection to be listed
	case map[string]any:
		return namedEntries(e, m)
	case map[string]string:
		return namedEntries(e, m)
	}
	members := e.members(v)
	entries := make([]yamledit.Entry, len(members))
	for i, m := range members {
		if i > 0 && m.key == members[i-1].key {
			e.refuseDuplicate(m.key)
		}
		entries[i] = yamledit.Entry{Key: m.key.Name, Value: e.below(m.key, m.value)}
		if m.key.Number {
			entries[i] = yamledit.NumberEntry(yamledit.FromScalar(psych.Read(m.key.Name, true, "")), entries[i].Value)
		}
	}
	return entries
}

func namedEntries[V any](e *encoder, m map[string]V) []yamledit.Entry {
	names := slices.AppendSeq(slices.Grow(make([]string, 0, 8), len(m)), maps.Keys(m)) // a few stay on the stack
	slices.Sort(names)
	entries := make([]yamledit.Entry, len(names))
	for i, name := range names {
		entries[i] = e.entry(name, reflect.ValueOf(m[name]))
	}
	return entries
}

func (e *encoder) entry(name string, v reflect.Value) yamledit.Entry {
	key := e.name(name)
	return yamledit.Entry{Key: key.Name, Value: e.below(key, v)}
}

// members lists any map in the order of its keys.
func (e *encoder) members(v reflect.Value) []member {
	members := make([]member, v.Len())
	// One slice holds the copies of all values, and gives each the address that its methods may need.
	key, values := reflect.New(v.Type().Key()).Elem(), reflect.MakeSlice(reflect.SliceOf(v.Type().Elem()), v.Len(), v.Len())
	for i, iter := 0, v.MapRange(); i < len(members) && iter.Next(); i++ {
		key.SetIterKey(iter)
		values.Index(i).SetIterValue(iter)
		members[i] = member{e.key(key), values.Index(i)}
	}
	slices.SortFunc(members, func(a, b member) int { return compareKeys(a.key, b.key) })
	return members
}

func (e *encoder) refuseDuplicate(key rules.Segment) {
	e.path = append(e.path, key)
	e.refuse(safecfg.ErrDuplicateKey, "two fields or keys have this name", "rename one")
}

// compareKeys puts 80 after all text, and before 443.
func compareKeys(a, b rules.Segment) int {
	switch {
	case a.Number && b.Number:
		return cmp.Or(len(a.Name)-len(b.Name), strings.Compare(a.Name, b.Name))
	case a.Number:
		return 1
	case b.Number:
		return -1
	}
	return strings.Compare(a.Name, b.Name)
}

// plain returns the map or struct that v is or points to. It refuses nil, as no data is
// more often a mistake than a wish for none.
func (e *encoder) plain(v reflect.Value) reflect.Value {
	if v = reflect.Indirect(v); v.Kind() != reflect.Struct && v.Kind() != reflect.Map || marshalsItself(v.Type()) {
		e.refuse(safecfg.ErrWrongType, "the data is not a plain map or struct", "put it under a key")
	}
	return v
}

// name returns a key that Puppet reads as text. It interpolates nested keys only.
func (e *encoder) name(text string) rules.Segment {
	if len(e.path) > 0 {
		text = rules.Escape(text)
	}
	return rules.Segment{Name: text}
}

// key encodes a map's key. Numbers pass only where Get returns them: in a nested map[any]any.
func (e *encoder) key(v reflect.Value) rules.Segment {
	if v.Type() == reflect.TypeFor[string]() {
		return e.name(v.String())
	}
	switch key := v.Interface().(type) {
	case *big.Int:
		if key != nil && v.Kind() != reflect.Interface {
			return e.name(key.String())
		}
	case Interpolated, encoding.TextMarshaler:
	default: // as in encoding/json, no other method counts for a string
		if v := reflect.ValueOf(key); v.Kind() == reflect.String {
			return e.name(v.String())
		}
	}
	key, nested := e.value(v).Scalar(), len(e.path) > 0
	switch text, fixed := rules.Unescape(key.Text); {
	case key.Type == scalar.String && fixed:
		return e.name(text)
	case key.Type == scalar.String && !nested:
		e.refuse(ErrBadKey, rules.TopKeysAreLiteral, "make the key a string")
	case key.Type != scalar.String && (!rules.IsNumberKey(key) || !nested || v.Kind() != reflect.Interface):
		e.refuse(ErrBadKey, "the map has a key that is not text, which breaks Puppet's lookups or hash merges", "make the keys strings")
	}
	return rules.Segment{Name: key.Text, Number: key.Type != scalar.String}
}
