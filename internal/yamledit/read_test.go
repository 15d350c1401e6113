package yamledit_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamledit"
)

func TestParseNamesPlaceCauseAndWayOut(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	nest := func(depth int, inner string) string {
		return strings.Repeat("[", depth) + inner + strings.Repeat("]", depth)
	}
	for _, tt := range []struct {
		name, in string
		code     safecfg.Code
		line     int
		says     string
	}{
		{"a tab", "a:\n  b: 1\n\tc: 2\n", safecfg.ErrSyntax, 3, "not tabs"},
		{"a tab first", "a:\n\tb: 1\n", safecfg.ErrSyntax, 2, "not tabs"},
		{"a tab in a run of entries", "a: 1\nb: 2\n\tc: 3\nd: 4\n", safecfg.ErrSyntax, 3, "not tabs"},
		{"a run that is set in", "a: 1\nb: 2\n c: 3\n d: 4\n", safecfg.ErrSyntax, 3, "mapping values"},
		{"a control character in a run", "a: 1\nb: 2 # \x01\nc: 3\n", safecfg.ErrSyntax, 2, "UTF-8"},
		{"text from a web page", "a:\u00A01\nb: 2\n", safecfg.ErrSyntax, 2, "no-break space"},
		{"text from a chat", "```yaml\na: 1\n```\n", safecfg.ErrSyntax, 1, "Markdown"},
		{"a bare password", "a: 1\nb: @hunter2", safecfg.ErrSyntax, 2, "quote a value"},
		{"a fault on the first line", "a: b: c\n", safecfg.ErrSyntax, 1, "mapping values"},
		{"an open bracket", "a: 1\nb: [1\nc: 2\n", safecfg.ErrSyntax, 2, "']'"},
		{"an address in brackets", "a: 1\nb: [::1]\n", safecfg.ErrSyntax, 2, "begins with a colon"},
		{"a URL in brackets", "a: 1\nb: [http://x/?q]\n", safecfg.ErrSyntax, 2, "question mark"},
		{"Latin-1", "a: 1\nb: caf\xe9\n", safecfg.ErrSyntax, 2, "UTF-8"},
		{"two files joined", "a: 1\n\uFEFFb: 2\n", safecfg.ErrSyntax, 2, "byte order mark"},
		{"YAML 1.2", "%YAML 1.2\n---\na: 1\n", safecfg.ErrSyntax, 1, "remove the %YAML"},
		{"a password taken for an alias", "a: 1\nb: *hunter2\n", safecfg.ErrSyntax, 2, "begins with *"},
		{"a cycle", "a: &x\n- *x\n", safecfg.ErrLimit, 2, "its own anchor"},
		{"an alias bomb", bomb, safecfg.ErrLimit, 19, "128 MiB"},
		{"deep nesting", nest(201, ""), safecfg.ErrLimit, 1, "200"},
		{"very deep nesting", nest(20000, ""), safecfg.ErrLimit, 1, "200"},
		{"deep nesting by alias", "- &x " + nest(150, "") + "\n- " + nest(150, "*x"), safecfg.ErrLimit, 2, "200"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, err := yamledit.Parse("f.yaml", []byte(tt.in), yamledit.Kubernetes())
			var p safecfg.Problem
			if !errors.As(err, &p) || p.Code != tt.code || p.File != "f.yaml" || p.Line != tt.line ||
				!strings.Contains(p.Error(), tt.says) || strings.Contains(p.Error(), "hunter2") {
				t.Errorf("got %v, want %s on line %d with %q", err, tt.code, tt.line, tt.says)
			}
		})
	}
	parse(t, nest(200, "x"))
}

func TestEntriesAreWhatTheReaderSees(t *testing.T) {
	for _, padding := range []int{0, 100} { // without and with an index
		text := "x: &x {a: x, b: x, c: x}\nz: &z {b: z, d: z}\nm:\n  a: early\n  <<: [*x, *z]\n  c: late\n  e: first\n  e: last\n"
		want := map[string]string{"a": "x", "b": "x", "c": "late", "d": "z", "e": "last"}
		for i := range padding {
			text += fmt.Sprintf("  k%d: v\n", i)
			want[fmt.Sprint("k", i)] = "v"
		}
		doc := parse(t, text)
		got := map[string]string{}
		for key, value := range doc.Root().Get("m").Entries() {
			if got[key.Text()] += value.Text(); doc.Root().Get("m", key.Text()) != value {
				t.Errorf("Get and Entries differ on %s", key.Text())
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
		if d := doc.Duplicates(safecfg.Error); len(d) != 1 || d[0].Line != 8 || d[0].Path != "m.e" {
			t.Errorf("duplicates: %v", d)
		}
	}
}

func TestPathNamesItemsAndQuotesOddKeys(t *testing.T) {
	doc := parse(t, "users:\n- {}\n- name: ann\n  a.b: [x]\n")
	if got, want := at(doc, "users/1/a.b/0").Path(), `users[ann]["a.b"][0]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOriginalHasNoEdits(t *testing.T) {
	doc := parse(t, "a: 1\nb: [x]\n")
	if err := all(set("a", "2"), remove("b/0"))(doc); err != nil {
		t.Fatal(err)
	}
	if !doc.Original().Root().Equal(value("{a: 1, b: [x]}")) || !doc.Root().Equal(value("{a: 2, b: []}")) {
		t.Error("the two trees are not apart")
	}
}

func TestItemFollowsEdits(t *testing.T) {
	doc := parse(t, "["+strings.Repeat("x, ", 50)+"]")
	for _, e := range []edit{add("", "a"), remove("50"), add("", "b"), insert("3", "c"), remove("0")} {
		if err := e(doc); err != nil {
			t.Fatal(err)
		}
		for i := range doc.Root().Len() + 1 {
			if doc.Root().Item(i) != at(doc, fmt.Sprint(i)) {
				t.Fatalf("item %d is another", i)
			}
		}
	}
}

func TestGetIntFindsTheLastOfAnySpelling(t *testing.T) {
	var padding string // enough for an index
	for i := range 50 {
		padding += fmt.Sprintf("k%d: v\n", i)
	}
	for _, text := range []string{"16: old\n16: new\n", "16: old\n0x10: new\n", "<<: {16: new}\n"} {
		for _, text := range []string{text, text + padding} {
			doc, err := yamledit.Parse("", []byte(text), yamledit.Dialect{Read: scalar.ReadKubernetes})
			if err != nil {
				t.Fatal(err)
			}
			if root := doc.Root(); root.GetInt(16).Text() != "new" || root.GetInt(17) != nil {
				t.Errorf("got %q in %q", root.GetInt(16).Text(), text)
			}
		}
	}
}
