package hiera

import (
	"cmp"
	"encoding"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/hiera/internal/rules"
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
			entries[i] = yamledit.NumberEntry(e.number(m.key.Name), entries[i].Value)
		}
	}
	return entries
}

// members lists a struct in the order of its fields, or a map in the order of its keys,
// with numbers last.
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
	slices.SortFunc(members, func(a, b member) int { return cmp.Or(a.digits()-b.digits(), strings.Compare(a.key.Name, b.key.Name)) })
	return members
}

// digits puts the key 80 before 443.
func (m member) digits() int {
	if m.key.Number {
		return len(m.key.Name)
	}
	return 0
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

func (e *encoder) key(v reflect.Value) rules.Segment {
	key := v.Interface()
	if text := numberText(key); text != "" && len(e.path) > 0 && v.Kind() == reflect.Interface {
		return rules.Segment{Name: text, Number: true}
	}
	switch key := key.(type) {
	case Interpolated:
		if len(e.path) == 0 {
			e.refuse(ErrBadKey, rules.TopKeysAreLiteral, "make the key a string")
		}
		e.interpolated(key)
		return rules.Segment{Name: rules.Canonical(string(key))}
	case cpuset.Set:
		return e.name(key.String())
	case encoding.TextMarshaler:
		if reflect.Indirect(reflect.ValueOf(key)).IsValid() {
			return e.name(e.marshalText(key))
		}
	default:
		if v := reflect.ValueOf(key); v.Kind() == reflect.String {
			return e.name(v.String())
		}
	}
	e.refuse(ErrBadKey, "the map has a key that is not text, which breaks Puppet's lookups or hash merges", "make the keys strings")
	return rules.Segment{}
}

// numberText spells the numbers that Get returns as keys, and returns "" for all else.
func numberText(key any) string {
	if f, ok := key.(float64); ok && !math.IsNaN(f) {
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	if _, ok := key.(int); ok {
		return fmt.Sprint(key)
	}
	if i, ok := key.(*big.Int); ok && i != nil {
		return i.String()
	}
	return ""
}
