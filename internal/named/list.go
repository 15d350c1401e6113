// Package named holds lists whose items go by a name, as flags, mounts and variables
// do, so that an edit need not read the whole list.
package named

import (
	"iter"
	"slices"
)

// A List holds items in order, and finds them by name. No item may be the zero T.
type List[T comparable] struct {
	slots  []T              // one whose item was removed is zero
	given  map[string][]int // the slots of each name, before any edit
	edited map[string][]int // and now, for the names that Set was given
	shared bool             // another List has these slots
}

// NewList returns a list of the items, and keeps the slice.
func NewList[T comparable](items []T, name func(T) string) List[T] {
	l, numbers := List[T]{slots: items, given: make(map[string][]int, len(items))}, make([]int, len(items))
	for i, item := range items {
		numbers[i] = i
		if key := name(item); l.given[key] != nil {
			l.given[key] = append(l.given[key], i)
		} else {
			l.given[key] = numbers[i : i+1 : i+1]
		}
	}
	return l
}

// Shared returns l, which must not have been edited, as a value that can be copied.
// The edits of one copy do not reach another.
func (l List[T]) Shared() List[T] {
	l.shared = true
	return l
}

func (l *List[T]) slotsOf(name string) []int {
	if slots, ok := l.edited[name]; ok {
		return slots
	}
	return l.given[name]
}

// All yields the items in order.
func (l *List[T]) All(yield func(T) bool) {
	var removed T
	for _, item := range l.slots {
		if item != removed && !yield(item) {
			return
		}
	}
}

// Count returns how many items have a name.
func (l *List[T]) Count(name string) int { return len(l.slotsOf(name)) }

// Has reports whether any does.
func (l *List[T]) Has(name string) bool { return l.Count(name) > 0 }

// Each yields the items with a name, in order.
func (l *List[T]) Each(name string) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, slot := range l.slotsOf(name) {
			if !yield(l.slots[slot]) {
				return
			}
		}
	}
}

// Named returns them in a new slice, or nil.
func (l *List[T]) Named(name string) []T {
	return slices.AppendSeq(slices.Grow([]T(nil), l.Count(name)), l.Each(name))
}

// Last returns the last item with a name, or the zero T.
func (l *List[T]) Last(name string) (item T) {
	if slots := l.slotsOf(name); len(slots) > 0 {
		item = l.slots[slots[len(slots)-1]]
	}
	return item
}

// Set gives a name these items, in the places of its old ones and then last. Calls can
// be taken back, the latest first.
func (l *List[T]) Set(name string, items ...T) (undo func()) {
	if l.shared {
		l.slots, l.shared = append(make([]T, 0, cap(l.slots)), l.slots...), false
	}
	if l.edited == nil {
		l.edited = map[string][]int{}
	}
	old, oldSlots := l.Named(name), l.slotsOf(name)
	slots := slices.Clip(oldSlots[:min(len(old), len(items))])
	for len(slots) < len(items) {
		slots, l.slots = append(slots, len(l.slots)), append(l.slots, items[0])
	}
	l.put(name, slots, items)
	return func() { l.put(name, oldSlots, old) }
}

func (l *List[T]) put(name string, slots []int, items []T) {
	var removed T
	for _, slot := range l.slotsOf(name) {
		l.slots[slot] = removed
	}
	for i, slot := range slots {
		l.slots[slot] = items[i]
	}
	l.edited[name] = slots
}
