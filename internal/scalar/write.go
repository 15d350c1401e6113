package scalar

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Printable reports whether s can stand on one line with no escapes.
func Printable(s string) bool { return !strings.ContainsFunc(s, unprintable) }

// unprintable reports whether a parser refuses r, drops it or takes it for a
// line break. Astral characters stay raw, as no YAML reader joins surrogates.
func unprintable(r rune) bool {
	return r < 0x20 || 0x7F <= r && r <= 0x9F ||
		r == 0x2028 || r == 0x2029 || r == 0xFEFF || r == 0xFFFE || r == 0xFFFF
}

// Quote returns s in double quotes, on one line. The result is a string to
// every YAML reader, and to every JSON reader too. s must be valid UTF-8.
func Quote(s string) string { return string(Append(nil, s, DoubleQuoted)) }

// Append appends s to dst in a style that fits it.
func Append(dst []byte, s string, style Style) []byte {
	switch style {
	case Plain:
		return append(dst, s...)
	case SingleQuoted:
		dst = append(dst, '\'')
		dst = append(dst, strings.ReplaceAll(s, "'", "''")...)
		return append(dst, '\'')
	}
	dst = append(dst, '"')
	for _, r := range s {
		switch {
		case r == '"', r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r == '\r':
			dst = append(dst, `\r`...)
		case r == '\t':
			dst = append(dst, `\t`...)
		case unprintable(r):
			dst = fmt.Appendf(dst, `\u%04X`, r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}
