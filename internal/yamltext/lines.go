package yamltext

import (
	"sort"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// A Locator finds things in text that has parsed. The parser gives only the
// line and column at which each node starts; the rest is found from there.
type Locator struct {
	Text  string
	lines []int // the offset of each line

	// A column counts characters. So that it need not be counted from the start
	// of a long line, this holds for each the offset of every stride'th one.
	marks map[int][]int
}

const stride = 128

// NewLocator returns the Locator of a text.
func NewLocator(text string) *Locator {
	l := &Locator{Text: text, lines: make([]int, 1, strings.Count(text, "\n")+1), marks: map[int][]int{}}
	if !onlyBreaksAtLF(text) {
		text = strings.NewReplacer("\r\n", " \n", "\r", "\n", "\u0085", " \n", "\u2028", "  \n", "\u2029", "  \n").Replace(text)
	}
	offset := 0
	for line := range strings.Lines(text) {
		if offset += len(line); line[len(line)-1] == '\n' {
			l.lines = append(l.lines, offset)
		}
	}
	return l
}

// onlyBreaksAtLF reports whether every line break in text is LF or CRLF.
func onlyBreaksAtLF(text string) bool {
	return strings.Count(text, "\r") == strings.Count(text, "\r\n") &&
		!strings.Contains(text, "\u0085") && !strings.Contains(text, "\u2028") && !strings.Contains(text, "\u2029")
}

// breakAt returns the length of the line break at s[i], or 0. The parser knows
// three more than LF, CR and CRLF.
func breakAt(s string, i int) int {
	if i >= len(s) {
		return 0
	}
	switch s[i] {
	case '\n':
		return 1
	case '\r':
		if strings.HasPrefix(s[i:], "\r\n") {
			return 2
		}
		return 1
	case 0xC2, 0xE2:
		if r, size := utf8.DecodeRuneInString(s[i:]); r == '\u0085' || r == '\u2028' || r == '\u2029' {
			return size
		}
	}
	return 0
}

// whitespace holds the blanks and the line breaks.
const whitespace = " \t\r\n\u0085\u2028\u2029"

// spaceAt returns the length of the blank or line break at s[i], or 0.
func spaceAt(s string, i int) int {
	if i < len(s) && (s[i] == ' ' || s[i] == '\t') {
		return 1
	}
	return breakAt(s, i)
}

// EndsLine reports whether s ends in a line break.
func EndsLine(s string) bool {
	r, size := utf8.DecodeLastRuneInString(s)
	return r != utf8.RuneError && breakAt(s, len(s)-size) > 0
}

// Start returns the offset of y, or of its anchor or tag.
func (l *Locator) Start(y *yaml.Node) int {
	if y.Line > len(l.lines) {
		return len(l.Text)
	}
	offset, count := l.lines[y.Line-1], y.Column-1
	if count < stride {
		return l.advance(offset, count)
	}
	marks := l.marks[y.Line]
	if marks == nil {
		marks = []int{offset}
	}
	for len(marks) <= count/stride {
		marks = append(marks, l.advance(marks[len(marks)-1], stride))
	}
	l.marks[y.Line] = marks
	return l.advance(marks[count/stride], count%stride)
}

// advance returns the offset that is count characters on.
func (l *Locator) advance(offset, count int) int {
	for i := range l.Text[offset:] {
		if count--; count < 0 {
			return offset + i
		}
	}
	return len(l.Text)
}

// position is the inverse of Start.
func (l *Locator) position(offset int) (line, column int) {
	return l.LineOf(offset) + 1, utf8.RuneCountInString(l.Text[l.LineStart(offset):offset]) + 1
}

// LineOf returns the index of the line that offset is on.
func (l *Locator) LineOf(offset int) int { return sort.SearchInts(l.lines, offset+1) - 1 }

// LineStart returns the start of offset's line.
func (l *Locator) LineStart(offset int) int { return l.lines[l.LineOf(offset)] }

// NextLine returns the start of the line after offset's, or the end of the text.
func (l *Locator) NextLine(offset int) int {
	if i := l.LineOf(offset) + 1; i < len(l.lines) {
		return l.lines[i]
	}
	return len(l.Text)
}

// LineEnd returns the offset of the break that ends offset's line.
func (l *Locator) LineEnd(offset int) int {
	return offset + len(strings.TrimRight(l.Text[offset:l.NextLine(offset)], whitespace[2:]))
}

// ByteAt returns 0 at the end of the text, a byte that YAML never holds.
func (l *Locator) ByteAt(offset int) byte {
	if offset < len(l.Text) {
		return l.Text[offset]
	}
	return 0
}

// SkipBlanks returns the end of the spaces and tabs at offset.
func (l *Locator) SkipBlanks(offset int) int {
	for l.ByteAt(offset) == ' ' || l.ByteAt(offset) == '\t' {
		offset++
	}
	return offset
}

// SkipBlanksBack returns the start of the spaces and tabs before offset.
func (l *Locator) SkipBlanksBack(offset int) int {
	return len(strings.TrimRight(l.Text[:offset], " \t"))
}

// NextToken skips the white space and comments that follow a token.
func (l *Locator) NextToken(offset int) int {
	for {
		if size := spaceAt(l.Text, offset); size > 0 {
			offset += size
		} else if l.ByteAt(offset) == '#' {
			offset = l.NextLine(offset)
		} else {
			return offset
		}
	}
}

// BeginsLine reports whether only indentation stands before offset.
func (l *Locator) BeginsLine(offset int) bool { return l.SkipBlanksBack(offset) == l.LineStart(offset) }

// FinishesLine reports whether no token follows offset on its line.
func (l *Locator) FinishesLine(offset int) bool {
	offset = l.SkipBlanks(offset)
	return offset == len(l.Text) || l.Text[offset] == '#' || breakAt(l.Text, offset) > 0
}

// Indentation returns the blanks that offset's line begins with.
func (l *Locator) Indentation(offset int) string {
	start := l.LineStart(offset)
	return l.Text[start:l.SkipBlanks(start)]
}

// Blank reports whether there is only white space between two offsets.
func (l *Locator) Blank(from, to int) bool {
	return strings.TrimLeft(l.Text[from:to], whitespace) == ""
}
