package ruby

import (
	"cmp"
	"math"
	"math/big"
	"regexp"
	"slices"
)

// deep is Puppet's deep merge, which is that of the gem deep_merge.
type deep struct {
	prefix     string         // of knockouts
	knockout   *regexp.Regexp // the prefix as the gem reads it; nil for none
	sort       bool
	hashArrays bool

	unsortable bool // a list could not be sorted
}

// An identity says whether two values are one object in Ruby. Where the lower level
// lacks a key, the gem merges the value with a shallow copy of itself.
type identity uint8

const (
	distinct identity = iota
	copied            // their parts are the same
	same
)

func (i identity) ofParts() identity { return min(2*i, same) }

func (d *deep) merge(high, low any, id identity) any {
	if high == nil {
		return low
	}
	if low == nil || low == false {
		return high
	}
	switch high := high.(type) {
	case *Hash:
		if low, ok := low.(*Hash); ok {
			return d.mergeHashes(high, low, id)
		}
		if len(high.Keys) == 0 {
			return low
		}
		// Its first entry puts the hash in low's place, so the rest meet themselves.
		return d.mergeHashes(&Hash{high.Keys[1:], high.Values}, high, same)
	case []any:
		return d.mergeLists(slices.Clone(high), low, id)
	}
	if _, ok := d.knocksOut(high); ok {
		return ""
	}
	return high
}

func (d *deep) mergeHashes(high, low *Hash, id identity) *Hash {
	merged := low.with()
	for _, key := range high.Keys {
		if value, below := high.Values[key], low.Values[key]; below == nil || below == false {
			merged.Put(key, d.merge(value, value, copied))
		} else {
			merged.Put(key, d.merge(value, below, id.ofParts()))
		}
	}
	return merged
}

func (d *deep) mergeLists(high []any, lower any, id identity) []any {
	low, isList := lower.([]any)
	if low = slices.Clone(low); d.knockout != nil {
		high, low = d.knockOut(high, low, id)
	}
	if !isList {
		return high
	}
	merged := slices.Concat(low, high)
	if d.hashArrays && !slices.ContainsFunc(merged, func(item any) bool { _, ok := item.(*Hash); return !ok }) {
		merged = slices.Concat(low, high[min(len(low), len(high)):])
		for i := range min(len(low), len(high)) {
			merged[i] = d.merge(high[i], low[i], id.ofParts())
		}
	} else {
		merged = Unique(merged)
	}
	if d.sort {
		slices.SortStableFunc(merged, d.compare)
	}
	return merged
}

// knocksOut returns the text that an item removes, if it does.
func (d *deep) knocksOut(item any) (string, bool) {
	text, isText := item.(string)
	if !isText || d.knockout == nil {
		return "", false
	}
	target := d.knockout.ReplaceAllString(text, "")
	return target, target != text
}

// knockOut removes the knockouts from high, and what they name from low. The prefix
// alone names everything.
func (d *deep) knockOut(high, low []any, id identity) (restHigh, restLow []any) {
	if slices.Contains(high, any(d.prefix)) {
		if id == same {
			return nil, nil
		}
		low = nil
	}
	gone := map[string]bool{}
	isGone := func(item any) bool { text, ok := item.(string); return ok && gone[text] }
	kept := 0
	for i := 0; i < len(high); i++ {
		target, ok := d.knocksOut(high[i])
		if !ok {
			high[kept] = high[i]
			kept++
			continue
		}
		gone[target], gone[high[i].(string)] = true, true
		if id == same { // the gem shortens the list that it is walking, and so skips items
			high = slices.DeleteFunc(high, isGone)
			clear(gone)
		}
	}
	if high = high[:min(kept, len(high))]; id == same {
		return high, high
	}
	return high, slices.DeleteFunc(low, isGone)
}

// compare is Ruby's <=>.
func (d *deep) compare(a, b any) int {
	switch a := a.(type) {
	case string:
		if b, ok := b.(string); ok {
			return cmp.Compare(a, b)
		}
	case []any:
		if b, ok := b.([]any); ok {
			return slices.CompareFunc(a, b, d.compare)
		}
	}
	x, y := number(a), number(b)
	if x != nil && y != nil {
		return x.Cmp(y)
	}
	d.unsortable = d.unsortable || !Equal(a, b)
	return 0
}

// number returns v if it is a number that has an order, and else nil.
func number(v any) *big.Float {
	switch v := v.(type) {
	case int:
		return new(big.Float).SetInt64(int64(v))
	case *big.Int:
		return new(big.Float).SetInt(v)
	case float64:
		if !math.IsNaN(v) {
			return big.NewFloat(v)
		}
	}
	return nil
}
