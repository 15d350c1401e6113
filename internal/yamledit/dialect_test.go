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

func TestKeysThatReadTheSameAreDuplicates(t *testing.T) {
	doc, err := Parse("", []byte("16: a\n0x10: b\n{{k}}: c\n{{l}}: d\n"), Dialect{Read: scalar.ReadKubernetes})
	if err != nil {
		t.Fatal(err)
	}
	if found := doc.Duplicates(safecfg.Error); len(found) != 1 || found[0].Line != 2 || len(doc.Root().Value().entries) != 3 {
		t.Errorf("duplicates: %v", found)
	}
	if err := doc.Root().GetInt(16).Remove(); !errors.Is(err, safecfg.ErrDuplicateKey) {
		t.Errorf("a removal would bring back the earlier value, and gave %v", err)
	}
}

func TestAQuotedKeyIsFoundByItsText(t *testing.T) {
	for _, padding := range []string{"", "<<: {}\n"} { // without and with an index
		doc, err := Parse("", []byte(padding+"k: &n 1\n*n : a\n2: b\n'2': c\n"), Dialect{Read: scalar.ReadKubernetes})
		if err != nil {
			t.Fatal(err)
		}
		root := doc.Root()
		_ = doc.Atomically(func() error {
			root.Get("k").Quote()
			root.GetInt(2).Key().Quote()
			if root.Get("1").Text() != "a" || root.Get("2").Text() != "c" || root.GetInt(2) != nil || len(doc.Duplicates("")) != 1 {
				t.Errorf("with quotes: %v", root.Value())
			}
			return safecfg.ErrLayout
		})
		if root.GetInt(1).Text() != "a" || root.GetInt(2).Text() != "b" || root.Get("1") != nil || doc.Duplicates("") != nil {
			t.Errorf("taken back: %v", root.Value())
		}
	}
}
