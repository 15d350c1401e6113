package rules

import (
	"cmp"
	"regexp"
	"slices"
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
	Err error // why they fail every lookup

	byName   map[string]*Options
	patterns []string // those of lower files first
}

// ReadOptions reads the lookup_options of some files, given highest first.
func ReadOptions(read textReader, files ...*yamledit.Node) *OptionSet {
	set := &OptionSet{byName: map[string]*Options{}}
	for _, all := range slices.Backward(files) {
		if f := faultOf(all); f.Reach != Harmless {
			set.Err = f.At(all)
		}
		for _, n := range all.Entries() {
			set.Put(n, read)
		}
		set.Err = cmp.Or(set.Err, checkOptionKeys(all).Err())
	}
	return set
}

// Put puts an entry of lookup_options over those that the set has.
func (set *OptionSet) Put(n *yamledit.Node, read textReader) {
	key, keyErr := Decode(n.Key(), read)
	value, err := Decode(n, read)
	name, options := ruby.String(key), readEntry(n, ruby.Entries(value))
	if strings.HasPrefix(name, "^") {
		if options.pattern, _ = regexp.Compile(name); set.byName[name] == nil {
			set.patterns = append(set.patterns, name)
		}
	}
	set.byName[name], set.Err = options, cmp.Or(set.Err, keyErr, err)
}

func readEntry(n *yamledit.Node, value map[any]any) *Options {
	merge, ok := ruby.NewMerge(value["merge"])
	options := &Options{Node: n, Merge: merge, convertTo: value["convert_to"], Err: CheckOptions(n).Err()}
	if !ok && options.Err == nil {
		options.Err = n.Get("merge").Problem(ErrUnsupported, "only Puppet can make this merge, if it is possible", "ask puppet lookup")
	}
	return options
}

// FindOptions returns the options of a top-level key in some sets, given highest first.
func FindOptions(name string, sets ...*OptionSet) (*Options, error) {
	highest := func(key string) *Options {
		for _, set := range sets {
			if options := set.byName[key]; options != nil {
				return options
			}
		}
		return noOptions
	}
	if options := highest(name); !options.Node.IsNull() {
		return options, nil
	}
	for _, set := range slices.Backward(sets) {
		for _, text := range set.patterns {
			switch options := highest(text); {
			case options.Matches(name):
				return options, nil
			case options.pattern == nil && mayMatch(text, name):
				return noOptions, options.Node.Problem(ErrUnsupported, "the pattern may match this key, and has syntax that only Ruby knows", "ask puppet lookup")
			}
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
