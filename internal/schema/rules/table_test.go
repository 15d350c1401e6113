package rules_test

import (
	"strings"
	"testing"

	"github.com/safecfg/safecfg/internal/grammar"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/schema/rules"
	"github.com/safecfg/safecfg/internal/yamledit"
)

func TestNotation(t *testing.T) {
	grammars := map[string]grammar.Grammar{"<short>": grammar.New("a short word", "ab", func(s string) bool { return len(s) < 3 })}
	for _, tt := range []struct{ line, text, want string }{
		{"a Up|Down", "a: Up", ""},
		{"a Up|Down", "a: up", "error a: this must be Up or Down; did you mean Up?"},
		{"a Up|Down", "a: ''", ""},
		{"a[] Above|Below", "a: ['']", "error a[0]: this must be Above or Below; correct it"},
		{"a -1..5", "a: 0x5", ""},
		{"a -1..5", "a: -2", "error a: this must be from -1 to 5; correct it"},
		{"a 0s..0s|1s..", "a: 1h", ""},
		{"a 0s..0s|1s..", "a: '2'", "error a: this must be 0s or at least 1s; correct it"},
		{"a <short>", "a: abc", "error a: this must be a short word; write it as in ab"},
		{"a.{key} <short>|<ip>", "a: {abc: 1, 192.0.2.1: 1}", "error a.abc: this must be a short word or an IP address; correct it"},
		{"a.b required <short>", "a: {}", "error a.b: the field is required; set it to a short word, as in ab"},
		{"a.b required", "c: 1", ""},
		{"a unset", "a: {}", "error a: this must be left out; remove it"},
		{"a items=1", "a: [1, 2]", "error a: the list has more items than 1; remove some"},
		{"a[].b[] unique", "a: [&x {b: [1]}, *x]", ""},
		{"a[].b[] unique", "a: [{b: [1, 1]}]", "error a[0].b[1]: an earlier item of the list has the same; remove or change one of them"},
		{"a hazard 1..", "a: 0", "warning a: this must be at least 1; correct it"},
		{"a @35- 1..", "a: 0", ""},
		{"a @-34 1..", "a: 0", "error a: this must be at least 1; correct it"},
		{"a section=Inner", "a: {b: 0}", "error a.b: this must be at least 1; correct it"},
		{"a 1.. 2..", "a: 0", "error a: this must be at least 1; correct it"},
	} {
		doc, err := yamledit.Parse("", []byte(tt.text), yamledit.Kubernetes())
		if err != nil {
			t.Fatal(err)
		}
		table := rules.NewTable(grammars, "#\n\nTop\n"+tt.line+"\n", "#\n\nInner\nb 1..\n")
		c := rules.NewChecker(table, rules.Reader{Version: release.ParseVersion("1.34")})
		c.Field(doc.Root()).Apply("Top")
		var got []string
		for _, p := range c.Found {
			got = append(got, string(p.Severity)+" "+p.Path+": "+p.Message+"; "+p.Remedy)
		}
		if strings.Join(got, ", ") != tt.want {
			t.Errorf("%s on %s: got %q, want %q", tt.line, tt.text, got, tt.want)
		}
	}
}
