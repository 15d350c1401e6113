package rules

import (
	"cmp"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A Field is a place that a rule looks at. Its Node is nil if it is not there.
type Field struct {
	*Checker
	*yamledit.Node
	place   *yamledit.Node  // where a problem goes: the node, the nearest above it, or the flag that set it
	below   string          // the way from place to a field that is not there
	earlier map[string]bool // what Repeats has seen in the nearest list above
	orphan  bool            // what would hold it is not there either
	isFlag  bool
}

// Field returns the place of any node of the file.
func (c *Checker) Field(n *yamledit.Node) Field { return Field{Checker: c, Node: n, place: n} }

// Override makes value stand at a path from the root of the document. Its problems go to the flag that set it.
func (f Field) Override(path string, value, flag *yamledit.Node) {
	f.overrides[path] = Field{Checker: f.Checker, Node: value, place: flag, isFlag: true}
}

// At follows keys that are joined by dots.
func (f Field) At(path string) Field {
	if flag, ok := f.overrides[path]; ok && f.below == "" && f.Parent() == nil && !f.isFlag {
		return flag
	}
	for key := range strings.SplitSeq(path, ".") {
		f = f.Child(key)
	}
	return f
}

// Child follows one key, which may have dots in it.
func (f Field) Child(key string) Field {
	c := f.to(f.Get(key))
	if c.orphan = f.Kind() != yamledit.Mapping && !f.isItem(); c.Node == nil && !c.isFlag {
		c.below += "." + key
	}
	return c
}

func (f Field) to(n *yamledit.Node) Field {
	if f.Node = n; n != nil && !f.isFlag {
		f.place = n
	}
	return f
}

func (f Field) isItem() bool { return f.Parent().Kind() == yamledit.Sequence }

// Items yields the items of a list.
func (f Field) Items() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		f.earlier = map[string]bool{}
		for item := range f.Node.Items() {
			if !yield(f.to(item)) {
				return
			}
		}
	}
}

// Entries yields the keys and values of a map.
func (f Field) Entries() iter.Seq2[Field, Field] {
	return func(yield func(key, value Field) bool) {
		for key, value := range f.Node.Entries() {
			if !yield(f.to(key), f.to(value)) {
				return
			}
		}
	}
}

// Each visits the fields that a path leads to, which is written as in a [Table].
func (f Field) Each(path string, visit func(Field)) {
	path = strings.TrimPrefix(path, ".")
	switch i := strings.IndexAny(path, "[{"); {
	case path == "":
		visit(f)
	case i < 0:
		visit(f.At(path))
	case i > 0:
		f.At(strings.TrimSuffix(path[:i], ".")).Each(path[i:], visit)
	case path[0] == '[':
		for item := range f.Items() {
			item.Each(path[len("[]"):], visit)
		}
	case path == "{key}":
		for key := range f.Entries() {
			visit(key)
		}
	default:
		for _, value := range f.Entries() {
			value.Each(path[len("{value}"):], visit)
		}
	}
}

// Repeats reports whether it was called with the same text earlier in this pass over
// the nearest list above f.
func (f Field) Repeats(text string) bool {
	repeats := f.earlier[text]
	if f.earlier != nil { // else f is in no list
		f.earlier[text] = true
	}
	return repeats
}

// Texts returns the set of what the items of a list have at the keys.
func (f Field) Texts(keys ...string) map[string]bool {
	set := map[string]bool{}
	for item := range f.Node.Items() {
		set[item.Get(keys...).Text()] = true
	}
	return set
}

// IsSet reports whether f has text or entries.
func (f Field) IsSet() bool { return f.Text() != "" || f.Len() > 0 }

// Or returns f if it is set, and otherwise other.
func (f Field) Or(other Field) Field {
	if f.IsSet() {
		return f
	}
	return other
}

// IsTrue reports whether f is true, or text that a flag parser takes for that.
func (f Field) IsTrue() bool {
	on, _ := strconv.ParseBool(f.Scalar().Text)
	return on
}

// IsFalse reports whether f is false, which an unset field is not.
func (f Field) IsFalse() bool { return f.Scalar().Text == "false" }

// Number returns f's value, or unset if it has none.
func (f Field) Number(unset float64) float64 {
	if n, ok := schema.Number(f.Scalar()); ok {
		return n
	}
	return unset
}

// Duration returns f's value, or unset if it has none or is zero.
func (f Field) Duration(unset time.Duration) time.Duration {
	d, _ := time.ParseDuration(f.Text())
	return cmp.Or(d, unset)
}
