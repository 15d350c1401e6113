package configfile

import (
	"strings"

	"github.com/safecfg/safecfg/internal/yamledit"
)

// An Embedded is a file that another holds as a string, as a ConfigMap does. In a
// block scalar its lines have the numbers that they have in the outer file.
type Embedded struct {
	*File
	outer   *File
	keys    []string
	padding string // empty lines in the place of those above it
}

// Embedded reads the string that keys lead to in f's first document.
func (f *File) Embedded(format Format, keys ...string) (*Embedded, error) {
	e, n := &Embedded{outer: f, keys: keys}, f.Doc.Root().Get(keys...)
	if lines := strings.SplitN(f.Doc.Text(), "\n", n.Line()+1); strings.Contains(lines[min(n.Line(), len(lines))-1], ": |") {
		e.padding = strings.Repeat("\n", n.Line())
	}
	var err error
	e.File, err = open(format, f.Path, []byte(e.padding+n.Text()), f.Info)
	return e, err
}

// Store puts the embedded file's verified result into the outer file.
func (e *Embedded) Store() error { return e.storeIn(e.outer.Doc) }

// OuterBytes returns the outer file as Store would leave it.
func (e *Embedded) OuterBytes() ([]byte, error) {
	doc, err := yamledit.Parse(e.Path, []byte(e.outer.base.Source()), e.outer.format.Dialect)
	if err != nil {
		return nil, err
	}
	if err := e.storeIn(doc); err != nil {
		return nil, err
	}
	return doc.Bytes()
}

func (e *Embedded) storeIn(outer *yamledit.Doc) error {
	data, err := e.Bytes()
	if err != nil {
		return err
	}
	return outer.Root().PutPath(e.keys, yamledit.String(strings.TrimPrefix(string(data), e.padding)))
}
