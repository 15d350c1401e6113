package hiera

import (
	"errors"
	"testing"
)

func TestAnEditLeavesAnEncodingThatPuppetReads(t *testing.T) {
	for _, tt := range []struct {
		before, after string
		fault         bool
	}{
		{"\ufeffa: 1\r\n", "a: 1\r\nb: 2\r\n", false},
		{"\ufeffa: 1\nb: 2\n", "a: 1\nb: 2\n", true},
		{"\ufeff---\na: 1\n", "---\na: 1\nb: 2\n", true},
		{"\xff\xfea\x00:\x00 \x001\x00\n\x00", "a: 1\nb: 2\n", true},
		{"\ufeff", "a: 1\nb: 2\n", false},
		{"\ufeff# c\na: 1\n", "\ufeff# c\na: 1\nb: 2\n", false},
	} {
		f := parse(t, tt.before)
		if problems := f.Check(); (len(problems) == 1 && problems[0].Code == ErrEncoding) != tt.fault {
			t.Errorf("%q: Check finds %v", tt.before, problems)
		}
		if err := f.Delete("absent"); err != nil {
			t.Fatal(err)
		}
		wantText(t, f, tt.before)
		if err := f.Set("a", 1); err != nil {
			t.Fatal(err)
		}
		if err := f.Set("b", 2); err != nil {
			t.Fatal(err)
		}
		wantText(t, f, tt.after)
		if problems := f.Check(); len(problems) > 0 {
			t.Errorf("%q: after an edit, Check finds %v", tt.before, problems)
		}
	}
}

func TestAKeyThatTheEncodingHidesIsNotThereUntilItIsSet(t *testing.T) {
	for _, tt := range []struct {
		text, key string
		value     any
		hidden    bool
	}{
		{"\ufeffa: 1\nb: 2\n", "a", 1, false},
		{"\ufeffa: 1\nb: 2\n", "b", 2, true},
		{"\ufeffa: 1\na: 2\nb: 3\n", "a", 2, true},
		{"\ufeffa:\n  - 1\nb: 2\n", "a.0", 1, false},
		{"\ufeffa:\n- 1\n", "a.0", 1, true},
		{"\ufeff---\na: 1\n", "a", 1, true},
		{"\ufeff# c\na: 1\nb: 2\n", "b", 2, false},
		{"\xff\xfea\x00:\x00 \x001\x00\n\x00", "a", 1, true},
	} {
		f := parse(t, tt.text)
		if got, err := f.Get(tt.key); errors.Is(err, ErrEncoding) != tt.hidden || !tt.hidden && got != tt.value {
			t.Errorf("%q: Get(%q) = %v, %v", tt.text, tt.key, got, err)
		}
		if err := f.Set(tt.key, tt.value); err != nil {
			t.Fatal(err)
		}
		if got, err := f.Get(tt.key); got != tt.value || (len(f.Changes()) > 0) != tt.hidden {
			t.Errorf("%q: after Set, Get(%q) = %v, %v, with changes %v", tt.text, tt.key, got, err, f.Changes())
		}
	}
}
