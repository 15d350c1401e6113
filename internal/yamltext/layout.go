package yamltext

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Layout is the line ends, indentation and spacing that new text copies from a file.
type Layout struct {
	EOL        string
	Indent     int    // of a mapping under its key
	DashIndent int    // of a sequence under its key
	DashWidth  int    // from a dash to its item
	Gap        string // after a colon or comma in a flow collection
	JSONIndent string // one level, or "" if the file is not JSON spread over lines
}

// Layout takes each choice from the first place in the text that shows it, and the
// others from h.
func (l *Locator) Layout(h Layout, roots []*yaml.Node, json bool) Layout {
	if i := strings.IndexAny(l.Text, "\r\n"); i >= 0 {
		h.EOL = l.Text[i:l.NextLine(i)]
	}
	if json {
		h.learnJSON(roots, l)
		return h
	}
	s := indentsSeen{indent: -1, dashIndent: -1, dashWidth: -1}
	s.visit(roots)
	if s.indent > 0 {
		h.Indent, h.DashIndent = s.indent, min(h.DashIndent, 1)*s.indent
	}
	if s.dashIndent >= 0 {
		h.DashIndent = s.dashIndent
	}
	if s.dashWidth > 1 {
		h.DashWidth = s.dashWidth
	}
	return h
}

func (h *Layout) learnJSON(roots []*yaml.Node, l *Locator) {
	if len(roots) == 0 || len(roots[0].Content) == 0 {
		h.JSONIndent = "  "
		return
	}
	root := roots[0]
	if first := l.EntryStart(root, 0); l.BeginsLine(first) {
		h.JSONIndent = strings.TrimPrefix(l.Indentation(first), l.Indentation(l.Start(root)))
	}
	if lead, _ := l.Lead(root, 0); root.Kind == yaml.MappingNode && l.ByteAt(lead) != ' ' {
		h.Gap = ""
	}
}

// indentsSeen holds the indents seen so far, and -1 for the others.
type indentsSeen struct{ indent, dashIndent, dashWidth int }

func (s *indentsSeen) visit(nodes []*yaml.Node) {
	// The column of a node with an anchor or tag is theirs, and tells nothing.
	bare := func(y *yaml.Node) bool { return IsBlockCollection(y) && y.Anchor == "" && y.Style == 0 }
	for _, y := range nodes {
		if s.indent >= 0 && s.dashIndent >= 0 && s.dashWidth >= 0 {
			return
		}
		if !IsBlockCollection(y) {
			continue
		}
		for i := range EntryCount(y) {
			switch key, value := EntryAt(y, i); {
			case key == nil:
				if s.dashWidth < 0 && bare(y) && value.Line == y.Line && !IsEmpty(value) {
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
