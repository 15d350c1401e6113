package hiera

import (
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strconv"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/psych"
	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// An encoder turns Go values into what the edit engine writes.
type encoder struct {
	depth  int  // collections and pointers entered, which stops a cycle
	size   int  // about how many bytes the result will take
	strict bool // refuse variables that Puppet 8 cannot have, as no Bytes will
	fields map[reflect.Type][]field
}

// A refusal is why a value cannot be written. Its path is gathered on the way out,
// so that values which are fine never pay for one.
type refusal struct {
	code          safecfg.Code
	cause, remedy string
	outward       []rules.Segment // from the value to the top
}

func refuse(code safecfg.Code, cause, remedy string) *refusal {
	return &refusal{code: code, cause: cause, remedy: remedy}
}

func (r *refusal) under(s rules.Segment) *refusal {
	r.outward = append(r.outward, s)
	return r
}

// at returns r as a problem with a value that was to be written at key in a file.
func (r *refusal) at(file string, key []rules.Segment) safecfg.Problem {
	slices.Reverse(r.outward)
	p := problem.InFile(file, r.code, r.cause, r.remedy)
	p.Path = rules.PathOf(slices.Concat(key, r.outward))
	return p
}

func (e *encoder) encode(value any) (yamledit.Value, *refusal) {
	switch v := value.(type) {
	case nil:
		return yamledit.Value{}, nil
	case string:
		return e.text(v)
	case bool:
		return yamledit.Bool(v), nil
	case int:
		return yamledit.Int(int64(v)), nil
	}
	return e.reflected(reflect.ValueOf(value))
}

func (e *encoder) text(s string) (yamledit.Value, *refusal) {
	return yamledit.String(rules.Escape(s)), e.grow(len(s))
}

func (e *encoder) reflected(v reflect.Value) (yamledit.Value, *refusal) {
	// A loop of pointers has no collection in it to count.
	for hops := 0; v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface; hops++ {
		if hops > yamledit.MaxDepth {
			return yamledit.Value{}, tooDeep()
		}
		v = v.Elem()
	}
	if !v.IsValid() {
		return yamledit.Value{}, nil
	}
	if v.Type().PkgPath() != "" || v.Kind() == reflect.Struct { // no other type has methods
		if result, r, ok := e.special(v); ok {
			return result, r
		}
	}
	switch kind := v.Kind(); {
	case kind == reflect.String:
		return e.text(v.String())
	case kind == reflect.Bool:
		return yamledit.Bool(v.Bool()), nil
	case v.CanInt():
		return yamledit.Int(v.Int()), nil
	case v.CanUint():
		return integer(strconv.FormatUint(v.Uint(), 10))
	case v.CanFloat():
		// By way of its shortest text, a float32's 0.1 stays 0.1.
		return number(strconv.FormatFloat(v.Float(), 'e', -1, v.Type().Bits()))
	case kind == reflect.Slice && v.Type().Elem() == reflect.TypeFor[byte]():
		return yamledit.Value{}, refuse(safecfg.ErrWrongType, "Hiera data holds text, not bytes", "convert them to a string, as base64 if they are binary")
	case kind == reflect.Slice, kind == reflect.Array:
		return e.sequence(v)
	case kind == reflect.Map, kind == reflect.Struct:
		entries, r := e.entries(v, nested)
		return yamledit.Map(entries...), r
	}
	return yamledit.Value{}, refuse(safecfg.ErrWrongType, "Puppet cannot hold a value of type "+v.Type().String(),
		"use strings, numbers, booleans, slices, maps and structs")
}

// number encodes the text of a JSON number, or of any Go float.
func number(text string) (yamledit.Value, *refusal) {
	if rules.IsNumber(text) {
		return integer(text)
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return yamledit.Value{}, refuse(safecfg.ErrInvalidValue, "the number is malformed or out of range", "give it as a string")
	}
	return yamledit.Float(f), nil
}

func integer(digits string) (yamledit.Value, *refusal) {
	if len(digits) > psych.MaxDigits {
		return yamledit.Value{}, refuse(safecfg.ErrLimit, rules.HugeInteger, "give it as a string")
	}
	i, _ := new(big.Int).SetString(digits, 10) // the callers give nothing else
	return yamledit.FromScalar(scalar.Value{Type: scalar.Int, Text: i.String()}), nil
}

func tooDeep() *refusal {
	return refuse(safecfg.ErrLimit, fmt.Sprintf("the value nests more than %d levels deep, or holds itself", yamledit.MaxDepth), "flatten it")
}

// enter accounts for a collection of n values.
func (e *encoder) enter(n int) *refusal {
	if e.depth >= yamledit.MaxDepth {
		return tooDeep()
	}
	e.depth++
	return e.grow(n * (len("- x") + e.depth))
}

// grow counts bytes, which stops a small value that shares its parts from growing
// without bound as it is written out.
func (e *encoder) grow(bytes int) *refusal {
	if e.size += bytes; e.size > yamledit.MaxSize {
		return refuse(safecfg.ErrLimit, fmt.Sprintf("the data is larger than %d MiB", yamledit.MaxSize>>20), "split it over several files")
	}
	return nil
}

func (e *encoder) leave() { e.depth-- }

func (e *encoder) sequence(v reflect.Value) (yamledit.Value, *refusal) {
	if r := e.enter(v.Len()); r != nil {
		return yamledit.Value{}, r
	}
	defer e.leave()
	items := make([]yamledit.Value, v.Len())
	for i := range items {
		var r *refusal
		if items[i], r = e.reflected(v.Index(i)); r != nil {
			return yamledit.Value{}, r.under(rules.Segment{Name: strconv.Itoa(i), Number: true})
		}
	}
	return yamledit.Seq(items...), nil
}
