package hiera

import (
	"strconv"
	"strings"

	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Key joins names into a key for [File.Get], [File.Set] and [File.Delete], and
// quotes each that needs it. Use it for any name that is not a constant:
//
//	hiera.Key("profile::hosts", "db.example.com", "port") // profile::hosts."db.example.com".port
//
// Puppet's lookup takes the same key, unless a name is empty or has both kinds of
// quote in it, for which Puppet has no spelling.
func Key(names ...string) string {
	parts := make([]string, len(names))
	for i, name := range names {
		switch {
		case name != "" && !strings.ContainsAny(name, keySyntax) && name == strip(name) && !isNumber(name) && !passesForNumber(name):
			parts[i] = name
		case strings.Contains(name, `"`) && !strings.Contains(name, "'"):
			parts[i] = "'" + name + "'"
		default:
			parts[i] = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
		}
	}
	return strings.Join(parts, ".")
}

// keySyntax is the characters that make a key more than one name.
const keySyntax = `."'`

// A segment is one step of a key.
type segment struct {
	name   string
	number bool // unquoted digits: a list's index or an integer key, never a string key
}

// key returns what s is as the key of a hash.
func (s segment) key() any {
	if !s.number {
		return s.name
	}
	i, _ := strconv.Atoi(s.name) // out of range, it is the largest or smallest
	return i
}

// splitKey takes a key apart as Puppet's lookup does. It also reads the empty and
// doubled quotes of [Key], which Puppet refuses.
func splitKey(key string) (segments []segment, ok bool) {
	if !strings.ContainsAny(key, keySyntax) {
		return []segment{{name: key}}, true
	}
	for more := true; more; {
		var s segment
		if rest := strings.TrimLeft(key, rubySpace); rest != "" && (rest[0] == '"' || rest[0] == '\'') {
			if s.name, key, ok = cutQuoted(rest); !ok {
				return nil, false
			}
		} else {
			end := strings.IndexAny(key, keySyntax)
			if end < 0 {
				end = len(key)
			}
			if end == 0 || passesForNumber(strip(key[:end])) {
				return nil, false
			}
			s.name, key = strip(key[:end]), key[end:]
			s.number = isNumber(s.name)
		}
		segments = append(segments, s)
		if key, more = strings.CutPrefix(key, "."); !more && key != "" {
			return nil, false
		}
	}
	return segments, true
}

// cutQuoted reads the quoted name that s begins with.
func cutQuoted(s string) (name, rest string, ok bool) {
	quote := s[:1]
	for end := 1; ; end++ {
		i := strings.Index(s[end:], quote)
		if i < 0 {
			return "", "", false
		}
		if end += i + 1; !strings.HasPrefix(s[end:], quote) {
			return strings.ReplaceAll(s[1:end-1], quote+quote, quote), strings.TrimLeft(s[end:], rubySpace), true
		}
	}
}

const rubySpace = " \t\n\v\f\r"

// strip trims s as Ruby's method of that name does.
func strip(s string) string { return strings.Trim(s, rubySpace+"\x00") }

func isNumber(s string) bool {
	if s != "" && (s[0] == '+' || s[0] == '-') {
		s = s[1:]
	}
	return s != "" && strings.Trim(s, "0123456789") == ""
}

// passesForNumber reports whether Puppet takes an unquoted name for a number that
// it is not: :80 is 0, and so is any text with a number on a line of its own.
func passesForNumber(name string) bool {
	for line := range strings.SplitSeq(name, "\n") {
		if isNumber(strings.TrimPrefix(line, ":")) {
			return !isNumber(name)
		}
	}
	return false
}

// parseKey is splitKey for a caller's key.
func parseKey(file, key string) ([]segment, error) {
	segments, ok := splitKey(key)
	switch {
	case key == "":
		return nil, problem.InFile(file, ErrBadKey, "the key is empty", "give a key, such as ntp::servers")
	case !ok, segments[0].number, len(segments) > yamledit.MaxDepth:
		return nil, problem.InFile(file, ErrBadKey, "the key "+strconv.Quote(key)+" is no path that Puppet can follow",
			`put dots only between names, and quote a name that has a dot or a quote in it or is a number, as in hosts."db.example.com"`)
	}
	return segments, nil
}

// parseKey gives names as they stand in the file: Puppet interpolates nested keys,
// so those are escaped.
func (f *File) parseKey(key string) ([]segment, error) {
	if err := f.config().Ready(); err != nil {
		return nil, err
	}
	segments, err := parseKey(f.file.Path, key)
	for i := 1; i < len(segments); i++ {
		segments[i].name = escape(segments[i].name)
	}
	return segments, err
}

// pathOf spells segments as problems and changes do.
func pathOf(segments []segment) string {
	path := ""
	for _, s := range segments {
		if s.number {
			path = yamledit.ItemPath(path, s.name)
		} else {
			path = yamledit.KeyPath(path, s.name)
		}
	}
	return path
}

// descend follows segments from n as far as they lead, and returns the last node
// and the segments that are left.
func descend(n *yamledit.Node, segments []segment) (*yamledit.Node, []segment) {
	for ; len(segments) > 0; segments = segments[1:] {
		next := segments[0].in(n)
		if next == nil {
			break
		}
		n = next
	}
	return n, segments
}

// in returns the item or value that s names in n, or nil.
func (s segment) in(n *yamledit.Node) *yamledit.Node {
	index, isIndex := s.key().(int)
	switch {
	case !isIndex:
		return n.Get(s.name)
	case n.Kind() == yamledit.Sequence:
		return n.Item(index)
	}
	return n.GetInt(index)
}
