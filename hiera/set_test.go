package hiera

import (
	"errors"
	"net/url"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cpuset"
)

func TestSetChangesOnlyItsOwnText(t *testing.T) {
	const same = "the same"
	const eyaml = "a: >\n  ENC[PKCS7,MIIB\n  iQYJ]\n"
	for name, tt := range map[string]struct {
		before, key string
		value       any
		after       string
	}{
		"comments and quotes stay": {"# top\na: \"yes\"\n\nb: 1 # one\n", "b", 2, "# top\na: \"yes\"\n\nb: 2 # one\n"},
		"a misread list is mended": {"a: 0,20\r\n", "a", cpuset.MustParse("0,20"), "a: \"0,20\"\r\n"},
		"JSON stays JSON":          {`{"a": 1}`, "b", []string{"x"}, `{"a": 1, "b": ["x"]}`},
		"dots nest":                {"", "a.b.c", 1, "a:\n  b:\n    c: 1\n"},
		"quotes keep dots":         {"", `"a.b"."80"`, 1, "a.b:\n  \"80\": 1\n"},
		"a number picks an item":   {"a: [{x: 1}, {x: 2}]\n", "a.1.x", 3, "a: [{x: 1}, {x: 3}]\n"},
		"or an integer key":        {"a: {80: x}\n", "a.80", "z", "a: {80: z}\n"},
		"a symbol is its name":     {":a:\n  :b: 1\n", "a.b", 2, ":a:\n  :b: 2\n"},
		"a merged key is shadowed": {"x: &x {b: 1}\na:\n  <<: *x\n", "a.b", 2, "x: &x {b: 1}\na:\n  <<: *x\n  b: 2\n"},
		"nested keys are escaped":  {"", "%{a}.%{b}", 1, "\"%{a}\":\n  \"%{literal('%')}{b}\": 1\n"},
		"beside its class":         {"a::x: 1 # x\n\n# b\nb::x: 1\n", "a::z", 2, "a::x: 1 # x\na::z: 2\n\n# b\nb::x: 1\n"},
		"not beside a subclass":    {"a::b::x: 1\nc: 1\n", "a::z", 2, "a::b::x: 1\nc: 1\na::z: 2\n"},
		"an old fault stays":       {"a: 2021-01-01\n", "b", 1, "a: 2021-01-01\nb: 1\n"},
		"eyaml is left alone":      {eyaml, "b", "ENC[PKCS7,a+/=]", eyaml + "b: \"ENC[PKCS7,a+/=]\"\n"},
		"the same eyaml":           {eyaml, "a", "ENC[PKCS7,MIIB iQYJ]\n", same},
		"the same number":          {"a: 0644\n", "a", 0o644, same},
		"the same boolean":         {"a: yes\n", "a", true, same},
		"the same list of CPUs":    {"a: 0-3\n", "a", cpuset.MustParse("0-3"), same},
		"the same mapping":         {"a: {z: 1, b: '2'}\n", "a", map[string]any{"b": "2", "z": 1}, same},
		"the same text, escaped":   {"a: ['%%{}{x}']\n", "a", []string{"%{x}"}, same},
		"the text of a variable":   {"a: \"%{x}\"\n", "a", "%{x}", "a: \"%{literal('%')}{x}\"\n"},
	} {
		t.Run(name, func(t *testing.T) {
			f := parse(t, tt.before)
			if err := f.Set(tt.key, tt.value); err != nil {
				t.Fatal(err)
			}
			if tt.after == same {
				tt.after = tt.before
			}
			wantText(t, f, tt.after)
		})
	}
}

func TestSetRefusesAndLeavesTheFile(t *testing.T) {
	for _, tt := range []struct {
		text, key string
		code      safecfg.Code
		path      string
	}{
		{"a.b: 1\n", "a.b", ErrBadKey, `["a.b"]`},
		{"a: text\n", "a.b", safecfg.ErrWrongType, "a"},
		{"a: [x]\n", "a.1", ErrNotFound, "a[1]"},
		{"", "ports.80", ErrNotFound, "ports[80]"},
		{"a: &a 1\nb: *a\n", "a", safecfg.ErrSharedValue, "a"},
		{"a: 1\na: 2\n", "a", safecfg.ErrDuplicateKey, "a"},
	} {
		f := parse(t, tt.text)
		wantProblem(t, f.Set(tt.key, "new"), tt.code, tt.path)
		wantText(t, f, tt.text)
	}
}

func TestJSONRefusesKeysThatPuppetWouldMisread(t *testing.T) {
	f := parse(t, `{"a": 1}`)
	err := f.Set("b", map[string]any{"<<": map[string]int{"c": 1}})
	if data, bytesErr := f.Bytes(); err == nil && bytesErr == nil {
		t.Errorf("wrote %s", data)
	}
}

func TestSetClassSetsAllOrNothing(t *testing.T) {
	const before = "a::b::x: 1\na::b::kept: 1\n"
	f := parse(t, before)
	wantProblem(t, f.SetClass("A::b", map[string]int{}), ErrBadKey, "")
	wantProblem(t, f.SetClass("a::b", map[string]int{"x": 2, "y-z": 3}), ErrBadKey, "a::b::y-z")
	wantProblem(t, f.SetClass("a::b", map[string]any{"x": []any{1i}}), safecfg.ErrWrongType, "a::b::x[0]")
	wantProblem(t, f.SetClass("a::b", 1), safecfg.ErrWrongType, "a::b")
	wantText(t, f, before)
	if err := f.SetClass("a::b", &struct{ X, Z int }{2, 3}); err != nil {
		t.Fatal(err)
	}
	wantText(t, f, "a::b::x: 2\na::b::kept: 1\na::b::z: 3\n")
}

func TestDelete(t *testing.T) {
	const before = "a:\n  b: 1\n  c: [x, 0:30]\nd.e: 2\n"
	for key, after := range map[string]string{
		"a":     "d.e: 2\n",
		"a.b":   "a:\n  c: [x, 0:30]\nd.e: 2\n",
		"a.c.0": "a:\n  b: 1\n  c: [0:30]\nd.e: 2\n",
		`"d.e"`: "a:\n  b: 1\n  c: [x, 0:30]\n",
		"x":     before, "x.y": before, "a.c.2": before, "a.b.c": before,
	} {
		f := parse(t, before)
		if err := f.Delete(key); err != nil {
			t.Errorf("%s: %v", key, err)
		}
		wantText(t, f, after)
	}
	if err := parse(t, before).Delete("d.e"); !errors.Is(err, ErrBadKey) {
		t.Errorf("d.e: error %v", err)
	}
}

func TestKeysThatAreDeletedTogetherDoNotShiftEachOther(t *testing.T) {
	for keys, after := range map[string]string{
		"l.0 l.1": "l: [{x: 1}]\n", "l.1 l.0 l.0": "l: [{x: 1}]\n", "l.0 l.2.x": "l: [b, {}]\n", "l.2 l.2.x l.3": "l: [a, b]\n",
	} {
		f := parse(t, "l: [a, b, {x: 1}]\n")
		if err := f.Delete(strings.Fields(keys)...); err != nil {
			t.Errorf("%s: %v", keys, err)
		}
		wantText(t, f, after)
	}
}

func TestABareColonInBracketsGetsItsQuotes(t *testing.T) {
	for _, mend := range []func(*File) error{(*File).Repair, func(f *File) error { return f.Set("a", []string{"fd00::", "x"}) }} {
		f := parse(t, "a: [fd00::, x]\n")
		if err := mend(f); err != nil {
			t.Fatal(err)
		}
		wantText(t, f, "a: [\"fd00::\", x]\n")
	}
}

func TestAURLIsAString(t *testing.T) {
	f := New()
	if err := f.Set("a", &url.URL{Scheme: "https", Host: "[::1]:80"}); err != nil {
		t.Fatal(err)
	}
	wantText(t, f, "a: \"https://[::1]:80\"\n")
}
