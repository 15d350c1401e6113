package sweep

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	kubeconfigName = "KUBECONFIG"

	// maxValue is the size in bytes of the longest value that is followed.
	maxValue = 4 << 10
)

// A variable is a shell variable's value. The zero value is unknown.
type variable struct {
	words []text // one, or an array's items
	known bool

	// passed says that the value came from a function's arguments. A call in it is
	// then reported where it was written, and not where the variable is used.
	passed bool
}

func (s *shell) assign(name string, v variable) {
	size := len(v.words)
	for _, w := range v.words {
		size += len(w.s)
	}
	s.noticePod(v.words...)
	if name == kubeconfigName {
		empty := size == len(v.words)
		s.env = environment{assigned: true, empty: empty, exported: s.env.exported || s.exportAll, inherited: s.env.inherited && !empty}
	}
	if size > maxValue {
		v = variable{}
	}
	s.variables[name] = v
}

// valueOf returns what an assignment leaves in its variable.
func (s *shell) valueOf(a *syntax.Assign) variable {
	e := expander{shell: s}
	if a.Array != nil {
		for _, item := range a.Array.Elems {
			e.word(item.Value, true)
		}
	} else {
		e.word(a.Value, false)
		e.fields = []text{join(e.fields)}
	}
	v := variable{words: e.fields, known: a.Index == nil, passed: e.passed}
	if a.Append {
		old := s.lookup(a.Name.Value, s.offsetOf(a), true).words
		if a.Array == nil && len(old) == 1 {
			var b builder
			b.add(old[0])
			b.add(v.words[0])
			v.words = []text{b.text()}
		} else {
			v.words = slices.Concat(old, v.words)
		}
	}
	return v
}

// declare handles export, local, declare, readonly and typeset.
func (s *shell) declare(decl *syntax.DeclClause) {
	variant := decl.Variant.Value
	export := variant == "export"
	local := variant == "local" || variant == "declare" || variant == "typeset"
	unexport := false
	for _, a := range decl.Args {
		var name string
		var value *variable
		if a.Name != nil {
			if name = a.Name.Value; !a.Naked {
				v := s.valueOf(a)
				value = &v
			}
		} else if word := join(s.expand(a.Value, false)); strings.HasPrefix(word.s, "-") {
			export = export || strings.Contains(word.s, "x")
			local = local && !strings.Contains(word.s, "g")
			unexport = variant == "export" && strings.Contains(word.s, "n")
			continue
		} else if name, _, _ = strings.Cut(word.s, "="); name != word.s {
			value = &variable{words: []text{word.from(len(name) + 1)}, known: true}
		}
		if local {
			s.makeLocal(name)
		}
		if value != nil {
			s.assign(name, *value)
		}
		if export && name == kubeconfigName {
			s.env.exported = !unexport
		}
	}
}

func (s *shell) makeLocal(name string) {
	if _, done := s.frame.shadowed[name]; !done {
		if s.frame.shadowed == nil {
			s.frame.shadowed = map[string]variable{}
		}
		s.frame.shadowed[name] = s.variables[name]
		if outer := s.env; name == kubeconfigName {
			s.frame.outerEnv = &outer
		}
	}
	delete(s.variables, name)
}

// lookup returns the value of a variable or argument that is used at offset. If
// that is not known, it is one unknown word.
func (s *shell) lookup(name string, offset int32, all bool) variable {
	v := s.variables[name]
	if n, err := strconv.Atoi(name); err == nil && n > 0 {
		v = variable{known: s.frame.argsKnown, passed: true, words: []text{{}}}
		if n <= len(s.frame.args) {
			v.words = s.frame.args[n-1 : n]
		}
	} else if name == "@" || name == "*" {
		v, all = variable{known: s.frame.argsKnown, passed: true, words: s.frame.args}, true
	}
	if !all {
		v.words = v.words[:min(1, len(v.words))]
	}
	v.words = slices.Clone(v.words)
	for i, w := range v.words {
		if v.known = v.known && s.report.spend(len(w.s)+1, offset); v.known && !v.passed {
			v.words[i] = placed(w.s, offset)
		}
	}
	if !v.known {
		return variable{words: []text{placed(unknown(name), offset)}}
	}
	return v
}

// builtin applies a command that changes the shell's own state, and reports
// whether name is one.
func (s *shell) builtin(name string, args []text) bool {
	switch name {
	case "shift":
		n := 1
		if len(args) > 0 {
			n, _ = strconv.Atoi(args[0].s)
		}
		s.frame.args = s.frame.args[min(max(n, 0), len(s.frame.args)):]
	case "set":
		for i, arg := range args {
			if arg.s == "--" {
				s.frame.args, s.frame.argsKnown = args[i+1:], true
				break
			}
			if arg.s == "allexport" && i > 0 {
				s.exportAll = strings.HasPrefix(args[i-1].s, "-")
			} else if strings.IndexAny(arg.s, "-+") == 0 && strings.Contains(arg.s, "a") {
				s.exportAll = arg.s[0] == '-'
			}
		}
	case "unset", "read", "getopts", "mapfile", "readarray":
		for _, arg := range args {
			delete(s.variables, arg.s)
			if name == "unset" && arg.s == kubeconfigName {
				s.env = environment{}
			}
		}
	case "alias":
		for _, arg := range args {
			if alias, value, ok := strings.Cut(arg.s, "="); ok && len(value) < maxValue {
				s.aliases[alias] = splitFields(arg.from(len(alias) + 1))
			}
		}
	case "trap":
		if len(args) > 0 {
			s.traps = append(s.traps, args[0])
		}
	case "source", ".":
		if s.noticePod(args...); len(args) > 0 {
			s.report.call(scriptName(args[0].s), s.env)
			s.sourced = append(s.sourced, scriptName(args[0].s))
		}
	case "eval":
		s.script(join(args))
	default:
		return false
	}
	return true
}
