package hiera

import (
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	k8scpuset "k8s.io/utils/cpuset"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cpuset"
)

type (
	word     string
	reserved cpuset.Set
	common   struct{ Zone string }
	yamlOnly struct{ value any }
	failing  struct{}
)

func (y yamlOnly) MarshalYAML() (any, error) { return y.value, nil }
func (failing) MarshalText() ([]byte, error) { return nil, errors.New("hunter2") }

func TestHowValuesAreWritten(t *testing.T) {
	cpus := cpuset.MustParse("0,20")
	for _, tt := range []struct {
		value any
		want  string
	}{
		{"name", `name`},
		{"12,345", `"12,345"`},
		{"::ffff:192.0.2.1", `"::ffff:192.0.2.1"`},
		{"12:34:56:10:20:30", `"12:34:56:10:20:30"`},
		{word("off"), `"off"`},
		{"[%{%H:%M}t]", `"[%{literal('%')}{%H:%M}t]"`},
		{Interpolated("%{lookup('a')}"), `"%{lookup('a')}"`},
		{"@x: y #z", `"@x: y #z"`},
		{"%abc", `"%abc"`},
		{"[2001:db8::1]:6443", `"[2001:db8::1]:6443"`},
		{cpus, `"0,20"`},
		{&cpus, `"0,20"`},
		{reserved(cpus), `"0,20"`},
		{cpuset.MustParse("0"), `"0"`},
		{cpuset.Set{}, `""`},
		{nil, `null`},
		{(*cpuset.Set)(nil), `null`},
		{[]string(nil), `[]`},
		{map[string]int(nil), `{}`},
		{struct{}{}, `{}`},
		{int8(-3), `-3`},
		{uint64(math.MaxUint64), `18446744073709551615`},
		{big.NewInt(7), `7`},
		{1e6, `1.0e+06`},
		{float32(0.1), `0.1`},
		{math.Inf(-1), `-.inf`},
		{json.Number("12"), `12`},
		{json.Number("1e3"), `1000.0`},
		{json.RawMessage(`"%{x}"`), `"%{literal('%')}{x}"`},
		{netip.MustParsePrefix("10.0.0.0/8"), `"10.0.0.0/8"`},
		{net.IPv6loopback, `"::1"`},
		{time.Date(2021, 1, 2, 3, 4, 5, 0, time.UTC), `"2021-01-02T03:04:05Z"`},
		{90 * time.Second, `"1m30s"`},
		{resource.MustParse("1Gi"), `"1Gi"`},
		{intstr.FromInt32(80), `80`},
		{yamlOnly{"no"}, `"no"`},
	} {
		if got, err := Marshal(map[string]any{"a": tt.value}); err != nil || string(got) != "a: "+tt.want+"\n" {
			t.Errorf("%#v is written %q (error %v), want %s", tt.value, got, err, tt.want)
		}
	}
}

func TestStructsAndMaps(t *testing.T) {
	type params struct {
		common
		*LookupOptions `hiera:"-"`
		Absent         *common           `yaml:",inline"`
		More           map[word]int      `yaml:",inline"`
		First          int               `hiera:"h" yaml:"y" json:"j1"`
		Second         int               `yaml:"m::y" json:"j2"`
		Third          cpuset.Set        `json:"j,omitempty"`
		Empty          []int             `json:"empty,omitempty"`
		Zero           time.Time         `json:"zero,omitzero"`
		Set            *cpuset.Set       `json:"set,omitempty"`
		Keys           map[any]bool      `json:"%{top}"`
		Names          map[string]string `json:"names"`
		_              int
	}
	got, err := Marshal(params{
		common: common{"z"}, More: map[word]int{"b": 2, "a": 1}, Third: cpuset.MustParse("1"), Empty: []int{}, Set: &cpuset.Set{},
		Keys:  map[any]bool{cpuset.MustParse("0,20"): true, netip.IPv6Loopback(): true, Interpolated("%{x}"): true, "%{x}": false},
		Names: map[string]string{"<<": "on"},
	})
	want := `zone: z
a: 1
b: 2
h: 0
m::y: 0
j: "1"
set: ""
"%{top}":
  "%{literal('%')}{x}": false
  "%{x}": true
  "0,20": true
  "::1": true
names:
  !!str "<<": "on"
`
	if err != nil || string(got) != want {
		t.Errorf("got\n%s(error %v), want\n%s", got, err, want)
	}
}

func TestKeysThatSpellNumbersAreText(t *testing.T) {
	for _, value := range []any{map[json.Number]int{"80": 1}, map[*big.Int]int{big.NewInt(80): 1}} {
		if got, err := Marshal(value); err != nil || string(got) != "\"80\": 1\n" {
			t.Errorf("%T is written %q, %v", value, got, err)
		}
	}
}

func TestNumberKeysComeLastInTheirOrder(t *testing.T) {
	got, err := Marshal(map[string]any{"a": map[any]int{443: 1, "80": 2, 80: 3, 1e21: 4, "z": 5}})
	if want := "a:\n  \"80\": 2\n  z: 5\n  80: 3\n  443: 1\n  1.0e+21: 4\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestWhatPuppetCannotHoldNamesItsPath(t *testing.T) {
	type twice struct {
		common
		Zone int
	}
	for _, tt := range []struct {
		value any
		code  safecfg.Code
		path  string
	}{
		{[]any{1, make(chan int)}, safecfg.ErrWrongType, "a[1]"},
		{map[string]any{"b.c": struct{ F func() }{}}, safecfg.ErrWrongType, `a["b.c"].f`},
		{[]byte("hunter2"), safecfg.ErrWrongType, "a"},
		{k8scpuset.New(0), safecfg.ErrWrongType, "a"},
		{yamlOnly{&yaml.Node{}}, safecfg.ErrWrongType, "a"},
		{map[int]string{1: "x"}, ErrBadKey, "a"},
		{map[any]int{nil: 1}, ErrBadKey, "a"},
		{map[any]int{math.NaN(): 1}, ErrBadKey, "a"},
		{map[any]int{[1]int{}: 1}, ErrBadKey, "a"},
		{map[any]int{80: 1, big.NewInt(80): 2}, safecfg.ErrDuplicateKey, "a[80]"},
		{map[any]int{"x": 1, word("x"): 2}, safecfg.ErrDuplicateKey, "a.x"},
		{twice{}, safecfg.ErrDuplicateKey, "a.zone"},
		{struct {
			Zone  int
			Other int `hiera:"zone"`
		}{}, safecfg.ErrDuplicateKey, "a.zone"},
		{[]string{"hunter2\xff"}, safecfg.ErrInvalidValue, "a[0]"},
		{json.Number("hunter2"), safecfg.ErrInvalidValue, "a"},
		{failing{}, safecfg.ErrInvalidValue, "a"},
		{Interpolated("%{hunter2('x')}"), ErrBadInterpolation, "a"},
		{Interpolated("hunter2%{alias('x')}"), ErrBadInterpolation, "a"},
	} {
		_, err := Marshal(map[string]any{"a": tt.value})
		for _, err := range []error{err, New().Set("a", tt.value)} {
			if wantProblem(t, err, tt.code, tt.path); err != nil && strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%v shows the value", err)
			}
		}
	}
}

func TestMarshalTakesOnlyAMapOrStruct(t *testing.T) {
	for _, value := range []any{nil, 1, []string{}, (*common)(nil), cpuset.MustParse("0"), time.Time{}} {
		_, err := Marshal(value)
		wantProblem(t, err, safecfg.ErrWrongType, "")
	}
	_, err := Marshal(map[Interpolated]int{"%{x}": 1})
	wantProblem(t, err, ErrBadKey, "")
}

func TestEndlessValuesAreRefused(t *testing.T) {
	var pointer any
	pointer = &pointer
	cycle := map[string]any{}
	cycle["a"], cycle["b"] = cycle, cycle
	returnsItself := &yamlOnly{}
	returnsItself.value = returnsItself
	huge := slices.Repeat([]string{strings.Repeat("x", 1<<20)}, 100_000)
	for i, value := range []any{pointer, cycle, returnsItself, huge} {
		if err := New().Set("a", value); !errors.Is(err, safecfg.ErrLimit) {
			t.Errorf("value %d: error %.200v", i, err)
		}
	}
}
