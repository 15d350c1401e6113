package sweep

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/safecfg/safecfg/internal/lazy"
)

func (s *shell) simpleCommand(cmd *syntax.CallExpr, input text) {
	var words []text
	for _, arg := range cmd.Args {
		words = append(words, s.expand(arg, true)...)
	}
	for _, a := range cmd.Assigns {
		switch value := s.valueOf(a); {
		case len(cmd.Args) == 0:
			s.assign(a.Name.Value, value)
		case a.Name.Value == kubeconfigName:
			defer func(outer environment) { s.env = outer }(s.env)
			s.env = withKubeconfig(join(value.words).s)
		}
	}
	if len(words) == 0 {
		return
	}
	if alias := s.aliases[words[0].s]; len(alias) > 0 && s.report.spend(len(alias), words[0].offset(0)) {
		words = slices.Concat([]text{placed(alias[0].s, words[0].offset(0))}, alias[1:], words[1:])
	}
	if f := s.functions[words[0].s]; f != nil && !f.running {
		s.callFunction(f, &frame{args: words[1:], argsKnown: true})
	} else if !s.builtin(words[0].s, words[1:]) {
		s.subshell(func() { s.run(words, input) })
	}
}

// wrapperName matches the functions and scripts, defined elsewhere, that are likely
// to run their arguments.
var wrapperName = lazy.Regexp(`(?i)(?:^|[-_:.\x01])(?:retry|retries|try|run|exec|execute|wait|until|eventually|sudo)(?:[-_:.\x02]|$)`)

// run follows a command that is a program, through its wrappers, to a client.
// input is its here-document.
func (s *shell) run(words []text, input text) {
	guessing := false
	for len(words) > 0 {
		program, args := path.Base(words[0].s), words[1:]
		if client := clientOf(words[0].s); client != "" {
			s.clientCall(words[0], parseCall(client, args), guessing)
			return
		}
		switch w, isWrapper := wrapperFor(program); {
		case oneOf(program, "sh bash dash ash ksh zsh"):
			s.innerShell(args, input)
			return
		case isWrapper:
			words = s.unwrap(program, w, args)
			if len(words) == 0 && w.login {
				s.innerScript(input, nil)
			}
			// With a here-document, the command is likely a shell that reads it.
			if len(words) > 0 && w.shell && (len(words) == 1 && strings.Contains(words[0].s, " ") || input.s == "") {
				s.innerScript(join(words), nil)
				return
			}
		case isUnknown(program) && len(args) > 1 && args[0].s == "apply" && oneOf(args[1].s, "-f -k --filename"):
			s.clientCall(words[0], parseCall("kubectl", args), true) // whatever its name, it speaks kubectl
			return
		case isUnknown(program) || wrapperName().MatchString(program):
			s.report.call(scriptName(program), s.env)
			words, guessing = guessCommand(args), true
		default:
			if !oneOf(program, "echo printf") {
				s.noticePod(words...)
				s.report.call(scriptName(program), s.env)
			}
			return
		}
	}
}

// clientCall judges a call. One that was only guessed at must look like a call.
func (s *shell) clientCall(program text, c call, guessed bool) {
	if guessed && !c.hasKnownVerb() {
		return
	}
	if message, remedy := s.env.judge(c); message != "" {
		s.unpinned = append(s.unpinned, finding{
			offset: program.offset(0), code: ErrUnpinned, message: message, remedy: remedy,
			inherited: s.env.inherited && !c.has("--config"), sourced: s.sourced,
		})
	}
}

// guessCommand skips what a retry helper takes before its command: flags, counts
// and a description. The command may be one quoted string.
func guessCommand(args []text) []text {
	for i, arg := range args {
		quoted := strings.ContainsAny(arg.s, " \n")
		switch {
		case quoted && i == len(args)-1:
			return splitFields(arg)
		case clientOf(arg.s) != "":
			return args[i:]
		case !quoted && !isUnknown(arg.s) && strings.IndexAny(arg.s, "-0123456789") != 0:
			return args[i:]
		}
	}
	return nil
}

// innerShell handles sh -c SCRIPT [NAME ARG...], and a script on standard input.
func (s *shell) innerShell(args []text, input text) {
	command := false
	for i := 0; i < len(args); i++ {
		switch arg := args[i].s; {
		case strings.HasPrefix(arg, "--"):
		case strings.IndexAny(arg, "-+") == 0:
			command = command || strings.Contains(arg, "c")
			if strings.HasSuffix(arg, "o") {
				i++
			}
		case command:
			s.innerScript(args[i], args[min(i+2, len(args)):])
			return
		default:
			s.report.call(scriptName(arg), s.env)
		}
	}
	s.innerScript(input, nil)
}

// innerScript walks a script that another shell would run.
func (s *shell) innerScript(script text, args []text) {
	defer func(outer *frame) { s.frame = outer }(s.frame)
	s.frame = &frame{args: args, argsKnown: len(args) > 0}
	s.script(script)
}
