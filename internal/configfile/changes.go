package configfile

import (
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Changes compares what a reader sees now with what it saw in the file that was
// read. It is empty only if the bytes are the same.
func (f *File) Changes() []safecfg.Change {
	if !f.touched() {
		return nil
	}
	original := f.base.Original()
	if changes := compareDocs(f.format.Redaction, original, f.Doc).changes; len(changes) > 0 {
		return changes
	}
	now, err := f.Doc.Result()
	if err != nil || now == original.Source() {
		return nil
	}
	what := "layout"
	if now == original.Text() {
		what = "encoding"
	}
	return []safecfg.Change{{Path: "(file)", Op: safecfg.Modified, Old: "old " + what, New: "new " + what}}
}

func compareDocs(r Redaction, old, now *yamledit.Doc) *comparison {
	c := &comparison{redactor: newRedactor(r, old, now), seed: maphash.MakeSeed()}
	before, after := old.Roots(), now.Roots()
	for i := range max(len(before), len(after)) {
		c.compare(&step{}, nodeAt(before, i), nodeAt(after, i))
	}
	return c
}

func nodeAt(nodes []*yamledit.Node, i int) *yamledit.Node {
	if i < len(nodes) {
		return nodes[i]
	}
	return nil
}

// A step is the last part of a path. Few paths are ever needed as text.
type step struct {
	from *step
	name string
	item bool
}

func (s *step) String() string {
	switch {
	case s.from == nil:
		return ""
	case s.item:
		return yamledit.ItemPath(s.from.String(), s.name)
	}
	return yamledit.KeyPath(s.from.String(), s.name)
}

type comparison struct {
	*redactor
	seed    maphash.Seed
	changes []safecfg.Change
}

// compare records the changes from old to now, either of which may be missing.
func (c *comparison) compare(at *step, old, now *yamledit.Node) {
	// A collection that comes or goes is told entry by entry, unless it is an item.
	opens := func(a, b *yamledit.Node) bool { return a.IsNull() && b.Len() > 0 && !at.item }
	kind := now.Kind()
	switch {
	case opens(now, old):
		kind = old.Kind()
	case opens(old, now):
	case old == nil, now == nil, old.Kind() != kind, kind == yamledit.Scalar && old.Scalar() != now.Scalar():
		c.record(at, old, now)
		return
	}
	switch kind {
	case yamledit.Mapping:
		c.compareEntries(at, old, now)
	case yamledit.Sequence:
		c.compareItems(at, old, now)
	}
}

func (c *comparison) compareEntries(at *step, old, now *yamledit.Node) {
	entry := func(key, old, now *yamledit.Node) {
		if !now.StillIs(old) {
			c.compare(&step{from: at, name: c.name(key)}, old, now)
		}
	}
	// Where the two run in step, which is nearly everywhere, changes come in the order of their lines.
	before, after := values(old), values(now)
	for len(before) > 0 && len(after) > 0 && (after[0].StillIs(before[0]) || now.GetLike(before[0].Key()) == after[0]) {
		entry(after[0].Key(), before[0], after[0])
		before, after = before[1:], after[1:]
	}
	for _, value := range before {
		if now.GetLike(value.Key()) == nil {
			entry(value.Key(), value, nil)
		}
	}
	for _, value := range after {
		entry(value.Key(), old.GetLike(value.Key()), value)
	}
}

func values(mapping *yamledit.Node) []*yamledit.Node {
	nodes := make([]*yamledit.Node, 0, mapping.Len())
	for _, value := range mapping.Entries() {
		nodes = append(nodes, value)
	}
	return nodes
}

// compareItems pairs the items that are equal, then of the rest those with the
// same label, or with none, in order.
func (c *comparison) compareItems(at *step, old, now *yamledit.Node) {
	before, after := slices.Collect(old.Items()), slices.Collect(now.Items())
	origin := slices.Repeat([]int{-1}, len(after)) // for each item now, its index before
	taken := make([]bool, len(before))
	pair := func(id func(*yamledit.Node) uint64) {
		free := map[uint64][]int{}
		for i, item := range before {
			if !taken[i] {
				key := id(item)
				free[key] = append(free[key], i)
			}
		}
		for j, item := range after {
			if origin[j] >= 0 {
				continue
			}
			if key := id(item); len(free[key]) > 0 {
				origin[j], free[key] = free[key][0], free[key][1:]
				taken[origin[j]] = true
			}
		}
	}
	first := 0 // items that are untouched at either end need no hash
	for ; first < min(len(before), len(after)) && after[first].StillIs(before[first]); first++ {
		origin[first], taken[first] = first, true
	}
	for i, j := len(before)-1, len(after)-1; min(i, j) >= first && after[j].StillIs(before[i]); i, j = i-1, j-1 {
		origin[j], taken[i] = i, true
	}
	pair(func(item *yamledit.Node) uint64 { return item.Value().Hash(c.seed) })
	equal := slices.Clone(taken)
	pair(func(item *yamledit.Node) uint64 { return maphash.String(c.seed, item.Label()) })

	place := func(item *yamledit.Node, index int) *step {
		label := item.Label()
		if label == "" {
			label = strconv.Itoa(index)
		}
		return &step{from: at, name: label, item: true}
	}
	// Items that stay may have changed places, which no entry of its own would show.
	if !slices.IsSorted(slices.DeleteFunc(slices.Clone(origin), func(i int) bool { return i < 0 })) {
		if c.record(at, old, now); after[0].Label() == "" && after[len(after)-1].Label() == "" {
			return // an index would say nothing more
		}
	}
	for i, item := range before {
		if !taken[i] {
			c.record(place(item, i), item, nil)
		}
	}
	for j, item := range after {
		if i := origin[j]; i < 0 {
			c.record(place(item, j), nil, item)
		} else if !equal[i] {
			c.compare(place(item, j), before[i], item)
		}
	}
}

func (c *comparison) record(at *step, old, now *yamledit.Node) {
	change := safecfg.Change{Path: at.String(), Op: safecfg.Modified}
	switch {
	case old == nil:
		change.Op = safecfg.Added
	case now == nil:
		change.Op = safecfg.Removed
	}
	// Quotes are shown only where they are what changed, or inside a collection.
	quote := old != nil && now != nil && old.IsString() != now.IsString() && old.Text() == now.Text()
	if quote && old.Text() != "" {
		c.hideTogether(old, now)
	}
	change.Old, change.New = c.show(old, quote), c.show(now, quote)
	c.changes = append(c.changes, change)
}

// show returns n on one line, redacted.
func (c *comparison) show(n *yamledit.Node, quote bool) string {
	var parts []string
	switch {
	case n == nil:
		return ""
	case n.Kind() == yamledit.Mapping:
		for key, value := range n.Entries() {
			parts = append(parts, c.name(key)+": "+c.show(value, true))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case n.Kind() == yamledit.Sequence:
		for item := range n.Items() {
			parts = append(parts, c.show(item, true))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case n.IsNull():
		return "null"
	}
	if shown, hidden := c.hide(n); hidden {
		return shown
	}
	text := n.Text()
	if n.IsString() && (quote && scalar.Portable(text) != scalar.Plain || !scalar.Printable(text)) {
		return scalar.Quote(text)
	}
	return text
}
