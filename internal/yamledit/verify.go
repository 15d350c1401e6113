package yamledit

import (
	"encoding/json"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/yamltext"
)

// A result is the outcome of a Doc's edits. Each part is made once, when it is first needed.
type result struct {
	written, parsed sync.Once
	splices         []splice
	text            string
	doc             *Doc
	err, parseErr   error
}

// Bytes returns the file with its edits, once the new text has been parsed and
// found to say what the tree does. If nothing differs, those are the bytes that
// were parsed. Otherwise they are UTF-8, with a byte order mark if that had one.
func (d *Doc) Bytes() ([]byte, error) {
	text, err := d.Result()
	if err != nil {
		return nil, err
	}
	return []byte(text), nil
}

// Result is [Doc.Bytes] as a string. Only the first call after an edit costs anything.
func (d *Doc) Result() (string, error) {
	if !d.edited {
		return d.source, nil
	}
	r := &d.result
	r.written.Do(func() { r.text, r.err = d.write() })
	return r.text, r.err
}

// Settled returns the result as a Doc, in which nodes have the lines that they will
// have in the file. All callers share it, so it must not be edited.
func (d *Doc) Settled() (*Doc, error) {
	text, err := d.Result()
	if err != nil || !d.edited {
		return d, err
	}
	r := &d.result
	r.parsed.Do(func() { r.doc, r.parseErr = Parse(d.name, []byte(text), d.dialect) })
	return r.doc, r.parseErr
}

func (d *Doc) write() (string, error) {
	s := newSplicer(d)
	d.result.splices = s.splices
	text, ok := apply(d.text, s.splices)
	if len(text) > MaxSize {
		return "", d.tooLarge("would be")
	}
	if err := d.file(text).CheckCount(); err != nil {
		return "", err
	}
	if !ok || d.json && !json.Valid([]byte(text)) {
		return "", d.layoutProblem(nil)
	}
	// The excerpt can only accept. A doubt goes to the whole text.
	if !d.verifyExcerpt(s) {
		if at, ok := d.verify(text, nil); !ok {
			return "", d.layoutProblem(at)
		}
	}
	if text == d.text {
		return d.source, nil
	}
	if bom := "\uFEFF"; strings.HasPrefix(d.source, bom) {
		return bom + text, nil
	}
	return text, nil
}

// layoutProblem reports a failed verification: at the node that came out wrong,
// or else at the first edit.
func (d *Doc) layoutProblem(at *Node) error {
	if at == nil {
		for n := range d.Walk() {
			if at = n; n.dirty && (n.fresh || n.reshaped) {
				break
			}
		}
	}
	return at.Problem(safecfg.ErrLayout,
		"the edit cannot be written without changing how the text around it is read",
		"simplify the layout here, such as a blank line with a tab in it, or edit by hand")
}

// verify reports whether text parses to d's tree, and if not, any node at which
// they part. A key of skip is the first of a run of entries that text leaves out,
// and its value the entry after them, or nil.
func (d *Doc) verify(text string, skip map[*Node]*Node) (*Node, bool) {
	roots, err := d.file(text).ParsePlain()
	if err != nil || len(roots) != len(d.roots) {
		return nil, err == nil && len(roots) == 0 && len(d.roots) == 1 && d.roots[0].IsNull()
	}
	for i, root := range d.roots {
		if at := root.differs(roots[i], skip); at != nil {
			return at, false
		}
	}
	return nil, true
}

// differs returns the first node from n down that y does not match, or nil.
func (n *Node) differs(y *yaml.Node, skip map[*Node]*Node) *Node {
	if !n.sameHead(y) {
		return n
	}
	i := 0
	for child := n.first; child != nil; child, i = child.next, i+1 {
		if after, ok := skip[child]; ok {
			if child = after; child == nil {
				break
			}
		}
		if i == yamltext.EntryCount(y) {
			return child
		}
		key, value := yamltext.EntryAt(y, i)
		if key != nil {
			if n.doc.dialect.merges(key, value) != child.key.IsMerge() {
				return child
			}
			if at := child.key.differs(key, skip); at != nil {
				return at
			}
		}
		if at := child.differs(value, skip); at != nil {
			return at
		}
	}
	if i != yamltext.EntryCount(y) {
		return n
	}
	return nil
}

// sameHead compares all of n and y but their children.
func (n *Node) sameHead(y *yaml.Node) bool {
	anchor := ""
	if n.src != nil {
		anchor = n.src.Anchor
	}
	if y.Anchor != anchor {
		return false
	}
	if old := n.parsed(); old != nil {
		if yamltext.IsCollection(old) { // an emptied one changes its style, and may lose its tag
			return y.Kind == old.Kind && (tagOf(y) == tagOf(old) || !n.keepsAny())
		}
		return y.Kind == old.Kind && y.Value == old.Value && y.Style == old.Style && tagOf(y) == tagOf(old)
	}
	if n.kind != Scalar {
		return y.Kind == [...]yaml.Kind{Mapping: yaml.MappingNode, Sequence: yaml.SequenceNode}[n.kind] && tagOf(y) == ""
	}
	return y.Kind == yaml.ScalarNode && n.doc.dialect.read(y) == n.Scalar()
}
