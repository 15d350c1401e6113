package yamledit_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/yamledit"
)

type edit func(*yamledit.Doc) error

func parse(t testing.TB, text string) *yamledit.Doc {
	t.Helper()
	doc, err := yamledit.Parse("", []byte(text), yamledit.Kubernetes())
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// value reads the YAML text of a value.
func value(text string) yamledit.Value {
	doc, err := yamledit.Parse("", []byte(text), yamledit.Kubernetes())
	if err != nil {
		panic(err)
	}
	return doc.Root().Value()
}

// at follows a path such as "a/0/b" in the last document.
func at(doc *yamledit.Doc, path string) *yamledit.Node {
	n := doc.Roots()[len(doc.Roots())-1]
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		i, err := strconv.Atoi(step)
		if err != nil {
			n = n.Get(step)
			continue
		}
		for n = n.First(); i > 0; i-- {
			n = n.Next()
		}
	}
	return n
}

func set(path, v string) edit {
	return func(d *yamledit.Doc) error { return at(d, path).Set(value(v)) }
}

func put(path, key, v string) edit {
	return func(d *yamledit.Doc) error { return at(d, path).Put(key, value(v)) }
}

func add(path, v string) edit {
	return func(d *yamledit.Doc) error {
		_, err := at(d, path).Append(value(v))
		return err
	}
}

func insert(path, v string) edit {
	return func(d *yamledit.Doc) error {
		_, err := at(d, path).Parent().Insert(value(v), at(d, path))
		return err
	}
}

func remove(path string) edit { return func(d *yamledit.Doc) error { return at(d, path).Remove() } }

func del(path, key string) edit {
	return func(d *yamledit.Doc) error { return at(d, path).Delete(key) }
}

func all(edits ...edit) edit {
	return func(d *yamledit.Doc) error {
		for _, e := range edits {
			if err := e(d); err != nil {
				return err
			}
		}
		return nil
	}
}

var longKey = strings.Repeat("k", 1100)

var editTests = []struct {
	name, in string
	edit     edit
	want     string
}{
	{"a scalar keeps its spacing and comment", "a:   x  # why\nb: z\n", set("a", "w"), "a:   w  # why\nb: z\n"},
	{"single quotes stay", "a: 'x'\n", set("a", `"it's"`), "a: 'it''s'\n"},
	{"double quotes stay", "a: \"x\"\n", set("a", "w"), "a: \"w\"\n"},
	{"single quotes give way to escapes", "a: 'x'\n", set("a", `"1\n2"`), "a: \"1\\n2\"\n"},
	{"a number loses the quotes", "a: '1'\n", set("a", "1"), "a: 1\n"},
	{"text that would be retyped is quoted", "a: x\n", set("a", `"0,20"`), "a: \"0,20\"\n"},
	{"an equal value keeps its spelling", "a: 0x10\nb: yes\n", all(set("a", "16"), set("b", "true")), "a: 0x10\nb: yes\n"},
	{"a value set back keeps its spelling", "a: 0x10\n", all(set("a", "x"), set("a", "16")), "a: 0x10\n"},
	{"a scalar over several lines", "a: one\n  two\nb: \"x\n  \\\"y\"\n", all(set("a", "p"), set("b", "q")), "a: p\nb: \"q\"\n"},
	{"an empty value", "a: # why\nb:\n", all(set("a", "x"), set("b", "[p]")), "a: x # why\nb:\n- p\n"},
	{"an unused anchor stays and a tag goes", "a: &x !!str 1\n", set("a", "2"), "a: &x 2\n"},
	{"the tag ! makes a string", "a: ! 1\n", set("a", "1"), "a: 1\n"},
	{"a literal block stays one", "a: | # pem\n    x\n  # c\nb: 1\n", set("a", `"p\n\nq"`), "a: |- # pem\n    p\n\n    q\n  # c\nb: 1\n"},
	{"a folded block is replaced", "a: > # c\n  x\n  z\n\nb: 1\n", set("a", "p"), "a: p # c\n\nb: 1\n"},
	{"a scalar becomes a mapping", "a: x # why\nb: 1\n", set("a", "{k: v}"), "a: # why\n  k: v\nb: 1\n"},
	{"a mapping becomes a scalar", "a: # why\n  k: v\nb: 1\n", set("a", "x"), "a: x # why\nb: 1\n"},
	{"an item becomes a mapping", "- x\n- z\n", set("0", "{k: v, l: w}"), "- k: v\n  l: w\n- z\n"},
	{"a mapping item becomes a scalar", "- k: v\n  l: w\n- z\n", set("0", "x"), "- x\n- z\n"},
	{"setting a mapping keeps what is equal", "a: 'x' # 1\nb: 2 # 2\nc: 3\n", set("", "{b: 5, a: x, d: 4}"), "a: 'x' # 1\nb: 5 # 2\nd: 4\n"},
	{"setting a list keeps comments with their items", "- a # A\n- b # B\n- c # C\n", set("", "[x, a, c]"), "- x\n- a # A\n- c # C\n"},

	{"a key goes in order in a sorted mapping", "a: 1\n\n# on c\nc: 3\n", put("", "b", "2"), "a: 1\nb: 2\n\n# on c\nc: 3\n"},
	{"a key goes last in an unsorted mapping", "z: 1\na: 3\n", put("", "b", "2"), "z: 1\na: 3\nb: 2\n"},
	{"a first key takes the place after the dash", "- b: 1\n", put("0", "a", "0"), "- a: 0\n  b: 1\n"},
	{"a first item goes above its successor's comment", "l:\n# on a\n- a\n", insert("l/0", "x"), "l:\n- x\n# on a\n- a\n"},
	{"indented comments stay with the entry above", "a:\n  x: 1\n  # z: 2\n", put("", "b", "2"), "a:\n  x: 1\n  # z: 2\nb: 2\n"},
	{"new text follows the indentation", "a:\n    b:\n        -   x\n", put("", "c", "{d: [{e: 1, f: 2}]}"), "a:\n    b:\n        -   x\nc:\n    d:\n        -   e: 1\n            f: 2\n"},
	{"new lines follow CRLF", "a: 1\r\n", put("", "b", "[x]"), "a: 1\r\nb:\r\n- x\r\n"},
	{"a last line with no break gets one", "a: 1", put("", "b", "2"), "a: 1\nb: 2\n"},
	{"an empty placeholder grows into a block", "a: {} # none\nb: []\n", all(put("a", "k", "v"), add("b", "x")), "a: # none\n  k: v\nb:\n- x\n"},
	{"an empty file", "", put("", "a", "1"), "a: 1\n"},
	{"a file of comments", "# c", put("", "a", "1"), "# c\na: 1\n"},
	{"an empty document", "---\n# c\n...\n", put("", "a", "1"), "---\n# c\na: 1\n...\n"},
	{"an empty mapping after the marker", "--- {}\n", put("", "a", "1"), "---\na: 1\n"},
	{"a later document", "a: 1\n---\nb: 2\n", put("", "c", "3"), "a: 1\n---\nb: 2\nc: 3\n"},
	{"a new document", "a: 1", func(d *yamledit.Doc) error { return d.AppendDocument(value("b: 2")) }, "a: 1\n---\nb: 2\n"},
	{"a path is made as needed", "a:\n", func(d *yamledit.Doc) error { return d.Root().PutPath([]string{"a", "b", "c"}, value("1")) }, "a:\n  b:\n    c: 1\n"},
	{"a long key is explicit", "a: 1\n", put("", longKey, "2"), "a: 1\n? " + longKey + "\n: 2\n"},
	{"a new << does not merge", "a: 1\n", put("", "<<", "{b: 2}"), "!!str \"<<\":\n  b: 2\na: 1\n"},

	{"removal leaves other lines' comments", "# top\na: 1 # mine\n# on b\nb: 2\n", remove("a"), "# top\n# on b\nb: 2\n"},
	{"the next key moves up to the dash", "- a: 1\n  b: 2\n", remove("0/a"), "- b: 2\n"},
	{"unless a comment is in the way", "- a: 1\n  # on b\n  b: 2\n", remove("0/a"), "-\n  # on b\n  b: 2\n"},
	{"an emptied list stays a list", "a:\n- x\nb: 1\n", remove("a/0"), "a: []\nb: 1\n"},
	{"an emptied file stays a mapping", "# c\na: 1\n", remove("a"), "# c\n{}\n"},

	{"flow: append", "a: [x, z] # c\n", add("a", `"p:q"`), "a: [x, z, \"p:q\"] # c\n"},
	{"flow: insert", "a: [ x, z ]\n", insert("a/0", "w"), "a: [ w, x, z ]\n"},
	{"flow: remove the first", "a: [x, z]\n", remove("a/0"), "a: [z]\n"},
	{"flow: remove the last", "a: { k: 1, l: 2 }\n", remove("a/l"), "a: { k: 1 }\n"},
	{"flow: replace all", "a: [x]\n", all(remove("a/0"), add("a", "z")), "a: [z]\n"},
	{"flow: lines, comments and a trailing comma", "[\n  a, # A\n  b, # B\n]\n", all(remove("0"), add("", "c")), "[\n  b, # B\n  c,\n]\n"},
	{"flow, wrapped: remove the last", "a: [x,\n    z]\n", remove("a/1"), "a: [x]\n"},
	{"flow, wrapped: remove the first", "a: [x,\n    z]\n", remove("a/0"), "a: [z]\n"},
	{"flow, wrapped: remove a line's last", "a: [w, x,\n    z]\n", remove("a/1"), "a: [w,\n    z]\n"},
	{"flow, wrapped: comments stay", "a: [x, # X\n    z]\n", remove("a/1"), "a: [x # X\n    ]\n"},
	{"flow: a key with no colon", "{k, l: }\n", all(set("k", "1"), set("l", "2")), "{k: 1, l: 2 }\n"},
	{"flow: a pair with no braces", "[k: 1]\n", put("0", "l", "2"), "[{k: 1, l: 2}]\n"},
	{"an explicit key with no colon", "? k\n? l\n: 1\n", set("k", "x"), "? k\n: x\n? l\n: 1\n"},
	{"JSON stays JSON", "{\n\t\"a\": 1\n}", put("", "b", "{c: [x]}"), "{\n\t\"a\": 1,\n\t\"b\": {\n\t\t\"c\": [\n\t\t\t\"x\"\n\t\t]\n\t}\n}"},
	{"compact JSON stays compact", `{"a":null}`, all(set("a", "x"), put("", "b", "[1, 2]")), `{"a":"x","b":[1,2]}`},
	{"JSON's own escapes", `{"\/": "\ud83d\ude00", "b": 1}`, all(put("", "/", "😀"), set("b", "2")), `{"\/": "\ud83d\ude00", "b": 2}`},
	{"JSON loses the last comma", "{\n  \"a\": 1,\n  \"b\": 2\n}\n", remove("b"), "{\n  \"a\": 1\n}\n"},

	{"columns count characters", "{é☃: x, b: z}\n", set("b", "w"), "{é☃: x, b: w}\n"},
	{"also far along a line", "[" + strings.Repeat("é, ", 200) + "x]", set("200", "w"), "[" + strings.Repeat("é, ", 200) + "w]"},
	{"a byte order mark stays", "\uFEFFa: x\n", set("a", "w"), "\uFEFFa: w\n"},
	{"UTF-16 is written back as UTF-8", "\xff\xfea\x00:\x00 \x00x\x00\n\x00", set("a", "w"), "a: w\n"},
	{"UTF-16 stays if nothing changes", "\xff\xfea\x00:\x00 \x00x\x00\n\x00", set("a", "x"), "\xff\xfea\x00:\x00 \x00x\x00\n\x00"},
	{"every kind of line break counts", "a: \"1\u0085 2\u2028 3\u2029 4\"\rb: x\nc: x\n", set("b", "w"), "a: \"1\u0085 2\u2028 3\u2029 4\"\rb: w\nc: x\n"},
	{"blank lines that |+ keeps", "a: |+\n  x\n\n", put("", "b", "1"), "a: |+\n  x\n\nb: 1\n"},
	{"blank lines that |+ would gain", "a: |+\n  x\nb: 1\n\nc: 2\n", remove("b"), "a: |+\n  x\nc: 2\n"},
	{"a comment that would become text moves out", "a: |\n  x\nb:\n  - 1\n  # - 2\n  # - 3\nc: 2\n", remove("b"), "a: |\n  x\n# - 2\n  # - 3\nc: 2\n"},
	{"unless it is not as deep", "a: |\n    x\nb: 1\n  # c\n", remove("b"), "a: |\n    x\n  # c\n"},
	{"or a new entry comes between", "a: |\n  x\nb: 1\n  # c\n", all(remove("b"), put("", "d", "2")), "a: |\n  x\nd: 2\n  # c\n"},
	{"a literal block takes tabs", "a: |\n  x\n", set("a", `"p\n\tq\n"`), "a: |\n  p\n  \tq\n"},
	{"a block scalar with no final break", "a: |\n  x", put("", "b", "1"), "a: |-\n  x\nb: 1\n"},

	{"an alias is replaced alone", "a: &x 1\nb: *x\n", set("b", "2"), "a: &x 1\nb: 2\n"},
	{"a merged key is overridden", "a: &x {k: 1}\nb:\n  <<: *x\n", put("b", "k", "2"), "a: &x {k: 1}\nb:\n  <<: *x\n  k: 2\n"},
	{"a merged key that is equal stays merged", "a: &x {k: 1}\nb: {<<: *x}\n", put("b", "k", "1"), "a: &x {k: 1}\nb: {<<: *x}\n"},
	{"an anchor is free once its aliases are gone", "a: &x 1\nb: *x\n", all(remove("b"), set("a", "2")), "a: &x 2\n"},
	{"an anchor goes with all its aliases", "a: [&x 1, *x]\nb: 1\n", remove("a"), "b: 1\n"},
	{"the rest of a file with duplicates is editable", "a: 1\na: 2\nb: 3\n", set("b", "4"), "a: 1\na: 2\nb: 4\n"},
	{"quoting reaches keys and anchors", "1: &x 2\nb: *x\n", func(d *yamledit.Doc) error {
		at(d, "0").Key().Quote()
		at(d, "0").Quote()
		return nil
	}, "\"1\": &x \"2\"\nb: *x\n"},
}

func TestEdit(t *testing.T) {
	for _, tt := range editTests {
		t.Run(tt.name, func(t *testing.T) {
			doc := parse(t, tt.in)
			if err := tt.edit(doc); err != nil {
				t.Fatal(err)
			}
			if got, err := doc.Bytes(); err != nil || string(got) != tt.want {
				t.Errorf("got %q, %v\nwant %q", got, err, tt.want)
			}
		})
	}
}

func TestFailedEditIsTakenBack(t *testing.T) {
	failure := errors.New("failure")
	for _, tt := range editTests {
		doc := parse(t, tt.in)
		err := doc.Atomically(func() error { return errors.Join(tt.edit(doc), failure) })
		if got, _ := doc.Bytes(); !errors.Is(err, failure) || string(got) != tt.in {
			t.Errorf("%s: got %q, %v", tt.name, got, err)
		}
	}
}

func TestRefusal(t *testing.T) {
	deep := yamledit.Value{}
	for range yamledit.MaxDepth {
		deep = yamledit.Seq(deep)
	}
	putValue := func(v yamledit.Value) edit {
		return func(d *yamledit.Doc) error { return d.Root().Put("b", v) }
	}
	for _, tt := range []struct {
		name, in string
		edit     edit
		code     safecfg.Code
		says     string
	}{
		{"an anchored value", "a: &x 1\nb: *x\n", set("a", "2"), safecfg.ErrSharedValue, "line 1 gives to its aliases (line 2)"},
		{"through an alias", "a: &x {k: 1}\nb: *x\n", put("b", "l", "2"), safecfg.ErrSharedValue, "line 2"},
		{"in a merge source", "a: &x {k: 1}\nb: {<<: *x}\n", remove("a/k"), safecfg.ErrSharedValue, "line 2"},
		{"around an anchor", "a: [&x 1]\nb: *x\n", remove("a"), safecfg.ErrSharedValue, "line 2"},
		{"a merged key", "a: &x {k: 1}\nb: {<<: *x, k: 2}\n", del("b", "k"), safecfg.ErrSharedValue, "b.k: the value comes from line 1"},
		{"a key that a merge overrides", "a: &x {k: 1}\nb: {k: 2, <<: *x}\n", put("b", "k", "3"), safecfg.ErrSharedValue, "line 1"},
		{"a duplicated key", "a: 1\nb: 2\n'a': 3\n", put("", "a", "4"), safecfg.ErrDuplicateKey, "line 1 and again on line 3"},
		{"below a duplicated key", "a: 1\na: {k: 1}\n", del("a", "k"), safecfg.ErrDuplicateKey, "line 2"},
		{"half of a Set", "a: 1\nb: &x 1\nc: *x\n", set("", "{a: 2, b: 2, c: 1}"), safecfg.ErrSharedValue, "2:4: b:"},
		{"inside a key", "? - x\n: 1\n", func(d *yamledit.Doc) error { return d.Root().First().Key().First().Remove() }, safecfg.ErrLayout, "a key cannot"},
		{"a key in a list", "a: [1]\n", put("a", "k", "1"), safecfg.ErrWrongType, "a list, not a mapping"},
		{"an item in a string", "a: x\n", add("a", "1"), safecfg.ErrWrongType, "a string, not a list"},
		{"a missing node", "a: 1\n", put("b", "k", "1"), safecfg.ErrNotFound, "missing"},
		{"binary text", "a: 1\n", putValue(yamledit.Seq(yamledit.String("\xff"))), safecfg.ErrInvalidValue, "b[0]: "},
		{"infinity in JSON", `{"a": 1}`, set("a", ".inf"), safecfg.ErrInvalidValue, "JSON"},
		{"too deep a value", "a: 1\n", putValue(deep), safecfg.ErrLimit, "200"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			doc := parse(t, tt.in)
			if err := tt.edit(doc); !errors.Is(err, tt.code) || !strings.Contains(err.Error(), tt.says) {
				t.Errorf("got %v, want %s and %q", err, tt.code, tt.says)
			}
			if got, err := doc.Bytes(); err != nil || string(got) != tt.in {
				t.Errorf("the file became %q, %v", got, err)
			}
		})
	}
}

func TestVerificationCatchesWhatSplicingCannotSee(t *testing.T) {
	for in, e := range map[string]edit{
		"a: x\n \t\n":       put("", "b", `"0,20"`),
		"a: x\n \t\nb: 2\n": set("a", `"0,20"`), // a tab may follow only a plain scalar
	} {
		doc := parse(t, in)
		if err := e(doc); err != nil {
			t.Fatal(err)
		}
		if got, err := doc.Bytes(); !errors.Is(err, safecfg.ErrLayout) {
			t.Errorf("%q became %q, %v", in, got, err)
		}
	}
}
