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

// An encoder turns Go values into what the edit engine writes. It stops at the first
// that it refuses, and its results mean nothing from then on.
type encoder struct {
	path    []rules.Segment // of the value that it is at
	depth   int             // of its calls, which stops a cycle
	size    int             // about how many bytes the result will take
	strict  bool            // refuse variables that Puppet 8 cannot have, as no Bytes will
	structs map[reflect.Type]*structType
	refusal *safecfg.Problem
}

// encode returns a value that is to be written at key.
func (f *File) encode(key []rules.Segment, value any) (yamledit.Value, error) {
	e := encoder{path: key}
	v := e.value(reflect.ValueOf(value))
	if p := e.refusal; p != nil {
		return v, f.refuse(p.Code, p.Path, p.Message, p.Remedy)
	}
	return v, nil
}

func (e *encoder) refuse(code safecfg.Code, cause, remedy string) yamledit.Value {
	if e.refusal == nil {
		p := problem.New(code, rules.PathOf(e.path), cause, remedy)
		e.refusal = &p
	}
	return yamledit.Value{}
}

// enter reports whether to go on into a value. Either way, leave must follow.
func (e *encoder) enter() bool {
	const callsPerLevel = 5 // for its collection, and the pointers and interfaces to that
	if e.depth++; e.depth > callsPerLevel*yamledit.MaxDepth || len(e.path) > yamledit.MaxDepth {
		e.refuse(safecfg.ErrLimit, fmt.Sprintf("the value nests more than %d levels deep, or holds itself", yamledit.MaxDepth), "flatten it")
	}
	return e.refusal == nil
}

func (e *encoder) leave() { e.depth-- }

// grow counts bytes, which stops a small value that shares its parts from growing
// without bound as it is written out.
func (e *encoder) grow(bytes int) {
	if e.size += bytes; e.size > yamledit.MaxSize {
		e.refuse(safecfg.ErrLimit, fmt.Sprintf("the data is larger than %d MiB", yamledit.MaxSize>>20), "split it over several files")
	}
}

func (e *encoder) value(v reflect.Value) yamledit.Value {
	defer e.leave()
	if !e.enter() || !v.IsValid() {
		return yamledit.Value{}
	}
	kind := v.Kind()
	if kind == reflect.Pointer || kind == reflect.Interface {
		return e.value(v.Elem())
	}
	if kind == reflect.Struct || v.Type().PkgPath() != "" { // no other type has methods
		if result, ok := e.special(v); ok {
			return result
		}
	}
	switch {
	case kind == reflect.String:
		return e.text(v.String())
	case kind == reflect.Bool:
		return yamledit.Bool(v.Bool())
	case v.CanInt():
		return yamledit.Int(v.Int())
	case v.CanUint():
		return e.number(strconv.FormatUint(v.Uint(), 10))
	case v.CanFloat():
		// By way of its shortest text, a float32's 0.1 stays 0.1.
		return e.number(strconv.FormatFloat(v.Float(), 'e', -1, v.Type().Bits()))
	case kind == reflect.Slice && v.Type().Elem() == reflect.TypeFor[byte]():
		return e.refuse(safecfg.ErrWrongType, "Hiera data holds text, not bytes", "convert them to a string, as base64 if they are binary")
	case kind == reflect.Slice, kind == reflect.Array:
		return e.sequence(v)
	case kind == reflect.Map, kind == reflect.Struct:
		return yamledit.Map(e.entries(v)...)
	}
	return e.refuse(safecfg.ErrWrongType, "Puppet cannot hold a value of type "+v.Type().String(), "use strings, numbers, booleans, slices, maps and structs")
}

// below encodes an item or an entry's value.
func (e *encoder) below(step rules.Segment, v reflect.Value) yamledit.Value {
	e.path = append(e.path, step)
	e.grow(len(e.path) + len(step.Name) + len(": "))
	result := e.value(v)
	e.path = e.path[:len(e.path)-1]
	return result
}

func (e *encoder) sequence(v reflect.Value) yamledit.Value {
	items := slices.Grow(make([]yamledit.Value, 0, 8), min(v.Len(), yamledit.MaxValues)) // a few stay on the stack
	for i := 0; i < v.Len() && e.refusal == nil; i++ {
		items = append(items, e.below(rules.Segment{Name: strconv.Itoa(i), Number: true}, v.Index(i)))
	}
	return yamledit.Seq(items...)
}

func (e *encoder) text(s string) yamledit.Value {
	e.grow(len(s))
	return yamledit.String(rules.Escape(s))
}

// number encodes the text of a JSON number, or of any Go number.
func (e *encoder) number(text string) yamledit.Value {
	if !rules.IsNumber(text) {
		f, err := strconv.ParseFloat(text, 64)
		if err != nil {
			e.refuse(safecfg.ErrInvalidValue, "the number is malformed or out of range", "give it as a string")
		}
		return yamledit.Float(f)
	}
	if len(text) > psych.MaxDigits {
		return e.refuse(safecfg.ErrLimit, rules.HugeInteger, "give it as a string")
	}
	i, _ := new(big.Int).SetString(text, 10)
	return yamledit.FromScalar(scalar.Value{Type: scalar.Int, Text: i.String()})
}
