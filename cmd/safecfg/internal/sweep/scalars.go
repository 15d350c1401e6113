package sweep

import (
	"strings"
	"unicode/utf8"

	"github.com/safecfg/safecfg/internal/yamledit"
)

// scalars finds where the bytes of YAML strings stand in the file.
type scalars struct {
	report *report

	// The place last found, from which a later one on the same line is counted:
	// JSON may be all one line.
	line, column, offset int
}

// text returns a scalar's value with its places. Folding and indentation change
// only white space, so the other characters can be counted off.
func (l *scalars) text(n *yamledit.Node) text {
	if target := n.Target(); target != nil {
		n = target
	}
	value, source := n.Text(), l.report.source
	if value == "" {
		return text{}
	}
	at, quote := l.body(n)
	t := placed(value, 0)
	for i, r := range value {
		size := 0
		if !isSpace(r) {
			at, size = nextVisible(source, at, quote)
		}
		_, length := utf8.DecodeRuneInString(value[i:])
		for j := range length {
			t.at[i+j] = int32(min(at, len(source)-1))
		}
		at += size
	}
	return t
}

func isSpace(r rune) bool { return r == ' ' || r == '\t' || r == '\n' || r == '\r' }

// body returns where n's characters begin, past its anchor, tag, header or quote,
// and that quote.
func (l *scalars) body(n *yamledit.Node) (at int, quote byte) {
	source, start := l.report.source, n.Problem("", "", "")
	if start.Line != l.line || start.Column < l.column {
		l.line, l.column = start.Line, 1
		l.offset = int(l.report.lineStart(start.Line))
	}
	for ; l.column < start.Column && l.offset < len(source); l.column++ {
		_, size := utf8.DecodeRuneInString(source[l.offset:])
		l.offset += size
	}
	for at = l.offset; at < len(source); {
		switch c := source[at]; c {
		case '&', '!':
			at, _ = nextVisible(source, skipTo(source, at, " \t\r\n"), 0)
		case '#':
			at, _ = nextVisible(source, skipTo(source, at, "\n"), 0)
		case '|', '>':
			return skipTo(source, at, "\n"), 0
		case '"', '\'':
			return at + 1, c
		default:
			return at, 0
		}
	}
	return at, 0
}

func skipTo(source string, at int, chars string) int {
	if i := strings.IndexAny(source[at:], chars); i >= 0 {
		return at + i
	}
	return len(source)
}

// nextVisible returns the place and length of what stands for the next character
// that is not white space.
func nextVisible(source string, at int, quote byte) (offset, size int) {
	for ; at < len(source); at += size {
		r, length := utf8.DecodeRuneInString(source[at:])
		if size = length; r == '\'' && quote == '\'' {
			size = len("''")
		} else if r == '\\' && quote == '"' && at+1 < len(source) {
			switch r, size = rune(source[at+1]), 2; r {
			case 'n', 'r', 't':
				r = ' '
			case 'x':
				size = len(`\xFF`)
			case 'u':
				size = len(`\uFFFF`)
			case 'U':
				size = len(`\UFFFFFFFF`)
			}
		}
		if !isSpace(r) {
			return at, size
		}
	}
	return len(source), 0
}
