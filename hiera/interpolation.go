package hiera

import (
	"iter"
	"strings"

	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/internal/lazy"
)

// Interpolated is text whose %{...} expressions Puppet is meant to evaluate:
//
//	f.Set("motd::host", hiera.Interpolated("%{facts.networking.fqdn}"))
//
// Every other string is literal. Never convert text from a user: an expression can
// look up any other key, secrets included.
type Interpolated string

// Quote is [cpuset.Quote] for templates that generate Hiera data. It also keeps
// Puppet from interpolating any text that is not [Interpolated].
func Quote(value any) (string, error) {
	quoted, err := cpuset.Quote(value)
	if _, wanted := value.(Interpolated); wanted {
		return quoted, err
	}
	return escape(quoted), err
}

// escape returns text that Puppet interpolates to s. Neither quotes nor a
// backslash stop it from interpolating.
func escape(s string) string { return strings.ReplaceAll(s, "%{", "%{literal('%')}{") }

// A piece is a part of a string: plain text, or one %{...}.
type piece struct {
	function string // "" for a variable; plain text is a "literal"
	argument string
	written  string
}

func (p piece) isVariable() bool { return p.function == "" || p.function == "scope" }

func (p piece) isPlain() bool { return p.argument == p.written }

var call = lazy.Regexp(`(?m)^(\w+)\((?:"([^"]+)"|'([^']+)')\)$`)

// pieces takes text apart as Puppet does.
func pieces(text string) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for {
			before, rest, _ := strings.Cut(text, "%{")
			expression, after, closed := strings.Cut(rest, "}")
			if !closed {
				yield(piece{"literal", text, text})
				return
			}
			p := piece{"", strip(expression), text[len(before) : len(text)-len(after)]}
			switch p.argument {
			case "", "::", `""`, "''", `"::"`, "'::'":
				p.function, p.argument = "literal", ""
			}
			if strings.Contains(p.argument, "(") {
				if m := call().FindStringSubmatch(p.argument); m != nil {
					p.function, p.argument = m[1], m[2]+m[3]
				}
			}
			if text = after; !yield(piece{"literal", before, before}) || !yield(p) {
				return
			}
		}
	}
}

// unescape returns what Puppet makes of text, if that is the same on every node.
func unescape(text string) (_ string, fixed bool) {
	if !strings.Contains(text, "%{") {
		return text, true
	}
	var literal strings.Builder
	for p := range pieces(text) {
		if p.function != "literal" {
			return text, false
		}
		literal.WriteString(p.argument)
	}
	return literal.String(), true
}

// canonical spells text that is the same on every node as [escape] does.
func canonical(text string) string {
	if literal, fixed := unescape(text); fixed {
		return escape(literal)
	}
	return text
}
