package schema

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// decode stores what p holds in what into points to.
func (p place) decode(into any) error {
	v := reflect.ValueOf(into)
	if v.Kind() != reflect.Pointer || v.IsNil() {
		return p.node.Problem(safecfg.ErrInvalidValue, "there is nowhere to put the value", "give a pointer")
	}
	data, err := json.Marshal(plain(p.node, v.Type()))
	if err != nil || kjson.Unmarshal(data, into) != nil { // the decoder's message may quote a secret
		return p.node.Problem(safecfg.ErrWrongType, "the value is "+p.node.Describe()+" that does not fit a "+v.Type().Elem().String(), "read it into another type")
	}
	return nil
}

// plain returns n in the form from which encoding/json fills a t.
func plain(n *yamledit.Node, t reflect.Type) any {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	elem := reflect.TypeFor[any]()
	if t.Kind() == reflect.Map || t.Kind() == reflect.Slice || t.Kind() == reflect.Array {
		elem = t.Elem()
	}
	switch n.Kind() {
	case yamledit.Sequence:
		items := []any{}
		for item := range n.Items() {
			items = append(items, plain(item, elem))
		}
		return items
	case yamledit.Mapping:
		entries, fields := map[string]any{}, map[string]jsonField{}
		for _, f := range jsonFields(t) {
			fields[strings.ToLower(f.key)] = f
		}
		for key, value := range n.Entries() {
			f := fields[strings.ToLower(key.Text())] // case does not count, as for encoding/json
			entries[cmp.Or(f.key, key.Text())] = plain(value, cmp.Or(f.Type, elem))
		}
		return entries
	}
	return plainScalar(n, t, elem)
}

func plainScalar(n *yamledit.Node, t, elem reflect.Type) any {
	v := n.Scalar()
	switch {
	case v.Type == scalar.Null:
		return nil
	case t == reflect.TypeFor[time.Duration]():
		if v.Type == scalar.Int && strings.HasSuffix(n.Key().Text(), "Seconds") {
			v.Text += "s"
		}
		if d, err := time.ParseDuration(v.Text); err == nil {
			return d
		}
	case elem.PkgPath() == "net/netip":
		return strings.FieldsFunc(v.Text, func(r rune) bool { return r == ',' || r == ' ' })
	case v.Type == scalar.Float && t.Kind() != reflect.Interface: // 80.0 fits an integer
		if f, ok := Number(v); ok {
			return f
		}
	case v.Type != scalar.String:
		return json.RawMessage(v.Text)
	}
	return v.Text
}

// A jsonField is a field of a struct, as encoding/json sees it.
type jsonField struct {
	reflect.StructField
	key                 string
	omitEmpty, omitZero bool
}

// jsonFields lists the fields of t and of the structs that it embeds, if t is a struct.
func jsonFields(t reflect.Type, outer ...reflect.Type) []jsonField {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || slices.Contains(outer, t) {
		return nil
	}
	var fields []jsonField
	for i := range t.NumField() {
		f := t.Field(i)
		tag := strings.Split(f.Tag.Get("json"), ",")
		if f.Anonymous && tag[0] == "" && (f.Type.Kind() == reflect.Struct || f.Type.Kind() == reflect.Pointer) {
			for _, inner := range jsonFields(f.Type, append(outer, t)...) {
				inner.Index = append([]int{i}, inner.Index...)
				fields = append(fields, inner)
			}
		} else if f.IsExported() && tag[0] != "-" {
			omitZero := slices.Contains(tag[1:], "omitzero") || strings.HasPrefix(t.PkgPath(), "k8s.io/")
			fields = append(fields, jsonField{f, cmp.Or(tag[0], f.Name), slices.Contains(tag[1:], "omitempty"), omitZero})
		}
	}
	return slices.DeleteFunc(slices.Clone(fields), func(f jsonField) bool {
		return slices.ContainsFunc(fields, func(other jsonField) bool { return other.key == f.key && len(other.Index) < len(f.Index) })
	})
}
