package yamledit

import (
	"slices"

	"github.com/safecfg/safecfg/internal/yamltext"
)

// smallCollection is the most entries that are searched one by one.
const smallCollection = 24

// An index is what lookups need in a large collection, or in a mapping with merge keys
// or duplicates. It is kept up as children come and go, so that reading changes nothing.
type index struct {
	entries   map[string][]*Node // by the id of their key, in order
	irregular bool               // it has had a merge key, or a key twice
	items     []*Node            // all items, until one comes or goes before the end
}

// irregular reports whether a reader may see other entries in n than are written there.
func (n *Node) irregular() bool { return n.index != nil && n.index.irregular }

// written returns the entries that have the key id in an irregular mapping.
func (n *Node) written(id string) []*Node {
	if !n.irregular() {
		return nil
	}
	return n.index.entries[id]
}

// own returns the last entry that is written in the mapping n under the key id, or nil.
func (n *Node) own(id string) *Node {
	if n.index != nil {
		if entries := n.index.entries[id]; len(entries) > 0 {
			return entries[len(entries)-1]
		}
		return nil
	}
	entry := n.last
	for entry != nil && entry.key.id != id {
		entry = entry.prev
	}
	return entry
}

// expectedCount returns how many children n has, or will have once it is built.
func (n *Node) expectedCount() int {
	if y := n.parsed(); y != nil {
		return yamltext.EntryCount(y)
	}
	return int(n.count)
}

// indexEntry takes note of an entry that is about to join the mapping n.
func (n *Node) indexEntry(entry *Node) {
	id := entry.key.id
	if n.index == nil {
		if n.count < smallCollection && id != mergeID && n.own(id) == nil {
			return
		}
		n.index = &index{entries: make(map[string][]*Node, n.expectedCount())}
		for other := range n.children {
			n.indexEntry(other)
		}
	}
	others := n.index.entries[id]
	at, _ := slices.BinarySearchFunc(others, entry, func(a, b *Node) int { return int(a.slot - b.slot) })
	n.index.entries[id] = slices.Insert(others, at, entry)
	n.index.irregular = n.index.irregular || id == mergeID || len(others) > 0
}

// indexItem takes note of an item that is about to join the sequence n.
func (n *Node) indexItem(item, before *Node) {
	if n.index == nil && n.count >= smallCollection {
		n.index = &index{items: slices.AppendSeq(make([]*Node, 0, n.expectedCount()), n.children)}
	}
	switch {
	case n.index == nil:
	case before != nil:
		n.index.items = nil
	case len(n.index.items) == int(n.count):
		n.index.items = append(n.index.items, item)
	}
}

// unindex forgets a child that has left n.
func (n *Node) unindex(child *Node) {
	switch x := n.index; {
	case x == nil:
	case child.key != nil:
		x.entries[child.key.id] = slices.DeleteFunc(x.entries[child.key.id], func(entry *Node) bool { return entry == child })
	case child.next == nil:
		x.items = x.items[:min(len(x.items), int(n.count))]
	default:
		x.items = nil
	}
}
