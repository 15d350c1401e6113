package yamltext

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// An entry's parts are found from left to right:
//
//	  key:  &anchor !!tag  value
//	  ^   ^ ^            ^ ^    ^
//	  |   | start        | body end
//	  |   lead           propertiesEnd
//	  entryStart

// PropertiesEnd returns the end of y's anchor and tag, or its start if it has
// neither.
func (l *Locator) PropertiesEnd(y *yaml.Node) int {
	end := l.Start(y)
	limit := len(l.Text)
	if y.Kind == yaml.MappingNode && len(y.Content) > 0 && !IsEmpty(y.Content[0]) {
		limit = l.Start(y.Content[0]) // properties from there on are the key's
	}
	anchor, tag := y.Anchor != "", y.Style&yaml.TaggedStyle != 0
	for at := end; at < limit; at = l.NextToken(end) {
		switch {
		case anchor && l.Text[at] == '&':
			anchor, end = false, at+len("&")+len(y.Anchor)
		case tag && l.Text[at] == '!':
			for tag, end = false, at; end < len(l.Text) && spaceAt(l.Text, end) == 0; {
				end++
			}
		default:
			return end
		}
	}
	return end
}

func (l *Locator) body(y *yaml.Node) int { return l.NextToken(l.PropertiesEnd(y)) }

// Braced reports whether y has brackets. The pair in [key: value] has none.
func (l *Locator) Braced(y *yaml.Node) bool {
	if !IsFlow(y) {
		return false
	}
	body := l.body(y)
	return y.Kind == yaml.SequenceNode || l.ByteAt(body) == '{' && (len(y.Content) == 0 || body != l.Start(y.Content[0]))
}

// EntryStart returns the offset of the dash, question mark or key that opens
// the i'th entry of y.
func (l *Locator) EntryStart(y *yaml.Node, i int) int {
	if i == 0 {
		if l.Braced(y) {
			return l.NextToken(l.body(y) + 1)
		}
		return l.body(y)
	}
	at := l.NextToken(l.EntryEnd(y, i-1))
	if IsFlow(y) && l.ByteAt(at) == ',' {
		return l.NextToken(at + 1)
	}
	return at
}

// Lead returns the offset past the colon or dash of the i'th entry of y. If it
// has neither, as in "? key" and "{key}", it returns the key's end and false.
func (l *Locator) Lead(y *yaml.Node, i int) (int, bool) {
	key, value := EntryAt(y, i)
	if key == nil {
		if IsAbsent(value) {
			return l.Start(value), true // the parser puts it just past the dash
		}
		return l.EntryStart(y, i) + 1, true
	}
	end := l.End(key)
	if !IsFlow(y) && IsAbsent(value) && !strings.HasSuffix(l.Text[end:max(end, l.Start(value))], ":") {
		return end, false
	}
	if colon := l.NextToken(end); l.ByteAt(colon) == ':' {
		return colon + 1, true
	}
	return end, false
}

// EntryEnd returns the offset past the i'th entry of y.
func (l *Locator) EntryEnd(y *yaml.Node, i int) int {
	if _, value := EntryAt(y, i); !IsAbsent(value) {
		return l.End(value)
	}
	lead, _ := l.Lead(y, i)
	return lead
}

// End returns the offset past y's last character.
func (l *Locator) End(y *yaml.Node) int {
	switch {
	case y.Kind == yaml.AliasNode:
		return l.Start(y) + len("*") + len(y.Value)
	case IsEmpty(y):
		return l.PropertiesEnd(y)
	case IsBlockScalar(y):
		return l.blockScalarEnd(y)
	case y.Style&yaml.DoubleQuotedStyle != 0:
		return l.quotedEnd(l.body(y), '"', '\\')
	case y.Style&yaml.SingleQuotedStyle != 0:
		return l.quotedEnd(l.body(y), '\'', '\'')
	case y.Kind == yaml.ScalarNode:
		return l.skipText(l.body(y), y.Value)
	case l.Braced(y):
		return min(l.EntryStart(y, EntryCount(y))+1, len(l.Text)) // the bracket is where one more entry would be
	}
	return l.EntryEnd(y, EntryCount(y)-1)
}

func (l *Locator) quotedEnd(open int, quote, escape byte) int {
	for i := open + 1; i < len(l.Text); i++ {
		if l.Text[i] == escape && (escape != quote || l.ByteAt(i+1) == quote) {
			i++
		} else if l.Text[i] == quote {
			return i + 1
		}
	}
	return len(l.Text)
}

// skipText returns the offset past the last visible character of value, which
// is written from offset on. Folding changes white space alone, so the other
// characters can be counted off without knowing its rules.
func (l *Locator) skipText(offset int, value string) int {
	if visible := strings.TrimRight(value, whitespace); strings.HasPrefix(l.Text[offset:], visible) {
		return offset + len(visible)
	}
	for i := 0; i < len(value) && offset < len(l.Text); {
		if size := spaceAt(value, i); size > 0 {
			i += size
			continue
		}
		for size := spaceAt(l.Text, offset); size > 0; size = spaceAt(l.Text, offset) {
			offset += size
		}
		i, offset = i+1, offset+1
	}
	return min(offset, len(l.Text))
}

// Header returns a block scalar's header, such as |+2.
func (l *Locator) Header(y *yaml.Node) string { return l.Text[l.body(y):l.HeaderEnd(y)] }

// BlockIndent returns the indentation that a block scalar takes from its first line of
// text, or 0 if it has none or its header states one.
func (l *Locator) BlockIndent(y *yaml.Node) int {
	if strings.TrimLeft(y.Value, whitespace) == "" || strings.ContainsAny(l.Header(y), "123456789") {
		return 0
	}
	text := len(l.Text) - len(strings.TrimLeft(l.Text[l.NextLine(l.HeaderEnd(y)):], whitespace))
	return len(strings.TrimRight(l.Indentation(text), "\t"))
}

// HeaderEnd returns the end of a block scalar's header.
func (l *Locator) HeaderEnd(y *yaml.Node) int {
	return len(l.Text) - len(strings.TrimLeft(l.Text[min(l.body(y)+1, len(l.Text)):], "+-0123456789"))
}

// blockScalarEnd returns the end of the last line that is part of y's value.
// Under |+ that may be a blank one.
func (l *Locator) blockScalarEnd(y *yaml.Node) int {
	end := l.HeaderEnd(y)
	if y.Value == "" {
		return end
	}
	end = l.NextLine(end)
	visible := strings.TrimRight(y.Value, whitespace)
	end = l.skipText(end, visible)
	for i := len(visible); i < len(y.Value); {
		size := breakAt(y.Value, i)
		if i += max(size, 1); size > 0 && i < len(y.Value) {
			end = l.NextLine(end)
		}
	}
	return l.LineEnd(end)
}
