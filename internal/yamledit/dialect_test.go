package yamledit

import (
	"errors"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/scalar"
)

func TestEditsFollowTheDialect(t *testing.T) {
	numbered := Map(NumberEntry(Int(8), String("a")), NumberEntry(Float(1.5), String("b")), Entry{"8", String("c")})
	for name, tt := range map[string]struct {
		dialect       Dialect
		before, after string
		value         Value
	}{
		"an empty file becomes JSON": {Dialect{JSON: true}, "", "{\n  \"k\": 1\n}\n", Int(1)},
		"JSON has no merge keys":     {Dialect{JSON: true, MergeQuoted: true}, `{"k": 1}`, `{"k": {"<<": {}}}`, Map(Entry{"<<", Map()})},
		"number keys are written":    {Dialect{}, "", "k:\n  8: a\n  1.5: b\n  \"8\": c\n", numbered},
		"number keys stay":           {Dialect{}, "k: {010: a, 1.50: x, 9: d}", `k: {010: a, 1.50: b, "8": c}`, numbered},
		"spellings stay": {Dialect{Canonical: strings.ToLower}, "k: {A: [B, C]}", "k: {A: [d, B, C]}",
			Map(Entry{"a", Seq(String("d"), String("b"), String("c"))})},
	} {
		tt.dialect.Read = scalar.ReadKubernetes
		doc, err := Parse("", []byte(tt.before), tt.dialect)
		if err == nil {
			err = doc.Root().Put("k", tt.value)
		}
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got, err := doc.Result(); got != tt.after || !doc.Root().Get("k").Equal(tt.value) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestAReaderOfJSONRefusesYAML(t *testing.T) {
	_, err := Parse("", []byte("{\n  a: 1}"), Dialect{Read: scalar.ReadKubernetes, JSON: true})
	if p := (safecfg.Problem{}); !errors.As(err, &p) || p.Code != safecfg.ErrSyntax || p.Position() != "2:3" {
		t.Errorf("error %v", err)
	}
}

func TestTheResultFollowsEachEdit(t *testing.T) {
	doc, err := Parse("", []byte("a: 1\n# of z\nz: 1\n"), Kubernetes())
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range [][2]string{{"b", "a: 1\nb: 2\n# of z\nz: 1\n"}, {"z", "a: 1\nb: 2\n# of z\nz: 2\n"}} {
		err := doc.Root().Get("a").PutAfter(step[0], Int(2))
		_ = doc.Atomically(func() error {
			err := doc.Root().Delete("a")
			_, resultErr := doc.Result()
			return errors.Join(err, resultErr, safecfg.ErrLayout)
		})
		if got, _ := doc.Result(); err != nil || got != step[1] {
			t.Errorf("got %q, %v", got, err)
		}
	}
}
