package hiera

import (
	"reflect"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A field is a struct's field, as its tag describes it.
type field struct {
	name                        string
	index                       int
	omitEmpty, omitZero, inline bool
}

func (e *encoder) structEntries(v reflect.Value, l nesting) ([]yamledit.Entry, *refusal) {
	fields, r := e.fieldsOf(v.Type())
	if r == nil {
		r = e.enter(len(fields))
	}
	if r != nil {
		return nil, r
	}
	defer e.leave()
	entries := make([]yamledit.Entry, 0, len(fields))
	inlined := false
	for _, f := range fields {
		switch value := v.Field(f.index); {
		case f.inline && value.Kind() == reflect.Pointer && value.IsNil():
		case f.inline:
			more, r := e.spread(value, l)
			if r != nil {
				return nil, r
			}
			entries, inlined = append(entries, more...), true
		case f.omitEmpty && isEmpty(value), f.omitZero && isZero(value):
		default:
			encoded, r := e.reflected(value)
			if r != nil {
				return nil, r.under(rules.Segment{Name: f.name})
			}
			entries = append(entries, yamledit.Entry{Key: l.spell(f.name), Value: encoded})
		}
	}
	if inlined {
		return entries, distinct(entries, func(e yamledit.Entry) string { return e.Key })
	}
	return entries, nil
}

// spread encodes a value whose entries become those of another mapping. It refuses
// nil, as no data is more often a mistake than a wish for none.
func (e *encoder) spread(v reflect.Value, l nesting) ([]yamledit.Entry, *refusal) {
	if v = reflect.Indirect(v); v.Kind() != reflect.Struct && v.Kind() != reflect.Map || marshalsItself(v.Type()) {
		return nil, refuse(safecfg.ErrWrongType, "the data is not a plain map or struct", "put it under a key")
	}
	return e.entries(v, l)
}

func distinct[T any](list []T, name func(T) string) *refusal {
	seen := make(map[string]bool, len(list))
	for _, item := range list {
		if seen[name(item)] {
			return duplicate(name(item))
		}
		seen[name(item)] = true
	}
	return nil
}

func (e *encoder) fieldsOf(t reflect.Type) ([]field, *refusal) {
	if fields, ok := e.fields[t]; ok {
		return fields, nil
	}
	var fields []field
	opaque := t.NumField() > 0
	for i := range t.NumField() {
		sf := t.Field(i)
		f, written := describeField(sf)
		if written {
			fields = append(fields, f)
		}
		opaque = opaque && !written && !sf.IsExported()
	}
	// Written by its fields, such a value would be {}, or a parser's insides.
	if opaque || t.Name() == "Node" && strings.Contains(t.PkgPath(), "yaml") {
		return nil, refuse(safecfg.ErrWrongType, "a "+t.String()+" has neither fields to write nor a MarshalText method",
			"convert it to a string, a map or, for CPUs, a safecfg cpuset.Set")
	}
	if e.fields == nil {
		e.fields = map[reflect.Type][]field{}
	}
	e.fields[t] = fields
	named := slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return f.inline })
	return fields, distinct(named, func(f field) string { return f.name })
}

func describeField(sf reflect.StructField) (f field, written bool) {
	var tag string
	for _, key := range []string{"json", "yaml", "hiera"} { // the last wins
		if t, ok := sf.Tag.Lookup(key); ok {
			tag = t
		}
	}
	parts := strings.Split(tag, ",")
	t := sf.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	embedded := sf.Anonymous && t.Kind() == reflect.Struct && parts[0] == "" && !marshalsItself(t)
	f = field{
		name:      parts[0],
		index:     sf.Index[0],
		omitEmpty: slices.Contains(parts[1:], "omitempty"),
		omitZero:  slices.Contains(parts[1:], "omitzero"),
		inline:    slices.Contains(parts[1:], "inline") || embedded,
	}
	if f.name == "" {
		f.name = strings.ToLower(sf.Name)
	}
	return f, tag != "-" && (sf.IsExported() || embedded)
}

func isEmpty(v reflect.Value) bool {
	if kind := v.Kind(); kind == reflect.Map || kind == reflect.Slice {
		return v.Len() == 0
	}
	return isZero(v)
}

// isZero asks a struct's IsZero method, if it has one. A pointer is zero only if
// it is nil, so that it can tell an empty value from none.
func isZero(v reflect.Value) bool {
	if v.Kind() == reflect.Struct {
		if z, ok := v.Interface().(interface{ IsZero() bool }); ok {
			return z.IsZero()
		}
	}
	return v.IsZero()
}
