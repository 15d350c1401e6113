package hiera

import "github.com/safecfg/safecfg"

// The codes of this package's problems.
const (
	ErrNotFound                      = safecfg.ErrNotFound // a lookup finds nothing
	ErrBadKey           safecfg.Code = "bad-key"           // a key is malformed, or one that a lookup misses
	ErrBadInterpolation safecfg.Code = "bad-interpolation" // Puppet fails on a %{...}, or leaves a misspelt one as text
	ErrBadVariable      safecfg.Code = "bad-variable"      // %{...} names a variable that is not defined, or cannot be
	ErrLegacyFact       safecfg.Code = "legacy-fact"       // %{...} names a fact that Puppet 8 does not have
	ErrQuotedTwice      safecfg.Code = "quoted-twice"      // a value has a second pair of quotes inside it
	ErrEncoding         safecfg.Code = "encoding"          // UTF-16 or a byte order mark hides keys from Puppet
	ErrJRuby            safecfg.Code = "jruby"             // Puppet Server refuses a file that Puppet on Ruby reads
	ErrLookupOptions    safecfg.Code = "lookup-options"    // Puppet rejects or ignores a part of lookup_options
	ErrRubyTag          safecfg.Code = "ruby-tag"          // a tag asks for a Ruby object, or retypes the text
	ErrPlainSecret      safecfg.Code = "plain-secret"      // plain text would take the place of an encrypted value
	ErrNotDecrypted     safecfg.Code = "not-decrypted"     // an encrypted value is in a level that does not decrypt

	ErrBadHierarchy  safecfg.Code = "bad-hierarchy"  // Puppet refuses hiera.yaml
	ErrBackend       safecfg.Code = "ruby-backend"   // a level's data comes from a function that only Puppet can run
	ErrUnsupported   safecfg.Code = "unsupported"    // only Puppet can answer, as for a hiera.yaml of version 3
	ErrLoop          safecfg.Code = "lookup-loop"    // a value is interpolated from itself
	ErrMerge         safecfg.Code = "bad-merge"      // the values of two levels cannot be merged as lookup_options ask
	ErrHiddenValue   safecfg.Code = "hidden-value"   // a higher level hides the value that was set
	ErrHiddenEntries safecfg.Code = "hidden-entries" // a value hides entries of a lower level's hash
)
