// Package hiera_test holds package hiera to Puppet's own lookup, and to PyYAML.
package hiera_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/hiera"
)

// trickyStrings returns the strings that YAML readers tend to retype.
func trickyStrings(t *testing.T) []string {
	t.Helper()
	data, err := os.ReadFile("../../internal/scalar/testdata/strings.json")
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	if err := json.Unmarshal(data, &all); err != nil {
		t.Fatal(err)
	}
	return all
}

// A float is a floating-point number in one spelling.
type float string

// normal returns a value of ours or of the rig's in a form in which the two compare.
func normal(value any) any {
	switch v := value.(type) {
	case []any:
		items := make([]any, len(v))
		for i := range v {
			items[i] = normal(v[i])
		}
		return items
	case map[string]any:
		if text, ok := v["<Float bits>"].(string); ok {
			bits, _ := strconv.ParseUint(text, 10, 64)
			return normal(math.Float64frombits(bits))
		}
		entries := map[string]any{}
		for key := range v {
			name := key
			if text, ok := strings.CutPrefix(key, "<Float "); ok {
				f, _ := strconv.ParseFloat(strings.TrimSuffix(text, ">"), 64)
				name = fmt.Sprint("<Float ", f, ">")
			}
			entries[name] = normal(v[key])
		}
		return entries
	case map[any]any:
		entries := map[string]any{}
		for key := range v {
			name := fmt.Sprint(key)
			switch key.(type) {
			case int, *big.Int:
				name = "<Integer " + name + ">"
			case float64:
				name = "<Float " + name + ">"
			}
			entries[name] = normal(v[key])
		}
		return entries
	case hiera.Sensitive:
		return map[string]any{"<Sensitive>": normal(v.Unwrap())}
	case int, *big.Int:
		return json.Number(fmt.Sprint(v))
	case float64:
		if math.IsInf(v, 0) || math.IsNaN(v) {
			return "<Float " + strings.NewReplacer("+", "", "Inf", "Infinity").Replace(fmt.Sprint(v)) + ">"
		}
		return float(strconv.FormatFloat(v, 'g', -1, 64))
	case json.Number:
		if strings.ContainsAny(string(v), ".e") {
			f, _ := v.Float64()
			return normal(f)
		}
	}
	return value
}

func hasInterpolated(value any) bool {
	var below []any
	switch v := value.(type) {
	case hiera.Interpolated:
		return true
	case []any:
		below = v
	case map[string]any:
		for _, item := range v {
			below = append(below, item)
		}
	case map[any]any:
		for key, item := range v {
			below = append(below, key, item)
		}
	}
	for _, item := range below {
		if hasInterpolated(item) {
			return true
		}
	}
	return false
}

// agree fails unless Get and Puppet give the same answer for key.
func agree(t *testing.T, f *hiera.File, key string, puppet rig.Answer, about string) {
	t.Helper()
	got, err := f.Get(key)
	switch {
	case err == nil && hasInterpolated(got): // Puppet's answer depends on the node
	case (err != nil) != (puppet.Error != ""):
		t.Errorf("%s: Get(%q) = %#v, %v; Puppet gives %#v %s", about, key, got, err, puppet.Value, puppet.Error)
	case err == nil && !cmp.Equal(normal(got), normal(puppet.Value)):
		t.Errorf("%s: Get(%q) = %#v; Puppet gives %#v", about, key, got, puppet.Value)
	}
}

func parse(t testing.TB, data []byte) *hiera.File {
	t.Helper()
	f, err := hiera.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func bytesOf(t testing.TB, f *hiera.File) []byte {
	t.Helper()
	data, err := f.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// ruby gives input to a script as JSON, and returns the JSON values that it prints.
func ruby[T any](t *testing.T, input any, args ...string) []T {
	t.Helper()
	in, err := json.Marshal(input)
	if err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), rig.Program(t, "ruby", ""), args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(in), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	var values []T
	decoder := json.NewDecoder(bytes.NewReader(out))
	for decoder.UseNumber(); decoder.More(); {
		var value T
		if err := decoder.Decode(&value); err != nil {
			t.Fatal(err)
		}
		values = append(values, value)
	}
	return values
}

// A question is some keys to look up in one file.
type question struct {
	Data []byte
	Keys []string
}

func lookupEach(t *testing.T, questions []question) [][]rig.Answer {
	t.Helper()
	answers := make([][]rig.Answer, len(questions))
	for i, q := range questions {
		answers[i] = puppet7.ask(t, onlyLevel(t, "yaml_data", q.Data, q.Keys...))
	}
	return answers
}
