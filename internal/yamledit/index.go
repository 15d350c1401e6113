package yamledit

import (
	"slices"

	"github.com/safecfg/safecfg/internal/scalar"
)

// smallCollection is the most entries that are searched one by one.
const smallCollection = 24

// An index is what a large collection, or a mapping with merge keys, needs for
// lookups. It is kept up as children come and go, so that reading changes nothing.
type index struct {
	byText map[string]*Node // to one entry with that key text; twin leads to the rest
	merges []*Node          // the values of merge keys, in order
	items  []*Node          // nil once one has come or gone before the end

	repeats    bool // two keys have had one text
	oddNumbers bool // an integer key is not spelled in plain decimal
}

func (n *Node) indexEntry(entry *Node) {
	merge := entry.key.IsMerge()
	if n.index == nil {
		if !merge && n.count <= smallCollection {
			return
		}
		size := int(n.count)
		if y := n.parsed(); y != nil {
			size = entryCount(y)
		}
		n.index = &index{byText: make(map[string]*Node, size)}
		for other := range n.children {
			if other != entry {
				n.indexEntry(other)
			}
		}
	}
	if merge {
		at, _ := slices.BinarySearchFunc(n.index.merges, entry.slot, func(m *Node, slot int32) int { return int(m.slot - slot) })
		n.index.merges = slices.Insert(n.index.merges, at, entry)
		return
	}
	text := entry.key.keyText()
	if text != "" && text[0] <= '9' && !n.index.oddNumbers {
		v := entry.key.Scalar()
		n.index.oddNumbers = v.Type == scalar.Int && v.Text != text
	}
	entry.twin, n.index.byText[text] = n.index.byText[text], entry
	n.index.repeats = n.index.repeats || entry.twin != nil
}

// mayRepeat reports whether the mapping n may have a key twice.
func (n *Node) mayRepeat() bool { return n.index == nil || n.index.repeats }

func (n *Node) unindexEntry(entry *Node) {
	if n.index == nil {
		return
	}
	if i := slices.Index(n.index.merges, entry); i >= 0 {
		n.index.merges = slices.Delete(n.index.merges, i, i+1)
		return
	}
	text := entry.key.keyText()
	at := n.index.byText[text]
	if at == entry {
		n.index.byText[text] = entry.twin
		return
	}
	for at.twin != entry {
		at = at.twin
	}
	at.twin = entry.twin
}

func (n *Node) indexItem(item *Node) {
	switch {
	case n.index == nil && n.count > smallCollection:
		n.index = &index{items: slices.Collect(n.children)}
	case n.index == nil:
	case n.index.items != nil && item.next == nil:
		n.index.items = append(n.index.items, item)
	default:
		n.index.items = nil
	}
}

func (n *Node) unindexItem(item *Node) {
	switch {
	case n.index == nil:
	case n.index.items != nil && item.next == nil:
		n.index.items = n.index.items[:n.count]
	default:
		n.index.items = nil
	}
}
