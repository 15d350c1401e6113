// Package ordered indexes a list by name, and keeps a sorted one sorted as it grows.
package ordered

import (
	"slices"
	"sort"
	"strings"
)

// An Index finds the items of a list by name, and the place for a new one, so
// that an edit need not read the whole list.
type Index[T comparable] struct {
	byName map[string][]T

	// order finds the sorted items when the first edit needs them.
	order  func() []named[T]
	sorted []named[T] // of the names that stand in order, the first item of each; nil if too few do
}

type named[T any] struct {
	name string
	item T
}

// NewIndex indexes the items, and keeps the slice. If sorts is set and they are by and
// large in order of name, as kubeadm writes them, new ones keep to that order.
func NewIndex[T comparable](items []T, name func(T) string, sorts bool) *Index[T] {
	const usual = 48
	x := &Index[T]{byName: make(map[string][]T, min(len(items), usual))}
	for i, item := range items {
		if key := name(item); x.byName[key] != nil {
			x.byName[key] = append(x.byName[key], item)
		} else {
			x.byName[key] = items[i : i+1 : i+1]
		}
	}
	if sorts {
		x.order = func() []named[T] {
			all := make([]named[T], len(items), len(items)+len(items)/4)
			for i, item := range items {
				all[i] = named[T]{name(item), item}
			}
			if inOrder := longestSorted(all); 3*len(inOrder) >= 2*len(all) {
				return slices.CompactFunc(inOrder, func(a, b named[T]) bool { return a.name == b.name })
			}
			return nil
		}
	}
	return x
}

// longestSorted returns the most items that are in order of name, which leaves
// out the ones that people have put in by hand.
func longestSorted[T any](all []named[T]) []named[T] {
	if slices.IsSortedFunc(all, func(a, b named[T]) int { return strings.Compare(a.name, b.name) }) {
		return all
	}
	ends := make([]int, 0, len(all)) // for each length, the best last item of a run that long
	before := make([]int, len(all))
	for i, n := range all {
		length := sort.Search(len(ends), func(j int) bool { return all[ends[j]].name > n.name })
		if length < len(ends) {
			ends[length] = i
		} else {
			ends = append(ends, i)
		}
		if length > 0 {
			before[i] = ends[length-1]
		}
	}
	run := make([]named[T], len(ends))
	for j, i := len(run)-1, ends[len(ends)-1]; j >= 0; j, i = j-1, before[i] {
		run[j] = all[i]
	}
	return run
}

// Named returns the items with a name, in order. A loop over them may remove
// each in turn.
func (x *Index[T]) Named(name string) []T { return x.byName[name] }

// Last returns the last item with a name, or the zero T.
func (x *Index[T]) Last(name string) (item T) {
	if items := x.byName[name]; len(items) > 0 {
		item = items[len(items)-1]
	}
	return item
}

func (x *Index[T]) past(name string) int {
	if x.order != nil {
		x.sorted, x.order = x.order(), nil
	}
	return sort.Search(len(x.sorted), func(i int) bool { return x.sorted[i].name > name })
}

// Successor returns the item before which a new name goes, or the zero T if it
// goes last.
func (x *Index[T]) Successor(name string) (item T) {
	if i := x.past(name); i < len(x.sorted) {
		item = x.sorted[i].item
	}
	return item
}

// Add records an item that has been put after the last of its name, or where
// Successor said.
func (x *Index[T]) Add(name string, item T) {
	if i := x.past(name); x.sorted != nil && len(x.byName[name]) == 0 {
		x.sorted = slices.Insert(x.sorted, i, named[T]{name, item})
	}
	x.byName[name] = append(x.byName[name], item)
}

// Remove forgets an item, in time that grows only with those of its name before it.
func (x *Index[T]) Remove(name string, item T) {
	items := x.byName[name]
	copy(items[1:], items[:slices.Index(items, item)])
	x.byName[name] = items[1:]
	switch i := x.past(name) - 1; {
	case i < 0 || x.sorted[i].item != item:
	case len(items) > 1:
		x.sorted[i].item = items[1]
	default:
		x.sorted = slices.Delete(x.sorted, i, i+1)
	}
}
