package rules

import (
	"errors"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// CheckLookupOptions finds the faults of a file's whole lookup_options.
func CheckLookupOptions(all *yamledit.Node) problem.List {
	problems := checkOptionKeys(all)
	for _, options := range all.Entries() {
		problems.Add(CheckOptions(options)...)
	}
	return problems
}

// checkOptionKeys finds the faults that fail every lookup.
func checkOptionKeys(all *yamledit.Node) (problems problem.List) {
	if !all.IsNull() && all.Kind() != yamledit.Mapping {
		return badOption(all, "the value is "+all.Describe()+", which fails every lookup", "make it a mapping from keys to their options")
	}
	for key := range all.Entries() {
		if name, ok := textOf(key); !ok {
			problems.Add(badOption(key, "the key is not a string, which fails every lookup", "put it in quotes")...)
		} else if strings.HasPrefix(name, "^") && isUnbalanced(name) {
			problems.Add(badOption(key, "the pattern has an unmatched bracket, which fails every lookup", "correct it")...)
		}
	}
	return problems
}

// CheckModuleOptions finds the entry of a module's lookup_options that is not for its own keys.
func CheckModuleOptions(all *yamledit.Node, module string) error {
	for key := range all.Entries() {
		if name, _ := key.Name(); !strings.HasPrefix(strings.TrimPrefix(name, "^"), module+"::") {
			return key.Problem(ErrLookupOptions, "a module may set options only for its own keys", "begin the key with "+module+"::")
		}
	}
	return nil
}

// isUnbalanced reports the faults of a pattern on which Go and Ruby agree.
func isUnbalanced(pattern string) bool {
	_, err := syntax.Parse(pattern, syntax.Perl)
	var e *syntax.Error
	return errors.As(err, &e) && (e.Code == syntax.ErrMissingParen || e.Code == syntax.ErrUnexpectedParen || e.Code == syntax.ErrMissingBracket)
}

// CheckOptions finds the faults in the options of one key.
func CheckOptions(options *yamledit.Node) (problems problem.List) {
	const remedy = "give merge or convert_to, as in {merge: deep}"
	switch {
	case options.IsString():
		return problem.List{options.Warning(ErrLookupOptions, "Puppet ignores options that are a string", remedy)}
	case !options.IsNull() && options.Kind() != yamledit.Mapping:
		return badOption(options, "the options are "+options.Describe()+", and the lookup fails", remedy)
	}
	for key, value := range options.Entries() {
		switch name, _ := textOf(key); name {
		case "merge":
			problems.Add(checkMerge(value)...)
		case "convert_to":
			problems.Add(checkConversion(value)...)
		default:
			problems.Add(key.Warning(ErrLookupOptions, "Puppet ignores this option",
				"use merge or convert_to; a deep merge's options go under merge, beside strategy"))
		}
	}
	return problems
}

func checkMerge(merge *yamledit.Node) (problems problem.List) {
	strategy := merge
	if merge.Kind() == yamledit.Mapping {
		if strategy = merge.Get("strategy"); strategy.IsNull() {
			return badOption(merge, "the merge has no strategy, and the lookup fails", "add one, as in strategy: deep")
		}
	}
	switch name := strategy.Text(); {
	case strategy.IsNull(), strategy.Scalar() == scalar.Value{Type: scalar.Bool, Text: "false"}, strings.Contains(name, "%{"),
		name == "unconstrained_deep", name == "reverse_deep": // undocumented, and take any option
		return nil
	case !slices.Contains([]string{"first", "unique", "hash", "deep", "default"}, name):
		return badOption(strategy, "Puppet has no such merge strategy, and the lookup fails", "use first, unique, hash or deep")
	}
	for key, value := range merge.Entries() {
		name, _ := textOf(key)
		want, known := deepOptionTypes[name]
		switch {
		case name == "strategy":
		case !known || strategy.Text() != "deep":
			problems.Add(badOption(key, "the strategy has no such option, and the lookup fails",
				"use knockout_prefix, sort_merged_arrays or merge_hash_arrays, with strategy deep")...)
		case name == "knockout_prefix" && value.IsString() && value.Text() == "":
			problems.Add(badOption(value, "the prefix is empty, and the merge fails", "remove it, or give one such as --")...)
		case !value.IsNull() && value.Scalar().Type != want && !strings.HasPrefix(value.Text(), "%{alias("):
			problems.Add(badOption(value, "the option is "+value.Describe()+", and the lookup fails", "make it "+want.String())...)
		}
	}
	return problems
}

var deepOptionTypes = map[string]scalar.Type{
	"knockout_prefix": scalar.String, "sort_merged_arrays": scalar.Bool, "merge_hash_arrays": scalar.Bool, "merge_debug": scalar.Bool,
}

// checkConversion cannot know a site's own types, so it looks only for what is no
// type's name at all, and for a misspelt Sensitive, the one in common use.
func checkConversion(conversion *yamledit.Node) problem.List {
	if conversion.IsNull() {
		return nil
	}
	if conversion.Kind() == yamledit.Sequence { // the type, and then its arguments
		conversion = conversion.First()
	}
	name := strings.TrimLeft(conversion.Text(), ": ")
	if !strings.HasPrefix(name, "%{") && (name == "" || name[0] < 'A' || name[0] > 'Z' || misspelt(name, "Sensitive") && !strings.EqualFold(name, "Sensitive")) {
		return badOption(conversion, "convert_to names no Puppet type, and the lookup fails", "give one, such as Sensitive")
	}
	return nil
}

func badOption(n *yamledit.Node, cause, remedy string) problem.List {
	return problem.List{n.Problem(ErrLookupOptions, cause, remedy)}
}
