package hiera

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/hiera/internal/rules"
)

func TestUnescapeUndoesEscape(t *testing.T) {
	text := rapid.StringMatching(`(%|\{|\}|%\{|x|literal\('%'\))*`)
	for seed := range 3000 {
		s := text.Example(seed)
		if got, fixed := rules.Unescape(rules.Escape(s)); got != s || !fixed {
			t.Fatalf("%q comes back as %q", s, got)
		}
	}
}

func TestQuote(t *testing.T) {
	for value, want := range map[any]string{
		"%{x}":                   `"%{literal('%')}{x}"`,
		Interpolated("%{x}"):     `"%{x}"`,
		cpuset.MustParse("0,20"): `"0,20"`,
	} {
		if got, err := Quote(value); err != nil || got != want {
			t.Errorf("Quote(%#v) = %s, %v; want %s", value, got, err, want)
		}
	}
}
