// Package reference reads and writes the $(NAME) that the kubelet expands in a
// container's arguments and environment, where $$ stands for $.
package reference

import "strings"

// Escape returns what to write for the program to get text.
func Escape(text string) string {
	if !strings.Contains(text, "$(") && !strings.Contains(text, "$$") {
		return text
	}
	return strings.ReplaceAll(text, "$", "$$")
}

// Expand returns what the program gets, if value gives each variable's value.
func Expand(written string, value func(name string) string) string {
	if !strings.Contains(written, "$") {
		return written
	}
	var out strings.Builder
	lastParen := strings.LastIndexByte(written, ')')
	for i := 0; i < len(written); i++ {
		switch rest := written[i:]; {
		case strings.HasPrefix(rest, "$$"):
			out.WriteByte('$')
			i++
		case strings.HasPrefix(rest, "$(") && i < lastParen:
			end := strings.IndexByte(rest, ')')
			out.WriteString(value(rest[2:end]))
			i += end
		default:
			out.WriteByte(rest[0])
		}
	}
	return out.String()
}

// Text undoes [Escape]. References stay as they are written.
func Text(written string) string {
	return Expand(written, func(name string) string { return "$(" + name + ")" })
}

// Names returns the variables that written refers to.
func Names(written string) (names []string) {
	Expand(written, func(name string) string {
		names = append(names, name)
		return ""
	})
	return names
}

// Same reports whether two written values reach the program alike.
func Same(a, b string) bool {
	return a == b || Text(a) == Text(b) && Names(a) == nil && Names(b) == nil
}
