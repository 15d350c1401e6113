package hiera

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// combine merges the values that get finds in some places: layers, levels or files.
// Puppet treats a value differently if there was only one place to look in.
func combine[T any](s *search, r *result, total int, places []T, get func(T) (any, error)) (merged any, err error) {
	err = rules.ErrAbsent
	for _, place := range places {
		next := len(r.nodes)
		value, getErr := get(place)
		list, isList := value.([]any)
		switch {
		case errors.Is(getErr, rules.ErrAbsent):
		case getErr != nil, r.merge() == MergeFirst:
			return value, getErr
		case err == nil:
			if err := s.spend(r.nodes[next], []any{merged, value}); err != nil {
				return nil, err
			}
			var ok bool
			if merged, ok = r.strategy.Apply(merged, value); !ok {
				return nil, r.nodes[0].Problem(ErrMerge, fmt.Sprintf("a %s merge with the value at %s fails", r.merge(), positionOf(r.nodes[next])),
					"a hash merge takes hashes with strings for keys, a unique merge no hash and no null, and a sorted list items of one type")
			}
		case r.merge() == MergeUnique && total > 1:
			merged, err = ruby.Flatten([]any{}, value), nil
		case r.merge() == MergeUnique && isList:
			merged, err = ruby.Unique(list), nil
		default:
			merged, err = value, nil
		}
	}
	return merged, err
}

func (h *Hierarchy) optionsOf(id layersID, layers [][]*level) (*rules.OptionSet, error) {
	if len(layers[len(layers)-1]) == 0 { // all keys without a module of their own share one set
		id.module = ""
	}
	return h.sets.get(id, func() (*rules.OptionSet, error) {
		set, s := new(rules.OptionSet), h.newSearch(withoutLookups)
		for i, levels := range slices.Backward(layers) {
			var found []*yamledit.Node
			for _, l := range levels {
				found = append(found, l.byKey[rules.LookupOptionsKey]...)
			}
			for _, all := range slices.Backward(found) {
				if all.IsNull() && len(found) > 1 {
					return nil, all.Problem(ErrMerge, "lookup_options is empty here and set in another file, which fails every lookup", "remove it here")
				} else if all.IsNull() && i == len(layers)-1 { // in a module, it cancels the environment's
					return new(rules.OptionSet), nil
				}
				if err := set.Add(all, s.interpolate); err != nil {
					return nil, err
				}
				for key := range all.Entries() {
					if name, _ := key.Name(); i == len(layers)-1 && !strings.HasPrefix(strings.TrimPrefix(name, "^"), id.module+"::") {
						return nil, key.Problem(ErrLookupOptions, "a module may set options only for its own keys", "begin the key with "+id.module+"::")
					}
				}
			}
		}
		return set, nil
	})
}
