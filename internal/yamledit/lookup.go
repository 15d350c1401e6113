package yamledit

import (
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/scalar"
)

// mergedFrom yields the mappings that a merge key's value brings in, the one
// that wins first.
func (n *Node) mergedFrom(yield func(*Node) bool) {
	if n.Kind() == Mapping {
		yield(n.resolve())
		return
	}
	for item := range n.Items() {
		if item.Kind() == Mapping && !yield(item.resolve()) {
			return
		}
	}
}

// merged returns the entries that a merge key's value brings in, those that win last.
func (n *Node) merged() (entries []*Node) {
	for _, source := range slices.Backward(slices.Collect(n.mergedFrom)) {
		entries = slices.AppendSeq(entries, source.effective)
	}
	return entries
}

// lookup finds the key id as Psych and the Kubernetes reader do: they apply entries in
// order, so a merge key overrides the keys written before it.
func (n *Node) lookup(id string) *Node {
	if n.Kind() != Mapping {
		return nil
	}
	n = n.resolve()
	entry := n.own(id)
	for _, merge := range slices.Backward(n.written(mergeID)) {
		if entry != nil && entry.slot > merge.slot {
			break
		}
		for source := range merge.mergedFrom {
			if inherited := source.lookup(id); inherited != nil {
				return inherited
			}
		}
	}
	return entry
}

// Get follows keys down through mappings, and returns nil if one is missing.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		n = n.lookup(key)
	}
	return n
}

// GetLike returns what a mapping has under a key of any other mapping, or nil.
func (n *Node) GetLike(key *Node) *Node { return n.lookup(key.id) }

// GetInt returns the value of a mapping's integer key i, or nil. Under
// [Dialect.StringKeys], use Get.
func (n *Node) GetInt(i int) *Node {
	return n.lookup(unnamedID(scalar.Value{Type: scalar.Int, Text: strconv.Itoa(i)}))
}

// Entries yields the key and value of each entry that a reader sees in a
// mapping: merged ones too, and of duplicates only the last. For any other kind
// it yields nothing. The loop may remove the entry that it is at.
func (n *Node) Entries() iter.Seq2[*Node, *Node] {
	return func(yield func(key, value *Node) bool) {
		n.resolve().effective(func(entry *Node) bool { return yield(entry.key, entry) })
	}
}

// effective yields the winning entry for each key of the mapping n.
func (n *Node) effective(yield func(*Node) bool) {
	if n.Kind() != Mapping {
		return
	}
	if !n.irregular() {
		n.children(yield)
		return
	}
	var entries []*Node
	at := map[string]int{}
	apply := func(entry *Node) {
		if i, seen := at[entry.key.id]; seen {
			entries[i] = entry
		} else {
			at[entry.key.id], entries = len(entries), append(entries, entry)
		}
	}
	for entry := range n.children {
		if !entry.key.IsMerge() {
			apply(entry)
			continue
		}
		for _, inherited := range entry.merged() {
			apply(inherited)
		}
	}
	slices.Values(entries)(yield)
}

// twins returns the entries of n's mapping that have n's key, if there are several.
func (n *Node) twins() []*Node {
	if n.key == nil || n.key.IsMerge() || len(n.parent.written(n.key.id)) < 2 {
		return nil
	}
	return n.parent.written(n.key.id)
}

// OverriddenBy returns the last value that is written under the same key as n in its
// mapping, or nil if that is n.
func (n *Node) OverriddenBy() *Node {
	if twins := n.twins(); twins != nil && twins[len(twins)-1] != n {
		return twins[len(twins)-1]
	}
	return nil
}

// Duplicates returns a [DuplicateKey] for each value that a later one overrides.
func (d *Doc) Duplicates(severity safecfg.Severity) []safecfg.Problem {
	var problems []safecfg.Problem
	for n := range d.Walk() {
		if last := n.OverriddenBy(); last != nil {
			p := DuplicateKey(n, last)
			p.Severity = severity
			problems = append(problems, p)
		}
	}
	return problems
}

// DuplicateKey returns the error for two values under one key, placed at the last.
func DuplicateKey(earlier, last *Node) safecfg.Problem {
	return last.key.Problem(safecfg.ErrDuplicateKey,
		fmt.Sprintf("the key stands on line %d and again on line %d, which wins", earlier.key.Line(), last.key.Line()),
		"remove one of them")
}
