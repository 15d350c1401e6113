package component

import (
	"strings"

	"github.com/safecfg/safecfg/internal/grammar"
	"github.com/safecfg/safecfg/internal/lazy"
)

var (
	// quoted matches CEL's comments and string literals, the raw ones first.
	quoted = lazy.Regexp(`//.*|(?s:` +
		`[rR](?:""".*?"""|'''.*?'''|"[^"\n]*"|'[^'\n]*')|` +
		`"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')`)

	hasLoneOperator = grammar.Pattern(`(^|[^=!<>])=($|[^=])|(^|[^&])&($|[^&])|(^|[^|])\|($|[^|])`)

	// firstName matches the name with which an expression begins, and the bracket that makes a function or a type of it.
	firstName = lazy.Regexp(`^[!(\s]*([A-Za-z_]\w*)(?:\.\w+)?\s*([({])?`)
)

// checkExpression finds the slips in a CEL expression that show without compiling it.
// The expression may use the one variable.
func checkExpression(f field, variable string) {
	code := quoted().ReplaceAllString(f.Text(), " ")
	unpaired := func(opening, closing string) bool {
		return strings.Count(code, opening) != strings.Count(code, closing)
	}
	switch name := firstName().FindStringSubmatch(code); {
	case strings.ContainsAny(code, `"'`) || unpaired("(", ")") || unpaired("[", "]") || unpaired("{", "}"):
		f.Fail("the expression has a quote or a bracket without its partner", "add the missing one")
	case hasLoneOperator(code):
		f.Fail("the expression has a single =, & or |", "write ==, && or ||")
	case name != nil && name[2] == "" && name[1] != "true" && name[1] != "false" && name[1] != "null" && !strings.Contains(code, variable):
		f.Fail("the expression may use only the variable "+variable, "write "+variable+".NAME, and put text in quotes")
	}
}
