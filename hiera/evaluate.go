package hiera

import (
	"cmp"
	"errors"
	"strings"

	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// interpolate is how a lookup reads text. Puppet interpolates what an expression
// gives once more, unless it is an alias.
func (s *search) interpolate(n *yamledit.Node, text string) (any, error) {
	if !strings.Contains(text, "%{") {
		return text, nil
	}
	if err := rules.CheckText(n, text); err != nil {
		return nil, err
	}
	var out strings.Builder
	for p := range rules.Pieces(text) {
		if p.Function == "literal" {
			out.WriteString(p.Argument)
			continue
		}
		value, err := s.evaluate(n, p)
		if err != nil || p.Function == "alias" {
			return value, err
		}
		if err := s.enter(n, p.Written); err != nil {
			return nil, err
		}
		again, err := s.text(n, ruby.String(value))
		if s.leave(); err != nil {
			return nil, err
		}
		out.WriteString(again)
	}
	return out.String(), nil
}

func (s *search) text(n *yamledit.Node, text string) (string, error) {
	value, err := s.interpolate(n, text)
	return ruby.String(value), err
}

func (s *search) evaluate(n *yamledit.Node, p rules.Piece) (value any, err error) {
	switch {
	case p.IsVariable():
		value, err = s.variable(n, p.Argument)
	case !s.lookups:
		return nil, n.Problem(ErrLoop, "the value makes a lookup, and is needed for every lookup", "use only variables here")
	default:
		key, _ := rules.SplitKey(p.Argument) // CheckText has seen that it splits
		var found result
		if found, err = s.lookup(n, key); errors.Is(err, rules.ErrAbsent) {
			found.value, err = "", nil
		}
		value = found.value
	}
	if err != nil {
		return nil, err
	}
	s.incomplete = s.incomplete || value == nil || value == ""
	return value, s.spend(n, value)
}

func (s *search) variable(n *yamledit.Node, key string) (any, error) {
	segments, ok := rules.SplitKey(key)
	if !ok {
		return nil, n.Problem(ErrBadInterpolation, "the variable's name has a stray dot or quote", "correct it")
	}
	name := segments[0].Name
	value, defined := s.local[name]
	if !defined {
		value, defined = s.h.variables[strings.TrimPrefix(name, "::")]
	}
	if !defined && !rules.IsNumber(name) { // a number is a group of the last match
		if s.lookups {
			name = "in %{...}" // the text may be a part of a secret
		}
		p := n.Problem(ErrBadVariable, "the variable "+name+" is not defined", "give it as a fact or a variable, if the node has it")
		if !s.lenient {
			return nil, p
		}
		s.warn(p)
	}
	value, err := rules.Dig(n, value, segments[1:])
	if errors.Is(err, rules.ErrAbsent) {
		return nil, nil
	}
	return value, err
}

// A Sensitive is a value that lookup_options convert to Puppet's type of that name.
// It does not print itself.
type Sensitive struct{ value func() any }

// Unwrap returns the value.
func (s Sensitive) Unwrap() any {
	if s.value == nil {
		return nil
	}
	return export(s.value())
}

// String returns what Puppet prints.
func (Sensitive) String() string { return "Sensitive [value redacted]" }

// convert applies the convert_to at n, for the types that are in common use.
func (s *search) convert(n *yamledit.Node, value any) (any, error) {
	if n.IsNull() {
		return value, nil
	}
	conversion, err := rules.Decode(n, s.interpolate)
	if err = cmp.Or(err, rules.CheckConversion(n).Err()); err != nil {
		return nil, err
	}
	parts := ruby.Flatten(nil, conversion) // the type, and then its arguments
	to := strings.ToLower(ruby.String(parts[0]))
	if _, isString := value.(string); to == "sensitive" || to == "sensitive[string]" && isString {
		if _, already := value.(Sensitive); already {
			return value, nil
		}
		return Sensitive{func() any { return value }}, nil
	}
	if converted, ok := ruby.Convert(to, parts[1:], value); ok {
		return converted, nil
	}
	return nil, n.Problem(ErrUnsupported, "only Puppet can make this conversion, if it is possible", "ask puppet lookup")
}
