package hiera

import (
	"cmp"
	"encoding"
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

// A member is a struct's field or a map's entry.
type member struct {
	key   rules.Segment // as it will stand in the file
	value reflect.Value
}

// topLevel encodes a map or a struct whose keys will be at the top of a file.
func (e *encoder) topLevel(data any) ([]yamledit.Entry, *safecfg.Problem) {
	entries := e.entries(e.plain(reflect.ValueOf(data)))
	return entries, e.refusal
}

// entries encodes a struct or a map.
func (e *encoder) entries(v reflect.Value) []yamledit.Entry {
	members := e.members(v)
	entries, seen := make([]yamledit.Entry, len(members)), map[rules.Segment]bool{}
	mayRepeat := v.Kind() != reflect.Map || v.Type().Key() != reflect.TypeFor[string]()
	for i, m := range members {
		if seen[m.key] {
			e.path = append(e.path, m.key)
			e.refuse(safecfg.ErrDuplicateKey, "two fields or keys have this name", "rename one")
		} else if mayRepeat {
			seen[m.key] = true
		}
		entries[i] = yamledit.Entry{Key: m.key.Name, Value: e.below(m.key, m.value)}
		if m.key.Number {
			entries[i] = yamledit.NumberEntry(yamledit.FromScalar(psych.Read(m.key.Name, true, "")), entries[i].Value)
		}
	}
	return entries
}

// members lists a struct in the order of its fields, or a map in the order of its keys.
func (e *encoder) members(v reflect.Value) []member {
	defer e.leave()
	switch {
	case !e.enter():
		return nil
	case v.Kind() == reflect.Struct:
		return e.structMembers(v)
	}
	members := make([]member, 0, v.Len())
	if m, ok := v.Interface().(map[string]any); ok { // reflection would allocate for each key and value
		for key, value := range m {
			members = append(members, member{e.name(key), reflect.ValueOf(value)})
		}
	} else {
		for key, value := range v.Seq2() {
			members = append(members, member{e.key(key), value})
		}
	}
	slices.SortFunc(members, func(a, b member) int { return compareKeys(a.key, b.key) })
	return members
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
