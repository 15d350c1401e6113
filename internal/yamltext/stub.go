package yamltext

import (
	"bytes"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The parser spends much of its time copying words and guessing their types. So it
// is shown an empty string for each, and the words are put back afterwards. Of a run
// of entries that are all words and stand at one column, it is shown only the first.
// Only the first reading of a file does this; an edit is verified without it.
//
// What looks like a word on its line may be part of something larger. The parser
// is the judge of that: unless it finds each stub to be a whole scalar, its result
// is thrown away and it gets the text as it is. A plain word would also have run on
// into a deeper line after it, but after a stub such a line is a syntax error.

const (
	stub   = "''"
	maxKey = 1000 // the parser refuses a key not much longer
)

// A word is a scalar that the parser is not shown.
type word struct {
	from, to     int32 // in the text, with any quotes
	line, column int32 // of its stub, or its own if it has none
	inRun        bool  // it has no stub, and follows the word before in its collection
}

// decodeStubbed returns what decode would, or nil.
func decodeStubbed(text string) []*yaml.Node {
	if !onlyBreaksAtLF(text) {
		return nil
	}
	lines := strings.Count(text, "\n") + 1
	s := stubber{text: text, out: make([]byte, 0, min(len(text), 24*lines)), words: make([]word, 0, min(2*lines, len(text)/4)), valueAt: -1}
	for line := range strings.Lines(text) {
		if hasExplicitKey(line) || hasTabIndent(line) {
			return nil
		}
		s.addLine(line)
	}
	if len(s.words) == 0 {
		return nil
	}
	roots, _ := decode(bytes.NewReader(s.out)) // an error is found again in the real text
	r := restorer{text: text, words: s.words, free: make([]yaml.Node, s.inRuns)}
	for _, root := range roots {
		r.visit(root)
	}
	if len(r.words) > 0 {
		return nil
	}
	return roots
}

// A stubber writes the text that the parser is shown.
type stubber struct {
	text   string
	out    []byte
	words  []word
	inRuns int // how many of the words have no stub

	line, offset int
	valueAt      int        // lines deeper than this go on with the value above, and hold no words
	run          entryShape // of the entry above, if it is all words
}

// An entryShape is what the entries of one run have in common.
type entryShape struct{ column, words int }

func (s *stubber) addLine(line string) {
	lineStart, body := s.offset, strings.TrimRight(line, " \r\n")
	s.line, s.offset = s.line+1, s.offset+len(line)
	indent := indentOf(body)
	if body == "" || body[indent] == '#' {
		s.finishLine(line)
		return
	}
	if s.valueAt >= 0 && indent > s.valueAt {
		s.out, s.run = append(s.out, line...), entryShape{}
		return
	}
	above, first := s.run, len(s.words)
	s.findWords(body, indent, lineStart)
	inRun := s.run == above && above.words > 0 && above.column == indent
	outStart, done := len(s.out), lineStart
	for i := first; i < len(s.words); i++ {
		w := &s.words[i]
		if w.inRun = inRun; inRun {
			s.inRuns++
		} else {
			s.out = append(s.out, s.text[done:w.from]...)
			w.column = int32(len(s.out) - outStart + 1)
			s.out = append(s.out, stub...)
		}
		done = int(w.to)
	}
	s.finishLine(s.text[done:s.offset])
}

// finishLine writes the rest of a line. After an entry that is all words that can only
// be a comment, in which the parser has nothing to find but a bad character.
func (s *stubber) finishLine(rest string) {
	if s.run.words > 0 {
		if end := strings.TrimLeftFunc(rest, isPrintable); end == "\n" || end == "\r\n" {
			rest = end
		}
	}
	s.out = append(s.out, rest...)
}

// findWords notes the key and the value on a line, where they are words.
func (s *stubber) findWords(body string, at, lineStart int) {
	first := len(s.words)
	take := func(size int) {
		s.words = append(s.words, word{from: int32(lineStart + at), to: int32(lineStart + at + size), line: int32(s.line), column: int32(at + 1)})
		at += size
	}
	owner := -1 // the column of the dash or key whose value is on this line
	for ; strings.HasPrefix(body[at:], "- "); at += len("- ") {
		owner = at
	}
	quoted, size := strings.HasPrefix(body[at:], `"`), wordSize(body[at:])
	if after := body[at+size:]; 0 < size && size < maxKey && (after == ":" || strings.HasPrefix(after, ": ")) {
		owner = at
		take(size)
		at += min(len(after), len(": "))
		size = wordSize(body[at:])
	}
	value, after := body[at:], body[at+size:]
	if s.valueAt, s.run = -1, (entryShape{}); !opensCollection(value, quoted) {
		s.valueAt = owner
	}
	// A plain word may run on into the next line, or after a quoted key be in JSON's brackets.
	whole := size > 0 && (value[0] == '"' || value[0] == '\'' || owner >= 0 && !quoted && indentOf(s.text[s.offset:]) <= owner)
	switch {
	case whole && after == ",":
		take(size)
	case whole && (after == "" || strings.HasPrefix(after, " #")):
		take(size)
		s.run = entryShape{owner, len(s.words) - first}
	}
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

// hasTabIndent finds a line that the parser takes or refuses according to what comments
// and styles stand above it.
func hasTabIndent(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " "), "\t") }

func isPrintable(r rune) bool { return ' ' <= r && r <= '~' }

// wordSize returns the length of the word that text begins with, or 0. A word is
// printable ASCII: in quotes with no escape, or plain.
func wordSize(text string) int {
	switch {
	case text == "":
	case text[0] == '"', text[0] == '\'':
		for i := 1; i < len(text) && isPrintable(rune(text[i])) && text[i] != '\\'; i++ {
			if text[i] == text[0] {
				return i + 1
			}
		}
	case opensPlain(text):
		size := 0
		for size < len(text) && (' ' < text[size] && text[size] <= '~' || joinsPlain(text, size)) {
			size++
		}
		return len(strings.TrimSuffix(text[:size], ":"))
	}
	return 0
}

// joinsPlain reports whether text[i] is a space across which a plain scalar goes on.
func joinsPlain(text string, i int) bool {
	return text[i] == ' ' && text[i-1] != ':' && opensPlain(text[i+1:])
}

func opensPlain(text string) bool {
	if text == "" {
		return false
	}
	c := text[0]
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '/' ||
		strings.HasPrefix(text, "--") && !strings.HasPrefix(text, "---")
}

// A restorer puts the words back, and the nodes after them at their columns.
type restorer struct {
	text        string
	words       []word      // still to come
	free        []yaml.Node // for those in runs
	line, shift int         // how far the words so far have moved the rest of their line
}

// visit restores what is below parent. A scalar that is a whole document is left
// out: in its place, a plain word would run on into a directive.
func (r *restorer) visit(parent *yaml.Node) {
	var content []*yaml.Node // with the runs, as far as done
	done := 0
	for i, y := range parent.Content {
		isStub := y.Style == yaml.SingleQuotedStyle && len(r.words) > 0 && int(r.words[0].line) == y.Line && int(r.words[0].column) == y.Column
		shown := y.Column
		if y.Line == r.line {
			y.Column += r.shift
		}
		if !isStub {
			r.visit(y)
			continue
		}
		if IsFlow(parent) && opensPlain(r.text[r.words[0].from:]) {
			return
		}
		r.line, r.shift = y.Line, y.Column-shown+r.restore(y)-len(stub)
		for !IsFlow(parent) && len(r.words) > 0 && r.words[0].inRun {
			next := &r.free[0]
			next.Kind, next.Line, next.Column = yaml.ScalarNode, int(r.words[0].line), int(r.words[0].column)
			r.restore(next)
			if content == nil { // with room for one more entry for each that was shown
				content = make([]*yaml.Node, 0, 2*len(parent.Content)+4)
			}
			content = append(append(content, parent.Content[done:i+1]...), next)
			r.free, done = r.free[1:], i+1
		}
	}
	if content != nil {
		parent.Content = append(content, parent.Content[done:]...)
	}
}

// restore makes y the next word, and returns how long that is written.
func (r *restorer) restore(y *yaml.Node) int {
	text := r.text[r.words[0].from:r.words[0].to]
	switch r.words = r.words[1:]; text[0] {
	case '"':
		y.Value, y.Style = text[1:len(text)-1], yaml.DoubleQuotedStyle
	case '\'':
		y.Value, y.Style = text[1:len(text)-1], yaml.SingleQuotedStyle
	default:
		y.Value, y.Style = text, 0
	}
	return len(text)
}
