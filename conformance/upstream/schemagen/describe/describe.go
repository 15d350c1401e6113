// Package describe lists the JSON fields of Go types. The generator compiles a
// copy of this file against each release, so it imports the standard library alone.
package describe

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"
)

// Kinds is the owner of the lines that give each apiVersion and kind its type.
const Kinds = "kinds"

// decoders names the types that decode themselves.
var decoders = map[string]string{
	"Duration": "duration", "TimeOrMetaDuration": "duration|int64", "Time": "time",
	"Quantity": "quantity", "QuantityValue": "quantity", "IntOrString": "int|string",
	"BootstrapTokenString": "token", "RawExtension": "embedded", "Unknown": "embedded", "FieldsV1": "any",
}

// Write prints "owner field type" for each of the kinds, which are keyed by
// apiVersion/kind, and for each field of each struct below them.
func Write(w io.Writer, kinds map[string]reflect.Type) {
	d := describer{w, map[reflect.Type]bool{}}
	for kind, t := range kinds {
		d.line(Kinds, kind, t)
	}
}

type describer struct {
	w    io.Writer
	seen map[reflect.Type]bool
}

func (d describer) line(owner, field string, t reflect.Type) {
	_, _ = fmt.Fprintln(d.w, owner, field, d.name(t))
}

func (d describer) name(t reflect.Type) string {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		if decoders[t.Name()] == "" {
			panic("no rule for the decoder of " + t.String())
		}
		return decoders[t.Name()]
	}
	switch t.Kind() {
	case reflect.Pointer:
		if name := d.name(t.Elem()); name != "duration" {
			return name
		}
		return "duration|null" // Duration's decoder refuses null, but a pointer never asks it
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return "base64"
		}
		return "[]" + d.name(t.Elem())
	case reflect.Map:
		return "{}" + d.name(t.Elem())
	case reflect.Int:
		return "int64"
	case reflect.Float32, reflect.Float64:
		return "number"
	case reflect.Struct:
		name := strings.TrimPrefix(t.PkgPath(), "k8s.io/") + "." + t.Name()
		for _, filler := range []string{"kubernetes/cmd/kubeadm/app/apis/", "kubernetes/plugin/pkg/admission/", "pkg/apis/", "pkg/admission/plugin/"} {
			name = strings.Replace(name, filler, "", 1)
		}
		if !d.seen[t] {
			d.seen[t] = true
			d.fields(name, t)
		}
		return name
	}
	return t.Kind().String()
}

func (d describer) fields(owner string, t reflect.Type) {
	for i := range t.NumField() {
		f := t.Field(i)
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case name == "-" || !f.IsExported():
		case name == "" && f.Anonymous:
			d.fields(owner, f.Type)
		case name == "":
			d.line(owner, f.Name, f.Type)
		default:
			d.line(owner, name, f.Type)
		}
	}
}
