package schema

import (
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A step is one part of a path.
type step struct {
	text              string
	bracketed, quoted bool
}

var stepPattern = lazy.Regexp(`^(?:\.([^.\[\]"]+)|\[([^\[\]"]+)\]|\[("(?:[^"\\]|\\.)*")\])`)

func parsePath(path string) ([]step, error) {
	var steps []step
	rest := path
	if rest != "" && rest[0] != '[' && rest[0] != '.' {
		rest = "." + rest
	}
	for rest != "" {
		m := stepPattern().FindStringSubmatch(rest)
		if m == nil || len(steps) == yamledit.MaxDepth {
			return nil, problem.New(safecfg.ErrInvalidValue, path, "this is not a path", `write it as in a.b[0].c or a["b.c"]`)
		}
		s := step{text: m[1] + m[2] + m[3], bracketed: m[1] == "", quoted: m[3] != ""}
		if text, err := strconv.Unquote(m[3]); err == nil {
			s.text = text
		}
		steps, rest = append(steps, s), rest[len(m[0]):]
	}
	return steps, nil
}

// index returns the position in list that s names, unless s is an item's name.
func (s step) index(list *yamledit.Node) (int, bool) {
	if s.text == "+" && !s.quoted {
		return list.Len(), true
	}
	i, err := strconv.Atoi(s.text)
	return i, err == nil && !s.quoted
}

// isList reports whether the step s from p leads to an item.
func (p place) isList(s step) bool {
	if p.node.IsNull() {
		return p.typ.item != nil || p.typ.isOpen() && s.bracketed && !s.quoted
	}
	return p.node.Kind() == yamledit.Sequence
}

// joinKey makes one key of the dotted steps that remain, where p is a map of scalars.
func (p place) joinKey(steps []step) []step {
	if p.typ.entry == nil || p.typ.entry.scalars == nil {
		return steps
	}
	parts := make([]string, len(steps))
	for i, s := range steps {
		if parts[i] = s.text; s.bracketed {
			return steps
		}
	}
	return []step{{text: strings.Join(parts, ".")}}
}

// findItem returns the item of list that s names, or nil. With add, it appends one
// that is missing.
func findItem(list *yamledit.Node, s step, add bool) (*yamledit.Node, error) {
	if i, ok := s.index(list); ok {
		switch {
		case 0 <= i && i < list.Len():
			return list.Item(i), nil
		case !add:
			return nil, nil
		case i == list.Len():
			return list.Append(yamledit.Value{})
		}
		return nil, list.Problem(safecfg.ErrNotFound, "the list has no item "+s.text, "count from 0, or add an item with [+]")
	}
	var found *yamledit.Node
	for item := range list.Items() {
		if item.Get("name").Text() != s.text {
			continue
		}
		if found != nil {
			return nil, item.Problem(safecfg.ErrDuplicateKey, "several items have this name", "name the item by its index")
		}
		found = item
	}
	if found == nil && add {
		return list.Append(yamledit.Map(yamledit.Entry{Key: "name", Value: yamledit.String(s.text)}))
	}
	return found, nil
}
