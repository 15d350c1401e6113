package rules

import (
	"strconv"
	"strings"

	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// JoinKey reverses [SplitKey].
func JoinKey(names ...string) string {
	parts := make([]string, len(names))
	for i, name := range names {
		switch {
		case name != "" && !hasKeySyntax(name) && name == strip(name) && !IsNumber(name) && !passesForNumber(name):
			parts[i] = name
		case strings.Contains(name, `"`) && !strings.Contains(name, "'"):
			parts[i] = "'" + name + "'"
		default:
			parts[i] = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
		}
	}
	return strings.Join(parts, ".")
}

// hasKeySyntax finds what makes a key more than one name. It is several times as fast
// as strings.ContainsAny.
func hasKeySyntax(s string) bool {
	return strings.Contains(s, ".") || strings.Contains(s, `"`) || strings.Contains(s, "'")
}

// A Segment is one step of a key.
type Segment struct {
	Name   string
	Number bool // unquoted digits: a list's index or an integer key, never a string key
}

// key returns what s is as the key of a hash.
func (s Segment) key() any {
	if !s.Number {
		return s.Name
	}
	i, _ := strconv.Atoi(s.Name) // out of range, it is the largest or smallest
	return i
}

// keyPart matches a name in quotes, or one with neither a quote nor a dot in it.
var keyPart = lazy.Regexp(`[[:space:]]*("([^"]|"")*"|'([^']|'')*')[[:space:]]*|[^."']+`)

// SplitKey takes a key apart as Puppet's lookup does. It also reads the empty and
// doubled quotes of [JoinKey], which Puppet refuses.
func SplitKey(key string) (segments []Segment, ok bool) {
	if !hasKeySyntax(key) {
		return []Segment{{Name: key}}, true
	}
	parts := strings.Split(key, ".")
	if strings.ContainsAny(key, `"'`) {
		if parts = keyPart().FindAllString(key, -1); strings.Join(parts, ".") != key {
			return nil, false
		}
	}
	segments = make([]Segment, len(parts))
	for i, part := range parts {
		switch name := strip(part); {
		case strings.ContainsAny(name, `"'`):
			quote := name[:1]
			segments[i].Name = strings.ReplaceAll(name[1:len(name)-1], quote+quote, quote)
		case part == "", passesForNumber(name):
			return nil, false
		default:
			segments[i] = Segment{name, IsNumber(name)}
		}
	}
	return segments, true
}

// strip trims s as Ruby's method of that name does.
func strip(s string) string { return strings.Trim(s, " \t\n\v\f\r\x00") }

// IsNumber reports whether s is a decimal integer.
func IsNumber(s string) bool {
	if s != "" && (s[0] == '+' || s[0] == '-') {
		s = s[1:]
	}
	return s != "" && !strings.ContainsFunc(s, func(c rune) bool { return c < '0' || c > '9' })
}

// passesForNumber reports whether Puppet takes an unquoted name for a number that
// it is not: :80 is 0, and so is any text with a number on a line of its own.
func passesForNumber(name string) bool {
	for line := range strings.SplitSeq(name, "\n") {
		if IsNumber(strings.TrimPrefix(line, ":")) {
			return !IsNumber(name)
		}
	}
	return false
}

// PathOf spells segments as problems and changes do.
func PathOf(segments []Segment) string {
	path := ""
	for _, s := range segments {
		if s.Number {
			path = yamledit.ItemPath(path, s.Name)
		} else {
			path = yamledit.KeyPath(path, s.Name)
		}
	}
	return path
}

// Descend follows segments from n as far as they lead, and returns the last node
// and the segments that are left.
func Descend(n *yamledit.Node, segments []Segment) (*yamledit.Node, []Segment) {
	for ; len(segments) > 0; segments = segments[1:] {
		next := segments[0].In(n)
		if next == nil {
			break
		}
		n = next
	}
	return n, segments
}

// In returns the item or value that s names in n, or nil.
func (s Segment) In(n *yamledit.Node) *yamledit.Node {
	index, isIndex := s.key().(int)
	switch {
	case !isIndex:
		return n.Get(s.Name)
	case n.Kind() == yamledit.Sequence:
		return n.Item(index)
	}
	return n.GetInt(index)
}
