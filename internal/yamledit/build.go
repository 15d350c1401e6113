package yamledit

import (
	"cmp"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamltext"
)

// builder lays an editable tree over the parser's, which stays as it is: the
// difference between the two is what gets written.
type builder struct {
	doc     *Doc
	free    []Node // one allocation holds every node
	anchors map[*yaml.Node]*Node
}

func (d *Doc) build() *Doc {
	d.original = sync.OnceValue(func() *Doc {
		return (&Doc{name: d.name, dialect: d.dialect, source: d.source, text: d.text, json: d.json, parsed: d.parsed}).build()
	})
	b := builder{doc: d, free: make([]Node, countNodes(d.parsed))}
	for i, y := range d.parsed {
		d.roots = append(d.roots, b.node(y, nil, i))
	}
	if len(d.roots) == 0 {
		d.roots = []*Node{{doc: d, slot: added}}
	}
	return d
}

func countNodes(nodes []*yaml.Node) int {
	count := len(nodes)
	for _, y := range nodes {
		count += countNodes(y.Content)
	}
	return count
}

func (b *builder) node(y *yaml.Node, parent *Node, slot int) *Node {
	n := &b.free[0]
	b.free = b.free[1:]
	n.doc, n.src, n.parent, n.slot = b.doc, y, parent, int32(slot)
	if y.Anchor != "" {
		if b.anchors == nil {
			b.anchors, b.doc.aliases = map[*yaml.Node]*Node{}, map[*Node][]*Node{}
		}
		b.anchors[y] = n
	}
	for at := n; at != nil && !at.shared && (y.Anchor != "" || y.Alias != nil); at = at.parent {
		at.shared = true
	}
	switch y.Kind {
	case yaml.AliasNode:
		n.target = b.anchors[y.Alias]
		b.doc.aliases[n.target] = append(b.doc.aliases[n.target], n)
	case yaml.SequenceNode:
		n.kind = Sequence
	case yaml.MappingNode:
		n.kind = Mapping
	default:
		n.text = y.Value
	}
	for i := range yamltext.EntryCount(y) {
		k, v := yamltext.EntryAt(y, i)
		if k == nil {
			n.link(b.node(v, n, i), nil)
			continue
		}
		key := b.node(k, n, i)
		if b.doc.dialect.merges(k, v) {
			key.id = mergeID
		}
		n.link(b.node(v, n, i).under(key), nil)
	}
	return n
}

// tagOf returns y's explicit tag, less one that says only what y plainly is.
func tagOf(y *yaml.Node) string {
	if y.Style&yaml.TaggedStyle == 0 || yamltext.IsCollection(y) && (y.Tag == "!!map" || y.Tag == "!!seq" || y.Tag == "!") {
		return ""
	}
	return y.Tag
}

func (d *Dialect) read(y *yaml.Node) scalar.Value {
	return d.Read(y.Value, y.Style&^yaml.TaggedStyle == 0, tagOf(y))
}

// merges reports whether an entry pulls other mappings into its own.
func (d *Dialect) merges(key, value *yaml.Node) bool {
	if key.Kind != yaml.ScalarNode || key.Value != "<<" || d.JSON {
		return false
	}
	tag := tagOf(key)
	if !d.MergeQuoted {
		return tag == "!!merge" || tag == "!" || key.Style == 0
	}
	notMapping := func(y *yaml.Node) bool { return cmp.Or(y.Alias, y).Kind != yaml.MappingNode }
	if value.Kind == yaml.SequenceNode {
		return tag != "!!str" && !slices.ContainsFunc(value.Content, notMapping)
	}
	return tag != "!!str" && !notMapping(value)
}
