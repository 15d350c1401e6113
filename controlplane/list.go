package controlplane

import (
	"maps"
	"slices"
)

// A list holds items in order, and finds them by name. A copy of one that has not
// been edited is independent of it.
type list[T comparable] struct {
	slots  []T // one whose item was removed is zero
	byName map[string][]int
	owned  bool // no other list shares those two
}

// newList returns a list of the items, and keeps the slice.
func newList[T comparable](items []T, name func(T) string) list[T] {
	l, numbers := list[T]{slots: items, byName: make(map[string][]int, len(items))}, make([]int, len(items))
	for i, item := range items {
		numbers[i] = i
		if key := name(item); l.byName[key] != nil {
			l.byName[key] = append(l.byName[key], i)
		} else {
			l.byName[key] = numbers[i : i+1 : i+1]
		}
	}
	return l
}

func (l *list[T]) all(yield func(T) bool) {
	var removed T
	for _, item := range l.slots {
		if item != removed && !yield(item) {
			return
		}
	}
}

func (l *list[T]) has(name string) bool { return len(l.byName[name]) > 0 }

func (l *list[T]) named(name string) []T {
	return convert(l.byName[name], func(slot int) T { return l.slots[slot] })
}

// last returns the last item with a name, or the zero T.
func (l *list[T]) last(name string) (item T) {
	if slots := l.byName[name]; len(slots) > 0 {
		item = l.slots[slots[len(slots)-1]]
	}
	return item
}

// withLast returns the items with a name, with item in the place of the last.
func (l *list[T]) withLast(name string, item T) []T {
	items := l.named(name)
	return append(items[:max(0, len(items)-1)], item)
}

// set gives a name these items, in the places of its old ones and then last.
func (l *list[T]) set(t *transaction, name string, items []T) {
	if !l.owned {
		const room = 8
		l.slots, l.byName, l.owned = slices.Grow(slices.Clip(l.slots), room), maps.Clone(l.byName), true
	}
	old, oldSlots := l.named(name), l.byName[name]
	slots := slices.Clip(oldSlots[:min(len(old), len(items))])
	for len(slots) < len(items) {
		slots, l.slots = append(slots, len(l.slots)), append(l.slots, items[0])
	}
	l.put(name, slots, items)
	t.undo = append(t.undo, func() { l.put(name, oldSlots, old) })
}

func (l *list[T]) put(name string, slots []int, items []T) {
	var removed T
	for _, slot := range l.byName[name] {
		l.slots[slot] = removed
	}
	for i, slot := range slots {
		l.slots[slot] = items[i]
	}
	l.byName[name] = slots
}

// convert returns f of each value, and nil if there is none.
func convert[From, To any](values []From, f func(From) To) []To {
	converted := slices.Grow([]To(nil), len(values))
	for _, value := range values {
		converted = append(converted, f(value))
	}
	return converted
}
