package yamledit

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
)

// guard refuses a change at n that comparing trees would not show to be wrong:
// one that other values see through an anchor, or one under a key that stands
// twice. The change discards the given nodes, and any anchors in them.
func (n *Node) guard(discarded ...*Node) error {
	for at := n; at != nil; at = at.parent {
		if at.detached {
			return n.gone()
		}
		if at.isKey {
			return n.Problem(safecfg.ErrLayout, "a key cannot be changed", "delete the entry and add another")
		}
		if err := n.guardAnchor(at, nil); err != nil {
			return err
		}
		if twins := at.twins(); twins != nil {
			return DuplicateKey(twins[len(twins)-2], twins[len(twins)-1])
		}
	}
	if len(n.doc.aliases) == 0 {
		return nil
	}
	for _, top := range discarded {
		for inner := range top.Walk() {
			if err := n.guardAnchor(inner, n); err != nil {
				return err
			}
		}
	}
	return nil
}

// guardAnchor refuses a change at n if anchored has aliases, other than those
// that go away with the node leaving.
func (n *Node) guardAnchor(anchored, leaving *Node) error {
	const shown = 5
	var lines []string
	for _, alias := range n.doc.aliases[anchored] {
		if alias.target == nil || !alias.remains(leaving) {
			continue
		}
		if len(lines) == shown {
			lines = append(lines, "more")
			break
		}
		lines = append(lines, strconv.Itoa(alias.src.Line))
	}
	if len(lines) == 0 {
		return nil
	}
	return n.Problem(safecfg.ErrSharedValue,
		fmt.Sprintf("the edit would also change what the anchor on line %d gives to its aliases (line %s)",
			anchored.src.Line, strings.Join(lines, ", ")),
		"write the value out in place of each alias")
}

// remains reports whether n is in the file, and still will be without leaving.
func (n *Node) remains(leaving *Node) bool {
	for ; n != nil; n = n.parent {
		if n.detached || n == leaving {
			return false
		}
	}
	return true
}

func (n *Node) inherits(value *Node) error {
	p := n.Problem(safecfg.ErrSharedValue,
		fmt.Sprintf("the value comes from line %d, through a merge key", value.Line()),
		"write the merged entries out in place of <<")
	p.Path = KeyPath(p.Path, value.key.name())
	return p
}

func (n *Node) gone() error {
	return n.Problem(safecfg.ErrNotFound, "the field is no longer in the file", "look it up again")
}
