package yamledit

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// reshapeFlow adds and removes entries of a flow collection that keeps one at
// least. Each entry owns the comma after it.
func (s *splicer) reshapeFlow(n *Node) {
	y := n.src
	if !s.Braced(y) {
		if n.count == 1 {
			s.visit(n.first)
			return
		}
		s.out.write("{")
		s.put(s.Start(y), s.Start(y))
		defer func() {
			s.out.write("}")
			s.put(s.End(y), s.End(y))
		}()
	}
	for g := range n.gaps {
		if g.next == nil {
			s.reshapeFlowEnd(n, g)
			return
		}
		if !s.closeWrappedGap(y, g) {
			s.removeFlowEntries(y, g)
		}
		if len(g.added) > 0 {
			at := s.EntryStart(y, g.to)
			indentation, spread := s.Indentation(at), s.BeginsLine(at)
			s.out.flowEntries(n.kind, g.added, indentation, spread)
			s.out.separator(indentation, spread)
			s.put(at, at)
		}
		s.visit(g.next)
	}
}

// reshapeFlowEnd handles the gap after the last entry that stays. The collection
// ends in a comma afterwards only if it did before.
func (s *splicer) reshapeFlowEnd(n *Node, g gap) {
	if g.from == g.to && len(g.added) == 0 || s.closeWrappedGap(n.src, g) {
		return
	}
	y, last := n.src, g.from-1
	start, end := s.EntryStart(y, last), s.EntryEnd(y, last)
	comma, hasComma := s.comma(y, last)
	_, trailingComma := s.comma(y, g.to-1)
	indentation, spread := s.Indentation(start), s.BeginsLine(start) && s.Braced(y)

	after := end
	if hasComma {
		after = comma + 1
	}
	if len(g.added) > 0 && spread && s.FinishesLine(after) { // below any comment
		if !hasComma {
			s.out.write(",")
			s.put(end, end)
		}
		s.out.write(indentation)
		s.out.flowEntries(n.kind, g.added, indentation, true)
		if trailingComma {
			s.out.write(",")
		}
		s.insertLines(s.NextLine(after))
	} else {
		if len(g.added) > 0 {
			s.out.separator(indentation, spread)
			s.out.flowEntries(n.kind, g.added, indentation, spread)
			s.put(end, end)
		}
		if hasComma && !trailingComma {
			if !s.FinishesLine(after) {
				after = s.SkipBlanks(after)
			}
			s.cut(comma, after)
		}
	}
	s.removeFlowEntries(y, g)
}

// closeWrappedGap removes entries at a line break of a collection that is wrapped
// as prose is, which would otherwise leave a bracket alone on its line or a space
// at the end of one. It reports false, having done nothing, for any other gap or
// if comments may be in the way.
func (s *splicer) closeWrappedGap(y *yaml.Node, g gap) bool {
	if g.from == g.to || len(g.added) > 0 || !s.Braced(y) {
		return false
	}
	from, to := s.EntryStart(y, g.from), s.EntryStart(y, g.to)
	switch atEnd := g.next == nil; {
	case atEnd && !s.BeginsLine(to):
		from, to = s.EntryEnd(y, g.from-1), s.EntryEnd(y, g.to-1)
	case atEnd, s.BeginsLine(from), !s.BeginsLine(to):
		return false
	case g.from > 0:
		comma, _ := s.comma(y, g.to-1)
		from, to = s.SkipBlanksBack(from), comma+1
	}
	if s.LineOf(from) == s.LineOf(s.EntryStart(y, g.to)) || strings.Contains(s.Text[from:to], "#") {
		return false
	}
	s.cut(from, to)
	return true
}

func (s *splicer) removeFlowEntries(y *yaml.Node, g gap) {
	for i := g.from; i < g.to; i++ {
		s.removeFlowEntry(y, i)
	}
}

// comma returns the offset of the comma after the i'th entry of y, if it has one.
func (s *splicer) comma(y *yaml.Node, i int) (int, bool) {
	at := s.NextToken(s.EntryEnd(y, i))
	return at, s.ByteAt(at) == ',' && s.Braced(y)
}

// removeFlowEntry removes an entry and its comma, and their lines if they have
// those to themselves.
func (s *splicer) removeFlowEntry(y *yaml.Node, i int) {
	from, to := s.EntryStart(y, i), s.EntryEnd(y, i)
	comma, hasComma := s.comma(y, i)
	if hasComma && s.Blank(to, comma) {
		to = comma + 1
	} else if hasComma {
		s.cut(comma, comma+1)
	}
	switch {
	case s.BeginsLine(from) && s.FinishesLine(to):
		from, to = s.LineStart(from), s.NextLine(to)
	case hasComma && !s.FinishesLine(to):
		to = s.SkipBlanks(to)
	}
	s.cut(from, to)
}
