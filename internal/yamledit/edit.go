package yamledit

import (
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamltext"
)

// Set makes n read as v, with the least change: entries and items that already
// are as v has them keep their text and comments. Like every edit, it does
// nothing if n already reads so, and nothing if it fails.
func (n *Node) Set(v Value) error {
	if err := n.accepts(v); err != nil {
		return err
	}
	return n.doc.Atomically(func() error { return n.reconcile(v) })
}

// Put sets the entry key of a mapping, or of a null, which becomes a mapping.
// A key that is only merged in gets an entry of its own, which overrides it.
func (n *Node) Put(key string, v Value) error { return n.PutPath([]string{key}, v) }

// PutPath is like Put for a nested entry. It adds the mappings that are missing
// on the way.
func (n *Node) PutPath(keys []string, v Value) error {
	for len(keys) > 1 && n.lookup(keys[0]) != nil {
		n, keys = n.lookup(keys[0]), keys[1:]
	}
	for _, key := range slices.Backward(keys) {
		v = Map(Entry{key, v})
	}
	if len(keys) == 0 || n.IsNull() {
		return n.Set(v)
	}
	if err := n.resolve().accepts(v); err != nil {
		return err
	}
	if n.Kind() != Mapping {
		return n.wrongKind("a mapping")
	}
	return n.doc.Atomically(func() error { return n.resolve().put(v.entries[0]) })
}

// PutAfter sets an entry of the mapping in which the value n is written. If the
// key is new, it goes right after n.
func (n *Node) PutAfter(key string, v Value) error {
	if n.parent.lookup(key) != nil {
		return n.parent.Put(key, v)
	}
	if err := n.parent.accepts(Map(Entry{key, v})); err != nil {
		return err
	}
	_, err := n.parent.add(Entry{key, v}, n.next)
	return err
}

// Append adds an item to the end of a sequence, or of a null, which becomes a
// sequence. It returns the new item.
func (n *Node) Append(v Value) (*Node, error) { return n.Insert(v, nil) }

// Insert is like Append, but adds the item before the given one, if that is not
// nil. Comments above that one stay with it.
func (n *Node) Insert(v Value, before *Node) (*Node, error) {
	if n.IsNull() {
		err := n.Set(Seq(v))
		return n.First(), err
	}
	if n.Kind() != Sequence {
		return nil, n.wrongKind("a list")
	}
	n = n.resolve()
	if before != nil && (before.parent != n || before.detached) {
		return nil, before.gone()
	}
	if err := n.accepts(Seq(v)); err != nil {
		return nil, err
	}
	return n.add(Entry{Value: v}, before)
}

// Delete removes the entry key from a mapping, if it has one.
func (n *Node) Delete(key string) error {
	entry := n.lookup(key)
	if entry == nil {
		return nil
	}
	return n.doc.Atomically(func() error {
		if entry.parent == n.resolve() {
			if err := entry.Remove(); err != nil {
				return err
			}
		}
		if inherited := n.lookup(key); inherited != nil {
			return n.inherits(inherited)
		}
		return nil
	})
}

// Remove takes the item or entry n out of the collection in which it is
// written. Comments on lines of their own around it stay. Removing nil does
// nothing.
func (n *Node) Remove() error {
	if n == nil {
		return nil
	}
	if n.parent == nil {
		return n.Problem(safecfg.ErrLayout, "only an entry or an item can be removed", "set the value instead")
	}
	if err := n.guard(n, n.key); err != nil {
		return err
	}
	parent, next := n.parent, n.next
	parent.unlink(n)
	parent.reshaped = true
	parent.touch()
	n.doc.onFailure(func() { parent.link(n, next) })
	return nil
}

// Quote makes the plain scalar n, which may be a key, a quoted string of the
// same text. It says what the text always meant, so unlike other edits it may
// be made inside an anchor or under a duplicated key.
func (n *Node) Quote() {
	if n = n.resolve(); !n.IsPlain() || n.IsMerge() || n.isKey && n.isSymbol() {
		return
	}
	identify := func() {
		for _, n := range append([]*Node{n}, n.doc.aliases[n]...) {
			n.identifyAgain()
		}
	}
	n.doc.onFailure(identify)
	n.overwrite(Quoted(n.text))
	identify()
}

func (n *Node) wrongKind(want string) error {
	return n.Problem(safecfg.ErrWrongType, "the value is "+n.Describe()+", not "+want, "correct or remove it")
}

// put sets one entry of the mapping n.
func (n *Node) put(e Entry) error {
	entry, seen := n.own(e.id()), n.lookup(e.id())
	switch {
	case seen == entry && entry != nil:
		return entry.reconcile(e.Value)
	case seen != nil && seen.Equal(e.Value):
		return nil
	case entry != nil:
		return n.inherits(seen)
	}
	_, err := n.add(e, n.placeFor(e.Key))
	return err
}

// placeFor returns the entry before which a new key goes, or nil for the end.
func (n *Node) placeFor(key string) *Node {
	if !n.doc.dialect.SortKeys || n.count > smallCollection || n.written(mergeID) != nil {
		return nil
	}
	var before *Node
	for entry := range n.children {
		if entry.prev != nil && entry.prev.key.name() > entry.key.name() {
			return nil
		}
		if before == nil && entry.key.name() > key {
			before = entry
		}
	}
	return before
}

// add puts a new entry or item into the collection n.
func (n *Node) add(e Entry, before *Node) (*Node, error) {
	if err := n.guard(); err != nil {
		return nil, err
	}
	child := n.newChild(e)
	if before != nil && n.kind == Sequence {
		child.slot = before.slot
	}
	n.link(child, before)
	n.reshaped = true
	n.touch()
	n.doc.onFailure(func() { n.unlink(child) })
	return child, nil
}

func (n *Node) newChild(e Entry) *Node {
	child := &Node{doc: n.doc, parent: n, slot: n.count}
	if child.fill(e.Value); n.kind == Sequence {
		return child
	}
	key := &Node{doc: n.doc, parent: n, slot: added}
	key.fill(FromScalar(e.key()))
	child.slot = added
	return child.under(key)
}

func (n *Node) fill(v Value) {
	n.content = content{fresh: true, kind: v.kind, typ: v.typ, text: v.text, quoted: v.quoted}
	for _, e := range v.entries {
		n.link(n.newChild(e), nil)
	}
}

// replace puts v in the place of all that n holds.
func (n *Node) replace(v Value) error {
	if err := n.guard(n); err != nil {
		return err
	}
	n.overwrite(v)
	return nil
}

func (n *Node) overwrite(v Value) {
	old := n.content
	detach := func(detached bool) {
		for child := old.first; child != nil; child = child.next {
			child.detach(detached)
		}
	}
	detach(true)
	n.fill(v)
	n.touch()
	n.doc.onFailure(func() {
		n.content = old
		detach(false)
	})
}

// touch marks the way down to n for the splicer. The marks only say where to
// look, so they need no undoing.
func (n *Node) touch() {
	n.doc.edited, n.doc.result = true, result{}
	for ; n != nil && !n.dirty; n = n.parent {
		n.dirty = true
	}
}

// unchanged reports whether the scalar n has been set back to what was parsed.
func (n *Node) unchanged() bool {
	if n.kind != Scalar || n.src.Alias != nil || yamltext.IsCollection(n.src) || n.quoted && n.src.Style == 0 {
		return false
	}
	return n.doc.dialect.read(n.src) == scalar.Value{Type: n.typ, Text: n.text}
}
