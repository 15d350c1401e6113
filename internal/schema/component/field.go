package component

import (
	"cmp"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A checker collects the problems of one document.
type checker struct {
	Options
	program  release.Program  // whose feature gates count
	gates    *yamledit.Node   // the featureGates of the document
	flagged  map[string]field // what flags set, by path
	found    problem.List
	reported map[string]bool // the paths that have an error
}

// add keeps the first error of each path, since later ones follow from it.
func (c *checker) add(problems ...safecfg.Problem) {
	for _, p := range problems {
		if c.reported[p.Path] && p.Code == safecfg.ErrInvalidValue {
			continue
		}
		if c.reported == nil {
			c.reported = map[string]bool{}
		}
		c.found.Add(p)
		c.reported[p.Path] = c.reported[p.Path] || p.Severity == safecfg.Error
	}
}

// enabled reports whether a feature gate may be on.
func (c *checker) enabled(gate string) bool {
	flag := parsePairs(c.Flags["feature-gates"].Text())
	stated := func(gate string) (bool, error) {
		return strconv.ParseBool(cmp.Or(flag[gate], c.gates.Get(gate).Scalar().Text))
	}
	if on, err := stated(gate); err == nil {
		return on
	}
	all, _ := stated("AllAlpha")
	on, known := release.GateDefault(c.program, c.Version, gate)
	return on || !known || all || c.Partial
}

// A field is a place that a rule looks at. Its Node is nil if it is not there.
type field struct {
	*checker
	*yamledit.Node
	place  *yamledit.Node // where a problem goes: the node, the nearest above it, or the flag that set it
	below  string         // the way from place to a field that is not there
	list   *yamledit.Node // the nearest above it
	orphan bool           // what would hold it is not there either
	isRoot bool
	isFlag bool
}

// at follows keys that are joined by dots.
func (f field) at(path string) field {
	if flagged, ok := f.flagged[path]; ok && f.isRoot {
		return flagged
	}
	for key := range strings.SplitSeq(path, ".") {
		f = f.child(key)
	}
	return f
}

func (f field) child(key string) field {
	orphan := f.Kind() != yamledit.Mapping && !f.isItem()
	c := f.to(f.Get(key))
	if c.orphan = orphan; c.Node == nil && !c.isFlag {
		c.below += "." + key
	}
	return c
}

func (f field) to(n *yamledit.Node) field {
	if f.Node, f.isRoot = n, false; n != nil && !f.isFlag {
		f.place = n
	}
	return f
}

func (f field) isItem() bool { return f.Parent().Kind() == yamledit.Sequence }

func (f field) items() iter.Seq[field] {
	return func(yield func(field) bool) {
		f.list = f.Node
		for item := range f.Items() {
			if !yield(f.to(item)) {
				return
			}
		}
	}
}

// entries yields the keys and values of a map.
func (f field) entries() iter.Seq2[field, field] {
	return func(yield func(key, value field) bool) {
		for key, value := range f.Entries() {
			if !yield(f.to(key), f.to(value)) {
				return
			}
		}
	}
}

// texts returns the set of what the items of a list have at the keys.
func (f field) texts(keys ...string) map[string]bool {
	set := map[string]bool{}
	for item := range f.Items() {
		set[item.Get(keys...).Text()] = true
	}
	return set
}

// isSet reports whether f has text or entries.
func (f field) isSet() bool { return f.Text() != "" || f.Len() > 0 }

func (f field) isTrue() bool {
	on, _ := strconv.ParseBool(f.Scalar().Text)
	return on
}

func (f field) isFalse() bool { return f.Scalar().Text == "false" }

// number returns f's value, or unset if it has none.
func (f field) number(unset float64) float64 {
	if n, ok := schema.Number(f.Scalar()); ok {
		return n
	}
	return unset
}

// duration returns f's value, or unset if it has none or is zero.
func (f field) duration(unset time.Duration) time.Duration {
	if d, _ := time.ParseDuration(f.Text()); d != 0 {
		return d
	}
	return unset
}

func (f field) problem(code safecfg.Code, cause, remedy string) safecfg.Problem {
	p := f.place.Problem(code, cause, remedy)
	p.Path = strings.TrimPrefix(p.Path+f.below, ".")
	return p
}

// refuse reports an error with the given code.
func (f field) refuse(code safecfg.Code, cause, remedy string) { f.add(f.problem(code, cause, remedy)) }

func (f field) warn(code safecfg.Code, cause, remedy string) {
	f.found.Warn(f.problem(code, cause, remedy))
}

// fail reports a value that the reader refuses.
func (f field) fail(cause, remedy string) { f.refuse(safecfg.ErrInvalidValue, cause, remedy) }

// conflict is fail for a rule that relates f to others. The rule does not hold in
// a drop-in that leaves one of them to another file.
func (f field) conflict(cause, remedy string, others ...field) {
	for _, other := range append(others, f) {
		if f.Partial && other.IsNull() {
			return
		}
	}
	f.fail(cause, remedy)
}

// needs requires the field at path if f is set.
func (f field) needs(holder field, path string) {
	if other := holder.at(path); f.isSet() && !other.isSet() {
		f.conflict("the field works only with "+path, "set that too, or remove this", other)
	}
}

// excludes refuses the field at path if f is set.
func (f field) excludes(holder field, path string) {
	if f.isSet() && holder.at(path).isSet() {
		f.fail("the field cannot be set together with "+path, "remove one of them")
	}
}

// onlyWith requires f where the condition holds, and refuses it elsewhere.
func (f field) onlyWith(holds bool, condition string) {
	if holds && f.IsNull() {
		f.fail("the field is required with "+condition, "set it")
	} else if !holds && !f.IsNull() {
		f.fail("the field may be set only with "+condition, "remove it")
	}
}
