package sweep

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/safecfg/safecfg"
)

// A shell walks through one script or task as if it ran it.
type shell struct {
	report *report
	source text // what the nodes being walked were parsed from
	frame  *frame
	depth  int

	env       environment
	exportAll bool // set -a
	variables map[string]variable
	aliases   map[string][]text
	functions map[string]*function
	defined   []*function // in order
	traps     []text

	inPod    bool
	sourced  []string
	unpinned []finding
}

type function struct {
	source          text
	body            *syntax.Stmt
	size            int
	called, running bool
}

// A frame is one call of a function or script.
type frame struct {
	args      []text
	argsKnown bool
	shadowed  map[string]variable // what its locals hide
	outerEnv  *environment        // if KUBECONFIG is one of them
}

func newShell(r *report, env environment) *shell {
	return &shell{
		report: r, env: env, frame: &frame{},
		variables: map[string]variable{}, aliases: map[string][]text{}, functions: map[string]*function{},
	}
}

// sweep runs main, then the code that only an exit or another file would run, and
// reports the unpinned calls.
func (s *shell) sweep(main func(*shell)) {
	main(s)
	for _, trap := range s.traps {
		s.subshell(func() { s.script(trap) })
	}
	// Last first, as callers mostly come after what they call, and know its arguments.
	for len(s.defined) > 0 {
		f := s.defined[len(s.defined)-1]
		if s.defined = s.defined[:len(s.defined)-1]; !f.called {
			s.subshell(func() { s.callFunction(f, &frame{}) })
		}
	}
	if s.inPod {
		return
	}
	for _, f := range s.unpinned {
		s.report.add(f)
	}
}

// script parses and walks source. What comes before a syntax error still counts,
// as the shell would run it: a self-extracting installer ends in an archive.
func (s *shell) script(source text) {
	if !s.report.spend(len(source.s), source.offset(0)) {
		return
	}
	defer func(outer text, depth int) { s.source, s.depth = outer, depth }(s.source, s.depth)
	s.source, s.depth = source, s.depth+scriptDepth
	parsed, exited := 0, false
	err := syntax.NewParser().Stmts(shallowReader{strings.NewReader(source.s)}, func(stmt *syntax.Stmt) bool {
		s.walk(stmt)
		call, ok := stmt.Cmd.(*syntax.CallExpr)
		parsed, exited = int(stmt.End().Offset()), exited || ok && len(call.Args) > 0 && call.Args[0].Lit() == "exit"
		return true
	})
	if err == nil || exited || !mentionsClient().MatchString(source.from(parsed).s) {
		return
	}
	rest := source.from(parsed)
	offset := rest.offset(len(rest.s) - len(strings.TrimLeft(rest.s, " \t\n")))
	if errors.Is(err, errTooDeep) {
		s.tooDeep(offset)
		return
	}
	if parseErr := (syntax.ParseError{}); errors.As(err, &parseErr) {
		offset = source.offset(int(parseErr.Pos.Offset()))
	}
	s.report.notSwept(offset, safecfg.ErrSyntax, "not swept from this command on: it does not parse as Bash",
		"correct the syntax, or check the rest by eye and add the comment # safecfg:ignore")
}

const (
	maxDepth    = 1000 // of the walk, in statements and through calls
	scriptDepth = 50   // what a script within a script counts for
)

var errTooDeep = errors.New("too deep")

// A shallowReader fails once its caller's stack is deep. The parser recurses with
// no limit of its own, and an overflow cannot be recovered from.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	if runtime.Callers(10*maxDepth, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	return r.Reader.Read(p)
}

func (s *shell) tooDeep(offset int32) {
	s.report.notSwept(offset, safecfg.ErrLimit, "not swept: commands are nested or chained too deeply", "split the command")
}

// nested runs f one level down, unless that is too far.
func (s *shell) nested(offset int32, f func()) {
	if s.depth >= maxDepth {
		s.tooDeep(offset)
		return
	}
	s.depth++
	f()
	s.depth--
}

func (s *shell) offsetOf(node syntax.Node) int32 { return s.source.offset(int(node.Pos().Offset())) }

func (s *shell) walk(root syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			s.nested(s.offsetOf(node), func() { s.statement(node, text{}) })
		case *syntax.Word:
			s.noticePod(s.expand(node, false)...)
		default:
			return true
		}
		return false
	})
}

func (s *shell) walkAll(stmts []*syntax.Stmt) {
	for _, stmt := range stmts {
		s.walk(stmt)
	}
}

// subshell keeps what f does to KUBECONFIG from what follows.
func (s *shell) subshell(f func()) {
	defer func(outer environment) { s.env = outer }(s.env)
	f()
}

// statement walks stmt, to which input is piped, and returns its here-document.
func (s *shell) statement(stmt *syntax.Stmt, input text) text {
	for _, redirect := range stmt.Redirs {
		switch word := join(s.expand(redirect.Word, false)); {
		case redirect.Hdoc != nil:
			input = s.expandHeredoc(redirect.Hdoc)
		case redirect.Op == syntax.WordHdoc:
			input = word
		default:
			s.noticePod(word)
		}
	}
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		s.simpleCommand(cmd, input)
	case *syntax.BinaryCmd:
		var piped text
		s.nested(s.offsetOf(stmt), func() { piped = s.statement(cmd.X, text{}) })
		if call, ok := cmd.X.Cmd.(*syntax.CallExpr); cmd.Op != syntax.Pipe || !ok || len(call.Args) != 1 || call.Args[0].Lit() != "cat" {
			piped = text{}
		}
		s.nested(s.offsetOf(cmd.Y), func() { s.statement(cmd.Y, piped) })
	case *syntax.DeclClause:
		s.declare(cmd)
	case *syntax.Subshell:
		s.subshell(func() { s.walkAll(cmd.Stmts) })
	case *syntax.FuncDecl:
		f := &function{source: s.source, body: cmd.Body, size: int(cmd.End().Offset() - cmd.Pos().Offset())}
		if known := s.functions[cmd.Name.Value]; known == nil || known.body != f.body {
			s.functions[cmd.Name.Value], s.defined = f, append(s.defined, f)
		}
	case *syntax.ForClause:
		if loop, ok := cmd.Loop.(*syntax.WordIter); ok {
			delete(s.variables, loop.Name.Value)
			if loop.Name.Value == kubeconfigName {
				s.assign(kubeconfigName, variable{words: []text{placed(unknown(kubeconfigName), s.offsetOf(cmd))}})
			}
		}
		s.walk(cmd)
	default:
		s.walk(cmd)
	}
	return input
}

// callFunction walks f's body with the caller's arguments and environment. Once
// half the allowance is spent it enters each function only once, which leaves the
// rest for the script itself.
func (s *shell) callFunction(f *function, callee *frame) {
	if f.running || f.called && s.report.spent > s.report.allowance/2 || !s.report.spend(max(f.size, 1), f.source.offset(0)) {
		return
	}
	source, caller := s.source, s.frame
	f.called, f.running, s.source, s.frame = true, true, f.source, callee
	s.walk(f.body)
	f.running, s.source, s.frame = false, source, caller

	for name, outer := range callee.shadowed {
		s.variables[name] = outer
	}
	if callee.outerEnv != nil {
		s.env = *callee.outerEnv
	}
}

// noticePod looks for the files and variables that only a pod has.
func (s *shell) noticePod(words ...text) {
	s.inPod = s.inPod || slices.ContainsFunc(words, func(w text) bool {
		return strings.HasPrefix(strings.TrimPrefix(w.s, "/var"), "/run/secrets/kubernetes.io/") ||
			strings.Contains(w.s, unknown("KUBERNETES_SERVICE_HOST"))
	})
}
