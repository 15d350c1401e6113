package hiera

import (
	"bytes"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/psych"
	"github.com/safecfg/safecfg/internal/yamledit"
)

const byteOrderMark = "\uFEFF"

// An encodingFault is what a file's encoding keeps Puppet from reading. The zero
// encodingFault is none.
type encodingFault struct {
	harmful bool           // Puppet would miss an edit, so the first one mends the file
	cause   string         // why Puppet misses what is there already, if it does
	spared  *yamledit.Node // the one top-level value that it reads all the same
}

func (r Reader) encodingFault(doc *yamledit.Doc) encodingFault {
	text, marked := strings.CutPrefix(doc.Source(), byteOrderMark)
	if text != doc.Text() {
		return encodingFault{harmful: true, cause: "the file is in UTF-16, which Puppet refuses"}
	}
	if marked && r.Backend == JSON {
		return encodingFault{harmful: true, cause: "the file begins with a byte order mark (BOM), which Puppet refuses in JSON"}
	}
	if first := strings.TrimLeft(text, " "); !marked || first != "" && strings.IndexByte("#{\r\n", first[0]) >= 0 {
		return encodingFault{}
	}
	e := encodingFault{harmful: true}
	first := doc.Root().First()
	if first == nil {
		return e
	}
	if survivesMark(text, first) {
		e.spared = first
	}
	if e.spared == nil || first.Next() != nil {
		e.cause = "the file begins with a byte order mark (BOM), after which Puppet reads no more than the first key"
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

// hides reports whether Puppet fails to read the top-level key name as it stands
// in doc.
func (e encodingFault) hides(doc *yamledit.Doc, name string) bool {
	return e.cause != "" && (e.spared == nil || doc.Root().Get(name) != e.spared)
}

func (e encodingFault) in(doc *yamledit.Doc) safecfg.Problem {
	p := problem.InFile(doc.Name(), ErrEncoding, e.cause, "save it as UTF-8 with no byte order mark, as setting a key does")
	p.Line, p.Column = 1, 1
	return p
}

func (f *File) mendEncoding() error {
	defer f.reset()
	return f.reencode(f.file)
}

// reencode makes file UTF-8 with no byte order mark.
func (f *File) reencode(file *configfile.File) error {
	data, err := file.Doc.Bytes()
	if err != nil {
		return err
	}
	if string(data) == file.Doc.Source() {
		data = []byte(file.Doc.Text())
	}
	doc, err := yamledit.Parse(file.Path, bytes.TrimPrefix(data, []byte(byteOrderMark)), f.dialect())
	if err == nil {
		file.Doc = doc
	}
	return err
}
