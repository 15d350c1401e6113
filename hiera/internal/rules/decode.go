package rules

import (
	"errors"
	"math/big"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A textReader returns the value that the string at n stands for.
type textReader func(n *yamledit.Node, text string) (any, error)

// Decode returns the value at n as package ruby holds it, or why Puppet's lookup
// would not.
func Decode(n *yamledit.Node, read textReader) (any, error) {
	if n == nil {
		return nil, nil
	}
	if f := faultOf(n); f.Reach != Harmless {
		return nil, f.At(n)
	}
	switch n.Kind() {
	case yamledit.Mapping:
		return decodeMapping(n, read)
	case yamledit.Sequence:
		items := make([]any, 0, n.Len())
		for item := range n.Items() {
			value, err := Decode(item, read)
			if err != nil {
				return nil, err
			}
			items = append(items, value)
		}
		return items, nil
	}
	if text, ok := textOf(n); ok {
		return read(n, text)
	}
	return decodeScalar(n.Scalar()), nil
}

func decodeMapping(n *yamledit.Node, read textReader) (any, error) {
	hash := ruby.NewHash(n.Len())
	for keyNode, valueNode := range n.Entries() {
		key, err := Decode(keyNode, read)
		if err != nil {
			return nil, err
		}
		switch key.(type) {
		case []any, *ruby.Hash, ruby.Sensitive:
			return nil, keyNode.Problem(ErrBadKey, "the key is an alias() of a value that is not text", "use lookup() in a key")
		}
		value, err := Decode(valueNode, read)
		if err != nil {
			return nil, err
		}
		hash.Put(key, value)
	}
	return hash, nil
}

func decodeScalar(v scalar.Value) any {
	switch v.Type {
	case scalar.Other: // faultOf lets no other pass
		return ruby.Undef{}
	case scalar.Bool:
		return v.Text == "true"
	case scalar.Int:
		if i, err := strconv.Atoi(v.Text); err == nil {
			return i
		}
		i, _ := new(big.Int).SetString(v.Text, 10)
		return i
	case scalar.Float:
		f, _ := strconv.ParseFloat(strings.NewReplacer(".inf", "inf", ".nan", "nan").Replace(v.Text), 64)
		return f
	}
	return nil
}

// textOf returns the string that Puppet has for n before it interpolates. For a
// key, that may be the name of a symbol.
func textOf(n *yamledit.Node) (string, bool) {
	v := n.Scalar()
	if n.IsKey() && v.Type == scalar.Other {
		return n.Name()
	}
	return v.Text, v.Type == scalar.String
}

// Dig follows a path into a value that came from n.
func Dig(n *yamledit.Node, value any, path []Segment) (any, error) {
	for _, step := range path {
		var found bool
		index, isIndex := step.key().(int)
		if hash, ok := value.(*ruby.Hash); ok {
			value, found = hash.Values[step.key()]
		} else if list, ok := value.([]any); ok && isIndex {
			if found = 0 <= index && index < len(list); found {
				value = list[index]
			}
		} else if value != nil {
			return nil, n.Problem(safecfg.ErrWrongType, "a dot leads into a value that has no such parts", "end the key before that dot")
		}
		if !found {
			return nil, ErrAbsent
		}
	}
	return value, nil
}

// ErrAbsent is the error for a key that is not there.
var ErrAbsent = errors.New("absent")
