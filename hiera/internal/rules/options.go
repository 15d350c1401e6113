package rules

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// LookupOptionsKey is the top-level key that says how the others are looked up.
const LookupOptionsKey = "lookup_options"

// Options are one entry of lookup_options.
type Options struct {
	Node  *yamledit.Node // nil for a key that has none
	Merge ruby.Merge
	Err   error // why a lookup with these options has no answer

	convertTo any
	pattern   *regexp.Regexp // nil for a name, and for a pattern that only Ruby can read
}

var noOptions = &Options{Merge: ruby.Merge{Strategy: "first"}}

// An OptionSet is the lookup_options of some files. Of two entries for one key, the
// higher wins whole.
type OptionSet struct {
	byName   map[string]*Options
	patterns []string // those of lower levels first
}

// Add puts the lookup_options of a file over those added before.
func (set *OptionSet) Add(all *yamledit.Node, read textReader) error {
	if f := faultOf(all); f.Reach != Harmless {
		return f.At(all)
	}
	if set.byName == nil {
		set.byName = make(map[string]*Options, all.Len())
	}
	for key, n := range all.Entries() {
		text, keyErr := Decode(key, read)
		value, err := Decode(n, read)
		if err = cmp.Or(keyErr, err); err != nil {
			return err
		}
		name, options := ruby.String(text), readOptions(n, ruby.Entries(value))
		if strings.HasPrefix(name, "^") {
			if options.pattern, _ = regexp.Compile(name); set.byName[name] == nil {
				set.patterns = append(set.patterns, name)
			}
		}
		set.byName[name] = options
	}
	return checkOptionKeys(all).Err()
}

func readOptions(n *yamledit.Node, value map[any]any) *Options {
	merge, ok := ruby.NewMerge(value["merge"])
	options := &Options{Node: n, Merge: merge, convertTo: value["convert_to"], Err: CheckOptions(n).Err()}
	if !ok && options.Err == nil {
		options.Err = n.Get("merge").Problem(ErrUnsupported, "only Puppet can make this merge, if it is possible", "ask puppet lookup")
	}
	return options
}

// Find returns the options of a top-level key.
func (set *OptionSet) Find(name string) (*Options, error) {
	if options := set.byName[name]; options != nil && !options.Node.IsNull() {
		return options, nil
	}
	for _, text := range set.patterns {
		switch options := set.byName[text]; {
		case options.Matches(name):
			return options, nil
		case options.pattern == nil && mayMatch(text, name):
			return noOptions, options.Node.Problem(ErrUnsupported, "the pattern may match this key, and has syntax that only Ruby knows", "ask puppet lookup")
		}
	}
	return noOptions, nil
}

// Convert applies o's convert_to.
func (o *Options) Convert(value any) (any, error) {
	n := o.Node.Get("convert_to")
	if err := checkConversion(n).Err(); err != nil || n.IsNull() {
		return value, err
	}
	if converted, ok := ruby.Convert(o.convertTo, value); ok {
		return converted, nil
	}
	return nil, n.Problem(ErrUnsupported, "only Puppet can make this conversion, if it is possible", "ask puppet lookup")
}

// Matches reports whether o is for a pattern that matches a top-level key.
func (o *Options) Matches(name string) bool { return o.pattern != nil && o.pattern.MatchString(name) }

// mayMatch compares only the plain start of a pattern, less its last character, which
// may be optional.
func mayMatch(pattern, name string) bool {
	end := strings.IndexAny(pattern+".", `.\[(?*+{`)
	return strings.Contains(pattern, "|") || strings.HasPrefix(name, pattern[1:max(end-1, 1)])
}
