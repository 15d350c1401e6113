package yamledit

import (
	"bytes"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The parser spends much of its time copying words and guessing their types. So it
// is shown an empty string for each, and the words are put back afterwards. Only
// the first reading of a file does this; an edit is verified without it.
//
// What looks like a word on its line may be part of something larger. The parser
// is the judge of that: unless it finds each stub to be a whole scalar, its result
// is thrown away and it gets the text as it is. A plain word would also have run on
// into a deeper line after it, but after a stub such a line is a syntax error.

const (
	stub   = "''"
	maxKey = 1000 // the parser refuses a key not much longer
)

// A word is a scalar that a stub stands for.
type word struct {
	from, to     int32 // in the text, with any quotes
	line, column int32 // of the stub
}

// decodeStubbed returns what decode would, or nil.
func decodeStubbed(text string) []*yaml.Node {
	short, words := stubWords(text)
	if len(words) == 0 {
		return nil
	}
	roots, _ := decode(bytes.NewReader(short)) // an error is found again in the real text
	r := restorer{text: text, words: words}
	for _, root := range roots {
		r.visit(root)
	}
	if len(r.words) > 0 {
		return nil
	}
	return roots
}

// stubWords returns text with stubs in it, and the words that they stand for.
func stubWords(text string) ([]byte, []word) {
	if !onlyBreaksAtLF(text) {
		return nil, nil
	}
	lines := strings.Count(text, "\n") + 1
	s := stubber{out: make([]byte, 0, min(len(text), 24*lines)), words: make([]word, 0, min(2*lines, len(text)/4))}
	valueAt := -1 // lines deeper than this go on with the value above, and hold no words
	offset := 0
	for line := range strings.Lines(text) {
		s.line, s.lineStart = s.line+1, len(s.out)
		body := strings.TrimRight(line, " \r\n")
		start := indentOf(body)
		s.bodyEnd, offset = offset+len(body), offset+len(line)
		if hasExplicitKey(body[start:]) {
			return nil, nil
		}
		if body == "" || body[start] == '#' || valueAt >= 0 && start > valueAt {
			s.out = append(s.out, line...)
			continue
		}
		owner := -1 // the column of the dash or key whose value is on this line
		for ; strings.HasPrefix(body[start:], "- "); start += len("- ") {
			owner = start
		}
		s.out = append(s.out, line[:start]...)
		rest, quoted := body[start:], strings.HasPrefix(body[start:], `"`)
		size := wordSize(rest)
		if 0 < size && size < maxKey && (rest[size:] == ":" || strings.HasPrefix(rest[size:], ": ")) {
			owner, rest = start, s.stub(rest, size)
			colon := min(len(rest), len(": "))
			s.out, rest = append(s.out, rest[:colon]...), rest[colon:]
			size = wordSize(rest)
		}
		if valueAt = -1; !opensCollection(rest, quoted) {
			valueAt = owner
		}
		// A plain word may run on into the next line, or after a quoted key be in JSON's brackets.
		whole := size > 0 && (rest[0] == '"' || rest[0] == '\'' || owner >= 0 && !quoted && indentOf(text[offset:]) <= owner)
		if after := rest[size:]; whole && (after == "" || after == "," || strings.HasPrefix(after, " #")) {
			rest = s.stub(rest, size)
		}
		s.out = append(s.out, line[len(body)-len(rest):]...)
	}
	return s.out, s.words
}

// indentOf returns the indentation of the first line of text that is not blank.
func indentOf(text string) int {
	indent := 0
	for i := 0; i < len(text) && text[i] <= ' ' && text[i] != '\t'; i++ {
		if indent++; text[i] != ' ' {
			indent = 0
		}
	}
	return indent
}

// opensCollection reports whether entries of their own may follow a line that has
// this after its key.
func opensCollection(rest string, quotedKey bool) bool {
	return rest == "" || rest[0] == '#' || rest[0] == '&' && !strings.Contains(rest, " ") || quotedKey && (rest == "{" || rest == "[")
}

// hasExplicitKey finds a line such as "? key". If that has no value, the parser
// puts the null where it stopped reading, which a stub would move.
func hasExplicitKey(line string) bool {
	return strings.Contains(line, "?") && strings.TrimLeft(line, " \t-:")[0] == '?'
}

type stubber struct {
	out       []byte
	words     []word
	line      int32
	lineStart int // in out
	bodyEnd   int // in the text, where the line ends less its trailing space
}

// stub stubs the word of the given size that text begins with, and returns what is left.
func (s *stubber) stub(text string, size int) string {
	from := s.bodyEnd - len(text)
	s.words = append(s.words, word{int32(from), int32(from + size), s.line, int32(len(s.out) - s.lineStart + 1)})
	s.out = append(s.out, stub...)
	return text[size:]
}

// wordSize returns the length of the word that text begins with, or 0. A word is
// printable ASCII: in quotes with no escape, or plain with no space.
func wordSize(text string) int {
	switch {
	case text == "":
	case text[0] == '"', text[0] == '\'':
		for i := 1; i < len(text) && ' ' <= text[i] && text[i] <= '~' && text[i] != '\\'; i++ {
			if text[i] == text[0] {
				return i + 1
			}
		}
	case opensPlain(text):
		size := 0
		for size < len(text) && ' ' < text[size] && text[size] <= '~' {
			size++
		}
		return len(strings.TrimSuffix(text[:size], ":"))
	}
	return 0
}

func opensPlain(text string) bool {
	c := text[0]
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '/' ||
		strings.HasPrefix(text, "--") && !strings.HasPrefix(text, "---")
}

// A restorer puts the words back, and the nodes after them at their columns.
type restorer struct {
	text        string
	words       []word // still to come
	line, shift int    // how far the words so far have moved the rest of their line
}

// visit restores what is below parent. A scalar that is a whole document is left
// out: in its place, a plain word would run on into a directive.
func (r *restorer) visit(parent *yaml.Node) {
	for _, y := range parent.Content {
		column := y.Column
		if y.Line == r.line {
			y.Column += r.shift
		}
		if y.Style != yaml.SingleQuotedStyle || len(r.words) == 0 {
			r.visit(y)
			continue
		}
		w := r.words[0]
		text := r.text[w.from:w.to]
		switch {
		case int(w.line) != y.Line || int(w.column) != column:
			continue
		case text[0] == '"':
			y.Value, y.Style = text[1:len(text)-1], yaml.DoubleQuotedStyle
		case text[0] == '\'':
			y.Value = text[1 : len(text)-1]
		case isFlow(parent):
			continue
		default:
			y.Value, y.Style = text, 0
		}
		r.words, r.line, r.shift = r.words[1:], y.Line, y.Column-column+len(text)-len(stub)
	}
}
