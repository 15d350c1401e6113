package yamledit

import (
	"slices"
	"sort"

	"github.com/safecfg/safecfg/internal/yamltext"
)

// verifyExcerpt verifies the result less its runs of untouched entries, which
// saves most of a second parse.
//
// The parser is in the same state at the start of each entry of a collection, so
// cutting from the start of one entry to the start of a later one changes nothing
// for the rest. Every edit keeps the entry before it and the entry after it, with
// all comments and blank lines between, and so meets the same text as it does in
// the whole file. An entry that begins on a line above all edits needs none before it.
// Anchors and aliases stay too. Where there are none, the text may stop two entries
// after the last edit.
func (d *Doc) verifyExcerpt(s *splicer) bool {
	e := excerpt{Locator: s.Locator, skip: map[*Node]*Node{}, firstEdit: len(d.text)}
	for _, edit := range s.splices {
		e.firstEdit, e.lastEdit = min(e.firstEdit, edit.from), max(e.lastEdit, edit.to)
	}
	e.firstEditLine = e.LineStart(e.firstEdit)
	for _, root := range d.roots {
		e.shorten(root)
	}
	text, ok := apply(d.text, slices.Concat(s.splices, e.cuts))
	if ok {
		_, ok = d.verify(text, e.skip)
	}
	return ok
}

// Excerpts returns the file without and with its edits, both less the same runs of
// untouched lines, so that a diff of a large file costs little. The function turns
// an index of a line of before into that of the line in the whole file. No list
// loses an item.
func (d *Doc) Excerpts() (before, after *Doc, lineInFile func(int) int, err error) {
	if _, err := d.Result(); err != nil {
		return nil, nil, nil, err
	}
	e := excerpt{Locator: yamltext.NewLocator(d.text), skip: map[*Node]*Node{}, linesOnly: true}
	for _, root := range d.roots {
		e.shorten(root)
	}
	parse := func(splices []splice) (*Doc, error) {
		text, ok := apply(d.text, splices)
		if !ok {
			return nil, d.layoutProblem(nil)
		}
		return Parse(d.name, []byte(text), d.dialect)
	}
	if before, err = parse(e.cuts); err == nil {
		after, err = parse(slices.Concat(d.result.splices, e.cuts))
	}
	starts, left := []int{0}, []int{0} // from each line of the excerpt on, how many are left out above it
	for _, c := range e.cuts {
		above := left[len(left)-1]
		starts, left = append(starts, e.LineOf(c.from)-above), append(left, above+e.LineOf(c.to)-e.LineOf(c.from))
	}
	return before, after, func(line int) int { return line + left[sort.SearchInts(starts, line+1)-1] }, err
}

type excerpt struct {
	*yamltext.Locator
	cuts []splice
	skip map[*Node]*Node

	firstEdit, lastEdit int  // offsets
	firstEditLine       int  // where the line of firstEdit starts
	stopped             bool // the rest of the text is cut

	linesOnly bool // cut only whole lines of mappings in block style
}

func (e *excerpt) shorten(n *Node) {
	if n.parsed() == nil {
		return
	}
	for child := n.first; child != nil; child = child.next {
		if run := child; e.adjoin(run, run.next) && e.mayCutFrom(run) {
			if e.mayStopAfter(run) {
				e.shorten(run)
				e.cuts, e.stopped = append(e.cuts, splice{from: e.LineStart(e.EntryStart(n.src, int(run.next.slot))), to: len(e.Text)}), true
				for ; run.parent != nil; run = run.parent {
					e.skip[run.next] = nil
				}
				return
			}
			for e.adjoin(child, child.next) {
				child = child.next
			}
			e.skip[run] = child
			e.cuts = append(e.cuts, splice{from: e.EntryStart(n.src, int(run.slot)), to: e.EntryStart(n.src, int(child.slot))})
		}
		if e.shorten(child); e.stopped {
			return
		}
	}
}

// mayStopAfter reports whether every edit lies before the entry n, in the same block
// collection. Nothing that an edit could have moved is then left to read.
func (e *excerpt) mayStopAfter(n *Node) bool {
	y := n.parent.src
	if e.linesOnly || len(n.doc.roots) > 1 || len(n.doc.aliases) > 0 || yamltext.IsFlow(y) {
		return false
	}
	return e.firstEdit <= e.lastEdit && e.lastEdit <= e.EntryStart(y, int(n.slot)) && (n.parent.parent == nil || e.firstEdit > e.EntryStart(y, 0))
}

// mayCutFrom reports whether no edit is next to the start of the entry n.
func (e *excerpt) mayCutFrom(n *Node) bool {
	if y := n.parent.src; e.linesOnly && (n.key == nil || yamltext.IsFlow(y) || !e.BeginsLine(e.EntryStart(y, int(n.slot)))) {
		return false
	}
	if n.prev != nil {
		return e.adjoin(n.prev, n)
	}
	// After a dash, the first entry's column depends on the rest of its line.
	y := n.parent.src
	return n.slot == 0 && (yamltext.IsFlow(y) || e.BeginsLine(e.EntryStart(y, 0)))
}

// adjoin reports whether a and b were parsed side by side, and no edit has reached a
// or the start of b.
func (e *excerpt) adjoin(a, b *Node) bool {
	if !a.untouched() || b == nil || b.src == nil || a.slot+1 != b.slot {
		return false
	}
	return b.untouched() || e.EntryStart(b.parent.src, int(b.slot)) < e.firstEditLine
}
