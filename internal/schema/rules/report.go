// Package rules judges the values in a document whose fields and types package
// schema has judged.
//
// What a reader requires of one value is a line of a [Table]. A rule that relates
// several values is code on a [Field]. No problem quotes a value.
package rules

import (
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A Reader is the program that reads a document.
type Reader struct {
	Program release.Program // whose feature gates count
	Version release.Version
	Flags   map[string]*yamledit.Node // the values, by name
	Gates   *yamledit.Node            // the featureGates of its configuration

	// Partial says that the document is a drop-in, so that what it leaves unset is unknown.
	Partial bool

	// Editing says that the document is the result of an edit, so that a hazard is an error.
	Editing bool
}

// A Checker collects the problems of one file.
type Checker struct {
	Reader
	Found     problem.List
	table     *Table
	overrides map[string]Field // by path
	failed    map[position]bool
}

type position struct {
	line int
	path string
}

// NewChecker returns a Checker whose rules on single values are those of table.
func NewChecker(table *Table, reader Reader) *Checker {
	return &Checker{Reader: reader, table: table, overrides: map[string]Field{}, failed: map[position]bool{}}
}

// Add records problems. It leaves out an invalid value where there is an error
// already, since it follows from that.
func (c *Checker) Add(problems ...safecfg.Problem) {
	for _, p := range problems {
		at := position{p.Line, p.Path}
		if !c.failed[at] || p.Code != safecfg.ErrInvalidValue {
			c.Found.Add(p)
			c.failed[at] = c.failed[at] || p.Severity == safecfg.Error
		}
	}
}

// Enabled reports whether a feature gate may be on.
func (c *Checker) Enabled(gate string) bool {
	flag := Pairs(c.Flags["feature-gates"].Text())
	stated := func(gate string) (on, ok bool) {
		if on, err := strconv.ParseBool(flag[gate]); err == nil {
			return on, true
		}
		return c.Gate(gate)
	}
	if on, ok := stated(gate); ok {
		return on
	}
	all, _ := stated("AllAlpha")
	on, known := release.GateDefault(c.Program, c.Version, gate)
	return on || !known || all || c.Partial
}

// Gate returns what featureGates says of a gate. Null is false, except in a drop-in,
// where it removes the entry.
func (r Reader) Gate(name string) (on, stated bool) {
	value := r.Gates.Get(name)
	if value.IsNull() {
		return false, value != nil && !r.Partial
	}
	on, err := strconv.ParseBool(value.Scalar().Text)
	return on, err == nil
}

// Pairs reads a flag's value such as a=1,b=2.
func Pairs(text string) map[string]string {
	pairs := map[string]string{}
	for _, pair := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' }) {
		key, value, _ := strings.Cut(pair, "=")
		pairs[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}
	return pairs
}

// Report records a problem with f: as an error if that is sure, and otherwise as a warning.
func (f Field) Report(sure bool, code safecfg.Code, cause, remedy string) {
	p := f.place.Problem(code, cause, remedy)
	if p.Path = strings.TrimPrefix(p.Path+f.below, "."); !sure {
		p.Severity = safecfg.Warning
	}
	f.Add(p)
}

// Refuse reports an error.
func (f Field) Refuse(code safecfg.Code, cause, remedy string) { f.Report(true, code, cause, remedy) }

// Warn reports a warning.
func (f Field) Warn(code safecfg.Code, cause, remedy string) { f.Report(false, code, cause, remedy) }

// Hazard reports what the reader accepts, but what is likely to do harm afterwards.
// It is a warning in a file that has it, and an error for an edit to bring in.
func (f Field) Hazard(code safecfg.Code, cause, remedy string) {
	f.Report(f.Editing, code, cause, remedy)
}

// Fail reports a value that the reader refuses.
func (f Field) Fail(cause, remedy string) { f.Refuse(safecfg.ErrInvalidValue, cause, remedy) }

// Conflict is Fail for a rule that relates f to others. The rule does not hold in
// a drop-in that leaves one of them to another file.
func (f Field) Conflict(cause, remedy string, others ...Field) {
	for _, other := range append(others, f) {
		if f.Partial && other.IsNull() {
			return
		}
	}
	f.Fail(cause, remedy)
}

// Needs requires the field at path if f is set.
func (f Field) Needs(holder Field, path string) {
	if other := holder.At(path); f.IsSet() && !other.IsSet() {
		f.Conflict("the field works only with "+path, "set that too, or remove this", other)
	}
}

// NeedsGate reports f unless a feature gate may be on.
func (f Field) NeedsGate(gate string) {
	if !f.Enabled(gate) {
		f.Fail("the value needs the feature gate "+gate, "turn that on in featureGates, or remove this")
	}
}

// Excludes refuses the field at path if f is set.
func (f Field) Excludes(holder Field, path string) {
	if f.IsSet() && holder.At(path).IsSet() {
		f.Fail("the field cannot be set together with "+path, "remove one of them")
	}
}

// OnlyWith requires f where the condition holds, and refuses it elsewhere.
func (f Field) OnlyWith(holds bool, condition string) {
	if holds && f.IsNull() {
		f.Fail("the field is required with "+condition, "set it")
	} else if !holds && !f.IsNull() {
		f.Fail("the field may be set only with "+condition, "remove it")
	}
}

// AsFlag judges a value that the control plane's programs take as a flag.
// That is the first of args; the others bear on it.
func (f Field) AsFlag(args ...release.Arg) {
	for _, found := range release.Check(release.Command{Program: release.Scheduler, Version: f.Version, Args: args}) {
		if found.Arg == 0 && found.Severity == safecfg.Error {
			f.Fail("the value is not one that --"+args[0].Name+" takes", found.Remedy)
		}
	}
}
