package rules

import (
	"sync"
	"sync/atomic"

	"github.com/safecfg/safecfg/internal/yamledit"
)

// Failures are the nodes of a file that make lookups fail. Edits can remove such
// nodes but never add one, so this outlives them.
type Failures struct {
	fatal    []*yamledit.Node // those that make Puppet refuse the file
	mended   atomic.Int64     // how many of those, from the first on, are known to be gone
	inValues bool             // some node fails the lookups that would return it
	sound    sync.Map         // the top-level values known to hold no such node
}

// FindFailures looks through a whole file.
func FindFailures(root *yamledit.Node) *Failures {
	s := new(Failures)
	for n, f := range FaultsIn(root) {
		if s.inValues = s.inValues || f.Reach == ownLookup; f.Reach == everything {
			s.fatal = append(s.fatal, n)
		}
	}
	return s
}

// Of returns why a lookup of the top-level value n fails, if it does.
func (s *Failures) Of(n *yamledit.Node) error {
	for i := s.mended.Load(); i < int64(len(s.fatal)); i++ {
		n := s.fatal[i]
		if f := faultOf(n); f.Reach == everything && n.InFile() {
			return f.At(n)
		}
		s.mended.Store(i + 1)
	}
	if _, known := s.sound.Load(n); known || !s.inValues {
		return nil
	}
	_, err := Decode(n, CheckText)
	if err == nil {
		s.sound.Store(n, true)
	}
	return err
}
