package cpuset

import (
	"errors"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// Parse reads a CPU list in any spelling that has one meaning:
//
//	0-3,8      the kernel's and Kubernetes' list; extra commas do not count
//	0 1 4-5    systemd's
//	0-10:2     taskset's: every second CPU
//	0-15:2/4   the kernel's: the first two of every four
//	0-7,^3     Nova's and libvirt's: all but CPU 3; tuned also writes !3
//	domain,2-7 the kernel's isolcpus, whose flags do not count
//	"0-1"      any of these inside one pair of quotes
//
// The empty string is the empty set.
//
// What programs disagree on gives [ErrAmbiguous]: 010 and 0x10, the machine's N
// and all, and a CPU listed after it was excluded, as in ^3,0-7. A mask is never
// taken for a list; use [ParseMask].
func Parse(s string) (Set, error) {
	listed, excluded := newBitmap(), bitmap(nil)
	list := unwrap(s)
	for part := range strings.FieldsFuncSeq(strings.ReplaceAll(withoutFlags(list), " - ", "-"), isSeparator) {
		text, excludes := strings.CutPrefix(part, "^")
		if !excludes {
			text, excludes = strings.CutPrefix(part, "!")
		}
		switch p, f := parseSpan(text); {
		case f != nil:
			return Set{}, f.problem(part, list)
		case excludes:
			excluded = excluded.with(p)
		case excluded.meets(p):
			f = &fault{ErrAmbiguous, "lists a CPU that an earlier part excludes, which Nova drops and libvirt keeps", "put the exclusion last, or remove it"}
			return Set{}, f.problem(part, list)
		default:
			listed = listed.with(p)
		}
	}
	switch {
	case excluded == nil:
		return listed.freeze(), nil
	case len(listed) == 0:
		return Set{}, problem.New(ErrAmbiguous, "", "CPU list "+excerpt(list)+" only excludes, so what is left depends on the machine",
			"first list the CPUs to exclude from, as in 0-7,^3")
	}
	return listed.freeze().Difference(excluded.freeze()), nil
}

// MustParse is [Parse] for constants and tests: it panics on an error.
func MustParse(s string) Set {
	set, err := Parse(s)
	if err != nil {
		panic(err)
	}
	return set
}

// unwrap removes the space and one pair of quotes from around s, and the NUL with
// which some kernels end a sysfs file.
func unwrap(s string) string {
	s = strings.TrimSpace(strings.TrimRight(strings.TrimSpace(s), "\x00"))
	if n := len(s); n >= 2 && (s[0] == '"' || s[0] == '\'') && s[n-1] == s[0] {
		return strings.TrimSpace(s[1 : n-1])
	}
	return s
}

func isSeparator(r rune) bool { return r == ',' || r == ' ' || r == '\t' || r == '\r' || r == '\n' }

// withoutFlags returns the CPUs in a value of isolcpus.
func withoutFlags(list string) string {
	for {
		flag, rest, _ := strings.Cut(list, ",")
		if rest == "" || flag != "nohz" && flag != "domain" && flag != "managed_irq" {
			return list
		}
		list = rest
	}
}

// parseSpan reads first, first-last, first-last:period or first-last:used/period.
func parseSpan(text string) (p span, f *fault) {
	var numbers [4]int
	count := 0
	for more := true; more; count++ {
		var number string
		number, text, more = strings.Cut(text, "-:/,"[count:count+1]) // no part has a comma
		if numbers[count], f = parseNumber(number); f != nil {
			return p, f
		}
	}
	p = span{first: numbers[0], last: numbers[1], used: numbers[2], period: numbers[3]}
	if count == 3 {
		p.used, p.period = 1, p.used
	}
	switch {
	case count == 1:
		p.last = p.first
	case p.last < p.first:
		f = &fault{safecfg.ErrInvalidValue, "runs backwards", "put the lower CPU first"}
	case p.period == 0 && count > 2:
		f = &fault{safecfg.ErrInvalidValue, "has a step of zero", "use a step of 1 or more"}
	case p.used > p.period:
		f = &fault{safecfg.ErrInvalidValue, "takes more CPUs than a group has", "write the count before the group size, as in 0-15:2/4"}
	}
	return p, f
}

func parseNumber(text string) (int, *fault) {
	switch n, err := strconv.ParseUint(text, 10, 16); { // which ends at MaxCPU
	case len(text) > 1 && text[0] == '0' && isDigit(text[1]):
		return 0, &fault{ErrAmbiguous, "has a leading zero, so it may be decimal, octal or part of a mask", "drop the zero, or read the text as a mask"}
	case err == nil:
		return int(n), nil
	case errors.Is(err, strconv.ErrRange):
		return 0, &fault{safecfg.ErrLimit, "is past the limit", limitRemedy}
	case strings.HasPrefix(text, "0x"):
		return 0, &fault{ErrAmbiguous, "is hexadecimal, so it may be one CPU or a mask", "write it in decimal, or read the text as a mask"}
	case text == "N" || strings.EqualFold(text, "all"):
		return 0, &fault{ErrAmbiguous, "depends on the machine", "write the CPU numbers"}
	}
	return 0, &fault{safecfg.ErrInvalidValue, "is not a CPU or a range", "write numbers and ranges with commas between them, as in 0-3,8"}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// A fault is what is wrong with one part of a list.
type fault struct {
	code          safecfg.Code
	cause, remedy string
}

func (f *fault) problem(part, list string) error {
	subject := "CPU list " + excerpt(list)
	if part != list {
		subject = "part " + excerpt(part) + " of " + subject
	}
	return problem.New(f.code, "", subject+" "+f.cause, f.remedy)
}
