package yamledit

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/safecfg/safecfg/internal/yamltext"
)

// A splice puts text in the place of the parsed text between two offsets.
type splice struct {
	from, to int
	text     string
	eol      string // if text must begin a line, the break to put before it where there is none
}

// apply returns text with the splices made, or false if two of them overlap.
// Those at one offset go in the order given.
func apply(text string, splices []splice) (string, bool) {
	splices = slices.Clone(splices)
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	size := len(text)
	for _, s := range splices {
		size += len(s.text) + len(s.eol) - (s.to - s.from)
	}
	var out strings.Builder
	out.Grow(max(size, 0))
	done := 0
	for _, s := range splices {
		if s.from < done || s.to < s.from {
			return "", false
		}
		if out.WriteString(text[done:s.from]); out.Len() > 0 && !yamltext.EndsLine(out.String()) {
			out.WriteString(s.eol)
		}
		out.WriteString(s.text)
		done = s.to
	}
	out.WriteString(text[done:])
	return out.String(), true
}

// A splicer turns the differences between a Doc's tree and what was parsed
// into splices.
type splicer struct {
	*yamltext.Locator
	out     printer
	splices []splice
}

func newSplicer(d *Doc) *splicer {
	l := yamltext.NewLocator(d.text)
	s := &splicer{Locator: l, out: printer{Layout: l.Layout(d.dialect.layout(), d.parsed, d.json), dialect: &d.dialect, json: d.json}}
	for i, root := range d.roots {
		if root.src != nil {
			s.visit(root)
		} else if len(d.roots) > 1 || !root.IsNull() {
			if i > 0 || root.IsNull() {
				s.out.write("---" + s.out.EOL)
			}
			s.out.document(root.Value())
			s.insertLines(len(s.Text))
		}
	}
	if len(d.parsed) > 0 {
		s.sealLastScalar(yamltext.LastLeaf(d.parsed[len(d.parsed)-1]))
	}
	return s
}

// put replaces the text between two offsets by what has been printed.
func (s *splicer) put(from, to int) {
	if text := s.out.take(); from != to || text != "" {
		s.splices = append(s.splices, splice{from: from, to: to, text: text})
	}
}

func (s *splicer) cut(from, to int) {
	if from != to {
		s.splices = append(s.splices, splice{from: from, to: to})
	}
}

// insertLines adds what has been printed as whole lines.
func (s *splicer) insertLines(at int) {
	s.out.write(s.out.EOL)
	s.splices = append(s.splices, splice{from: at, to: at, text: s.out.take(), eol: s.out.EOL})
}

func (s *splicer) visit(n *Node) {
	if n.key != nil && n.key.dirty {
		s.visit(n.key)
	}
	switch y := n.src; {
	case !n.dirty, n.fresh && n.unchanged():
	case n.fresh:
		s.rewrite(n)
	case !n.reshaped:
		for child := n.first; child != nil; child = child.next {
			s.visit(child)
		}
	case yamltext.IsFlow(y) && n.keepsAny():
		s.reshapeFlow(n)
	case !yamltext.IsFlow(y) && n.count > 0:
		s.reshapeBlock(n)
	case n.count > 0 || len(y.Content) > 0:
		s.rewrite(n)
	}
}

// keepsAny reports whether one of n's parsed entries is still there.
func (n *Node) keepsAny() bool {
	for child := range n.children {
		if child.src != nil {
			return true
		}
	}
	return false
}

// A gap is what has changed between two parsed entries that stay.
type gap struct {
	from, to int // the parsed entries [from, to) are gone
	added    []Entry
	next     *Node // the entry that stays at to; nil at the end
}

// gaps yields the gap before each parsed entry that stays, and the one at the end.
func (n *Node) gaps(yield func(gap) bool) {
	var g gap
	for child := n.first; child != nil; child = child.next {
		if child.src == nil {
			e := Entry{Value: child.Value()}
			if child.key != nil {
				e = child.key.entry(e.Value)
			}
			g.added = append(g.added, e)
			continue
		}
		g.to, g.next = int(child.slot), child
		if !yield(g) {
			return
		}
		g = gap{from: g.to + 1}
	}
	g.to = yamltext.EntryCount(n.src)
	yield(g)
}

// sealLastScalar keeps the value of a block scalar that ends the text with no
// line break. Lines added after it need one, which its header must then strip.
func (s *splicer) sealLastScalar(y *yaml.Node) {
	if !yamltext.IsBlockScalar(y) || y.Value == "" || yamltext.EndsLine(y.Value) || yamltext.EndsLine(s.Text) || s.End(y) != len(s.Text) {
		return
	}
	header, to := s.Header(y), s.HeaderEnd(y)
	from, followed := to-len(header), false
	for _, sp := range s.splices {
		if sp.from < len(s.Text) && sp.to > from {
			return // it is gone or rewritten
		}
		followed = followed || sp.from == len(s.Text)
	}
	if followed && !strings.Contains(header, "-") {
		s.out.write(strings.ReplaceAll(header, "+", "") + "-")
		s.put(from, to)
	}
}
