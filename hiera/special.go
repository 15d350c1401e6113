package hiera

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/json"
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
func (e *encoder) special(v reflect.Value) (result yamledit.Value, r *refusal, ok bool) {
	if !v.CanAddr() { // the methods may be the pointer's
		clone := reflect.New(v.Type()).Elem()
		clone.Set(v)
		v = clone
	}
	switch p := v.Addr().Interface().(type) {
	case *cpuset.Set:
		list := p.String()
		result, r = yamledit.Quoted(list), e.grow(len(list))
	case *Interpolated:
		result, r = yamledit.String(string(*p)), e.interpolated(*p)
	case *LookupOptions:
		result, r = p.encode()
	case *time.Duration:
		result, r = e.text(p.String())
	case *url.URL:
		result, r = e.text(p.String())
	case *json.Number:
		result, r = number(p.String())
	case *big.Int:
		result, r = integer(p.String())
	case encoding.TextMarshaler:
		text, err := p.MarshalText()
		result, r = e.text(string(text))
		r = cmp.Or(marshalFailure(v, err), r)
	case json.Marshaler:
		result, r = e.marshalled(v, func() (any, error) { return decodeJSON(p) })
	case yamlMarshaler:
		result, r = e.marshalled(v, p.MarshalYAML)
	default:
		if set := reflect.TypeFor[cpuset.Set](); v.CanConvert(set) { // a type defined as Set has none of its methods
			return e.special(v.Convert(set))
		}
		return yamledit.Value{}, nil, false
	}
	return result, r, true
}

func (e *encoder) interpolated(text Interpolated) *refusal {
	if f := rules.InterpolationFault(string(text)); f.Reach != rules.Harmless || e.strict && f.Severity == safecfg.Error {
		return refuse(f.Code, f.Cause, f.Remedy)
	}
	return e.grow(len(text))
}

// marshalFailure leaves err's text out, as it may quote the value.
func marshalFailure(v reflect.Value, err error) *refusal {
	if err == nil {
		return nil
	}
	return refuse(safecfg.ErrInvalidValue, "the "+v.Type().String()+" fails to marshal itself", "call its Marshal method to see why")
}

func decodeJSON(m json.Marshaler) (value any, _ error) {
	data, err := m.MarshalJSON()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = cmp.Or(err, decoder.Decode(&value))
	return value, err
}

// marshalled encodes what the method of v returns.
func (e *encoder) marshalled(v reflect.Value, marshal func() (any, error)) (yamledit.Value, *refusal) {
	value, err := marshal()
	if err != nil {
		return yamledit.Value{}, marshalFailure(v, err)
	}
	if r := e.enter(0); r != nil { // it may return itself
		return yamledit.Value{}, r
	}
	defer e.leave()
	return e.encode(value)
}
