package configfile

import (
	"bytes"
	"strings"

	"github.com/safecfg/safecfg/internal/yamledit"
)

// An envelope is a file that holds another as a string, as a ConfigMap does.
type envelope struct {
	source string
	keys   []string

	// padding is empty lines in the place of those above a block scalar, so that
	// the lines in it have the numbers that they have in the envelope.
	padding string
}

// openEnvelope returns outer as an envelope, and the text that keys lead to in it.
func openEnvelope(outer *yamledit.Doc, keys []string) (envelope, []byte) {
	e, n := envelope{source: outer.Source(), keys: keys}, outer.Root().Get(keys...)
	if lines := strings.SplitN(outer.Text(), "\n", n.Line()+1); strings.Contains(lines[min(n.Line(), len(lines))-1], ": |") {
		e.padding = strings.Repeat("\n", n.Line())
	}
	return e, []byte(e.padding + n.Text())
}

func (e envelope) unpad(data []byte) []byte { return bytes.TrimPrefix(data, []byte(e.padding)) }

// IsEmbedded reports whether f is a string in the file that was read. See [Format].
func (f *File) IsEmbedded() bool { return f.envelope.keys != nil }

// embed returns the file that was read with data in the place of its string.
func (f *File) embed(data []byte) ([]byte, error) {
	outer, err := yamledit.Parse(f.Path, []byte(f.envelope.source), f.format.Dialect)
	if err != nil {
		return nil, err
	}
	if err := outer.Root().PutPath(f.envelope.keys, yamledit.String(string(f.envelope.unpad(data)))); err != nil {
		return nil, err
	}
	return outer.Bytes()
}
