package yamltext

import (
	"cmp"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
)

var (
	parserMessage = lazy.Regexp(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

	reservedStart = lazy.Regexp("[:-] +[%@`]")
	oddInBrackets = lazy.Regexp(`\[ *:|\[[^]"'\n]*(, *:|\?)`)

	// The library counts lines from 0 in these, and from 1 in the rest.
	zeroBased = lazy.Regexp(`^(did not find expected (key|node content|'-' ind|',' or|<doc)|found (incompatible|duplicate|undefined))`)
)

// syntaxProblem restates a parser's error with its place and a way out.
func (f File) syntaxProblem(err error) safecfg.Problem {
	m := parserMessage().FindStringSubmatch(err.Error())
	p := f.problem(safecfg.ErrSyntax, m[2], "check the indentation and quotes from this line on")
	p.Line, _ = strconv.Atoi(m[1]) // absent on the first line
	if p.Line == 0 || zeroBased().MatchString(p.Message) {
		p.Line++
	}
	at := func(offset int) {
		if offset >= 0 {
			p.Line, p.Column = NewLocator(f.Text).position(offset)
		}
	}
	has := func(s string) bool { return strings.Contains(p.Message, s) }
	switch {
	case has("unknown anchor"): // the name may be a password that begins with a star
		at(strings.Index(f.Text, "*"+strings.Split(p.Message, "'")[1]))
		p.Message, p.Remedy = "an alias refers to no anchor", "define the anchor first, or quote a value that begins with *"
	case has("exceeded max depth"):
		p.Code, p.Message, p.Remedy = safecfg.ErrLimit, tooDeep, "flatten it"
	case has("byte order mark"):
		at(strings.Index(f.Text, bom))
		p.Remedy = "remove it; joining files leaves one behind"
	case has("UTF-8"), has("Unicode character") && !has("escape"), has("control characters"):
		at(strings.IndexFunc(f.Text, func(r rune) bool {
			return r == utf8.RuneError || r < ' ' && !strings.ContainsRune("\t\r\n", r) || 0x7F <= r && r <= 0x9F && r != 0x85
		}))
		p.Remedy = "save the file as UTF-8 text"
	case has("escape"):
		p.Remedy = `write the character itself, or double the backslash; \/ and surrogate pairs are not understood`
	case has("incompatible YAML document"):
		p.Remedy = "remove the %YAML directive"
	case has("tab character"):
		from := f.lineOffset(p.Line) // the line of what went before
		if tab := strings.IndexByte(f.Text[from:], '\t'); tab >= 0 {
			at(from + tab)
		}
		p.Remedy = useSpaces
	default:
		p.Remedy = cmp.Or(f.slip(p.Line), p.Remedy)
	}
	return p
}

// notJSON places the first fault of JSON's syntax. The parser's own message would
// quote the text.
func (f File) notJSON() safecfg.Problem {
	p := f.problem(safecfg.ErrSyntax, "the file is read as JSON, and is not valid JSON",
		"correct it here: JSON has double quotes around all text, no comments, and no comma after the last item")
	if e := new(json.SyntaxError); errors.As(json.Unmarshal([]byte(f.Text), new(json.RawMessage)), &e) {
		p.Line, p.Column = NewLocator(f.Text).position(int(e.Offset) - 1)
	}
	return p
}

const useSpaces = "indent with spaces, not tabs"

// lineOffset returns where a line begins, within the bounds of the text.
func (f File) lineOffset(line int) int {
	if lines := NewLocator(f.Text).lines; line <= len(lines) {
		return lines[max(line, 1)-1]
	}
	return len(f.Text)
}

// slip returns the remedy for a common slip on or beside a line, or "".
func (f File) slip(line int) string {
	near := f.Text[f.lineOffset(line-1):f.lineOffset(line+2)]
	switch {
	case strings.Contains(near, "```"):
		return "remove the Markdown fence"
	case strings.Contains(near, "\u00A0"):
		return "there is a no-break space (U+00A0) near here: make it a plain one"
	case strings.Contains(near, "\n\t"):
		return useSpaces
	case reservedStart().MatchString(near):
		return "quote a value that begins with %, @ or `"
	case oddInBrackets().MatchString(near):
		return "inside brackets, quote a value that begins with a colon or has a question mark"
	}
	return ""
}
