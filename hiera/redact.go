package hiera

import (
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamledit"
)

var (
	cpuKey = lazy.Regexp(`(?i)cpu|(\b|_)cores?(\b|_)`)

	// optionWord matches the words that Puppet gives a meaning in lookup_options.
	optionWord = lazy.Regexp(`^(merge|strategy|first|unique|hash|deep|knockout_prefix|sort_merged_arrays|merge_hash_arrays|convert_to|Sensitive)$`)
)

// hide shows only values that are known to be harmless.
func hide(n *yamledit.Node) (shown string, hidden bool) {
	switch n.Scalar().Type {
	case scalar.Null: // an unquoted password that begins with ! or & is one
		return safecfg.Redacted, n.Tag() != "" || n.HasAnchor()
	case scalar.Bool:
		return "", false
	}
	return safecfg.Redacted, !isOptionWord(n) && (!cpuKey().MatchString(n.Key().Text()) || !isCPUList(n.Text()))
}

// hideKey shows the keys that the caller has named, and top-level ones unless a slip
// has joined one to its value, as in {token:abc}.
func (f *File) hideKey(key *yamledit.Node) bool {
	name, _ := key.Name()
	switch {
	case f.revealed, f.named[name] && key.Tag() == "", key.IsMerge():
		return false
	case rules.IsTopLevel(key):
		return key.Parent().IsFlow() && rules.HasStrayColon(name)
	}
	// The keys of lookup_options are names of top-level keys.
	return !isOptionWord(key) && (key.Parent().Key().Text() != rules.LookupOptionsKey || !rules.IsTopLevel(key.Parent()))
}

func hideComment(string) bool { return true } // it may be the old password

func isOptionWord(n *yamledit.Node) bool {
	top := n
	for top.Parent().Parent() != nil {
		top = top.Parent()
	}
	return top.Key().Text() == rules.LookupOptionsKey && optionWord().MatchString(n.Text())
}

// isCPUList reports whether text is a CPU list and unlikely to be anything else.
// 1234 and 1234-5678 are lists too, but are more often a PIN and a recovery code.
func isCPUList(text string) bool {
	const likelyCPUs = 1024
	if strings.Trim(text, "0123456789,-") != "" || !strings.ContainsAny(text, ",-") && len(text) > len("99") {
		return false
	}
	cpus, err := cpuset.Parse(text)
	return err == nil && (cpus.IsEmpty() || cpus.Contains(0) || slices.Max(cpus.List()) < likelyCPUs)
}
