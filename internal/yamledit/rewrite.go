package yamledit

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamltext"
)

// rewrite writes n's value in the place of the parsed one. An anchor there
// stays, and a tag goes.
func (s *splicer) rewrite(n *Node) {
	y, v := n.src, n.Value()
	inFlow := s.out.json || n.parent != nil && yamltext.IsFlow(n.parent.src)
	// A flow collection stays one, unless it was an empty placeholder.
	asFlow := inFlow || yamltext.IsFlow(y) && len(y.Content) > 0
	oneToken := !yamltext.IsAbsent(y) && !yamltext.IsBlockCollection(y) && !yamltext.IsBlockScalar(y)
	switch {
	case s.rewriteLiteral(y, v):
	case oneToken && (asFlow || !v.isBlock()):
		from := s.Start(y)
		s.anchor(y, "", " ")
		if style, ok := s.keptStyle(y, v); ok {
			s.out.scalar(v, style)
		} else if asFlow {
			s.out.flow(v, s.Indentation(from), s.out.JSONIndent != "")
		} else {
			s.out.inline(v, s.foldColumn(n), y.Column-1)
		}
		if from > 0 && s.Text[from-1] == ':' && !s.out.json { // as after a quoted key
			s.out.buf = append([]byte(" "), s.out.buf...)
		}
		s.put(from, s.End(y))
	case n.parent == nil:
		s.rewriteRoot(y, v)
	default:
		s.rewriteEntry(n, v, inFlow)
	}
}

func (s *splicer) anchor(y *yaml.Node, before, after string) {
	if y.Anchor != "" {
		s.out.write(before + "&" + y.Anchor + after)
	}
}

// foldColumn returns the column for the further lines of a scalar at n.
func (s *splicer) foldColumn(n *Node) int {
	if n.parent == nil || n.isKey {
		return 0
	}
	return s.column(n.parent.src) + s.out.Indent
}

// keptStyle returns the quoting of y, if the string v can and should have it.
func (s *splicer) keptStyle(y *yaml.Node, v Value) (scalar.Style, bool) {
	style := scalar.Plain
	if y.Style&yaml.SingleQuotedStyle != 0 {
		style = scalar.SingleQuoted
	} else if y.Style&yaml.DoubleQuotedStyle != 0 {
		style = scalar.DoubleQuoted
	}
	if v.typ != scalar.String || s.out.dialect.LikeKubeadm && scalar.Kubeadm(y.Value) == style {
		return style, false
	}
	return style, style == scalar.DoubleQuoted || style == scalar.SingleQuoted && scalar.Printable(v.text)
}

// rewriteLiteral puts v into the | block y, and reports false if either does not
// suit that. The lines keep their indentation, so no comment below joins them.
func (s *splicer) rewriteLiteral(y *yaml.Node, v Value) bool {
	if y.Style != yaml.LiteralStyle || v.typ != scalar.String || v.quoted {
		return false
	}
	header, headerEnd := s.Header(y), s.HeaderEnd(y)
	text, clipped := strings.CutSuffix(v.text, "\n")
	lines := strings.Split(text, "\n")
	simple := func(text string) bool { return text != "" && !strings.ContainsAny(text[:1], " \t\n") }
	if header != "|" && header != "|-" || !simple(y.Value) || !simple(text) ||
		lines[len(lines)-1] == "" || !scalar.Printable(strings.ReplaceAll(strings.Join(lines, ""), "\t", "")) {
		return false
	}
	if s.out.write("|"); !clipped {
		s.out.write("-")
	}
	s.put(headerEnd-len(header), headerEnd)
	from := s.NextLine(headerEnd)
	indentation := s.Indentation(from)
	for _, line := range lines {
		if line != "" {
			s.out.write(indentation + line)
		}
		s.out.write(s.out.EOL)
	}
	s.put(from, s.NextLine(s.End(y)))
	return true
}

func (s *splicer) rewriteRoot(y *yaml.Node, v Value) {
	from := s.Start(y)
	if yamltext.IsAbsent(y) { // the parser puts it at what follows the document
		s.out.document(v)
		s.insertLines(from)
		return
	}
	end := s.clear(y, s.SkipBlanksBack(from))
	if y.Anchor != "" {
		s.anchor(y, "", s.out.EOL)
	}
	s.out.document(v)
	if !yamltext.IsBlockCollection(y) && s.BeginsLine(from) {
		from = s.LineStart(from)
		s.put(from, from)
	} else {
		s.insertLines(s.NextLine(end))
	}
}

// rewriteEntry empties the entry of n down to its colon or dash, and writes v
// from there.
func (s *splicer) rewriteEntry(n *Node, v Value, inFlow bool) {
	y, parent := n.src, n.parent.src
	lead, punctuated := s.Lead(parent, int(n.slot))
	if inFlow { // y is absent
		if !punctuated {
			s.out.write(":")
		}
		s.out.write(" ")
		s.out.flow(v, "", false)
		s.put(lead, lead)
		return
	}
	column := s.column(parent)
	if !punctuated {
		s.out.pad(column)
		s.out.write(":")
		s.out.value(v, column, column+1)
		s.insertLines(s.NextLine(lead))
		return
	}
	s.anchor(y, " ", "")
	isItem := parent.Kind == yaml.SequenceNode
	ownLines := v.isBlock() && (!isItem || y.Anchor != "")
	switch {
	case ownLines:
	case isItem:
		s.out.item(v, column)
	default:
		s.out.value(v, column, lead-s.LineStart(lead))
	}
	s.put(lead, lead)
	end := lead
	if !yamltext.IsAbsent(y) {
		end = s.clear(y, lead)
	}
	if ownLines {
		if isItem {
			column += s.out.DashWidth
		} else {
			column = s.out.below(v.kind, column)
		}
		s.out.pad(column)
		s.out.block(v.kind, v.entries, column)
		s.insertLines(s.NextLine(end))
	}
}

// clear removes y and the white space back to lead, and returns where y ended.
// Comments beside it stay.
func (s *splicer) clear(y *yaml.Node, lead int) int {
	from, end := s.Start(y), s.End(y)
	if s.Blank(lead, from) {
		from = lead
	}
	switch {
	case yamltext.IsBlockCollection(y):
		if properties := s.PropertiesEnd(y); properties != s.Start(y) {
			s.cut(from, properties)
		}
		s.removeEntries(y, 0, yamltext.EntryCount(y))
	case yamltext.IsBlockScalar(y):
		header := s.HeaderEnd(y)
		s.cut(from, header)
		if end > header {
			s.cut(s.NextLine(header), s.NextLine(end))
		}
	default:
		s.cut(from, end)
	}
	return end
}
