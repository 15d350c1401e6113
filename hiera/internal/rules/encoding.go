package rules

import (
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/psych"
	"github.com/safecfg/safecfg/internal/yamledit"
)

const byteOrderMark = "\uFEFF"

// An EncodingFault is what a file's encoding keeps Puppet from reading. The zero
// value is none.
type EncodingFault struct {
	Harmful bool           // Puppet would miss an edit, so the first one mends the file
	Cause   string         // why Puppet misses what is there already, if it does
	spared  *yamledit.Node // the one top-level value that it reads all the same
}

// CheckEncoding finds the fault of a file that is read as YAML, or as JSON.
func CheckEncoding(doc *yamledit.Doc, json bool) EncodingFault {
	text, marked := strings.CutPrefix(doc.Source(), byteOrderMark)
	if text != doc.Text() {
		return EncodingFault{Harmful: true, Cause: "the file is in UTF-16, which Puppet refuses"}
	}
	if marked && json {
		return EncodingFault{Harmful: true, Cause: "the file begins with a byte order mark (BOM), which Puppet refuses in JSON"}
	}
	if first := strings.TrimLeft(text, " "); !marked || first != "" && strings.IndexByte("#{\r\n", first[0]) >= 0 {
		return EncodingFault{}
	}
	e := EncodingFault{Harmful: true}
	first := doc.Root().First()
	if first == nil {
		return e
	}
	if survivesMark(text, first) {
		e.spared = first
	}
	if e.spared == nil || first.Next() != nil {
		e.Cause = "the file begins with a byte order mark (BOM), after which Puppet reads no more than the first key"
	}
	return e
}

// survivesMark reports whether Puppet reads the first entry of text after a byte
// order mark. Psych counts the mark as a column, so the first line is indented
// further than the rest, and the mapping ends at the second key if not before.
func survivesMark(text string, first *yamledit.Node) bool {
	if second := first.Next(); second != nil {
		lines := slices.Collect(strings.Lines(text))
		text = strings.Join(lines[:min(second.Key().Line()-1, len(lines))], "")
	}
	shifted, err := yamledit.Parse("", []byte(" "+text), psych.Dialect())
	return err == nil && shifted.Root().Len() == 1 && shifted.Root().First().Equal(first.Value())
}

// Hides reports whether Puppet fails to read the top-level key name as it stands
// in doc.
func (e EncodingFault) Hides(doc *yamledit.Doc, name string) bool {
	return e.Cause != "" && (e.spared == nil || doc.Root().Get(name) != e.spared)
}

// In returns the fault as a problem of doc.
func (e EncodingFault) In(doc *yamledit.Doc) safecfg.Problem {
	p := problem.InFile(doc.Name(), ErrEncoding, e.Cause, "save it as UTF-8 with no byte order mark, as setting a key does")
	p.Line, p.Column = 1, 1
	return p
}
