package podyaml

import (
	"slices"
	"sort"
)

// An Order keeps a list that is sorted by name so as it grows. With the zero Order,
// new items go last.
type Order struct {
	sorted []string // may hold names that have gone
	holds  bool
}

// OrderOf returns the Order of a list with these names. It is zero unless they are by
// and large sorted, as kubeadm writes them.
func OrderOf(names []string) Order {
	sorted := longestSorted(names)
	return Order{slices.Compact(sorted), 3*len(sorted) >= 2*len(names)}
}

// longestSorted returns the most names that are in order, which leaves out the ones
// that people have put in by hand.
func longestSorted(names []string) []string {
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

// Insert notes a name that the list gains. It returns the one before which that goes,
// of those that the list still has, or false if it goes last.
func (o *Order) Insert(name string, has func(name string) bool) (successor string, ok bool) {
	if !o.holds {
		return "", false
	}
	i, _ := slices.BinarySearch(o.sorted, name)
	next := i
	for next < len(o.sorted) && !has(o.sorted[next]) {
		next++
	}
	if o.sorted = slices.Replace(o.sorted, i, next, name); i+1 == len(o.sorted) {
		return "", false
	}
	return o.sorted[i+1], true
}
