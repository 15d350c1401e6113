package hiera

import (
	"sync"

	"github.com/safecfg/safecfg/hiera/internal/environment"
)

// A Site is the Puppet code that uses some data. Checks ask it about what is a fault
// only if the code does not provide for it: the name of a legacy fact may be a custom
// fact or a variable of the main manifests, a key with a stray colon may be looked up
// as it is spelled, and a hash may be looked up with a merge. It may be shared by many
// goroutines. The zero Site has no code.
type Site struct {
	manifests func() environment.Manifests
	oddKeys   func() map[string]bool
}

// NewSite returns the code below dir, such as an environment's directory. It is read
// once, when a check first asks.
func NewSite(dir string) *Site {
	dir = environment.Absolute(dir)
	return &Site{
		manifests: sync.OnceValue(func() environment.Manifests { return environment.ReadManifests(dir) }),
		oddKeys:   sync.OnceValue(func() map[string]bool { return environment.OddKeys(dir) }),
	}
}

func (s *Site) hasCode() bool { return s != nil && s.manifests != nil }

func (s *Site) defines(variable string) bool { return s.hasCode() && s.manifests().Defines(variable) }

func (s *Site) mayMerge(name string) bool { return s.hasCode() && s.manifests().MayMerge(name) }

func (s *Site) looksUp(name string) bool { return s.hasCode() && s.oddKeys()[name] }
