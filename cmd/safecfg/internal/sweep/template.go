package sweep

import (
	"strings"

	"github.com/safecfg/safecfg/internal/lazy"
)

const (
	maxTag      = 1 << 10 // the longest tag, in bytes
	maxVarDepth = 8       // how far variables are followed through each other
)

var (
	// tag leaves out what only looks like one in a script: '{{' and Go's {{.field}}.
	// An expression may have its own end in quotes.
	tag     = lazy.Regexp(`(?s)^(?:\{\{[-+]?[\s\w(](?:"[^"]*"|'[^']*'|.)*?\}\}|\{%[-+]?\s*[a-z].*?%\}|\{#[-\s].*?#\}|<%[-=#\s].*?%>)`)
	closers = map[string]string{"{{": "}}", "{%": "%}", "{#": "#}", "<%": "%>"}
	notName = lazy.Regexp(`[^\w|]+`)

	goStatement = lazy.Regexp(`^\{\{-? *(?:(?:if|range|with|else if) |(?:else|end) *-?\}\})`)
)

// render takes the tags of Jinja and ERB out of t, so that a shell can parse it. A
// variable that is known gives its value, and any other expression an unknown one.
// Statements vanish, which leaves the text of all their branches.
func (r *report) render(t text, vars map[string]string) text { return r.renderAt(0, t, vars) }

func (r *report) renderAt(depth int, t text, vars map[string]string) text {
	if !strings.ContainsAny(t.s, "{%") {
		return t
	}
	var out builder
	copied := 0
	for i := 0; i < len(t.s); i++ {
		end := tagEnd(t.s, i)
		if end < 0 {
			continue
		}
		out.add(t.slice(copied, i))
		if (t.s[i+1] == '{' || t.s[i+2] == '=') && !goStatement().MatchString(t.s[i:end]) {
			out.add(r.evaluate(depth, strings.Trim(t.s[i+2:end-2], "=-+ \t\n"), t.at[i], vars))
		} else if before := strings.TrimRight(t.s[:i], " \t"); strings.HasPrefix(t.s[end:], "\n") && strings.HasSuffix(before, "\n") {
			end++ // a line of its own must not end a continued command
		} else {
			out.add(placed(" ", t.at[i]))
		}
		copied, i = end, end-1
	}
	out.add(t.from(copied))
	return out.text()
}

// tagEnd returns the end of the tag that begins at s[i], or -1.
func tagEnd(s string, i int) int {
	rest := s[i:min(len(s), i+maxTag)]
	closer := closers[rest[:min(len(rest), 2)]]
	if closer == "" || !strings.Contains(rest, closer) || closer != "}}" && strings.HasSuffix(s[:i], "$") { // as in ${#array[@]}
		return -1
	}
	if m := tag().FindStringIndex(rest); m != nil {
		return i + m[1]
	}
	return -1
}

func (r *report) evaluate(depth int, expression string, offset int32, vars map[string]string) text {
	value, found := vars[expression]
	if !found {
		value = r.shared[expression]
	}
	// An empty value is a default that someone means to override.
	if value != "" && len(value) < maxValue && depth < maxVarDepth && r.spend(len(value), offset) {
		return r.renderAt(depth+1, placed(strings.TrimSpace(value), offset), vars)
	}
	name := strings.ReplaceAll(notName().ReplaceAllString(expression, "_"), "|", ":")
	return placed(unknown(name), offset)
}
