package schema

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Text is a value as a user types it on a command line. For a field that takes a
// string it is that string. For any other it is YAML, in which the schema again says
// what is a string.
type Text string

// Encode returns value as encoding/json would, with these differences:
//   - A time.Duration is written as 1m30s, or in a field named ...Seconds as 90.
//   - A File of any package, or whatever has its Bytes method, stands for its content.
//   - A cpuset.Set is written as the kubelet reads it.
//   - A list of netip values for a field that takes a string is joined by commas.
//   - Zero fields of the structs in k8s.io are left out, omitempty or not: their
//     readers take zero for unset. So are nil pointers, maps and slices.
//
// Where a document already says the same in another spelling, that stays.
func Encode(value any) (yamledit.Value, error) { return place{typ: anyType}.encodeAny(value, false) }

func (p place) encodeAny(value any, overlay bool) (yamledit.Value, error) {
	return encoder{overlay: overlay}.encode(p, reflect.ValueOf(value))
}

type encoder struct {
	overlay bool
	depth   int
}

func (e encoder) encode(p place, v reflect.Value) (yamledit.Value, error) {
	if e.depth++; e.depth > yamledit.MaxDepth {
		return yamledit.Value{}, errors.New("it is nested too deeply, or contains itself")
	}
	if isNil(v) {
		return yamledit.Value{}, nil
	}
	if n, ok := v.Interface().(*yamledit.Node); ok {
		return e.encodeNode(p, n)
	}
	if v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		return e.encode(p, v.Elem())
	}
	addressable := reflect.New(v.Type())
	addressable.Elem().Set(v)
	switch value := addressable.Interface().(type) {
	case *Text:
		return e.encodeText(p, string(*value))
	case interface{ Bytes() ([]byte, error) }:
		data, err := value.Bytes()
		if err != nil {
			return yamledit.Value{}, err
		}
		return e.encodeYAML(p, data)
	case *time.Duration, *cpuset.Set, json.Marshaler, encoding.TextMarshaler, *[]byte, *json.Number:
		if p.holds(v) {
			return p.node.Value(), nil
		}
		return e.encodeLeaf(p, value)
	}
	switch v.Kind() {
	case reflect.Struct:
		if v.NumField() > 0 && len(jsonFields(v.Type())) == 0 {
			return yamledit.Value{}, fmt.Errorf("a %s has no exported field", v.Type())
		}
		return e.mapping(p, p.node, e.structEntries(p, v))
	case reflect.Map:
		return e.mapping(p, p.node, mapEntries(v))
	case reflect.Slice, reflect.Array:
		return e.list(p, v)
	case reflect.String:
		return yamledit.String(v.String()), nil
	}
	return e.encodeLeaf(p, v.Interface())
}

func isNil(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Map, reflect.Slice:
		return v.IsNil()
	}
	return !v.IsValid()
}

// holds reports whether what p has now decodes to v.
func (p place) holds(v reflect.Value) bool {
	old := reflect.New(v.Type())
	return !p.node.IsNull() && p.problems() == nil && p.decode(old.Interface()) == nil && reflect.DeepEqual(old.Elem().Interface(), v.Interface())
}

func (e encoder) encodeLeaf(p place, value any) (yamledit.Value, error) {
	switch value := value.(type) {
	case *cpuset.Set:
		return yamledit.Quoted(value.String()), nil
	case *time.Duration:
		if strings.HasSuffix(p.name, "Seconds") && *value%time.Second == 0 {
			return yamledit.Int(int64(*value / time.Second)), nil
		}
		return yamledit.String(value.String()), nil
	}
	data, err := json.Marshal(value)
	if err != nil {
		return yamledit.Value{}, err
	}
	if data[0] != '"' && data[0] != '{' && data[0] != '[' {
		return yamledit.FromScalar(scalar.ReadKubernetes(string(data), true, "")), nil
	}
	return e.encodeYAML(p, data)
}

func (e encoder) encodeText(p place, text string) (yamledit.Value, error) {
	if p.typ.scalars == nil && (strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") || strings.Contains(text, "\n")) {
		return e.encodeYAML(p, []byte(text))
	}
	v := scalar.ReadKubernetes(text, true, "")
	if p.takesText() || v.Type == scalar.Null || v.Type == scalar.Int && v.Text != text { // 010 has two readings
		return yamledit.String(text), nil
	}
	return yamledit.FromScalar(v), nil
}

func (p place) takesText() bool {
	return p.typ.name == "string" || strings.TrimSuffix(p.typ.name, "|null") == "duration"
}

func (e encoder) encodeYAML(p place, data []byte) (yamledit.Value, error) {
	doc, err := yamledit.Parse("", data, yamledit.Kubernetes())
	if err != nil {
		return yamledit.Value{}, errors.New(err.Error()) // not a problem of the file's own lines
	}
	if len(doc.Roots()) > 1 || len(doc.Duplicates("")) > 0 {
		return yamledit.Value{}, errors.New("it has several documents, or a key twice")
	}
	return e.encodeNode(p, doc.Root())
}

// encodeNode returns the value of n, which is from another file.
func (e encoder) encodeNode(p place, n *yamledit.Node) (yamledit.Value, error) {
	switch {
	case n.Kind() == yamledit.Mapping:
		var entries []entry
		for key, value := range n.Entries() {
			if entries = append(entries, entry{key.Text(), reflect.ValueOf(value)}); value.IsNull() {
				entries[len(entries)-1].value = reflect.Value{}
			}
		}
		return e.mapping(p.resolve(n), n, entries)
	case n.Kind() == yamledit.Sequence:
		return e.list(p, reflect.ValueOf(slices.Collect(n.Items())))
	case p.takesText() && n.IsPlain() && !n.IsNull():
		return yamledit.String(n.Text()), nil
	}
	return n.Value(), nil
}

func (e encoder) list(p place, v reflect.Value) (yamledit.Value, error) {
	items, texts := make([]yamledit.Value, v.Len()), make([]string, v.Len())
	if p.typ.name == "string" && v.Type().Elem().PkgPath() == "net/netip" {
		for i := range texts {
			texts[i] = fmt.Sprint(v.Index(i))
		}
		return yamledit.String(strings.Join(texts, ",")), nil
	}
	e.overlay = false
	for i := range items {
		var err error
		if items[i], err = e.encode(p.item(p.node.Item(i)), v.Index(i)); err != nil {
			return yamledit.Value{}, err
		}
	}
	return yamledit.Seq(items...), nil
}

// An entry is a key and its Go value.
type entry struct {
	key   string
	value reflect.Value
}

// mapping returns the entries, after those of p that stay. Where the type of an
// entry depends on its neighbours, those of shape count.
func (e encoder) mapping(p place, shape *yamledit.Node, entries []entry) (yamledit.Value, error) {
	given := make(map[string]bool, len(entries))
	for _, next := range entries {
		given[next.key] = true
	}
	// Upstream's structs leave apiVersion and kind to their serializer.
	keepsKind := !given["kind"] && p.node.Get("kind") != nil
	var result []yamledit.Entry
	for key, old := range p.node.Entries() {
		if name := key.Text(); !given[name] && (e.overlay || keepsKind && (name == "apiVersion" || name == "kind")) {
			result = append(result, yamledit.Entry{Key: name, Value: old.Value()})
		}
	}
	typed := p
	typed.node = shape
	for _, next := range entries {
		if e.overlay && isNil(next.value) {
			continue
		}
		c, _ := typed.child(next.key)
		c.node = p.node.Get(next.key)
		value, err := e.encode(c, next.value)
		if err != nil {
			return yamledit.Value{}, err
		}
		result = append(result, yamledit.Entry{Key: next.key, Value: value})
	}
	return yamledit.Map(result...), nil
}

func mapEntries(v reflect.Value) []entry {
	var entries []entry
	for key, value := range v.Seq2() {
		entries = append(entries, entry{fmt.Sprint(key), value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.key, b.key) })
	return entries
}

func (e encoder) structEntries(p place, v reflect.Value) []entry {
	var entries []entry
	for _, f := range jsonFields(v.Type()) {
		value, err := v.FieldByIndexErr(f.Index)
		if err != nil || isNil(value) {
			continue
		}
		isEmpty := value.IsZero() || f.omitEmpty && (value.Kind() == reflect.Map || value.Kind() == reflect.Slice) && value.Len() == 0
		if c, _ := p.child(f.key); !isEmpty || !f.omitEmpty && !f.omitZero || !e.overlay && c.holds(value) {
			entries = append(entries, entry{f.key, value})
		}
	}
	return entries
}
