package yamledit

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/scalar"
)

func (n *Node) mergeValues() []*Node {
	if n.index == nil {
		return nil
	}
	return n.index.merges
}

func (n *Node) isSymbol() bool {
	text := n.resolve().text
	return n.doc.dialect.SymbolKeys && len(text) > 1 && text[0] == ':' && n.IsPlain()
}

// keyText returns the text by which the key n is indexed and shown.
func (n *Node) keyText() string {
	if n.doc.dialect.Canonical != nil && n.parent != nil && n.parent.parent != nil && !n.isSymbol() {
		return n.doc.dialect.Canonical(n.resolve().text)
	}
	if n.isSymbol() {
		name := n.resolve().text[1:]
		if last := len(name) - 1; last > 0 && name[0] == name[last] && (name[0] == '"' || name[0] == '\'') {
			return strings.TrimPrefix(name[1:last], ":")
		}
		return name
	}
	return n.resolve().text
}

// Name returns the string by which the key n is looked up. For a key that no
// string finds, it returns the key's text and false.
func (n *Node) Name() (string, bool) {
	if n.isSymbol() {
		return n.keyText(), true
	}
	v := n.Scalar()
	named := v.Type == scalar.String || n.doc.dialect.StringKeys && v.Type != scalar.Other
	return n.keyText(), named && v.Text == n.resolve().text && !n.isMerge
}

// own returns the last entry written in the mapping n under key, and the one
// before it if the key is duplicated.
func (n *Node) own(key string) (entry, duplicate *Node) {
	at := n.last
	if n.index != nil {
		at = n.index.byText[key]
	}
	for at != nil && duplicate == nil {
		if at.key.keyText() == key {
			if _, ok := at.key.Name(); ok && entry == nil {
				entry = at
			} else if ok {
				duplicate = at
			}
		}
		if n.index != nil {
			at = at.twin
		} else {
			at = at.prev
		}
	}
	return entry, duplicate
}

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

// lookup finds key as Psych and the Kubernetes reader do: they apply entries in
// order, so a merge key overrides the keys written before it.
func (n *Node) lookup(key string) *Node {
	if n.Kind() != Mapping {
		return nil
	}
	n = n.resolve()
	entry, _ := n.own(key)
	for _, merge := range slices.Backward(n.mergeValues()) {
		if entry != nil && entry.slot > merge.slot {
			break
		}
		for source := range merge.mergedFrom {
			if inherited := source.lookup(key); inherited != nil {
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

// GetInt returns the value of a mapping's integer key i, or nil.
func (n *Node) GetInt(i int) (found *Node) {
	matches := func(key *Node) bool {
		number, ok := key.Int()
		return ok && number == i
	}
	if n = n.resolve(); n.Kind() == Mapping && n.index != nil && len(n.index.merges) == 0 && !n.index.oddNumbers {
		for found = n.index.byText[strconv.Itoa(i)]; found != nil && !matches(found.key); {
			found = found.twin
		}
		return found
	}
	for key, value := range n.Entries() {
		if matches(key) {
			found = value
		}
	}
	return found
}

// find is lookup for the key of e, which may be a number.
func (n *Node) find(e Entry) (found *Node) {
	if e.Value.keyType == scalar.Null {
		return n.lookup(e.Key)
	}
	if i, err := strconv.Atoi(e.Key); err == nil {
		return n.GetInt(i)
	}
	for key, value := range n.Entries() {
		if key.Scalar() == e.key() {
			found = value
		}
	}
	return found
}

// entry returns v under the key n.
func (n *Node) entry(v Value) Entry {
	name, named := n.Name()
	if !named {
		if key := n.Scalar(); key.Type == scalar.Int || key.Type == scalar.Float {
			return NumberEntry(FromScalar(key), v)
		}
	}
	return Entry{name, v}
}

// Entries yields the key and value of each entry that a reader sees in a
// mapping: merged ones too, and of duplicates only the last. For any other kind
// it yields nothing.
func (n *Node) Entries() iter.Seq2[*Node, *Node] {
	return func(yield func(key, value *Node) bool) {
		if n.Kind() != Mapping {
			return
		}
		for _, entry := range n.resolve().effective() {
			if !yield(entry.key, entry) {
				return
			}
		}
	}
}

// effective returns the winning entry for each key of the mapping n.
func (n *Node) effective() []*Node {
	entries := make([]*Node, 0, n.count)
	if len(n.mergeValues()) == 0 {
		for entry := range n.children {
			if !n.mayRepeat() {
				entries = append(entries, entry)
			} else if last, _ := n.own(entry.key.keyText()); last == entry || !entry.key.named() {
				entries = append(entries, entry)
			}
		}
		return entries
	}
	at := map[string]int{}
	apply := func(entry *Node) {
		name, named := entry.key.Name()
		if i, seen := at[name]; seen && named {
			entries[i] = entry
			return
		} else if named {
			at[name] = len(entries)
		}
		entries = append(entries, entry)
	}
	for entry := range n.children {
		if !entry.key.IsMerge() {
			apply(entry)
			continue
		}
		for _, source := range slices.Backward(slices.Collect(entry.mergedFrom)) {
			for _, inherited := range source.effective() {
				apply(inherited)
			}
		}
	}
	return entries
}

func (n *Node) named() bool {
	_, ok := n.Name()
	return ok
}

// Duplicates returns a problem for each key that a later one in its mapping
// overrides, placed at the later one.
func (d *Doc) Duplicates(severity safecfg.Severity) []safecfg.Problem {
	var problems []safecfg.Problem
	for n := range d.Walk() {
		if n.key == nil || !n.parent.mayRepeat() {
			continue
		}
		if last, other := n.parent.own(n.key.keyText()); other != nil && last != n && n.key.named() {
			p := duplicateKey(n, last)
			p.Severity = severity
			problems = append(problems, p)
		}
	}
	return problems
}

func duplicateKey(earlier, last *Node) safecfg.Problem {
	return last.key.Problem(safecfg.ErrDuplicateKey,
		fmt.Sprintf("the key stands on line %d and again on line %d, which wins", earlier.key.Line(), last.key.Line()),
		"remove one of them")
}
