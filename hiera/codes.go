package hiera

import (
	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/rules"
)

// The codes of this package's problems.
const (
	ErrNotFound                      = safecfg.ErrNotFound       // a lookup finds nothing
	ErrBadKey                        = rules.ErrBadKey           // a key is malformed, or one that a lookup misses
	ErrBadInterpolation              = rules.ErrBadInterpolation // Puppet fails on a %{...}, or leaves a misspelt one as text
	ErrBadVariable                   = rules.ErrBadVariable      // %{...} names a variable that is not defined, or cannot be
	ErrLegacyFact                    = rules.ErrLegacyFact       // %{...} names a fact that Puppet 8 does not have
	ErrQuotedTwice                   = rules.ErrQuotedTwice      // a value has a second pair of quotes inside it
	ErrEncoding                      = rules.ErrEncoding         // UTF-16 or a byte order mark hides keys from Puppet
	ErrJRuby                         = rules.ErrJRuby            // Puppet Server does not read the data as Puppet on Ruby does
	ErrLookupOptions                 = rules.ErrLookupOptions    // Puppet rejects or ignores a part of lookup_options
	ErrRubyTag                       = rules.ErrRubyTag          // a tag asks for a Ruby object, or retypes the text
	ErrPlainSecret                   = rules.ErrPlainSecret      // plain text would take the place of an encrypted value
	ErrNotDecrypted     safecfg.Code = "not-decrypted"           // an encrypted value is in a level that does not decrypt

	ErrBadHierarchy               = rules.ErrBadHierarchy // Puppet refuses hiera.yaml
	ErrBackend       safecfg.Code = "ruby-backend"        // a level's data comes from a function that only Puppet can run
	ErrUnsupported                = rules.ErrUnsupported  // only Puppet can answer, as for a hiera.yaml of version 3
	ErrLoop          safecfg.Code = "lookup-loop"         // a value is interpolated from itself
	ErrMerge         safecfg.Code = "bad-merge"           // the values of two levels cannot be merged as lookup_options ask
	ErrHiddenValue   safecfg.Code = "hidden-value"        // a higher level hides the value that was set
	ErrHiddenEntries safecfg.Code = "hidden-entries"      // a value hides entries of a lower level's hash
)
