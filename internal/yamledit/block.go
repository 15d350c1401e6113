package yamledit

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/safecfg/safecfg/internal/yamltext"
)

// column returns the indentation of the block collection y.
func (s *splicer) column(y *yaml.Node) int {
	start := s.EntryStart(y, 0)
	return start - s.LineStart(start)
}

// reshapeBlock adds and removes entries of a block collection.
func (s *splicer) reshapeBlock(n *Node) {
	y := n.src
	column := s.column(y)
	for g := range n.gaps {
		switch {
		case g.from == g.to && len(g.added) == 0:
		case g.from == 0 && s.reshapeAfterDash(n, g, column):
		default:
			if len(g.added) > 0 {
				s.out.pad(column)
				s.out.block(n.kind, g.added, column)
				s.insertLines(s.insertionPoint(n, g, column))
			}
			s.removeEntries(y, g.from, g.to)
			s.shieldBlockScalar(y, g, column)
		}
		if g.next != nil {
			s.visit(g.next)
		}
	}
}

// reshapeAfterDash handles a first entry that shares its line, as the name does
// in "- name: x": whichever entry is now first moves there. It reports false,
// having done nothing, for any other first entry or if comments are in the way.
func (s *splicer) reshapeAfterDash(n *Node, g gap, column int) bool {
	y := n.src
	from := s.EntryStart(y, 0)
	if s.BeginsLine(from) {
		return false
	}
	for i := 1; i <= min(g.to, yamltext.EntryCount(y)-1); i++ {
		if !s.Blank(s.NextLine(s.EntryEnd(y, i-1)), s.EntryStart(y, i)) {
			return false
		}
	}
	s.out.block(n.kind, g.added, column)
	if g.next == nil {
		s.put(from, s.LineEnd(s.EntryEnd(y, g.to-1)))
		return true
	}
	if len(g.added) > 0 {
		s.out.newline(column)
	}
	s.put(from, s.EntryStart(y, g.to))
	return true
}

// insertionPoint returns the line at which a gap's new entries go. Comments stay
// with the entry that they describe: those above an entry, and those indented
// below one.
func (s *splicer) insertionPoint(n *Node, g gap, column int) int {
	y := n.src
	if g.from < g.to { // in the place of the last one removed
		return s.NextLine(s.EntryEnd(y, g.to-1))
	}
	if g.to > 0 {
		at := s.NextLine(s.EntryEnd(y, g.to-1))
		for text := s.SkipBlanks(at); s.ByteAt(text) == '#' && text-at > column; text = s.SkipBlanks(at) {
			at = s.NextLine(at)
		}
		return at
	}
	at := s.LineStart(s.EntryStart(y, 0))
	if n.parent == nil { // the comments at the top are the file's
		return at
	}
	for lead, _ := s.Lead(n.parent.src, int(n.slot)); s.LineStart(at-1) > lead; at = s.LineStart(at - 1) {
		if s.ByteAt(s.SkipBlanks(s.LineStart(at-1))) != '#' {
			break
		}
	}
	return at
}

// removeEntries removes the lines of the entries [from, to) of y.
func (s *splicer) removeEntries(y *yaml.Node, from, to int) {
	for i := from; i < to; i++ {
		start, end := s.EntryStart(y, i), s.EntryEnd(y, i)
		if s.BeginsLine(start) {
			s.cut(s.LineStart(start), s.NextLine(end))
		} else {
			s.cut(s.SkipBlanksBack(start), s.LineEnd(end))
		}
	}
}

// shieldBlockScalar keeps a block scalar just before a gap from taking in the
// lines that follow it once the gap's entries are gone: blank ones are removed or
// emptied, and a comment as deep as its text moves out to column.
func (s *splicer) shieldBlockScalar(y *yaml.Node, g gap, column int) {
	if g.from == 0 || g.from == g.to {
		return
	}
	_, value := yamltext.EntryAt(y, g.from-1)
	leaf := yamltext.LastLeaf(value)
	if !yamltext.IsBlockScalar(leaf) || !s.Blank(s.NextLine(s.End(leaf)), s.EntryStart(y, g.from)) { // a comment ends it already
		return
	}
	header, depth := s.Header(leaf), max(s.BlockIndent(leaf), column+1)
	for i := g.from; i < g.to && (i < g.to-1 || len(g.added) == 0); i++ {
		at := s.NextLine(s.EntryEnd(y, i))
		for ; at < len(s.Text) && s.Blank(at, s.NextLine(at)); at = s.NextLine(at) {
			if strings.Contains(header, "+") {
				s.cut(at, s.NextLine(at))
			} else {
				s.cut(at, s.LineEnd(at))
			}
		}
		if comment := s.SkipBlanks(at); s.ByteAt(comment) == '#' {
			if comment-at >= depth {
				s.cut(at+column, comment)
			}
			return
		}
	}
}
