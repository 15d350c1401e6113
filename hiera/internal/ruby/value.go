// Package ruby holds values as Puppet has them in Ruby, and merges and prints them
// as it does.
//
// A value is nil, a bool, a number, a string, an []any, a [*Hash], a [Sensitive], or
// anything else that is comparable. None is changed once it is made, so values share their parts.
package ruby

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Hash is a mapping that keeps the order of its keys.
type Hash struct {
	Keys   []any
	Values map[any]any
}

// NewHash returns an empty Hash with room for n entries.
func NewHash(n int) *Hash { return &Hash{make([]any, 0, n), make(map[any]any, n)} }

// Put sets an entry. A key that is there already keeps its place.
func (h *Hash) Put(key, value any) {
	if _, ok := h.Values[key]; !ok {
		h.Keys = append(h.Keys, key)
	}
	h.Values[key] = value
}

// Entries returns the entries of v, which has none unless it is a Hash.
func Entries(v any) map[any]any {
	if h, ok := v.(*Hash); ok {
		return h.Values
	}
	return nil
}

// Items returns the set of the items of v, or of v alone if it is no list.
func Items(v any) map[any]any {
	set := map[any]any{}
	for _, item := range Flatten(nil, v) {
		set[inspect(item, true)] = nil
	}
	return set
}

// Pairs returns each entry as a list of its key and its value.
func (h *Hash) Pairs() []any {
	pairs := make([]any, len(h.Keys))
	for i, key := range h.Keys {
		pairs[i] = []any{key, h.Values[key]}
	}
	return pairs
}

// with returns a new Hash of h's entries, and those of others over them.
func (h *Hash) with(others ...*Hash) *Hash {
	joined := NewHash(len(h.Keys))
	for _, from := range append([]*Hash{h}, others...) {
		for _, key := range from.Keys {
			joined.Put(key, from.Values[key])
		}
	}
	return joined
}

// Every reports whether ok holds for v and for each key and value below it.
func Every(v any, ok func(v any, isKey bool) bool) bool {
	if !ok(v, false) {
		return false
	}
	switch v := v.(type) {
	case []any:
		return !slices.ContainsFunc(v, func(item any) bool { return !Every(item, ok) })
	case *Hash:
		return !slices.ContainsFunc(v.Keys, func(key any) bool { return !ok(key, true) || !Every(v.Values[key], ok) })
	}
	return true
}

// Equal is Ruby's eql?: 1 is not 1.0, and the order of keys does not count.
func Equal(a, b any) bool { return inspect(a, true) == inspect(b, true) }

// String is Ruby's to_s, by which Puppet puts a value into text.
func String(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	case fmt.Stringer:
		return v.String()
	}
	return inspect(v, false)
}

// inspect is Ruby's method of that name. With sorted keys, it identifies a value.
func inspect(v any, sorted bool) string {
	var parts []string
	switch v := v.(type) {
	case nil:
		return "nil"
	case string:
		return `"` + escapes().Replace(v) + `"`
	case float64:
		return formatFloat(v)
	case []any:
		for _, item := range v {
			parts = append(parts, inspect(item, sorted))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case *Hash:
		for _, key := range v.Keys {
			parts = append(parts, inspect(key, sorted)+"=>"+inspect(v.Values[key], sorted))
		}
		if sorted {
			slices.Sort(parts)
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case Sensitive:
		if sorted {
			return "#<" + inspect(v.Value, true) + ">"
		}
		return "#<" + v.String() + ">"
	}
	return fmt.Sprint(v)
}

// Undef is the symbol :undef. Puppet takes it for nil, but merges and prints it as a symbol.
type Undef struct{}

func (Undef) String() string { return "undef" }

// A Sensitive is a value that does not print itself.
type Sensitive struct{ Value any }

func (Sensitive) String() string { return "Sensitive [value redacted]" }

var escapes = sync.OnceValue(func() *strings.Replacer {
	pairs := []string{`"`, `\"`, `\`, `\\`, "#{", `\#{`, "#$", `\#$`, "#@", `\#@`, "\x7f", `\u007F`}
	for c := range ' ' {
		escape := fmt.Sprintf(`\u%04X`, c)
		if i := strings.IndexRune("\a\b\t\n\v\f\r\x1b", c); i >= 0 {
			escape = `\` + "abtnvfre"[i:i+1]
		}
		pairs = append(pairs, string(c), escape)
	}
	return strings.NewReplacer(pairs...)
})

func formatFloat(f float64) string {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return strings.NewReplacer("+", "", "Inf", "Infinity").Replace(fmt.Sprint(f))
	}
	format := byte('f')
	if size := math.Abs(f); size >= 1e16 || size < 1e-4 && size > 0 {
		format = 'e'
	}
	text := strconv.FormatFloat(f, format, -1, 64)
	if mantissa, _, _ := strings.Cut(text, "e"); !strings.Contains(mantissa, ".") {
		return mantissa + ".0" + text[len(mantissa):]
	}
	return text
}
