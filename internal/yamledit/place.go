package yamledit

import (
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamltext"
)

// File returns the name of the file that n is in.
func (n *Node) File() string { return n.doc.name }

// Line returns the line of the parsed text on which n begins, or for an added
// node that of the nearest parsed one above it.
func (n *Node) Line() int {
	line, _ := n.position()
	return line
}

func (n *Node) position() (line, column int) {
	for ; n != nil; n = n.parent {
		if n.src == nil {
			continue
		}
		if n.key != nil && (yamltext.IsEmpty(n.src) || yamltext.IsBlockCollection(n.src)) {
			n = n.key // people know a block by the line of its key
		}
		return n.src.Line, n.src.Column
	}
	return 0, 0
}

// Problem returns a problem of severity Error, placed at n.
func (n *Node) Problem(code safecfg.Code, message, remedy string) safecfg.Problem {
	p := safecfg.Problem{Code: code, Severity: safecfg.Error, Message: message, Remedy: remedy}
	if n != nil {
		p.File, p.Path = n.doc.name, n.Path()
		p.Line, p.Column = n.position()
	}
	return p
}

// Warning is like Problem, with severity Warning.
func (n *Node) Warning(code safecfg.Code, message, remedy string) safecfg.Problem {
	p := n.Problem(code, message, remedy)
	p.Severity = safecfg.Warning
	return p
}

// Path returns the way to n from the top of its document, such as
// contexts[prod].context.user. A key has the path of its value. Like a line, an
// index says where the item was parsed or added, whatever has moved it since.
func (n *Node) Path() string {
	switch {
	case n == nil || n.parent == nil:
		return ""
	case n.isKey && n.doc.dialect.HideKey != nil && n.doc.dialect.HideKey(n):
		return KeyPath(n.parent.Path(), safecfg.Redacted)
	case n.isKey:
		return KeyPath(n.parent.Path(), n.name())
	case n.key != nil:
		return n.key.Path()
	}
	label := n.Label()
	if label == "" {
		label = strconv.Itoa(int(n.slot))
	}
	return ItemPath(n.parent.Path(), label)
}

// Label returns the dialect's name for the item n, or "".
func (n *Node) Label() string {
	if n.doc.dialect.Label == nil {
		return ""
	}
	return n.doc.dialect.Label(n)
}

// KeyPath extends path by a mapping's key.
func KeyPath(path, key string) string {
	switch {
	case key == "" || strings.ContainsAny(key, `.[] "`) || !scalar.Printable(key):
		return path + "[" + strconv.Quote(key) + "]"
	case path == "":
		return key
	}
	return path + "." + key
}

// ItemPath extends path by an item's label or index.
func ItemPath(path, label string) string {
	if !scalar.Printable(label) {
		label = strconv.Quote(label)
	}
	return path + "[" + label + "]"
}
