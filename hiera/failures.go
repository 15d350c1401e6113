package hiera

import (
	"sync"
	"sync/atomic"

	"github.com/safecfg/safecfg/internal/yamledit"
)

// failures are the nodes of a file that make lookups fail. Edits can remove such
// nodes but never add one, so this outlives them.
type failures struct {
	fatal    []*yamledit.Node // those that make Puppet refuse the file
	mended   atomic.Int64     // how many of those, from the first on, are known to be gone
	inValues bool             // some node fails the lookups that would return it
	sound    sync.Map         // the top-level values known to hold no such node
}

func findFailures(root *yamledit.Node) *failures {
	s := new(failures)
	for n, f := range faultsIn(root) {
		if s.inValues = s.inValues || f.reach == ownLookup; f.reach == everything {
			s.fatal = append(s.fatal, n)
		}
	}
	return s
}

// failure returns why Puppet cannot take the top-level key name from the file. It
// checks the whole value, whichever part of it is wanted.
func (f *File) failure(name string) error {
	if f.encoding.hides(f.file.Doc, name) {
		return f.encoding.in(f.file.Doc)
	}
	s := f.failures()
	for i := s.mended.Load(); i < int64(len(s.fatal)); i++ {
		n := s.fatal[i]
		if f := faultOf(n); f.reach == everything && n.InFile() {
			return f.at(n)
		}
		s.mended.Store(i + 1)
	}
	n := f.root().Get(name)
	if _, known := s.sound.Load(n); known || !s.inValues {
		return nil
	}
	_, err := decode(n, readLiteral)
	if err == nil {
		s.sound.Store(n, true)
	}
	return err
}
