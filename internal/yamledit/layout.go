package yamledit

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// A layout is the line ends, indentation and spacing that new text copies from the file.
type layout struct {
	eol        string
	indent     int    // of a mapping under its key
	dashIndent int    // of a sequence under its key
	dashWidth  int    // from a dash to its item
	gap        string // after a colon or comma in a flow collection
	jsonIndent string // one level, or "" if the file is not JSON spread over lines
}

func defaultLayout(d *Dialect) layout {
	h := layout{eol: "\n", indent: 2, dashWidth: 2, gap: " "}
	if d.IndentSequences {
		h.dashIndent = h.indent
	}
	return h
}

// learnLayout takes each choice from the first place in the file that shows it.
func learnLayout(d *Doc, l *locator) layout {
	h := defaultLayout(&d.dialect)
	if i := strings.IndexAny(d.text, "\r\n"); i >= 0 {
		h.eol = d.text[i : i+breakAt(d.text, i)]
	}
	if d.json {
		h.learnJSON(d.roots[0].src, l)
		return h
	}
	s := indentsSeen{indent: -1, dashIndent: -1, dashWidth: -1}
	s.visit(d.parsed)
	if s.indent > 0 {
		h.indent, h.dashIndent = s.indent, min(h.dashIndent, 1)*s.indent
	}
	if s.dashIndent >= 0 {
		h.dashIndent = s.dashIndent
	}
	if s.dashWidth > 1 {
		h.dashWidth = s.dashWidth
	}
	return h
}

func (h *layout) learnJSON(root *yaml.Node, l *locator) {
	if root == nil || len(root.Content) == 0 {
		h.jsonIndent = "  "
		return
	}
	if first := l.entryStart(root, 0); l.beginsLine(first) {
		h.jsonIndent = strings.TrimPrefix(l.indentation(first), l.indentation(l.start(root)))
	}
	if lead, _ := l.lead(root, 0); root.Kind == yaml.MappingNode && l.byteAt(lead) != ' ' {
		h.gap = ""
	}
}

// indentsSeen holds the indents seen so far, and -1 for the others.
type indentsSeen struct{ indent, dashIndent, dashWidth int }

func (s *indentsSeen) visit(nodes []*yaml.Node) {
	// The column of a node with an anchor or tag is theirs, and tells nothing.
	bare := func(y *yaml.Node) bool { return isBlockCollection(y) && y.Anchor == "" && y.Style == 0 }
	for _, y := range nodes {
		if s.indent >= 0 && s.dashIndent >= 0 && s.dashWidth >= 0 {
			return
		}
		if !isBlockCollection(y) {
			continue
		}
		for i := range entryCount(y) {
			switch key, value := entryAt(y, i); {
			case key == nil:
				if s.dashWidth < 0 && bare(y) && value.Line == y.Line && !isEmpty(value) {
					s.dashWidth = value.Column - y.Column
				}
			case !bare(value) || value.Line == key.Line:
			case value.Kind == yaml.MappingNode && s.indent < 0:
				s.indent = value.Column - key.Column
			case value.Kind == yaml.SequenceNode && s.dashIndent < 0:
				s.dashIndent = value.Column - key.Column
			}
		}
		s.visit(y.Content)
	}
}
