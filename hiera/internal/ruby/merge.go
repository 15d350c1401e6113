package ruby

import (
	"regexp"
	"slices"
)

// A Merge is one of Puppet's merge strategies.
type Merge struct {
	Strategy string // first, unique, hash or deep
	deep
}

// NewMerge reads the merge of some lookup_options. It reports false for one that only
// Puppet can make.
func NewMerge(option any) (m Merge, ok bool) {
	var err error
	if hash, ok := option.(*Hash); ok {
		option = hash.Values["strategy"]
		m.sort, m.hashArrays = hash.Values["sort_merged_arrays"] == true, hash.Values["merge_hash_arrays"] == true
		if m.prefix, ok = hash.Values["knockout_prefix"].(string); ok {
			m.knockout, err = regexp.Compile("(?m)^" + m.prefix)
		}
	}
	if m.Strategy = String(option); option == nil || option == false || option == "default" {
		m.Strategy = "first"
	}
	return m, err == nil && slices.Contains([]string{"first", "unique", "hash", "deep"}, m.Strategy)
}

// Apply merges a higher value with a lower one. It reports false if Puppet refuses them.
func (m Merge) Apply(high, low any) (any, bool) {
	highHash, _ := high.(*Hash)
	lowHash, _ := low.(*Hash)
	switch m.Strategy {
	case "unique":
		return Unique(Flatten(Flatten(nil, high), low)), lowHash == nil && low != nil && isData(high) && isData(low)
	case "hash":
		if highHash == nil || lowHash == nil {
			return nil, false
		}
		return lowHash.with(highHash), isData(high) && isData(low)
	case "deep":
		merged := m.merge(high, low, distinct)
		return merged, !m.unsortable
	}
	return high, true
}

// isData is Puppet's type Data.
func isData(v any) bool {
	return Every(v, func(v any, isKey bool) bool {
		_, isString := v.(string)
		_, isSensitive := v.(Sensitive)
		return isString || !isKey && !isSensitive
	})
}

// Flatten appends v to flat or, if it is a list, its items at any depth.
func Flatten(flat []any, v any) []any {
	items, isList := v.([]any)
	if !isList {
		return append(flat, v)
	}
	for _, item := range items {
		flat = Flatten(flat, item)
	}
	return flat
}

// Unique returns the first of each group of equal items.
func Unique(items []any) []any {
	seen := make(map[string]bool, len(items))
	return slices.DeleteFunc(slices.Clone(items), func(item any) bool {
		id := inspect(item, true)
		defer func() { seen[id] = true }()
		return seen[id]
	})
}
