package rules

import (
	"regexp"
	"strings"

	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// LookupOptionsKey is the top-level key that says how the others are looked up.
const LookupOptionsKey = "lookup_options"

// An OptionSet is the lookup_options of some files. Of two entries for one key, the
// higher wins whole.
type OptionSet struct {
	byName   map[string]*yamledit.Node
	patterns []optionPattern // those of lower levels first
}

type optionPattern struct {
	text   string
	regexp *regexp.Regexp // nil if only Ruby can read it
}

// Add puts the lookup_options of a file over those added before.
func (set *OptionSet) Add(all *yamledit.Node, read textReader) error {
	if _, err := Decode(all, read); err != nil || all.IsNull() {
		return err
	}
	if set.byName == nil {
		set.byName = make(map[string]*yamledit.Node, all.Len())
	}
	for key, options := range all.Entries() {
		value, _ := Decode(key, read)
		name := ruby.String(value)
		if set.byName[name] == nil && strings.HasPrefix(name, "^") {
			compiled, _ := regexp.Compile(name)
			set.patterns = append(set.patterns, optionPattern{name, compiled})
		}
		set.byName[name] = options
	}
	return checkOptionKeys(all).Err()
}

// Find returns the options of a top-level key, or nil.
func (set *OptionSet) Find(name string) (*yamledit.Node, error) {
	if options := set.byName[name]; !options.IsNull() {
		return options, nil
	}
	for _, p := range set.patterns {
		switch options := set.byName[p.text]; {
		case p.regexp != nil && p.regexp.MatchString(name):
			return options, nil
		case p.regexp == nil && mayMatch(p.text, name):
			return nil, options.Problem(ErrUnsupported, "the pattern may match this key, and has syntax that only Ruby knows", "ask puppet lookup")
		}
	}
	return nil, nil
}

// mayMatch compares only the plain start of a pattern, less its last character, which
// may be optional.
func mayMatch(pattern, name string) bool {
	end := strings.IndexAny(pattern+".", `.\[(?*+{`)
	return strings.Contains(pattern, "|") || strings.HasPrefix(name, pattern[1:max(end-1, 1)])
}
