package check

import "strings"

// An outline is the top level of one document: enough to tell which package should
// parse the file. It is taken without a parse, so it serves for a broken file too.
type outline struct {
	isList           bool
	apiVersion, kind string
	keys             []string
}

// outlines returns one for each document that holds anything, and one at least.
func outlines(text string) []outline {
	var all []outline
	for document := range strings.SplitSeq("\n"+text, "\n---") {
		if o := outlineOf(document); o.isList || o.keys != nil {
			all = append(all, o)
		}
	}
	if all == nil {
		return make([]outline, 1)
	}
	return all
}

func outlineOf(document string) (o outline) {
	indent, rest := -1, document // of the document's keys
	for line := range strings.Lines(document) {
		body := strings.TrimSpace(line)
		depth := len(line) - len(strings.TrimLeft(line, " \t"))
		switch {
		case body == "" || body[0] == '#' || indent >= 0 && depth != indent:
		case indent < 0 && body[0] == '{' && body != "{" && !strings.HasPrefix(body, "{{") && !strings.HasPrefix(body, "{%"):
			return flowOutline(rest[depth:])
		case body[0] == '[' || body == "-" || strings.HasPrefix(body, "- "):
			if indent < 0 {
				return outline{isList: true}
			}
		case o.add(body):
			indent = depth
		}
		rest = rest[len(line):]
	}
	return o
}

// flowOutline is for a document in braces, whose keys need not begin lines.
func flowOutline(text string) (o outline) {
	var until byte // the end of the quotes or the comment that is open
	for i, start, depth := 1, 1, 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && until == '"':
			i++
		case c == until:
			until = 0
		case until != 0, c == ' ', c == '\t', c == '\n':
		case c == '#' && text[i-1] <= ' ':
			until = '\n'
		case depth == 0: // as in a log, which has an object on each line
			return outline{}
		case (c == '"' || c == '\'') && strings.IndexByte("{[,: \t\n", text[i-1]) >= 0:
			until = c
		case c == '{' || c == '[':
			depth++
		case depth > 1 && (c == '}' || c == ']'):
			depth--
		case depth == 1 && (c == ',' || c == '}'):
			for line := range strings.Lines(text[start:i]) {
				if !isComment(line) && o.add(strings.TrimSpace(line)) {
					break
				}
			}
			if start = i + 1; c == '}' {
				depth--
			}
		}
	}
	return o
}

// add notes the entry that a line begins, and reports whether it begins one.
func (o *outline) add(line string) bool {
	key, value, ok := strings.Cut(line, `":`)
	if !ok || line[0] != '"' {
		if key, value, ok = strings.Cut(line+" ", ": "); !ok {
			return false
		}
	}
	value, _, _ = strings.Cut(value, " #")
	key, value = strings.Trim(key, `"' `), strings.Trim(value, "\"', \t")
	switch o.keys = append(o.keys, key); key {
	case "apiVersion":
		o.apiVersion = value
	case "kind":
		o.kind = value
	}
	return true
}
