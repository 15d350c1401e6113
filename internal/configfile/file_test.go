package configfile_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// format is a kind of file in which the value "bad" is an error, and all that is
// under a key "token" is secret.
func format() configfile.Format {
	return configfile.Format{
		Dialect: yamledit.Kubernetes(),
		MaxSize: 1 << 20,
		Check: func(f *configfile.File) (problems []safecfg.Problem) {
			for n := range f.Doc.Walk() {
				if n.Text() == "bad" {
					problems = append(problems, n.Problem(safecfg.ErrInvalidValue, "bad", "mend it"))
				}
			}
			return problems
		},
		Redaction: configfile.Redaction{
			Hide:        func(n *yamledit.Node) (string, bool) { return safecfg.Redacted, strings.Contains(n.Path(), "token") },
			HideKey:     func(key *yamledit.Node) bool { return strings.HasPrefix(key.Text(), "token:") },
			HideComment: func(string) bool { return true },
		},
	}
}

func parse(t *testing.T, text string) *configfile.File {
	t.Helper()
	f, err := configfile.Parse(format(), []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func replaced(t *testing.T, before, after string) *configfile.File {
	t.Helper()
	f := parse(t, before)
	if err := f.Replace(parse(t, after), nil); err != nil {
		t.Fatal(err)
	}
	return f
}

func put(key, text string) func(*configfile.File) error {
	return func(f *configfile.File) error { return f.Doc.Root().Put(key, yamledit.String(text)) }
}

func TestChanges(t *testing.T) {
	for _, tt := range []struct{ name, before, after, want string }{
		{"nothing", "a: 1", "a: 1", ""},
		{"entries", "a: 1\nb: 2", "b: 3\nc: {d: x}", "- a: 1|~ b: 2 -> 3|+ c.d: x"},
		{"a type alone", "a: 0", "a: '0'", `~ a: 0 -> "0"`},
		{"items by name", "- {name: a, v: 1}\n- {name: b}", "- {name: c}\n- {name: a, v: 2}", "- [b]: {name: b}|+ [c]: {name: c}|~ [a].v: 1 -> 2"},
		{"items by value", "[a, b]", "[x, a, b]", "+ [0]: x"},
		{"order alone", "l: [a, b]", "l: [b, a]", "~ l: [a, b] -> [b, a]"},
		{"order and an item", "l: [1, 2, 3]", "l: [3, 2, 1, 4]", "~ l: [1, 2, 3] -> [3, 2, 1, 4]"},
		{"layout alone", "a: 1", "a:  1", "~ (file): old layout -> new layout"},
		{"encoding alone", "\ufeffa: 1", "a: 1", "~ (file): old encoding -> new encoding"},
		{"keys that are not strings", "yes: a", "yes: b", "~ yes: a -> b"},
		{"a secret", "token: one", "token: two", "~ token: <redacted> -> <redacted>"},
		{"a secret taken for a key", "{}", "{token:one}", "+ <redacted>: null"},
		{"a secret inside an item", "[]", "[{token: one}]", "+ [0]: {token: <redacted>}"},
		{"a secret by alias", "a: &x {k: one}\ntoken: *x", "a: &x {k: two}\ntoken: *x", "~ a.k: <redacted> -> <redacted>|~ token.k: <redacted> -> <redacted>"},
	} {
		var got []string
		for _, c := range replaced(t, tt.before, tt.after).Changes() {
			got = append(got, c.String())
		}
		if strings.Join(got, "|") != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestChangesOfAnEditedList(t *testing.T) {
	f := parse(t, "? [k]\n: 1\nl: [a, b, a]\n")
	if err := errors.Join(f.Doc.Root().Get("l").First().Remove(), f.Doc.Root().First().Set(yamledit.Int(2))); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(f.Changes()); got != `[~ [""]: 1 -> 2 - l[0]: a]` {
		t.Errorf("got %s", got)
	}
}

func TestDiffShowsThatASecretChangedAndNotHow(t *testing.T) {
	const before = "a: 'x # y' # was: one\ntoken:\n  same: one\n  new: |\n    one\n    more\n"
	f := replaced(t, before, strings.Replace(before, "more", "two", 1))
	want := `--- file
+++ file
@@ -3,4 +3,4 @@
   same: <redacted>
   new: <redacted>
     <redacted>
-    <redacted>
+    <redacted>
`
	if diff := cmp.Diff(want, f.Diff()); diff != "" {
		t.Error(diff)
	}
	f = parse(t, before)
	if err := put("b", "z")(f); err != nil {
		t.Fatal(err)
	}
	if got := f.Diff(); !strings.Contains(got, " a: 'x # y' # <redacted>\n+b: z\n") || strings.Contains(got, "one") {
		t.Errorf("got\n%s", got)
	}
	if f.Reveal(); !strings.Contains(f.Diff(), "# was: one") {
		t.Errorf("revealed:\n%s", f.Diff())
	}
}

func TestDiffWithNoContextKeepsLineNumbers(t *testing.T) {
	bare := format()
	bare.Redaction.NoContext = true
	f, err := configfile.Parse(bare, []byte("a: p\nc: p\nd: p\nf: p\n"))
	if err == nil {
		err = errors.Join(put("b", "q")(f), f.Doc.Root().Delete("d"))
	}
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff("--- file\n+++ file\n@@ -1,0 +2 @@\n+b: q\n@@ -3 +3,0 @@\n-d: p\n", f.Diff()); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyNewErrorsBlockAnEdit(t *testing.T) {
	f := parse(t, "b: bad\n")
	if err := put("a", "good")(f); err != nil {
		t.Fatal(err)
	}
	if _, err := f.Bytes(); err != nil {
		t.Errorf("an old fault blocked an edit: %v", err)
	}
	if got := f.Check(); len(got) != 1 || got[0].Line != 2 {
		t.Errorf("want the old fault at its new line, got %v", got)
	}
	if err := errors.Join(put("a", "bad")(f), put("b", "good")(f)); err != nil {
		t.Fatal(err)
	}
	if _, err := f.Bytes(); !errors.Is(err, safecfg.ErrInvalidValue) {
		t.Errorf("a new fault passed in place of an old one: %v", err)
	}
}

func TestEditWritesOnlyAGoodChange(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f.yaml")
	if _, err := configfile.Edit(t.Context(), format(), path, put("a", "x")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	if err := os.WriteFile(path, []byte("a: x\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, tt := range []struct {
		value, want string
		changes     int
		err         error
	}{
		{"x", "a: x\n", 0, nil},
		{"bad", "a: x\n", 0, safecfg.ErrInvalidValue},
		{strings.Repeat("x", 1<<20), "a: x\n", 0, safecfg.ErrLimit},
		{"z", "a: z\n", 1, nil},
	} {
		changes, err := configfile.Edit(t.Context(), format(), path, put("a", tt.value))
		got, _ := os.ReadFile(path)
		if !errors.Is(err, tt.err) || len(changes) != tt.changes || string(got) != tt.want {
			t.Errorf("%.9s: got %.9q, %v, %v", tt.value, got, changes, err)
		}
	}
}

func TestAnOldErrorMayMove(t *testing.T) {
	f := parse(t, "- good\n- bad\n")
	if err := f.Doc.Root().First().Remove(); err != nil {
		t.Fatal(err)
	}
	if _, err := f.Bytes(); err != nil {
		t.Error(err)
	}
}

func TestAnAllowedErrorBecomesAWarning(t *testing.T) {
	const door safecfg.Code = "door"
	guarded := format()
	guarded.Guard = func(after *configfile.File) []safecfg.Problem {
		if after.Original().Doc.Root().Get("lock") != nil && after.Doc.Root().Get("lock") == nil {
			return []safecfg.Problem{after.Doc.Root().Problem(door, "the lock is gone", "keep it")}
		}
		return nil
	}
	f, err := configfile.Parse(guarded, []byte("lock: x\nold: bad\n"))
	if err == nil {
		err = errors.Join(f.Doc.Root().Delete("lock"), put("new", "bad")(f))
	}
	if err != nil {
		t.Fatal(err)
	}
	for i, code := range []safecfg.Code{door, safecfg.ErrInvalidValue} {
		if _, err := f.Bytes(); !errors.Is(err, code) || len(f.Warnings()) != i {
			t.Errorf("before %s is allowed: %v, and warnings %v", code, err, f.Warnings())
		}
		f.Allow(code)
	}
	if _, err := f.Bytes(); err != nil || len(f.Warnings()) != 2 {
		t.Errorf("with both allowed: %v, and warnings %v", err, f.Warnings())
	}
}

func TestANilFileFailsWithoutPanic(t *testing.T) {
	var f *configfile.File
	f.Allow(safecfg.ErrInvalidValue)
	f.Reveal()
	_, err := f.Bytes()
	for _, err := range []error{err, f.Ready(), f.Check()[0], f.Replace(parse(t, ""), nil), parse(t, "").Replace(f, nil)} {
		if !errors.Is(err, safecfg.ErrInvalidValue) {
			t.Errorf("got %v", err)
		}
	}
	if f.Changes() != nil || f.Warnings() != nil || f.Diff() != "" {
		t.Error("a nil File has changes")
	}
}

// A diff with no context is made from excerpts. One of a replaced file is not.
func TestADiffOfExcerptsIsThatOfTheWholeFile(t *testing.T) {
	bare := format()
	bare.Redaction.NoContext = true
	r := rand.New(rand.NewPCG(2, 3))
	for range 300 {
		var text strings.Builder
		for i := range 40 {
			shapes := []string{"k@: v@\n", "# note @\nk@: v@\n\n", "k@: |\n  one@\n  two@\n", "k@:\n  a: a@\n  b: b@\n  token: c@\n  d: d@\n", "k@:\n- a@\n- b@\n"}
			text.WriteString(strings.ReplaceAll(shapes[r.IntN(len(shapes))], "@", fmt.Sprintf("%02d", i)))
		}
		text.WriteString("x: &x {a: p, b: p, c: p, d: p, e: p}\ny: 1\nz: 1\nzz:\n  token: *x\n")
		edited, err1 := configfile.Parse(bare, []byte(text.String()))
		whole, err2 := configfile.Parse(bare, []byte(text.String()))
		err := errors.Join(err1, err2)
		for i := range 1 + r.IntN(4) {
			root, key := edited.Doc.Root(), fmt.Sprintf("k%02d", r.IntN(45))
			switch value := yamledit.String(fmt.Sprint("new", i)); {
			case r.IntN(3) == 0:
				err = errors.Join(err, root.Delete(key))
			case root.Get(key).Kind() == yamledit.Mapping:
				err = errors.Join(err, root.Get(key).Put("token", value))
			default:
				err = errors.Join(err, root.Put(key, value))
			}
		}
		if err := errors.Join(err, whole.Replace(edited, nil)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(whole.Diff(), edited.Diff()); diff != "" {
			t.Fatalf("%s\n%s", text.String(), diff)
		}
	}
}

func TestDiffSaysWhyAnEditCannotBeWritten(t *testing.T) {
	f := parse(t, "a: x\n")
	if err := put("b", strings.Repeat(",", yamledit.MaxValues+1))(f); err != nil {
		t.Fatal(err)
	}
	if got := f.Diff(); !strings.HasPrefix(got, "cannot be written: ") || !strings.Contains(got, "[limit]\n+ b: ") {
		t.Errorf("got %.200q", got)
	}
}
