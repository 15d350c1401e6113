package hiera

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// randomValue returns YAML in flow style, in which leaves are scalars and keys.
func randomValue(r *rand.Rand, depth int, leaves []string) string {
	var parts []string
	kind := r.IntN(3)
	if kind == 0 || depth == 0 {
		return leaves[r.IntN(len(leaves))]
	}
	for _, i := range r.Perm(len(leaves))[:r.IntN(4)] {
		parts = append(parts, []string{"", "", leaves[i] + " : "}[kind]+randomValue(r, depth-1, leaves))
	}
	return []string{"", "[", "{"}[kind] + strings.Join(parts, ", ") + []string{"", "]", "}"}[kind]
}

func randomFile(r *rand.Rand, leaves ...string) string {
	return fmt.Sprintf("a: %s\nb: %s\n", randomValue(r, 3, leaves), randomValue(r, 3, leaves))
}

var oddScalars = []string{
	"x", "'80'", "80", "0644", "1.50", "123456789012345678901", `"%%{}{X}"`, `"%{literal('%')}{Y}"`, `"%{"`, `"%{literal('z')}"`,
	`"%{::fqdn}"`, `"%{lookup('a')}"`, "'ENC[PKCS7,a]'", `"'q'"`,
}

func TestSetTakesBackWhatGetReturns(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		text := randomFile(r, oddScalars...)
		f, fresh := parse(t, text), New()
		value, err := f.Get("a")
		if err := errors.Join(err, f.Set("a", value), fresh.Set("a", []any{value}), fresh.Set("a.0", value)); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		wantText(t, f, text)
		if err := f.Set("b", value); err != nil {
			t.Fatal(err)
		}
		copied, _ := f.Get("b")
		if fmt.Sprint(copied) != fmt.Sprint(value) && !strings.Contains(text, "901 :") { // which sorts by address
			t.Fatalf("%s: %v is copied as %v", text, value, copied)
		}
	}
}

func TestAnEntryAddedToWhatGetReturnsIsTheOnlyNewLine(t *testing.T) {
	const text = "a:\n  \"%%{}{K}\": ['%%{}{X}', \"%{literal('%')}{X}\"]\n  80: '%{::fqdn}'\n"
	f := parse(t, text)
	value, err := f.Get("a")
	value.(map[any]any)[443] = "new"
	if err := errors.Join(err, f.Set("a", value)); err != nil {
		t.Fatal(err)
	}
	wantText(t, f, text+"  443: new\n")
}

// Setting each key, and replacing the file, lead to one state.
func TestTwoRoutesGetOneVerdictThatCheckBearsOut(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	refused := 0
	for range 1000 {
		before, target := randomFile(r, oddScalars...), parse(t, randomFile(r, oddScalars...))
		set, replaced := parse(t, before), parse(t, before)
		for _, key := range target.Keys() {
			value, err := target.Get(key)
			if err := errors.Join(err, set.Set(key, value)); err != nil {
				t.Fatal(err)
			}
		}
		if err := replaced.Replace(target); err != nil {
			t.Fatal(err)
		}
		_, setErr := set.Bytes()
		_, replaceErr := replaced.Bytes()
		if errors.Is(setErr, ErrPlainSecret) != errors.Is(replaceErr, ErrPlainSecret) {
			t.Fatalf("%s%v: Set gives %v, and Replace %v", before, set.Changes(), setErr, replaceErr)
		}
		errorsIn := func(f *File) int { return len(problem.List(f.Check()).Only(safecfg.Error)) }
		if setErr != nil {
			refused++
		} else if errorsIn(set) > errorsIn(parse(t, before)) {
			t.Fatalf("%sBytes accepts %v", before, set.Check())
		}
	}
	if refused < 100 || refused > 900 {
		t.Errorf("%d of 1000 are refused", refused)
	}
}

func TestAPlantedSecretAppearsInNoOutput(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	leaves := []string{"s3cr3t", "'s3cr3t x'", "7301", "7301.5", "7301:30", `"%{s3cr3t}"`, `"%{s3cr3t('x')}"`, "!s3cr3t x", "true", "2021-01-01", "cpus", "'7301,1'"}
	for range 2000 {
		text := randomFile(r, leaves...)
		f := parse(t, text)
		_, err := f.Get("a")
		shown := fmt.Sprint(err, f.Check(), f.Set("a.x", map[string]int{"s3cr3t": 7301}), f.Repair(), f.Delete("b"), f.Changes(), f.Diff(), f.Warnings())
		shown += fmt.Sprint(f.Replace(parse(t, randomFile(r, leaves...))), f.Changes(), f.Diff(), f.Warnings())
		if _, err := f.Bytes(); strings.Contains(shown+fmt.Sprint(err), "s3cr3t") || strings.Contains(shown, "7301") {
			t.Fatalf("%sleaks: %s %v", text, shown, err)
		}
	}
}
