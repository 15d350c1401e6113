package rules

import (
	"strings"
	"unicode/utf8"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// CheckJSON finds what Puppet refuses in valid JSON.
func CheckJSON(doc *yamledit.Doc) problem.List {
	const maxDepth = 100
	if doc.Root().IsNull() {
		return problem.List{doc.Root().Problem(safecfg.ErrWrongType, "Puppet refuses a JSON file that holds no object", "write {} in it")}
	}
	for n := range doc.Root().Walk() {
		depth := 0
		for at := n; at.Kind() != yamledit.Scalar; at = at.Parent() {
			depth++
		}
		if depth > maxDepth {
			return problem.List{n.Problem(safecfg.ErrLimit, "Puppet refuses JSON that nests more than 100 levels deep", "flatten it")}
		}
	}
	return nil
}

// CheckJRuby finds the YAML that only Puppet Server's parser refuses, in the text
// with its edits: quotes around a value make the tab after it a fault.
func CheckJRuby(doc *yamledit.Doc) problem.List {
	text, _ := doc.Result() // Bytes and Check report the error
	problems := CheckSize(doc.Name(), text)
	if !strings.Contains(text, "\t") && !strings.Contains(text, `\L`) && !strings.Contains(text, `\P`) {
		return problems
	}
	doc, err := doc.Settled()
	if err != nil {
		return problems
	}
	masked := tabsAfterPlain().ReplaceAllString(doc.Mask(maskHarmlessTabs, func(string) string { return "#" }), "")
	if before, _, found := strings.Cut(masked, "\t"); found {
		p := problem.InFile(doc.Name(), ErrJRuby, `Puppet Server refuses the file for a tab outside a value, or for the escape \L or \P`,
			`use spaces on this line, and on others like it; write the escapes as \u2028 and \u2029`)
		p.Line = 1 + strings.Count(before, "\n")
		problems.Add(p)
	}
	return problems
}

// CheckSize finds whether JRuby refuses a YAML file for its length.
func CheckSize[Text string | []byte](path string, text Text) problem.List {
	const maxCharacters = 3 << 20
	if len(text) <= maxCharacters || utf8.RuneCountInString(string(text)) <= maxCharacters {
		return nil
	}
	return problem.List{problem.InFile(path, ErrJRuby, "Puppet Server refuses a YAML file of more than 3,145,728 characters",
		"split it over several files of a glob level")}
}

var (
	tabsAfterPlain = lazy.Regexp(`\x00[ \t]*`)
	quotedOrEmpty  = lazy.Regexp(`^([&!]\S*\s*)*(["'|>]|$)`)
	refusedScalar  = lazy.Regexp(`^([&!]\S* *)*([|>][-+\d]* *)?\t|^"([^\\]|\\[^LP\t])*\\[LP\t]|^[^"'|>&!](?s:.*)\n *\t`)
)

// maskHarmlessTabs leaves a scalar's line breaks, a tab if JRuby refuses it, and a
// NUL where tabs may follow.
func maskHarmlessTabs(_ *yamledit.Node, written string) string {
	masked := strings.Repeat("\n", strings.Count(written, "\n"))
	switch {
	case refusedScalar().MatchString(written):
		return "x\t" + masked
	case !quotedOrEmpty().MatchString(written):
		return masked + "\x00"
	}
	return masked + "x"
}
