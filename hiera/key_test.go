package hiera

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/safecfg/safecfg/hiera/internal/rules"
)

func TestKeyQuotesOnlyWhatNeedsIt(t *testing.T) {
	for want, names := range map[string][]string{
		`a::b.c d`:        {"a::b", "c d"},
		`"a.b"."80"." c"`: {"a.b", "80", " c"},
		`a.":80"`:         {"a", ":80"},
		`"it's".'"x"'`:    {"it's", `"x"`},
		`""."'"""`:        {"", `'"`},
	} {
		if got := Key(names...); got != want {
			t.Errorf("Key(%q) = %s, want %s", names, got, want)
		}
	}
}

func TestKeyKeepsAnyNamesApart(t *testing.T) {
	name := rapid.StringOf(rapid.RuneFrom([]rune("a1.'\": -\n\x00")))
	for seed := range 3000 {
		names := rapid.SliceOfN(name, 1, 3).Example(seed)
		segments, ok := rules.SplitKey(Key(names...))
		if !ok || !slices.EqualFunc(segments, names, func(s rules.Segment, name string) bool { return s == rules.Segment{Name: name} }) {
			t.Fatalf("%q joins to %s, which splits to %+v", names, Key(names...), segments)
		}
	}
}

func TestMalformedKeysAreRefused(t *testing.T) {
	for _, key := range []string{"", ".", "a.", ".a", "a..b", "it's", `"a`, `"a"b`, `a"b"`, "1.2", "a.:80"} {
		_, err := New().Get(key)
		wantProblem(t, err, ErrBadKey, "")
		wantProblem(t, New().Set(key, 1), ErrBadKey, "")
		wantProblem(t, New().Delete(key), ErrBadKey, "")
	}
}
