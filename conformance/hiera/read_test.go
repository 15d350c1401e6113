package hiera_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/hiera"
)

func pieces(random *rand.Rand, from ...string) string {
	var s string
	for range 1 + random.IntN(7) {
		s += from[random.IntN(len(from))]
	}
	return s
}

// randomPlain returns text near the edges of what Psych takes for numbers, dates,
// symbols and keywords, or Hiera for an interpolation.
func randomPlain(random *rand.Rand) string {
	switch random.IntN(6) {
	case 0:
		return pieces(random, "0", "1", "7", "9", "20", ",", "_", ".", "-", "+")
	case 1:
		return pieces(random, "0", "1", "5", "59", "60", ":", ":", ":3", ".", "_", "-")
	case 2:
		return pieces(random, "0", "1", "0x", "0b", "0o", "f", "E", "e+", "e-", "e", ".", ",", "_", "-", "400")
	case 3:
		s := []byte([]string{"2021-12-31", "2021-1-5 3:04:05", "2021-12-31T23:59:59.5+01:00", "-2021-02-30t1:00:00 Z"}[random.IntN(4)])
		for range random.IntN(3) {
			i := random.IntN(len(s))
			s = slices.Replace(s, i, i+random.IntN(2), []byte("0139-: TZ.+"[random.IntN(11):][:random.IntN(2)])...)
		}
		return string(s)
	case 4:
		return "a" + pieces(random, "%{", "%{", "}", "}", "literal('%')", `literal("a")`, "alias('k')", "f('a')", "::", " ", "'", ".", "x")
	}
	word := []rune([]string{"yes", "no", "on", "off", "true", "false", "null", "y", "~", ".inf", "-.inf", "+.inf", ".nan", ":a", "oﬀ", "yeſ"}[random.IntN(16)])
	i := random.IntN(len(word))
	return string(word[:i]) + strings.ToUpper(string(word[i:])) + []string{"", "", "", "s", "."}[random.IntN(5)]
}

// agreeOnEntries holds Get to Puppet on each entry that is YAML. An entry has its
// key in place of %s.
func agreeOnEntries(t *testing.T, entries []string) {
	var documents, keys, kept []string
	var files []*hiera.File
	for _, entry := range entries {
		document := strings.Replace(entry, "%s", "k", 1) + "\nafter: 1\n"
		var shape map[string]yaml.Node
		if f, err := hiera.Parse([]byte(document)); err == nil && yaml.Unmarshal([]byte(document), &shape) == nil && len(shape) == 2 {
			documents, files, kept = append(documents, document), append(files, f), append(kept, entry)
		}
	}
	var all strings.Builder
	entries = nil
	for i, refuses := range ruby[[]bool](t, documents, "testdata/refuses.rb")[0] {
		if _, err := files[i].Get("after"); (err != nil) != refuses {
			t.Errorf("%q: Puppet refuses the file: %t; Get of another key: %v", kept[i], refuses, err)
		} else if !refuses {
			keys, entries = append(keys, fmt.Sprint("k", i)), append(entries, kept[i])
			all.WriteString(strings.Replace(kept[i], "%s", keys[len(keys)-1], 1) + "\n")
		}
	}
	f := parse(t, []byte(all.String()))
	for i, answer := range rig.PuppetLookup(t, []byte(all.String()), keys...) {
		agree(t, f, keys[i], answer, fmt.Sprintf("%q", entries[i]))
	}
	t.Logf("%d entries, of which Puppet refuses the file for %d", len(kept), len(kept)-len(keys))
}

func TestGetAgreesOnTrickyStringsWrittenPlain(t *testing.T) {
	var entries []string
	for _, s := range trickyStrings(t) {
		entries = append(entries, "%s: "+s, "%s:\n  "+s+": 1", "%s: ["+s+"]")
	}
	agreeOnEntries(t, entries)
}

func TestGetAgreesOnRandomPlainScalars(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var entries []string
	for range 30_000 {
		tag := []string{"!!float ", "!!int ", "!!str ", "! ", "!x "}[random.IntN(5)]
		if random.IntN(10) > 0 {
			tag = ""
		}
		entries = append(entries, "%s: "+tag+randomPlain(random))
	}
	agreeOnEntries(t, entries)
}

// Each of these files is asked for the same keys.
var oddFiles = []string{
	"", "# nothing\n", "---\n", "a: 1\r\nb: |\r\n  x\r\n  y\r\n", `{"a": [1e3, 1.0e+3, "0,20"], "b": {"b": null}}`,
	"\ufeffa: 1\n", "\ufeffa: 1\nb: 2\n", "\ufeffa:\n  b: 1\n# c\nb: 2\n", "\ufeff---\na: 1\n", "\xff\xfea\x00:\x00 \x001\x00\n\x00", "a: !x\n",
	"\ufeff# saved on Windows\na: 1\nb: 2\n", "a: 1\na: 2\n", "a: 1\n---\nb: 2\n",
	"x: &x {b: 1, c: 1}\na: {b: 2, <<: *x}\nb: {<<: *x, b: 2}\n",
	"x: &x {b: 1}\ny: &y {b: 2, c: 2}\na: {<<: [*x, *y]}\nb: {<<: *x, \"<<\": *y}\n",
	"x: &x [{b: 1}]\na: {<<: *x}\nb: {<<: 1, !!str <<: {b: 1}}\n",
	"x: &x {a: 1, b: 1}\n<<: *x\nb: 2\n",
	":a:\n  :b: 1\nb:\n  :b: 1\n  b: 2\n",
	"a: {0: x, 1.5: y}\nb: [x, [y]]\n", "a: {\"0\": x}\nb: text\n", "a.b: 1\n",
	"a:\n  b: 1\n  c: ::1\nb: {b: 1, no: 2}\n", "a: {[1]: x}\nb: {~: 1}\n", "a: 1\n[x]: 1\nyes: 2\n",
	"a: 1\nb: 2021-01-01\n", "a: 1\nb: [fd00::]\n", "a: 1\nb: {c:}\n", "a: {c:: 1}\nb::\n", "a: 1\nb: !!set {x}\n", "a: 1\nb: !ruby/regexp /x/\n",
	"a: 1\nb: !ruby/object:Set {}\n", "a: !ruby/symbol x\nb: !!binary aGk=\n", "a: !!int \"12\"\nb: ! \"0,20\"\n", "a: !x {b: 1}\nb: !!null \"\"\n",
	"a: \"%{nope('x')}\"\nb: \"x%{alias('a')}\"\n", "a: \"%{a..b}\"\nb: \"%%{}{x} %{literal(\\\"%\\\")}\"\n",
	"a: &a 0,20\nb: *a\n", "x: {&k no: 1}\na: *k\nb: {*k : 1}\n",
}

var oddOptions = []string{
	"", "3", "{a: 3}", "{a: deep}", "{a: {merge: dep}}", "{a: {merg: deep}}", "{a: {merge: {strategy: deep, knockout: x}}}",
	"{a: {merge: {strategy: hash, knockout_prefix: x}}}", "{a: {merge: {knockout_prefix: x}}}", "{a: {merge: {strategy: first}}}",
	`{a: {merge: {strategy: deep, sort_merged_arrays: "true"}}}`, "{a: {merge: {strategy: deep, knockout_prefix: ~}}}",
	`{"^(": {merge: deep}}`, `{"^a": {merge: x}}`, `{"^(?!b)": {merge: deep}}`, "{1: {merge: deep}}", "{a: {convert_to: Sensitve}}",
	"{a: {convert_to: sensitive}}", "{a: {merge: true}}", "{a: {merge: false}}", "{a: {merge: reverse_deep}}", "{a: [x]}",
	"\n  c:\n    merge: :deep", "{c: {on: 1}}",
}

func TestGetAndCheckAgreeOnOddFiles(t *testing.T) {
	var questions []question
	for _, file := range oddFiles {
		questions = append(questions, question{[]byte(file), []string{"a", "b", "a.b", "b.b", "a.0", `a."0"`, "b.1.0", "b.9", `"a.b"`, " a . b ", "a.", "yes"}})
	}
	for _, options := range oddOptions {
		// Puppet remembers no failure of lookup_options, so only a first lookup shows it.
		for _, key := range []string{"a", "b"} {
			questions = append(questions, question{[]byte("a: {b: 1}\nb: 1\nlookup_options: " + options + "\n"), []string{key}})
		}
	}
	for i, answers := range lookupEach(t, questions) {
		q := questions[i]
		f := parse(t, q.Data)
		for j, key := range q.Keys {
			agree(t, f, key, answers[j], fmt.Sprintf("%q", q.Data))
		}
		if _, err := f.Get(q.Keys[0]); err != nil && !errors.Is(err, hiera.ErrNotFound) && !hasError(f) {
			t.Errorf("%q: Check finds no error, though Get gives %v", q.Data, err)
		}
	}
}

func hasError(f interface{ Check() []safecfg.Problem }) bool {
	return slices.ContainsFunc(f.Check(), func(p safecfg.Problem) bool { return p.Severity == safecfg.Error })
}

func TestCheckKnowsWhichEncodingsPuppetReadsAndAnEditMendsTheRest(t *testing.T) {
	const body = "a: 1\r\nb: 2\r\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(body)
	if err != nil {
		t.Fatal(err)
	}
	var questions []question
	for _, file := range []string{
		body, utf16, "\ufeff" + body, "\ufeff---\r\n" + body, "\ufeff# c\r\n" + body, "\ufeff\r\n" + body, "\ufeff{\"a\": 1,\n\"b\": 2}",
	} {
		f := parse(t, []byte(file))
		if err := f.Set("a", 3); err != nil {
			t.Fatal(err)
		}
		questions = append(questions, question{[]byte(file), []string{"b"}}, question{bytesOf(t, f), []string{"b"}})
	}
	for i, answers := range lookupEach(t, questions) {
		reads, edited := answers[0].Value == normal(2), i%2 == 1
		if f := parse(t, questions[i].Data); hasError(f) == reads || edited && !reads {
			t.Errorf("%q: Puppet gives %v, and Check %v", questions[i].Data, answers[0], f.Check())
		}
	}
}

func TestOtherPeoplesFiles(t *testing.T) {
	paths, err := filepath.Glob(rig.Public(t, "hiera", "*"))
	if err != nil || len(paths) == 0 {
		t.Fatal(paths, err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var top map[string]any
		if err := yaml.Unmarshal(data, &top); err != nil {
			t.Fatal(err)
		}
		delete(top, "lookup_options")
		keys := []string{"absent"}
		for name := range top {
			keys = append(keys, hiera.Key(name))
		}
		f := parse(t, data)
		for i, answer := range rig.PuppetLookup(t, data, keys...) {
			agree(t, f, keys[i], answer, path)
			if value, err := f.Get(keys[i]); err == nil {
				if err := f.Set(keys[i], value); err != nil {
					t.Errorf("%s: setting a value to itself: %v", path, err)
				}
			}
		}
		if string(bytesOf(t, f)) != string(data) || hasError(f) {
			t.Errorf("%s: changes %v, problems %v", path, f.Changes(), f.Check())
		}
	}
}
