package yamledit

import "iter"

// Len returns how many items or entries are written in a collection.
func (n *Node) Len() int { return int(n.resolve().orNull().count) }

// First returns a collection's first item or value, or nil.
func (n *Node) First() *Node { return n.resolve().orNull().first }

// Item returns a sequence's i'th item, or nil. That takes constant time until an
// item is inserted or removed before the end.
func (n *Node) Item(i int) *Node {
	if n = n.resolve(); n.Kind() != Sequence || i < 0 || i >= n.Len() {
		return nil
	}
	if n.index != nil && i < len(n.index.items) {
		return n.index.items[i]
	}
	item := n.first
	for range i {
		item = item.next
	}
	return item
}

// Next returns the item or value written after n, or nil.
func (n *Node) Next() *Node { return n.orNull().next }

// Prev returns the item or value written before n, or nil.
func (n *Node) Prev() *Node { return n.orNull().prev }

// Items yields a sequence's items, and nothing for any other kind. The loop may
// remove the item that it is at.
func (n *Node) Items() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n.Kind() == Sequence {
			n.children(yield)
		}
	}
}

// children yields the items or values as they are written.
func (n *Node) children(yield func(*Node) bool) {
	for child := n.First(); child != nil; {
		next := child.next
		if !yield(child) {
			return
		}
		child = next
	}
}

// Walk yields n and all that is written below it, as [Doc.Walk] does.
func (n *Node) Walk() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n != nil {
			n.walk(yield)
		}
	}
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for child := n.first; child != nil; child = child.next {
		if child.key != nil && !child.key.walk(yield) || !child.walk(yield) {
			return false
		}
	}
	return true
}

// link puts child into n before the given child, or last.
func (n *Node) link(child, before *Node) {
	if child.key != nil {
		n.indexEntry(child)
	} else {
		n.indexItem(child, before)
	}
	if before != nil {
		n.join(before.prev, child)
	} else {
		n.join(n.last, child)
	}
	n.join(child, before)
	n.count++
	child.detach(false)
}

func (n *Node) unlink(child *Node) {
	n.join(child.prev, child.next)
	n.count--
	n.unindex(child)
	child.detach(true)
}

// join makes neighbors of two children of n. Nil stands for either end.
func (n *Node) join(a, b *Node) {
	if a != nil {
		a.next = b
	} else {
		n.first = b
	}
	if b != nil {
		b.prev = a
	} else {
		n.last = a
	}
}

func (n *Node) detach(detached bool) {
	if n.detached = detached; n.key != nil {
		n.key.detached = detached
	}
}
