package rules

import (
	"iter"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/psych"
	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A Fault is what is wrong with one node. Its text never quotes the node, which
// may be a secret. The zero fault is none.
type Fault struct {
	Code          safecfg.Code
	Severity      safecfg.Severity
	Reach         reach
	Cause, Remedy string
}

// reach is which lookups a fault makes fail.
type reach uint8

// The reaches.
const (
	Harmless   reach = iota // none, though one may return the wrong value
	ownLookup               // those that would return the node
	everything              // Puppet refuses the file
)

// At returns the fault as a problem at n.
func (f Fault) At(n *yamledit.Node) safecfg.Problem {
	p := n.Problem(f.Code, f.Cause, f.Remedy)
	p.Severity = f.Severity
	return p
}

func retyped(r reach, cause string) Fault {
	return Fault{safecfg.ErrRetyped, safecfg.Error, r, cause, "put it in quotes"}
}

func warning(code safecfg.Code, cause, remedy string) Fault {
	return Fault{code, safecfg.Warning, Harmless, cause, remedy}
}

// faultOf returns the worst fault of n's type, not of its text or of what is below
// it. It is the one set of rules behind lookups, Check and Repair.
func faultOf(n *yamledit.Node) Fault {
	if n.Kind() != yamledit.Scalar {
		return collectionFault(n)
	}
	if EndsInBareColon(n) {
		f := retyped(everything, "Puppet refuses the file for unquoted text that ends in a colon inside brackets")
		if n.IsKey() { // quotes would make the colon part of the key
			f.Code, f.Remedy = safecfg.ErrSyntax, "put a space after the colon"
		}
		return f
	}
	_, isText := textOf(n)
	if !isText && !n.IsNull() {
		if f := quirkFault(n); f.Code != "" {
			return f
		}
	}
	switch {
	case n.IsKey() && IsTopLevel(n): // at worst, lookups miss it
	case n.IsKey() && !isText && !IsNumberKey(n.Scalar()):
		return retyped(ownLookup, "Puppet reads the key as "+n.Describe()+", and the lookup fails")
	case n.Tag() != "" && n.IsNull() && !strings.HasPrefix(n.Tag(), "!!"):
		return warning(ErrRubyTag, "Puppet takes text that begins with ! for a tag, and the value for null", "put it in quotes")
	}
	return Fault{}
}

// textFault returns the worst fault in the text of a scalar.
func (s Site) textFault(n *yamledit.Node) Fault {
	if n.Kind() != yamledit.Scalar {
		return Fault{}
	}
	if n.IsKey() && IsTopLevel(n) {
		return s.topKeyFault(textOf(n))
	}
	if isQuotedTwice(n) {
		return warning(ErrQuotedTwice, "the value is quoted twice, so Puppet keeps the inner quotes as part of it", "remove one pair")
	}
	return s.InterpolationFault(n.Text())
}

var (
	quotedWord    = lazy.Regexp(`^("[\w,.:/-]*"|'[\w,.:/-]*')$`)
	quotedNumbers = lazy.Regexp(`^.\d+([,-]\d+)+.$`)
)

// isQuotedTwice leaves out phrases, patterns and the words inside a hash or a list. Their
// quotes are mostly meant for the file that Puppet writes them into.
func isQuotedTwice(n *yamledit.Node) bool {
	text := n.Text()
	return text != "" && (text[0] == '"' || text[0] == '\'') && !n.IsKey() && quotedWord().MatchString(text) &&
		(IsTopLevel(n) || quotedNumbers().MatchString(text))
}

// EndsInBareColon finds [fd00::] and {a:}, which the parser here accepts and
// Puppet's does not. In {a:: 1}, the colon is not the last.
func EndsInBareColon(n *yamledit.Node) bool {
	return n.Parent().IsFlow() && n.Target() == nil && n.IsPlain() && strings.HasSuffix(n.Text(), ":") &&
		(!n.IsKey() || n.Parent().Get(n.Text()).IsNull())
}

// IsTopLevel reports whether a key or its value is at the top of the file.
func IsTopLevel(key *yamledit.Node) bool { return key.Parent().Parent() == nil }

func collectionFault(n *yamledit.Node) Fault {
	const remedy = "remove the tag, and write a plain mapping or list"
	tag := n.Tag()
	switch ordered := tag == "!!omap" || tag == "!omap"; {
	case ordered && n.Kind() == yamledit.Sequence:
		return Fault{ErrRubyTag, safecfg.Warning, ownLookup, "Puppet turns this list into a mapping, which is not done here", remedy}
	case n.Kind() == yamledit.Mapping && (ordered || tag == "!!set" || tag == "!set" || strings.HasPrefix(tag, "!ruby/")):
		return Fault{ErrRubyTag, safecfg.Error, everything, rubyObject, remedy}
	case n.IsKey():
		return Fault{ErrBadKey, safecfg.Error, ownLookup, "the key is " + n.Describe() + ", which no lookup can return",
			"use a string; if this is a template's {{ ... }}, render it first"}
	}
	return Fault{}
}

const rubyObject = "Puppet refuses the file for a tag that asks for a Ruby object"

// undefSymbol is Puppet's own undef, which data may hold.
const undefSymbol = ":undef"

// quirkFault is for a scalar that Puppet does not take for a string.
func quirkFault(n *yamledit.Node) Fault {
	var f Fault
	switch _, quirk := psych.Scan(n.Text(), true, n.Tag()); quirk {
	case psych.None:
		return f
	case psych.Commas:
		f = retyped(Harmless, "Puppet drops the commas and reads one number, as it reads 0,20 as 16")
	case psych.Base60:
		f = retyped(Harmless, "Puppet reads digits with colons as one number in base 60")
	case psych.Symbol:
		switch text := n.Text(); {
		case n.IsKey():
		case text == undefSymbol:
			return f
		case text == ":default":
			return Fault{safecfg.ErrRetyped, safecfg.Warning, ownLookup, "Puppet reads this as its special value default, which is not done here", "put it in quotes if text is meant"}
		}
		f = retyped(ownLookup, "Puppet reads text after a colon as a Ruby symbol, and the lookup fails")
	case psych.Date:
		f = retyped(everything, "Puppet refuses the file for an unquoted date or time")
	case psych.Malformed:
		f = retyped(everything, "Puppet takes the text for a number, fails to convert it and refuses the file")
	case psych.Huge:
		return Fault{safecfg.ErrLimit, safecfg.Error, ownLookup, HugeInteger, "put it in quotes"}
	case psych.Object:
		f = Fault{Reach: everything, Severity: safecfg.Error, Cause: rubyObject}
	}
	if n.Tag() != "" {
		f.Code, f.Remedy = ErrRubyTag, "remove the tag, and put the text in quotes"
	}
	return f
}

// TopKeysAreLiteral is the cause for %{...} in a top-level key.
const TopKeysAreLiteral = "Puppet does not interpolate top-level keys"

func (s Site) topKeyFault(name string, isText bool) Fault {
	switch {
	case !isText:
		return warning(safecfg.ErrRetyped, "Puppet does not read the key as a string, so no lookup finds it", "put it in quotes")
	case strings.Contains(name, "%{"):
		return warning(ErrBadKey, TopKeysAreLiteral, "write the name out, or move it below another key")
	case hasKeySyntax(name):
		return warning(ErrBadKey, "a lookup takes dots and quotes for a path, and finds this key only if it is quoted",
			"rename it, or look it up as "+JoinKey(name))
	case HasStrayColon(name) && strings.Contains(name, "::") && (s.LooksUp == nil || !s.LooksUp(name)):
		return warning(ErrBadKey, "the key has a stray colon, so no class takes it for a parameter", "put exactly two colons between names")
	case misspelt(name, LookupOptionsKey):
		return warning(ErrLookupOptions, "the key looks like lookup_options, but Puppet takes it for data", "correct the spelling")
	}
	return Fault{}
}

// HasStrayColon reports whether name has a colon that is not one of two between names.
func HasStrayColon(name string) bool {
	return strings.Count(name, ":") != 2*strings.Count(name, "::") || strings.Contains(name, ":::") || strings.HasSuffix(name, "::")
}

// LooksLikeOptions reports whether a top-level key is lookup_options, or a slip for it.
func LooksLikeOptions(name string) bool {
	return name == LookupOptionsKey || misspelt(name, LookupOptionsKey)
}

// misspelt reports whether text is word but for its case, or for a slip or two.
func misspelt(text, word string) bool {
	return text != word && len(word)-2 <= len(text) && len(text) <= len(word)+2 && problem.Nearest(text, []string{word}) != ""
}

// IsNumberKey reports whether a key is a number that a lookup can return. Only a hash
// merge fails on one, which shows across levels.
func IsNumberKey(key scalar.Value) bool {
	return key.Type == scalar.Int || key.Type == scalar.Float && key.Text != ".nan"
}

// FaultsIn yields each node below root that has a fault, once: at its anchor, not
// at the aliases of it, unless one is a key.
func (s Site) FaultsIn(root *yamledit.Node) iter.Seq2[*yamledit.Node, Fault] {
	return func(yield func(*yamledit.Node, Fault) bool) {
		for n := range root.Walk() {
			if target := n.Target(); target != nil && !n.IsKey() && !target.IsKey() {
				continue
			}
			f := faultOf(n)
			if f.Code == "" {
				f = s.textFault(n)
			}
			if f.Code != "" && !yield(n, f) {
				return
			}
		}
	}
}

// HasFault reports whether n or a node below it has a fault.
func (s Site) HasFault(n *yamledit.Node) bool {
	for range s.FaultsIn(n) {
		return true
	}
	return false
}

// HugeInteger is the cause for an integer past [psych.MaxDigits].
const HugeInteger = "the integer has more than 4,096 digits"
