package hiera

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"math/big"
	"net/url"
	"reflect"
	"time"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/yamledit"
)

type yamlMarshaler interface{ MarshalYAML() (any, error) }

// marshalsItself reports whether t's fields or entries are not what it stands for.
func marshalsItself(t reflect.Type) bool {
	p := reflect.PointerTo(t)
	return p.Implements(reflect.TypeFor[encoding.TextMarshaler]()) || p.Implements(reflect.TypeFor[json.Marshaler]()) ||
		p.Implements(reflect.TypeFor[yamlMarshaler]())
}

// special encodes the types that are not written as their kind suggests.
func (e *encoder) special(v reflect.Value) (_ yamledit.Value, ok bool) {
	if !v.CanAddr() { // the methods may be the pointer's
		clone := reflect.New(v.Type()).Elem()
		clone.Set(v)
		v = clone
	}
	switch p := v.Addr().Interface().(type) {
	case *cpuset.Set:
		list := p.String()
		e.grow(len(list))
		return yamledit.Quoted(list), true
	case *Interpolated:
		return e.interpolated(*p), true
	case *LookupOptions:
		return e.lookupOptions(*p), true
	case *time.Duration, *url.URL:
		return e.text(fmt.Sprint(p)), true
	case *json.Number, *big.Int:
		return e.number(fmt.Sprint(p)), true
	case encoding.TextMarshaler:
		text, err := p.MarshalText()
		e.checkMarshaled(p, err)
		return e.text(string(text)), true
	case json.Marshaler:
		var value any
		data, err := p.MarshalJSON()
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		e.checkMarshaled(p, cmp.Or(err, decoder.Decode(&value)))
		return e.value(reflect.ValueOf(value)), true
	case yamlMarshaler:
		value, err := p.MarshalYAML()
		e.checkMarshaled(p, err)
		return e.value(reflect.ValueOf(value)), true
	}
	if set := reflect.TypeFor[cpuset.Set](); v.CanConvert(set) { // a type defined as Set has none of its methods
		return e.special(v.Convert(set))
	}
	return yamledit.Value{}, false
}

func (e *encoder) interpolated(text Interpolated) yamledit.Value {
	if f := (rules.Site{}).InterpolationFault(string(text)); f.Reach != rules.Harmless || e.strict && f.Severity == safecfg.Error {
		e.refuse(f.Code, f.Cause, f.Remedy)
	}
	e.grow(len(text))
	return yamledit.String(string(text))
}

// checkMarshaled leaves err's text out, as it may quote the value.
func (e *encoder) checkMarshaled(value any, err error) {
	if err != nil {
		e.refuse(safecfg.ErrInvalidValue, fmt.Sprintf("the %T fails to marshal itself", value), "call its Marshal method to see why")
	}
}
