package ruby

import "slices"

// MergeHash is Puppet's hash merge. It reports false if Puppet refuses a value.
func MergeHash(high, low any) (any, bool) {
	h, highIsHash := high.(*Hash)
	l, lowIsHash := low.(*Hash)
	if !highIsHash || !lowIsHash || !isData(h) || !isData(l) {
		return nil, false
	}
	return l.with(h), true
}

// MergeUnique is Puppet's unique merge. It reports false if Puppet refuses a value.
func MergeUnique(high, low any) (any, bool) {
	if _, isHash := low.(*Hash); isHash || low == nil || !isData(high) || !isData(low) {
		return nil, false
	}
	return Unique(Flatten(Flatten(nil, high), low)), true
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
