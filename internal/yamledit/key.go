package yamledit

import (
	"fmt"
	"strings"

	"github.com/safecfg/safecfg/internal/scalar"
)

// Two keys have one id if the reader takes them for the same. That of a key which a
// string finds is the string. The others begin with a byte that is in no UTF-8 text.
const (
	unnamed = "\xff"
	mergeID = unnamed + "<<"
)

func unnamedID(v scalar.Value) string { return unnamed + v.Type.String() + " " + v.Text }

// under makes n the value of key, and returns it.
func (n *Node) under(key *Node) *Node {
	n.key, key.next, key.isKey = key, n, true
	key.identify()
	return n
}

// identifyAgain is for a key whose text is now read otherwise.
func (n *Node) identifyAgain() {
	if entry := n.next; n.isKey && !n.detached {
		before := entry.next
		n.parent.unlink(entry)
		n.identify()
		n.parent.link(entry, before)
	}
}

// identify works out the id of the key n.
func (n *Node) identify() {
	d, text := &n.doc.dialect, n.resolve().text
	switch v := n.Scalar(); {
	case n.id == mergeID:
	case n.Kind() != Scalar: // as in the template {{.name}}: x
		n.id = fmt.Sprintf("%s%d:%d", unnamed, n.src.Line, n.src.Column)
	case n.isSymbol():
		n.id = symbolName(text)
	case v.Text != text || v.Type != scalar.String && (!d.StringKeys || v.Type == scalar.Other):
		n.id = unnamedID(v)
	case n.parent.parent != nil:
		n.id = d.canonical(text)
	default:
		n.id = text
	}
}

func (n *Node) isSymbol() bool {
	text := n.resolve().text
	return n.doc.dialect.SymbolKeys && len(text) > 1 && text[0] == ':' && n.IsPlain()
}

func symbolName(text string) string {
	name := text[1:]
	if last := len(name) - 1; last > 0 && name[0] == name[last] && (name[0] == '"' || name[0] == '\'') {
		return strings.TrimPrefix(name[1:last], ":")
	}
	return name
}

// Name returns the string by which the key n is looked up. For a key that no
// string finds, it returns the key's text and false.
func (n *Node) Name() (string, bool) {
	if !n.IsKey() || strings.HasPrefix(n.id, unnamed) {
		return n.resolve().orNull().text, false
	}
	return n.id, true
}

func (n *Node) name() string {
	name, _ := n.Name()
	return name
}

// entry returns v under the key n. A key that is no number becomes its text.
func (n *Node) entry(v Value) Entry {
	name, named := n.Name()
	if !named {
		if key := n.Scalar(); key.Type == scalar.Int || key.Type == scalar.Float {
			return NumberEntry(FromScalar(key), v)
		}
	}
	return Entry{name, v}
}

func (e Entry) id() string {
	if e.Value.keyType != scalar.Null {
		return unnamedID(e.key())
	}
	return e.Key
}
