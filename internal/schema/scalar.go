package schema

import (
	"encoding/base64"
	"math"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/safecfg/safecfg/internal/grammar"
	"github.com/safecfg/safecfg/internal/scalar"
)

// A scalarType is what a field's decoder takes.
type scalarType struct {
	description, remedy string
	written             scalar.Type // how it is usually written
	accepts             func(scalar.Value) bool
}

var hasHugeExponent = grammar.Pattern(`[eE][-+]?0*[1-9]\d{3}`)

func scalarTypeNamed(name string) scalarType {
	text := func(description, remedy string, valid func(string) bool) scalarType {
		return scalarType{description, remedy, scalar.String, func(v scalar.Value) bool { return v.Type == scalar.String && valid(v.Text) }}
	}
	switch name {
	case "string":
		return text("a string", "give one value, in quotes if it has a colon", func(string) bool { return true })
	case "duration":
		return text("a duration", "write a number and a unit of ms, s, m or h, as in 90s or 24h", grammar.Parses(time.ParseDuration))
	case "time":
		return text("a time", "write it as in 2030-01-02T15:04:05Z", grammar.Parses(func(s string) (time.Time, error) { return time.Parse(time.RFC3339, s) }))
	case "base64":
		return text("base64 text", "encode the bytes", grammar.Parses(base64.StdEncoding.DecodeString))
	case "token":
		return text("a bootstrap token", "write 6 and 16 small letters or digits with a dot between", grammar.IsToken)
	case "quantity":
		return scalarType{"a quantity", "write it as in 500m, 2 or 1Gi", scalar.String, func(v scalar.Value) bool {
			_, ok := Quantity(strings.TrimSpace(v.Text))
			return ok && v.Type != scalar.Other
		}}
	case "bool":
		return scalarType{"true or false", "write one of them, without quotes", scalar.Bool, func(v scalar.Value) bool { return v.Type == scalar.Bool }}
	case "number":
		return scalarType{"a number", "write it without quotes", scalar.Float, func(v scalar.Value) bool { _, ok := Number(v); return ok }}
	}
	return integerType(name)
}

// integerType reads names such as int32 and uint8. A bare int is that of IntOrString.
func integerType(name string) scalarType {
	bits, err := strconv.Atoi(strings.TrimLeft(name, "uint"))
	if err != nil {
		bits = 32
	}
	low, high, description := -math.Ldexp(1, bits-1), math.Ldexp(1, bits-1), "an integer"
	if name[0] == 'u' {
		low, high, description = 0, 2*high, "an unsigned integer"
	}
	accepts := func(v scalar.Value) bool {
		f, ok := Number(v) // 1e3 reaches the decoder as 1000
		return ok && f == math.Trunc(f) && low <= f && f < high || name == "int64" && v.Type == scalar.Int && grammar.Parses(strconv.Atoi)(v.Text)
	}
	return scalarType{description + " of " + strconv.Itoa(bits) + " bits", "write a whole number, without quotes or a unit", scalar.Int, accepts}
}

// Number returns v's value, if it is a finite number.
func Number(v scalar.Value) (float64, bool) {
	if v.Type != scalar.Int && v.Type != scalar.Float {
		return 0, false
	}
	f, err := strconv.ParseFloat(v.Text, 64)
	return f, err == nil
}

// Quantity reads text such as 500m or 1Gi. It refuses a number so long or so large
// that arithmetic on it would take minutes.
func Quantity(text string) (resource.Quantity, bool) {
	if len(text) > 1000 || strings.ContainsAny(text, "eE") && hasHugeExponent(text) {
		return resource.Quantity{}, false
	}
	q, err := resource.ParseQuantity(text)
	return q, err == nil
}
