package hiera

import (
	"cmp"
	"encoding"
	"fmt"
	"maps"
	"math"
	"math/big"
	"reflect"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A nesting is where a mapping stands. Puppet interpolates nested keys only.
type nesting bool

const (
	topLevel nesting = false
	nested   nesting = true
)

// spell returns a key that Puppet reads as name.
func (l nesting) spell(name string) string {
	if l == nested {
		return rules.Escape(name)
	}
	return name
}

// entries encodes a struct in the order of its fields, or a map in the order of
// its keys.
func (e *encoder) entries(v reflect.Value, l nesting) ([]yamledit.Entry, *refusal) {
	if v.Kind() == reflect.Struct {
		return e.structEntries(v, l)
	}
	if r := e.enter(v.Len()); r != nil {
		return nil, r
	}
	defer e.leave()
	// Reflection would allocate for each key and value of the commonest maps.
	switch m := v.Interface().(type) {
	case map[string]any:
		return sortedEntries(e, m, l, e.encode)
	case map[string]string:
		return sortedEntries(e, m, l, e.text)
	}
	named, numbered := map[string]reflect.Value{}, map[string]yamledit.Entry{}
	for key, value := range v.Seq2() {
		if l == nested && key.Kind() == reflect.Interface && isNumeric(key.Interface()) { // as Get returns them
			name := fmt.Sprintf("%T %24v", key.Interface(), key)
			k, keyRefusal := e.reflected(key)
			encoded, r := e.reflected(value)
			if numbered[name] = yamledit.NumberEntry(k, encoded); keyRefusal != nil || r != nil {
				return nil, cmp.Or(keyRefusal, r).under(rules.Segment{Name: numbered[name].Key, Number: true})
			}
			continue
		}
		name, r := e.keyName(key, l)
		if r != nil {
			return nil, r
		}
		if _, taken := named[name]; taken {
			return nil, duplicate(name)
		}
		named[name] = value
	}
	entries, r := sortedEntries(e, named, topLevel, e.reflected) // the names are spelled already
	for _, name := range slices.Sorted(maps.Keys(numbered)) {
		entries = append(entries, numbered[name])
	}
	return entries, r
}

func isNumeric(value any) bool {
	switch v := value.(type) {
	case float64:
		return !math.IsNaN(v)
	case int, *big.Int:
		return v != (*big.Int)(nil)
	}
	return false
}

func sortedEntries[V any](e *encoder, m map[string]V, l nesting, encode func(V) (yamledit.Value, *refusal)) ([]yamledit.Entry, *refusal) {
	names := slices.AppendSeq(make([]string, 0, len(m)), maps.Keys(m))
	slices.Sort(names)
	entries := make([]yamledit.Entry, len(m))
	for i, name := range names {
		value, r := encode(m[name])
		if r = cmp.Or(r, e.grow(len(name))); r != nil {
			return nil, r.under(rules.Segment{Name: name})
		}
		entries[i] = yamledit.Entry{Key: l.spell(name), Value: value}
	}
	return entries, nil
}

// keyName returns a map's key as it will stand in the file.
func (e *encoder) keyName(key reflect.Value, l nesting) (string, *refusal) {
	switch k := key.Interface().(type) {
	case Interpolated:
		if l == topLevel {
			return "", refuse(ErrBadKey, rules.TopKeysAreLiteral, "make the key a string")
		}
		return rules.Canonical(string(k)), e.interpolated(k)
	case cpuset.Set:
		return k.String(), nil
	case encoding.TextMarshaler:
		if v := reflect.ValueOf(k); v.Kind() != reflect.Pointer || !v.IsNil() {
			text, err := k.MarshalText()
			return l.spell(string(text)), marshalFailure(v, err)
		}
	default:
		if v := reflect.ValueOf(k); v.Kind() == reflect.String {
			return l.spell(v.String()), nil
		}
	}
	return "", refuse(ErrBadKey, "the map has a key that is not text, which breaks Puppet's lookups or hash merges", "make the keys strings")
}

func duplicate(name string) *refusal {
	return refuse(safecfg.ErrDuplicateKey, "two fields or keys have this name", "rename one").under(rules.Segment{Name: name})
}
