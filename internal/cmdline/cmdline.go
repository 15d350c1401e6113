// Package cmdline reads a program's arguments as the program does, and gives a flag
// other values in the form in which it is written.
package cmdline

import (
	"strings"

	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/internal/reference"
	"github.com/safecfg/safecfg/internal/release"
)

// An Arg is one occurrence of a flag, or a word that is none.
type Arg struct {
	Word int    // its number, from 1
	Text string // of that word

	Name    string // canonical; empty for a word that is no flag
	Value   string // as written
	Split   bool   // the value is the next word
	Unended bool   // the flag is last, and lacks its value

	// Trailing is set for an unended flag, and from a -- on. A new flag must go before.
	Trailing bool
}

// Words returns the one or two words of a. The zero Arg has none.
func (a Arg) Words() []string {
	switch {
	case a == Arg{}:
		return nil
	case a.Split:
		return []string{a.Text, a.Value}
	}
	return []string{a.Text}
}

// Swallows reports whether a's value is a word that was likely meant as a flag.
func (a Arg) Swallows() bool { return a.Split && strings.HasPrefix(a.Value, "--") }

// UsesPflag reports whether p reads its flags as Kubernetes programs do.
func UsesPflag(p release.Program) bool { return p != "" && p != release.Etcd }

// Parse reads the words that follow the name of release v of p.
func Parse(p release.Program, v release.Version, words []string) []Arg {
	const room = 4 // for flags to come
	args, ended := make([]Arg, 0, len(words)+room), false
	for i := 0; i < len(words); i++ {
		ended = ended || words[i] == "--"
		a, hasValue := Arg{Word: i + 1, Text: words[i], Trailing: ended}, false
		if !ended {
			a.Name, a.Value, hasValue = cutFlag(p, a.Text)
		}
		switch rest := words[i+1:]; {
		case a.Name == "" || hasValue:
		case !takesValue(p.Kind(a.Name, v), rest):
			a.Value = "true"
		case len(rest) == 0:
			a.Unended, a.Trailing = true, true
		default:
			a.Value, a.Split = rest[0], true
			i++
		}
		args = append(args, a)
	}
	return args
}

// cutFlag takes a word apart. The name is empty if the word is no flag.
func cutFlag(p release.Program, word string) (name, value string, hasValue bool) {
	if level, ok := strings.CutPrefix(word, "-v"); ok && level != "" && UsesPflag(p) && strings.Trim(level, "0123456789") == "" {
		return "v", level, true
	}
	spelling, value, hasValue := strings.Cut(word, "=")
	name = p.Canonical(strings.TrimPrefix(strings.TrimPrefix(spelling, "-"), "-"))
	if dashes := len(spelling) - len(name); dashes == 0 || !names.IsFlag(name) || dashes == 1 && UsesPflag(p) && name != "v" {
		return "", "", false
	}
	return name, value, hasValue
}

// takesValue reports whether the word after a flag without = is its value.
func takesValue(kind release.Kind, rest []string) bool {
	if kind != release.Unknown {
		return kind != release.Bool && kind != release.Optional
	}
	return len(rest) > 0 && !strings.HasPrefix(rest[0], "-")
}

// Rewrite gives a flag these values, and changes as little as it can. It returns what
// becomes of each old occurrence, which is zero for one that goes, and then the new
// ones. Those have the number word.
func Rewrite(old []Arg, name string, values []string, word int) []Arg {
	args := make([]Arg, len(old), max(len(old), len(values)))
	for i, a := range old {
		switch {
		case len(values) > 0 && reference.Same(a.Value, values[0]) && !a.Unended:
			args[i], values = a, values[1:]
		case len(old)-i <= len(values):
			args[i], values = a.with(values[0]), values[1:]
		}
	}
	for _, value := range values {
		args = append(args, Arg{Word: word, Text: "--" + name + "=" + value, Name: name, Value: value})
	}
	return args
}

// with returns a with another value, in the form that it has.
func (a Arg) with(value string) Arg {
	if a.Value = value; a.Split && !strings.HasPrefix(value, "-") { // which could be taken for a flag
		return a
	}
	spelling := a.Text[:len(a.Text)-len(strings.TrimLeft(a.Text, "-"))+len(a.Name)]
	return Arg{Word: a.Word, Text: spelling + "=" + value, Name: a.Name, Value: value}
}
