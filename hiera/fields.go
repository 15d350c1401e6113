package hiera

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
)

// A field is a struct's field, as its tag describes it.
type field struct {
	name                        string
	index                       int
	omitEmpty, omitZero, inline bool
}

func (e *encoder) structMembers(v reflect.Value) []member {
	members := make([]member, 0, v.NumField())
	for _, f := range e.fieldsOf(v.Type()) {
		switch value := v.Field(f.index); {
		case f.inline && value.Kind() == reflect.Pointer && value.IsNil():
		case f.inline:
			members = append(members, e.members(e.plain(value))...)
		case f.omitEmpty && isEmpty(value), f.omitZero && isZero(value):
		default:
			members = append(members, member{e.name(f.name), value})
		}
	}
	return members
}

func (e *encoder) fieldsOf(t reflect.Type) []field {
	fields, known := e.fields[t]
	if known {
		return fields
	}
	opaque := t.NumField() > 0
	for i := range t.NumField() {
		f, written := describeField(t.Field(i))
		if written {
			fields = append(fields, f)
		}
		opaque = opaque && !written && !t.Field(i).IsExported()
	}
	// Written by its fields, such a value would be {}, or a parser's insides.
	if opaque || t.Name() == "Node" && strings.Contains(t.PkgPath(), "yaml") {
		e.refuse(safecfg.ErrWrongType, "a "+t.String()+" has neither fields to write nor a MarshalText method",
			"convert it to a string, a map or, for CPUs, a safecfg cpuset.Set")
	}
	if e.fields == nil {
		e.fields = map[reflect.Type][]field{}
	}
	e.fields[t] = fields
	return fields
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
