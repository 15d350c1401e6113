package rules

import (
	"iter"
	"strings"

	"github.com/safecfg/safecfg/internal/lazy"
)

// Escape returns text that Puppet interpolates to s. Neither quotes nor a
// backslash stop it from interpolating.
func Escape(s string) string { return strings.ReplaceAll(s, "%{", "%{literal('%')}{") }

// A Piece is a part of a string: plain text, or one %{...}.
type Piece struct {
	Function string // "" for a variable; plain text is a "literal"
	Argument string
	Written  string
}

// IsVariable reports whether the argument names a variable.
func (p Piece) IsVariable() bool { return p.Function == "" || p.Function == "scope" }

func (p Piece) isPlain() bool { return p.Argument == p.Written }

var call = lazy.Regexp(`(?m)^(\w+)\((?:"([^"]+)"|'([^']+)')\)$`)

// Pieces takes text apart as Puppet does.
func Pieces(text string) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		for {
			before, rest, _ := strings.Cut(text, "%{")
			expression, after, closed := strings.Cut(rest, "}")
			if !closed {
				yield(Piece{"literal", text, text})
				return
			}
			p := Piece{"", strip(expression), text[len(before) : len(text)-len(after)]}
			switch p.Argument {
			case "", "::", `""`, "''", `"::"`, "'::'":
				p.Function, p.Argument = "literal", ""
			}
			if strings.Contains(p.Argument, "(") {
				if m := call().FindStringSubmatch(p.Argument); m != nil {
					p.Function, p.Argument = m[1], m[2]+m[3]
				}
			}
			if text = after; !yield(Piece{"literal", before, before}) || !yield(p) {
				return
			}
		}
	}
}

// Unescape returns what Puppet makes of text, if that is the same on every node.
func Unescape(text string) (_ string, fixed bool) {
	if !strings.Contains(text, "%{") {
		return text, true
	}
	var literal strings.Builder
	for p := range Pieces(text) {
		if p.Function != "literal" {
			return text, false
		}
		literal.WriteString(p.Argument)
	}
	return literal.String(), true
}

// Canonical spells text that is the same on every node as [Escape] does.
func Canonical(text string) string {
	if !strings.Contains(text, "%{") {
		return text
	}
	if literal, fixed := Unescape(text); fixed {
		return Escape(literal)
	}
	return text
}
