package rules

import (
	"sync"
	"sync/atomic"

	"github.com/safecfg/safecfg/internal/yamledit"
)

// Failures are the nodes of a file that make lookups fail. Edits can remove such
// nodes but never add one, so this outlives them.
type Failures struct {
	fatal  []*yamledit.Node // those that make Puppet refuse the file
	mended atomic.Int64     // how many of those, from the first on, are known to be gone
	sound  sync.Map         // the top-level values known to fail no lookup
}

// FindFailures looks through a whole file.
func FindFailures(root *yamledit.Node) *Failures {
	s := new(Failures)
	for n := range root.Walk() {
		if n.Target() == nil && faultOf(n).Reach == everything {
			s.fatal = append(s.fatal, n)
		}
	}
	return s
}

// OfFile returns why Puppet refuses the file, if it does.
func (s *Failures) OfFile() error {
	for i := s.mended.Load(); i < int64(len(s.fatal)); i++ {
		n := s.fatal[i]
		if f := faultOf(n); f.Reach == everything && n.InFile() {
			return f.At(n)
		}
		s.mended.Store(i + 1)
	}
	return nil
}

// Of returns why a lookup of the top-level value n fails, if it does.
func (s *Failures) Of(n *yamledit.Node, read textReader) error {
	if _, known := s.sound.Load(n); known {
		return nil
	}
	_, err := Decode(n, read)
	if err == nil {
		s.sound.Store(n, true)
	}
	return err
}
