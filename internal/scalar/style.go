package scalar

import (
	"strings"
	"time"

	"github.com/safecfg/safecfg/internal/lazy"
)

// A Style is one of YAML's ways to write a scalar on one line.
type Style uint8

// The styles.
const (
	Plain Style = iota
	SingleQuoted
	DoubleQuoted
)

// Portable returns the style in which Psych, PyYAML and every Go library read s
// back as the string s. That is plain only for what begins with a letter or a
// slash, goes on in the alphabet of names, paths, URLs and base64, and is no
// reader's word for true, false or null.
func Portable(s string) Style {
	if s == "" || !isLetter(s[0]) && s[0] != '/' || isKeyword(s) {
		return DoubleQuoted
	}
	colons := 0
	for i := range len(s) {
		switch c := s[i]; {
		case isLetter(c), isDigit(c), c == '_', c == '.', c == '/', c == '-', c == '+', c == '=', c == '@':
			colons = 0
		case c == ':' && colons < 2:
			colons++
		default:
			return DoubleQuoted
		}
	}
	if colons > 0 {
		return DoubleQuoted
	}
	return Plain
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isKeyword(s string) bool {
	if len(s) > len("false") {
		return false
	}
	switch strings.ToLower(s) {
	case "y", "n", "yes", "no", "on", "off", "true", "false", "null":
		return true
	}
	return false
}

// Kubeadm returns the style in which kubeadm writes the string s outside flow
// collections. It is safe for [ReadKubernetes] alone: Psych takes the ::1 that
// it leaves plain for a symbol.
func Kubeadm(s string) Style {
	switch {
	case !Printable(s), readPlain(s).Type != String, looksLikeTime(s):
		return DoubleQuoted
	case looksLikeSyntax(s):
		return SingleQuoted
	}
	return Plain
}

var base60 = lazy.Regexp(`^[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?$`)

func looksLikeTime(s string) bool {
	if strings.HasPrefix(s, "--") || isLetter(s[0]) {
		return false
	}
	for _, layout := range []string{"2006-1-2", "2006-1-2 15:4:5", "2006-1-2T15:4:5Z07:00", "2006-1-2t15:4:5Z07:00"} {
		if _, err := time.Parse(layout, s); err == nil {
			return true
		}
	}
	return base60().MatchString(s)
}

// looksLikeSyntax reports whether a parser would end or open something in s.
func looksLikeSyntax(s string) bool {
	word, _, _ := strings.Cut(s, " ")
	last := s[len(s)-1]
	return strings.IndexByte(" #,[]{}&*!|>'\"%@`", s[0]) >= 0 ||
		word == "-" || word == "?" || last == ' ' || last == ':' ||
		strings.HasPrefix(s, "---") || strings.HasPrefix(s, "...") ||
		strings.Contains(s, ": ") || strings.Contains(s, " #")
}
