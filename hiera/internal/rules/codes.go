// Package rules says what Puppet makes of one parsed file: its keys, values,
// interpolations and lookup_options, the schema of hiera.yaml, and the faults of each.
// Nothing here reads the disk or knows a node's facts.
package rules

import "github.com/safecfg/safecfg"

// The codes of these rules, which package hiera documents.
const (
	ErrBadKey           safecfg.Code = "bad-key"
	ErrBadInterpolation safecfg.Code = "bad-interpolation"
	ErrBadVariable      safecfg.Code = "bad-variable"
	ErrLegacyFact       safecfg.Code = "legacy-fact"
	ErrQuotedTwice      safecfg.Code = "quoted-twice"
	ErrEncoding         safecfg.Code = "encoding"
	ErrJRuby            safecfg.Code = "jruby"
	ErrLookupOptions    safecfg.Code = "lookup-options"
	ErrRubyTag          safecfg.Code = "ruby-tag"
	ErrPlainSecret      safecfg.Code = "plain-secret"
	ErrBadHierarchy     safecfg.Code = "bad-hierarchy"
	ErrUnsupported      safecfg.Code = "unsupported"
)
