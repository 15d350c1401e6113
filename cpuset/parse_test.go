package cpuset

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	k8scpuset "k8s.io/utils/cpuset"

	"github.com/safecfg/safecfg"
)

var spellings = []struct{ text, want string }{
	{"", ""},
	{"\n", ""},
	{"0", "0"},
	{"0-1,8", "0-1,8"},
	{"0-3,8\n", "0-3,8"},
	{"0-3,8,\r\n", "0-3,8"},
	{" 0 , 2,\t4 - 5 ", "0,2,4-5"},
	{"0 1 4-5", "0-1,4-5"},
	{"8,0-3,2", "0-3,8"},
	{"0-0,20", "0,20"},
	{"0-15:2/4", "0-1,4-5,8-9,12-13"},
	{"1-10:3/4", "1-3,5-7,9-10"},
	{"0-300:70/100", "0-69,100-169,200-269,300"},
	{"0-10:2", "0,2,4,6,8,10"},
	{"4-7,^6", "4-5,7"},
	{"0-7,^3-5", "0-2,6-7"},
	{"0-3,^2,8,9", "0-1,3,8-9"},
	{"0-1,^0-1", ""},
	{`"0-1"`, "0-1"},
	{"'0,20'\n", "0,20"},
	{`""`, ""},
	{"0-65535", "0-65535"},
	{"0-3\n\x00", "0-3"},
	{"0-3,,8", "0-3,8"},
	{",8", "8"},
	{"0-7,!3", "0-2,4-7"},
	{"managed_irq,domain,2-7", "2-7"},
}

func TestParseReadsEverySpellingWithOneMeaning(t *testing.T) {
	for _, tt := range spellings {
		if got, err := Parse(tt.text); err != nil || got.String() != tt.want {
			t.Errorf("Parse(%q) = %v, %v; want %s", tt.text, got, err, tt.want)
		}
	}
	if got := MustParse("0-3").Union(MustParse("")); got.String() != "0-3" {
		t.Errorf("the union of 0-3 and nothing is %v", got)
	}
}

var refusals = []struct {
	text string
	code safecfg.Code
	says string
}{
	{"^6,4-7", ErrAmbiguous, `part "4-7" of CPU list "^6,4-7" lists a CPU that an earlier part excludes`},
	{"0-7,^3,3,9", ErrAmbiguous, `part "3"`},
	{"^3-5", ErrAmbiguous, "only excludes"},
	{"1-N", ErrAmbiguous, "depends on the machine"},
	{"all", ErrAmbiguous, "depends on the machine"},
	{"1,010,2", ErrAmbiguous, `part "010"`},
	{"0x10", ErrAmbiguous, "hexadecimal"},
	{"00000000,00000003", ErrAmbiguous, "mask"},
	{"1,00000000", ErrAmbiguous, "mask"},
	{"0-2000000000", safecfg.ErrLimit, "65535"},
	{"65536,1", safecfg.ErrLimit, `part "65536"`},
	{"0-18446744073709551617", safecfg.ErrLimit, "65535"},
	{"0,7-4", safecfg.ErrInvalidValue, `part "7-4" of CPU list "0,7-4" runs backwards`},
	{"!3,0-7", ErrAmbiguous, `part "0-7"`},
	{"domain,", safecfg.ErrInvalidValue, "not a CPU or a range"},
	{"2,domain", safecfg.ErrInvalidValue, `part "domain"`},
	{"domian,2", safecfg.ErrInvalidValue, `part "domian"`},
	{"0-7:0", safecfg.ErrInvalidValue, "step of zero"},
	{"0-7:5/4", safecfg.ErrInvalidValue, "more CPUs than a group has"},
	{"-1", safecfg.ErrInvalidValue, "not a CPU or a range"},
	{"0 -1", safecfg.ErrInvalidValue, `part "-1"`},
	{"0-", safecfg.ErrInvalidValue, "not a CPU or a range"},
	{"1-2-3", safecfg.ErrInvalidValue, "not a CPU or a range"},
	{"1:30", safecfg.ErrInvalidValue, "not a CPU or a range"},
	{"0–3", safecfg.ErrInvalidValue, "not a CPU or a range"},
	{"ff", safecfg.ErrInvalidValue, "not a CPU or a range"},
	{`"0-1'`, safecfg.ErrInvalidValue, "not a CPU or a range"},
	{strings.Repeat("1,", 1000) + "x", safecfg.ErrInvalidValue, `part "x"`},
}

func TestParseNamesThePartAndTheCause(t *testing.T) {
	for _, tt := range refusals {
		_, err := Parse(tt.text)
		if !errors.Is(err, tt.code) || !strings.Contains(err.Error(), tt.says) || len(err.Error()) > 250 {
			t.Errorf("Parse(%.20q): error %v, want a short one of code %s that says %s", tt.text, err, tt.code, tt.says)
		}
	}
}

func TestMustParsePanicsWithTheError(t *testing.T) {
	defer func() {
		if err, _ := recover().(error); !errors.Is(err, ErrAmbiguous) {
			t.Errorf("panic %v", err)
		}
	}()
	MustParse("all")
}

func TestStridesAgreeWithCountingThemOut(t *testing.T) {
	for _, first := range []int{0, 1, 63, 64, 100} {
		for period := 1; period < 140; period++ {
			for _, used := range []int{0, 1, period / 2, period - 1, period} {
				text := fmt.Sprintf("%d-%d:%d/%d", first, first+300, used, period)
				if want, _ := slowParse(text); MustParse(text).String() != want.String() {
					t.Fatalf("Parse(%q) = %v, want %v", text, MustParse(text), want)
				}
			}
		}
	}
}

var (
	slowSeparator = regexp.MustCompile(`[, \t\r\n]+`)
	slowFlags     = regexp.MustCompile(`(?s)^(?:(?:nohz|domain|managed_irq),)+(.)`)
	slowPart      = regexp.MustCompile(strings.ReplaceAll(`^([\^!]?)N(?:-N(?::N(?:/N)?)?)?$`, "N", `(0|[1-9]\d{0,4})`))
	spacedRange   = regexp.MustCompile(`(\d) - (\d)`)
)

// slowParse is the obvious parser that the fast one is held to.
func slowParse(text string) (k8scpuset.CPUSet, bool) {
	listed, excluded := k8scpuset.New(), k8scpuset.New()
	text = spacedRange.ReplaceAllString(slowFlags.ReplaceAllString(unwrap(text), "$1"), "$1-$2")
	parts := slices.DeleteFunc(slowSeparator.Split(text, -1), func(part string) bool { return part == "" })
	lists := len(parts) == 0
	for _, part := range parts {
		m := slowPart.FindStringSubmatch(part)
		if m == nil {
			return listed, false
		}
		number := func(text string, otherwise int) int {
			if n, err := strconv.Atoi(text); err == nil {
				return n
			}
			return otherwise
		}
		first := number(m[2], 0)
		last, used, period := number(m[3], first), 1, number(m[4], 1)
		if m[5] != "" {
			used, period = period, number(m[5], 0)
		}
		if max(last, period) > MaxCPU || last < first || period == 0 || used > period {
			return listed, false
		}
		var cpus []int
		for cpu := first; cpu <= last; cpu++ {
			if (cpu-first)%period < used {
				cpus = append(cpus, cpu)
			}
		}
		switch set := k8scpuset.New(cpus...); {
		case m[1] != "":
			excluded = excluded.Union(set)
		case set.Intersection(excluded).IsEmpty():
			listed, lists = listed.Union(set), true
		default:
			return listed, false
		}
	}
	return listed.Difference(excluded), lists
}

func FuzzParse(f *testing.F) {
	for _, tt := range spellings {
		f.Add(tt.text)
	}
	for _, tt := range refusals {
		f.Add(tt.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if mask, err := ParseMask(text); err == nil {
			if back, err := ParseMask(mask.Mask()); err != nil || back != mask {
				t.Errorf("the mask %q is written %q, which reads as %v, %v", text, mask.Mask(), back, err)
			}
		}
		got, err := Parse(text)
		if len(text) > 100 { // too slow for the others
			return
		}
		want, ok := slowParse(text)
		if ok != (err == nil) || ok && got.String() != want.String() {
			t.Fatalf("Parse(%q) = %v, %v; the slow parser gives %v, %t", text, got, err, want, ok)
		}
		if err != nil {
			return // and Kubernetes might run out of memory
		}
		if theirs, err := k8scpuset.Parse(text); err == nil && theirs.String() != got.String() {
			t.Errorf("Parse(%q) = %v, but Kubernetes reads %v", text, got, theirs)
		}
	})
}
