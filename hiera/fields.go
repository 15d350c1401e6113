package hiera

import (
	"cmp"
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

// A structType is what is written of one type of struct.
type structType struct {
	fields    []field
	mayRepeat bool // a field is inline, or two have one name
}

func (e *encoder) structEntries(v reflect.Value) []yamledit.Entry {
	t := e.structType(v.Type())
	entries := make([]yamledit.Entry, 0, len(t.fields))
	for _, f := range t.fields {
		switch value := v.Field(f.index); {
		case f.inline && value.Kind() == reflect.Pointer && value.IsNil():
		case f.inline:
			entries = append(entries, e.entries(e.plain(value))...)
		case f.omitEmpty && isEmpty(value), f.omitZero && isZero(value):
		default:
			entries = append(entries, e.entry(f.name, value))
		}
	}
	if t.mayRepeat {
		seen := make(map[string]bool, len(entries))
		for _, entry := range entries {
			if seen[entry.Key] {
				e.refuseDuplicate(rules.Segment{Name: entry.Key})
			}
			seen[entry.Key] = true
		}
	}
	return entries
}

func (e *encoder) structType(t reflect.Type) *structType {
	if known := e.structs[t]; known != nil {
		return known
	}
	s, opaque := new(structType), t.NumField() > 0
	for i := range t.NumField() {
		f, written := describeField(t.Field(i))
		if written {
			s.mayRepeat = s.mayRepeat || f.inline || slices.ContainsFunc(s.fields, func(other field) bool { return other.name == f.name })
			s.fields = append(s.fields, f)
		}
		opaque = opaque && !written && !t.Field(i).IsExported()
	}
	// Written by its fields, such a value would be {}, or a parser's insides.
	if opaque || t.Name() == "Node" && strings.Contains(t.PkgPath(), "yaml") {
		e.refuse(safecfg.ErrWrongType, "a "+t.String()+" has neither fields to write nor a MarshalText method",
			"convert it to a string, a map or, for CPUs, a safecfg cpuset.Set")
	}
	if e.structs == nil {
		e.structs = map[reflect.Type]*structType{}
	}
	e.structs[t] = s
	return s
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
		name:      cmp.Or(parts[0], strings.ToLower(sf.Name)),
		index:     sf.Index[0],
		omitEmpty: slices.Contains(parts[1:], "omitempty"),
		omitZero:  slices.Contains(parts[1:], "omitzero"),
		inline:    slices.Contains(parts[1:], "inline") || embedded,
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
