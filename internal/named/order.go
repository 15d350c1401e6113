package named

import (
	"slices"
	"sort"
)

// An Order says where new items go in a sorted text, which a List stands for. With the
// zero Order they go last.
type Order[T comparable] struct {
	list   *List[T]
	sorted []string // may hold names that have gone
}

// OrderOf returns the Order of a list that has not been edited. It is zero unless the items
// that have a name are by and large sorted by it, as kubeadm writes them.
func OrderOf[T comparable](l *List[T], name func(T) string) Order[T] {
	names := make([]string, 0, cap(l.slots))
	for item := range l.All {
		if name(item) != "" {
			names = append(names, name(item))
		}
	}
	if sorted := longestSorted(names); 3*len(sorted) >= 2*len(names) {
		return Order[T]{l, slices.Compact(sorted)}
	}
	return Order[T]{}
}

// longestSorted returns the most names that are in order, which leaves out the ones
// that people have put in by hand.
func longestSorted(names []string) []string {
	if slices.IsSorted(names) {
		return names
	}
	ends := make([]int, 0, len(names)) // for each length, the best last name of a run that long
	before := make([]int, len(names))
	for i, name := range names {
		length := sort.Search(len(ends), func(j int) bool { return names[ends[j]] > name })
		if length < len(ends) {
			ends[length] = i
		} else {
			ends = append(ends, i)
		}
		if length > 0 {
			before[i] = ends[length-1]
		}
	}
	run := make([]string, len(ends))
	for j := len(run) - 1; j >= 0; j-- {
		if run[j] = names[ends[j]]; j > 0 {
			ends[j-1] = before[ends[j]]
		}
	}
	return run
}

// Insert notes a name that the list is about to gain. It returns the item before which
// that goes, or the zero T if it goes last.
func (o *Order[T]) Insert(name string) (successor T) {
	if o.list == nil {
		return successor
	}
	i, _ := slices.BinarySearch(o.sorted, name)
	next := i
	for next < len(o.sorted) && !o.list.Has(o.sorted[next]) {
		next++
	}
	if next < len(o.sorted) {
		successor = o.list.Named(o.sorted[next])[0]
	}
	o.sorted = slices.Replace(o.sorted, i, next, name)
	return successor
}
