package yamledit

// EditedOutside reports whether an edit may have changed anything at or below n, other
// than inside the nodes that skip picks.
func (n *Node) EditedOutside(skip func(*Node) bool) bool {
	if n == nil || n.untouched() || skip(n) {
		return false
	}
	if n.fresh || n.reshaped || n.key != nil && n.key.dirty {
		return true
	}
	for child := n.first; child != nil; child = child.next {
		if child.EditedOutside(skip) {
			return true
		}
	}
	return false
}

// StillIs reports whether n and its key are untouched, and were parsed where the node
// original of [Doc.Original] was. It is false in a file with aliases, which could
// carry an edit to n from elsewhere.
func (n *Node) StillIs(original *Node) bool {
	return n.untouched() && n.src == original.orNull().src && len(n.doc.aliases) == 0
}
