package sweep

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// An expander turns words into the fields that a command would get, and walks the
// commands substituted in them. The parser's own expand package would need every
// value to be known, and would lose their places in the file.
type expander struct {
	shell   *shell
	fields  []text
	current builder
	started bool // current is a field even if it is empty
	passed  bool // see variable.passed
}

// expand returns a word's fields. Without split, as in an assignment, variables
// are not parted at spaces.
func (s *shell) expand(word *syntax.Word, split bool) []text {
	e := expander{shell: s}
	e.word(word, split)
	return e.fields
}

func (s *shell) expandHeredoc(body *syntax.Word) text {
	e := expander{shell: s}
	e.parts(body.Parts, true, false)
	return e.current.text()
}

func splitFields(t text) []text {
	var e expander
	e.add(t, true)
	e.endField()
	return e.fields
}

func (e *expander) word(word *syntax.Word, split bool) {
	if word != nil {
		e.parts(word.Parts, false, split)
		e.endField()
	}
}

func (e *expander) add(t text, split bool) {
	for split {
		i := strings.IndexAny(t.s, " \t\n")
		if i < 0 {
			break
		}
		e.current.add(t.slice(0, i))
		e.endField()
		t = t.from(i + 1)
	}
	e.current.add(t)
}

func (e *expander) endField() {
	if e.started || len(e.current.s) > 0 {
		e.fields = append(e.fields, e.current.text())
	}
	e.current, e.started = builder{}, false
}

func (e *expander) parts(parts []syntax.WordPart, quoted, split bool) {
	s := e.shell
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			e.unescape(s.source.slice(int(part.Pos().Offset()), int(part.End().Offset())), quoted)
		case *syntax.SglQuoted:
			end := int(part.Right.Offset())
			e.add(s.source.slice(max(0, end-len(part.Value)), end), false)
			e.started = true
		case *syntax.DblQuoted:
			e.started = true
			e.parts(part.Parts, true, false)
		case *syntax.ParamExp:
			s.nested(s.offsetOf(part), func() { e.parameter(part, quoted, split) })
		case *syntax.CmdSubst:
			s.subshell(func() { s.walkAll(part.Stmts) })
			e.add(placed(outputOf(part), s.offsetOf(part)), false)
		default:
			s.subshell(func() { s.walk(part) })
			e.add(placed(unknown(""), s.offsetOf(part)), false)
		}
	}
}

func (e *expander) unescape(t text, quoted bool) {
	for {
		i := strings.IndexByte(t.s, '\\')
		if i < 0 || i == len(t.s)-1 {
			e.add(t, false)
			return
		}
		e.add(t.slice(0, i), false)
		switch next := t.s[i+1]; {
		case next == '\n':
		case quoted && !strings.ContainsRune("$`\"\\", rune(next)):
			e.add(t.slice(i, i+2), false)
		default:
			e.add(t.slice(i+1, i+2), false)
		}
		t = t.from(i + 2)
	}
}

func (e *expander) parameter(p *syntax.ParamExp, quoted, split bool) {
	s, name, offset := e.shell, p.Param.Value, e.shell.offsetOf(p)
	index, _ := p.Index.(*syntax.Word)
	all := index != nil && (index.Lit() == "@" || index.Lit() == "*")
	v := s.lookup(name, offset, all)
	e.passed = e.passed || v.passed

	switch {
	case p.Exp != nil && e.fallback(p, v, quoted, split):
		return
	case p.Slice != nil && name == "@" && v.known:
		if first, ok := p.Slice.Offset.(*syntax.Word); ok {
			n, _ := strconv.Atoi(first.Lit())
			v.words = v.words[min(max(n-1, 0), len(v.words)):]
		}
	case p.Length || p.Excl || p.Slice != nil || p.Repl != nil || p.Index != nil && !all:
		v.words = []text{placed(unknown(""), offset)}
	}
	if len(v.words) == 0 {
		e.started = false // "$@" of nothing is no field
	}
	for i, w := range v.words {
		if i > 0 {
			e.endField()
			e.started = quoted
		}
		e.add(w, split)
	}
}

// fallback applies ${name:-word} and its kin, and reports whether it gave the
// result. Of an unknown variable and a word, the word says more.
func (e *expander) fallback(p *syntax.ParamExp, v variable, quoted, split bool) bool {
	s := e.shell
	empty := !slices.ContainsFunc(v.words, func(w text) bool { return w.s != "" })
	switch p.Exp.Op {
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		if p.Param.Value == kubeconfigName && !v.known { // the script insists that its caller names one
			s.env = withKubeconfig(unknown(kubeconfigName))
		}
		return false
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if v.known && !empty || p.Exp.Word == nil {
			return false
		}
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		if empty {
			return true
		}
	default:
		e.add(placed(unknown(""), s.offsetOf(p)), false)
		return true
	}
	word := join(s.expand(p.Exp.Word, false))
	if word.s == "" && !v.known {
		return false
	}
	if p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull {
		s.assign(p.Param.Value, variable{words: []text{word}, known: true})
	}
	// ${args[@]+"${args[@]}"} is how an array is passed under set -u.
	e.add(placed(word.s, s.offsetOf(p)), split || quoted && p.Index != nil)
	return true
}

// outputOf knows the output of $(which kubectl), and of no other command.
func outputOf(subst *syntax.CmdSubst) string {
	if len(subst.Stmts) == 1 {
		cmd := subst.Stmts[0].Cmd
		for either, ok := cmd.(*syntax.BinaryCmd); ok; either, ok = cmd.(*syntax.BinaryCmd) {
			cmd = either.X.Cmd
		}
		if call, ok := cmd.(*syntax.CallExpr); ok && len(call.Args) > 1 && oneOf(call.Args[0].Lit(), "which command type") {
			if program := call.Args[len(call.Args)-1].Lit(); program != "" {
				return program
			}
		}
	}
	return unknown("")
}
