package yamledit

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamltext"
)

// Marshal returns v as a YAML document in block style.
func Marshal(v Value, dialect Dialect) ([]byte, error) {
	if err := (&Node{doc: &Doc{}}).accepts(v); err != nil {
		return nil, err
	}
	p := printer{Layout: dialect.layout(), dialect: &dialect, buf: make([]byte, 0, v.size())}
	p.document(v)
	return append(p.buf, p.EOL...), nil
}

// size estimates the length of v's text.
func (v *Value) size() int {
	const punctuation = 10
	size := len(v.text) + punctuation
	for i := range v.entries {
		size += len(v.entries[i].Key) + v.entries[i].Value.size()
	}
	return size
}

// isBlock reports whether v takes lines of its own outside flow collections.
func (v *Value) isBlock() bool { return len(v.entries) > 0 }

// A printer writes new text. Its methods begin where the cursor is, and leave
// the last line unfinished.
type printer struct {
	yamltext.Layout
	dialect *Dialect
	json    bool
	buf     []byte
}

func (p *printer) write(s string) { p.buf = append(p.buf, s...) }

func (p *printer) pad(width int) {
	for range width {
		p.buf = append(p.buf, ' ')
	}
}

func (p *printer) newline(column int) {
	p.write(p.EOL)
	p.pad(column)
}

// take returns what has been written, and starts again.
func (p *printer) take() string {
	s := string(p.buf)
	p.buf = p.buf[:0]
	return s
}

func (p *printer) document(v Value) {
	switch {
	case p.json:
		p.flow(v, "", p.JSONIndent != "")
	case v.isBlock():
		p.block(v.kind, v.entries, 0)
	default:
		p.inline(v, 0, 0)
	}
}

// block writes the entries of a block collection that stands at column.
func (p *printer) block(kind Kind, entries []Entry, column int) {
	for i := range entries {
		if i > 0 {
			p.newline(column)
		}
		if e := &entries[i]; kind == Sequence {
			p.write("-")
			p.item(e.Value, column)
		} else {
			start := len(p.buf)
			if p.key(e, false) {
				p.newline(column)
			}
			p.write(":")
			p.value(e.Value, column, column+len(p.buf)-start)
		}
	}
}

// item writes what follows a dash at column.
func (p *printer) item(v Value, column int) {
	p.pad(p.DashWidth - 1)
	if column += p.DashWidth; v.isBlock() {
		p.block(v.kind, v.entries, column)
	} else {
		p.inline(v, column, column)
	}
}

// value writes what follows the colon of a key at column.
func (p *printer) value(v Value, column, cursor int) {
	if v.isBlock() {
		column = p.below(v.kind, column)
		p.newline(column)
		p.block(v.kind, v.entries, column)
		return
	}
	p.write(" ")
	p.inline(v, column+p.Indent, cursor+1)
}

// below returns the column of a block collection under a key at column.
func (p *printer) below(kind Kind, column int) int {
	if kind == Sequence {
		return column + p.DashIndent
	}
	return column + p.Indent
}

// key writes a key, and reports whether it was so long as to need "? ".
func (p *printer) key(e *Entry, inFlow bool) (explicit bool) {
	const maxImplicit = 1000 // parsers look 1,024 characters ahead for the colon
	start, key := len(p.buf), e.Key
	if key == "<<" {
		if !p.json {
			p.write("!!str ")
		}
		p.write(`"<<"`)
		return false
	}
	p.buf = scalar.Append(p.buf, key, p.style(FromScalar(e.key()), inFlow))
	if len(p.buf)-start <= maxImplicit || p.json {
		return false
	}
	p.buf = append(p.buf[:start], "? "+string(p.buf[start:])...)
	return true
}

func (p *printer) style(v Value, inFlow bool) scalar.Style {
	switch {
	case v.typ != scalar.String:
		return scalar.Plain
	case v.quoted || p.json:
		return scalar.DoubleQuoted
	}
	style := p.dialect.style(v.text)
	if inFlow && style == scalar.Plain && strings.ContainsAny(v.text, ":,?[]{}#") {
		return scalar.DoubleQuoted
	}
	return style
}

// inline writes a scalar or an empty collection outside flow collections. It
// begins at the column cursor, and any further lines at column.
func (p *printer) inline(v Value, column, cursor int) {
	start := len(p.buf)
	if v.kind != Scalar {
		p.flow(v, "", false)
		return
	}
	style := p.style(v, false)
	p.scalar(v, style)
	if p.dialect.LikeKubeadm && style != scalar.DoubleQuoted && column > 0 && bytes.IndexByte(p.buf[start:], ' ') >= 0 {
		p.fold(start, style, column, cursor)
	}
}

func (p *printer) scalar(v Value, style scalar.Style) {
	if v.typ == scalar.Null {
		p.write("null")
		return
	}
	p.buf = scalar.Append(p.buf, v.text, style)
}

// fold breaks the string written from start on as kubeadm does: at each lone
// space that stands past column 80.
func (p *printer) fold(start int, style scalar.Style, column, cursor int) {
	const width = 80
	text := string(p.buf[start:])
	p.buf = p.buf[:start]
	margin := 0
	if style == scalar.SingleQuoted {
		margin = 1
	}
	for i, r := range text {
		if r == ' ' && cursor > width && i > margin && i < len(text)-1-margin && text[i-1] != ' ' && text[i+1] != ' ' {
			p.newline(column)
			cursor = column
		} else {
			p.buf = utf8.AppendRune(p.buf, r)
			cursor++
		}
	}
}

// flow writes v inside a flow collection: on one line, or spread as JSON is
// from a line that begins with indentation.
func (p *printer) flow(v Value, indentation string, spread bool) {
	if v.kind == Scalar {
		p.scalar(v, p.style(v, true))
		return
	}
	brackets := "{}"
	if v.kind == Sequence {
		brackets = "[]"
	}
	p.write(brackets[:1])
	if spread && len(v.entries) > 0 {
		inner := indentation + p.JSONIndent
		p.write(p.EOL + inner)
		p.flowEntries(v.kind, v.entries, inner, true)
		p.write(p.EOL + indentation)
	} else {
		p.flowEntries(v.kind, v.entries, "", false)
	}
	p.write(brackets[1:])
}

// flowEntries writes entries with commas between them, a line each if spread.
func (p *printer) flowEntries(kind Kind, entries []Entry, indentation string, spread bool) {
	for i, e := range entries {
		if i > 0 {
			p.separator(indentation, spread)
		}
		if kind == Mapping {
			p.key(&e, true)
			p.write(":" + p.Gap)
		}
		p.flow(e.Value, indentation, spread && p.JSONIndent != "")
	}
}

func (p *printer) separator(indentation string, spread bool) {
	if spread {
		p.write("," + p.EOL + indentation)
	} else {
		p.write("," + p.Gap)
	}
}
