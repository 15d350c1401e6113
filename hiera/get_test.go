package hiera

import (
	"errors"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
)

func TestGetReadsAsPuppetDoes(t *testing.T) {
	for text, want := range map[string]any{
		"a: 0,20":                             16,
		"a: '0,20'":                           "0,20",
		"a: 0644":                             0o644,
		"a: [~, oN, 1.5, -.inf, 1e3]":         []any{nil, true, 1.5, math.Inf(-1), "1e3"},
		"a: 18446744073709551616":             new(big.Int).Lsh(big.NewInt(1), 64),
		"a: 1\na: 2":                          2,
		"a: 1\n---\na: 2021-01-01":            1,
		"x: &x {b: 1}\na: {b: 2, <<: *x}":     map[string]any{"b": 1},
		":a:\n  :b: 1":                        map[string]any{"b": 1},
		"a: {1: x, b: z}":                     map[any]any{1: "x", "b": "z"},
		`a: {"%{x}": 1}`:                      map[any]any{Interpolated("%{x}"): 1},
		`a: "%{literal('%')}{x} %{"`:          "%{x} %{",
		`a: "%{literal('%')}{x} %{facts.os}"`: Interpolated("%{literal('%')}{x} %{facts.os}"),
		"a: 1\nb: ::1":                        1,
	} {
		got, err := parse(t, text).Get("a")
		if diff := cmp.Diff(want, got, cmp.Comparer(func(a, b *big.Int) bool { return a.Cmp(b) == 0 })); err != nil || diff != "" {
			t.Errorf("%q: error %v, diff %s", text, err, diff)
		}
	}
}

func TestGetSaysWhyALookupWouldFail(t *testing.T) {
	for _, tt := range []struct {
		text, key string
		code      safecfg.Code
		path      string
	}{
		{"a.b: 1", "a.b", ErrNotFound, "a.b"},
		{"a: text", "a.b", safecfg.ErrWrongType, "a"},
		{"a: [x]", "a.b", safecfg.ErrWrongType, "a"},
		{"a: \"%{alias('b')}\"", "a.b", safecfg.ErrWrongType, "a"},
		{"a:\n- ::ffff:192.0.2.1", "a", safecfg.ErrRetyped, "a[0]"},
		{"a: {b: 1, no: 2}", "a.b", safecfg.ErrRetyped, "a.<redacted>"},
		{"a: 1\nb: {c: 2021-01-01}", "a", safecfg.ErrRetyped, "b.<redacted>"},
		{"a: \"%{nope('x')}\"", "a", ErrBadInterpolation, "a"},
		{"a: 0x" + strings.Repeat("f", 5000), "a", safecfg.ErrLimit, "a"},
		{"a: 1\nlookup_options: {^a: {merge: dep}}", "a", ErrLookupOptions, "lookup_options.^a.merge"},
	} {
		_, err := parse(t, tt.text).Get(tt.key)
		wantProblem(t, err, tt.code, tt.path)
	}
	for _, key := range []string{"x", "a.1", "a.-1", "b.c"} {
		if _, err := parse(t, "a: [x]\nb:\n").Get(key); !errors.Is(err, ErrNotFound) {
			t.Errorf("%s: error %v", key, err)
		}
	}
}

func TestGetSeesEditsThatMendAFile(t *testing.T) {
	for name, mend := range map[string]func(*File) error{
		"Set":    func(f *File) error { return f.Set("b", 1) },
		"Delete": func(f *File) error { return f.Delete("b") },
		"Repair": (*File).Repair,
	} {
		f := parse(t, "a: 1\nb: [2021-01-01]\n")
		_, before := f.Get("a")
		err := mend(f)
		if got, after := f.Get("a"); before == nil || err != nil || after != nil || got != 1 {
			t.Errorf("%s: error %v; Get gave %v, and gives %v, %v", name, err, before, got, after)
		}
	}
}
