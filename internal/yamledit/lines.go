package yamledit

import (
	"sort"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// A locator finds things in text that has parsed. The parser gives only the
// line and column at which each node starts; the rest is found from there.
type locator struct {
	text  string
	lines []int // the offset of each line

	// A column counts characters. So that it need not be counted from the start
	// of a long line, this holds for each the offset of every stride'th one.
	marks map[int][]int
}

const stride = 128

func newLocator(text string) *locator {
	l := &locator{text: text, lines: make([]int, 1, strings.Count(text, "\n")+1), marks: map[int][]int{}}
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

func endsLine(s string) bool {
	r, size := utf8.DecodeLastRuneInString(s)
	return r != utf8.RuneError && breakAt(s, len(s)-size) > 0
}

// start returns the offset of y, or of its anchor or tag.
func (l *locator) start(y *yaml.Node) int {
	if y.Line > len(l.lines) {
		return len(l.text)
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
func (l *locator) advance(offset, count int) int {
	for i := range l.text[offset:] {
		if count--; count < 0 {
			return offset + i
		}
	}
	return len(l.text)
}

// position is the inverse of start.
func (l *locator) position(offset int) (line, column int) {
	return l.lineOf(offset) + 1, utf8.RuneCountInString(l.text[l.lineStart(offset):offset]) + 1
}

// lineOf returns the index of the line that offset is on.
func (l *locator) lineOf(offset int) int { return sort.SearchInts(l.lines, offset+1) - 1 }

func (l *locator) lineStart(offset int) int { return l.lines[l.lineOf(offset)] }

// nextLine returns the start of the line after offset's, or the end of the text.
func (l *locator) nextLine(offset int) int {
	if i := l.lineOf(offset) + 1; i < len(l.lines) {
		return l.lines[i]
	}
	return len(l.text)
}

// lineEnd returns the offset of the break that ends offset's line.
func (l *locator) lineEnd(offset int) int {
	return offset + len(strings.TrimRight(l.text[offset:l.nextLine(offset)], whitespace[2:]))
}

// byteAt returns 0 at the end of the text, a byte that YAML never holds.
func (l *locator) byteAt(offset int) byte {
	if offset < len(l.text) {
		return l.text[offset]
	}
	return 0
}

func (l *locator) skipBlanks(offset int) int {
	for l.byteAt(offset) == ' ' || l.byteAt(offset) == '\t' {
		offset++
	}
	return offset
}

func (l *locator) skipBlanksBack(offset int) int {
	return len(strings.TrimRight(l.text[:offset], " \t"))
}

// nextToken skips the white space and comments that follow a token.
func (l *locator) nextToken(offset int) int {
	for {
		if size := spaceAt(l.text, offset); size > 0 {
			offset += size
		} else if l.byteAt(offset) == '#' {
			offset = l.nextLine(offset)
		} else {
			return offset
		}
	}
}

// beginsLine reports whether only indentation stands before offset.
func (l *locator) beginsLine(offset int) bool { return l.skipBlanksBack(offset) == l.lineStart(offset) }

// finishesLine reports whether no token follows offset on its line.
func (l *locator) finishesLine(offset int) bool {
	offset = l.skipBlanks(offset)
	return offset == len(l.text) || l.text[offset] == '#' || breakAt(l.text, offset) > 0
}

// indentation returns the blanks that offset's line begins with.
func (l *locator) indentation(offset int) string {
	start := l.lineStart(offset)
	return l.text[start:l.skipBlanks(start)]
}

// blank reports whether there is only white space between two offsets.
func (l *locator) blank(from, to int) bool {
	return strings.TrimLeft(l.text[from:to], whitespace) == ""
}
