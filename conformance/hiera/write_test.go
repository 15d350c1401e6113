package hiera_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"

	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/hiera"
)

func TestOutageOfReservedCPUs(t *testing.T) {
	lists := map[string]string{"two": "0,20", "four": "0,4,40,44"}
	usual, err := yaml.Marshal(lists)
	if err != nil {
		t.Fatal(err)
	}
	want := []rig.Answer{{Value: json.Number("16")}, {Value: json.Number("18468")}}
	if diff := cmp.Diff(want, everyPuppet(t, usual, "two", "four")); diff != "" {
		t.Errorf("yaml.Marshal no longer causes the outage: %s", diff)
	}

	path := filepath.Join(t.TempDir(), "controller-0.yaml")
	_, err = hiera.Edit(t.Context(), path, func(f *hiera.File) error {
		for key, list := range lists {
			if err := f.Set(key, cpuset.MustParse(list)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	edited, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	repaired := parse(t, usual)
	if err := repaired.Repair(); err != nil {
		t.Fatal(err)
	}
	want = []rig.Answer{{Value: "0,20"}, {Value: "0,4,40,44"}}
	for _, data := range [][]byte{edited, bytesOf(t, repaired)} {
		if diff := cmp.Diff(want, everyPuppet(t, data, "two", "four")); diff != "" {
			t.Error(diff)
		}
	}
}

// comesBack writes values by Marshal, by Set into YAML and by Set into JSON, and
// fails unless Puppet and Get return each and PyYAML loads the file.
func comesBack(t *testing.T, values []any) {
	var keys []string
	data := map[string]any{}
	block, flow := hiera.New(), parse(t, []byte("{\n  \"a\": 1\n}\n"))
	for i, value := range values {
		key := fmt.Sprint("k", i)
		keys, data[key] = append(keys, key), value
		if err := block.Set(key, value); err != nil {
			t.Fatal(err)
		}
		if _, err := json.Marshal(value); err == nil && !hasKeyBeyondJSON(value) {
			if err := flow.Set(key, value); err != nil {
				t.Fatal(err)
			}
		}
	}
	marshaled, err := hiera.Marshal(data)
	if err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string][]byte{"Marshal": marshaled, "Set": bytesOf(t, block), "JSON": bytesOf(t, flow)} {
		f := parse(t, file)
		for i, answer := range everyPuppet(t, file, keys...) {
			if _, err := f.Get(keys[i]); name == "JSON" && errors.Is(err, hiera.ErrNotFound) {
				continue // it was left out above
			}
			if answer.Error != "" || !cmp.Equal(normal(values[i]), normal(answer.Value)) {
				t.Errorf("%s: Puppet returns %#v as %#v %s", name, values[i], answer.Value, answer.Error)
			}
			if got, err := f.Get(keys[i]); err != nil || !cmp.Equal(normal(values[i]), normal(got)) {
				t.Errorf("%s: Get returns %#v as %#v, %v", name, values[i], got, err)
			}
		}
		if name == "Marshal" {
			checkPyYAML(t, file, data)
		}
	}
}

// hasKeyBeyondJSON reports whether value has a key that Psych would merge or refuse
// in JSON, which has neither tags nor explicit keys.
func hasKeyBeyondJSON(value any) bool {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			if hasKeyBeyondJSON(item) {
				return true
			}
		}
	case map[string]any:
		for key, item := range v {
			if key == "<<" || len(key) > 1000 || hasKeyBeyondJSON(item) {
				return true
			}
		}
	}
	return false
}

// checkPyYAML compares all but the values with Hiera's escape in them.
func checkPyYAML(t *testing.T, file []byte, want map[string]any) {
	answer := rig.PyYAML(t, file)[0]
	if answer.Error != "" {
		t.Fatal(answer.Error)
	}
	for key, value := range want {
		text := fmt.Sprint(value)
		if got := answer.Value.(map[string]any)[key]; !strings.Contains(text, "%{") && !strings.Contains(text, "Inf") &&
			!cmp.Equal(normal(value), normal(got)) {
			t.Errorf("PyYAML loads %#v as %#v", value, got)
		}
	}
}

func TestTrickyStringsComeBackAsValuesAndKeys(t *testing.T) {
	var values []any
	for _, s := range trickyStrings(t) {
		values = append(values, s, map[string]any{s: []any{s}})
	}
	comesBack(t, values)
}

func TestTrickyStringsComeBackInPlaceOfEveryStyle(t *testing.T) {
	styles := []string{"[some text]", "\n- some text", "\n- 'x'", "\n- |\n  x", "\n- >-\n  x\n  y", "\n- !!str x"}
	var file strings.Builder
	var keys, want []string
	for _, s := range trickyStrings(t) {
		for _, style := range styles {
			fmt.Fprintf(&file, "k%d: %s\n", len(keys), style)
			keys, want = append(keys, fmt.Sprintf("k%d.0", len(keys))), append(want, s)
		}
	}
	f := parse(t, []byte(file.String()))
	for i, key := range keys {
		if err := f.Set(key, want[i]); err != nil {
			t.Fatal(err)
		}
	}
	for i, answer := range everyPuppet(t, bytesOf(t, f), keys...) {
		if answer.Value != want[i] {
			t.Errorf("in place of %q, %q comes back as %#v", styles[i%len(styles)], want[i], answer)
		}
	}
}

func TestRandomValuesComeBack(t *testing.T) {
	random, tricky := rand.New(rand.NewPCG(3, 4)), trickyStrings(t)
	text := func() string {
		switch random.IntN(3) {
		case 0:
			return tricky[random.IntN(len(tricky))]
		case 1:
			return randomPlain(random)
		}
		return pieces(random, "%", "{", "}", "%{", "x", "'", `"`, `\`, "literal('%')", " ", "\n", ": ", " #", "é", "😀", "\u2028", "\x00")
	}
	var value func(depth int) any
	value = func(depth int) any {
		switch kind := random.IntN(9); {
		case kind == 0:
			return []any{nil, true, false, math.MaxInt64, math.MinInt64, 1e6, 1e21, 5e-324, math.Inf(-1)}[random.IntN(9)]
		case kind == 1:
			return random.Int()>>random.IntN(64) - 1000
		case kind == 2:
			return random.NormFloat64() * math.Pow(10, float64(random.IntN(60)-30))
		case kind < 5 && depth > 0:
			items := []any{}
			for range random.IntN(4) {
				items = append(items, value(depth-1))
			}
			return items
		case kind < 7 && depth > 0:
			entries := map[string]any{}
			for range random.IntN(4) {
				entries[text()] = value(depth - 1)
			}
			return entries
		}
		return text()
	}
	values := make([]any, 10_000)
	for i := range values {
		values[i] = value(3)
	}
	comesBack(t, values)
}

func TestLookupOfAKeyReturnsWhatWasSetAtIt(t *testing.T) {
	f := hiera.New()
	var keys []string
	for i, s := range trickyStrings(t) {
		if s == "" || strings.Contains(s, `"`) && strings.Contains(s, "'") {
			continue // Puppet cannot spell it
		}
		keys = append(keys, hiera.Key(s), hiera.Key(fmt.Sprint("nested", i), s, "x"))
	}
	for i, key := range keys {
		if err := f.Set(key, i); err != nil {
			t.Fatal(err)
		}
	}
	for i, answer := range everyPuppet(t, bytesOf(t, f), keys...) {
		if answer.Value != normal(i) {
			t.Errorf("lookup(%q) gives %v, want %d", keys[i], answer, i)
		}
	}
}

func TestPuppetActsOnWhatTheCallerAsksFor(t *testing.T) {
	f := hiera.New()
	quoted, err := hiera.Quote("[%{%H:%M}t] %{x}")
	for _, err := range []error{
		err,
		f.Set("host", hiera.Interpolated("node-%{x}")),
		f.SetClass("platform::db", map[string]string{"password": "hunter2"}),
		f.SetLookupOptions("^platform::.*::password$", hiera.LookupOptions{ConvertTo: "Sensitive"}),
		f.Set("list", []int{1, 1, 2}),
		f.SetLookupOptions("list", hiera.LookupOptions{Merge: hiera.MergeUnique}),
		f.SetLookupOptions("host", hiera.LookupOptions{Merge: hiera.MergeDeep, KnockoutPrefix: "--", SortMergedArrays: true, MergeHashArrays: true}),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	data := append(bytesOf(t, f), "template: "+quoted+"\n"...)
	want := []rig.Answer{
		{Value: "node-VAR"},
		{Value: map[string]any{"<Sensitive>": "hunter2"}},
		{Value: normal([]any{1, 2})},
		{Value: "[%{%H:%M}t] %{x}"},
	}
	if diff := cmp.Diff(want, everyPuppet(t, data, "host", "platform::db::password", "list", "template")); diff != "" {
		t.Error(diff)
	}
}
