package hiera

import (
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
	var out strings.Builder
	for p := range rules.Pieces(text) {
		if p.Function == "literal" {
			out.WriteString(p.Argument)
			continue
		}
		key, fault := p.Key(text)
		if fault.Code != "" {
			return nil, fault.At(n)
		}
		value, err := s.evaluate(n, key, p.IsVariable())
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

func (s *search) evaluate(n *yamledit.Node, key []rules.Segment, isVariable bool) (value any, err error) {
	switch {
	case isVariable:
		value, err = s.variable(n, key)
	case !s.lookups:
		return nil, n.Problem(ErrLoop, "the value makes a lookup, and is needed for every lookup", "use only variables here")
	default:
		found := s.lookup(n, key)
		if value, err = found.value, found.err; found.absent() {
			value, err = "", nil
		}
	}
	if err != nil {
		return nil, err
	}
	s.incomplete = s.incomplete || value == nil || value == ""
	return value, s.spend(n, value)
}

func (s *search) variable(n *yamledit.Node, key []rules.Segment) (any, error) {
	name := key[0].Name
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
	value, err := rules.Dig(n, value, key[1:])
	if errors.Is(err, rules.ErrAbsent) {
		return nil, nil
	}
	return value, err
}
